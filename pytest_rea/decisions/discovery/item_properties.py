"""Decisions about the properties of new items, from a reading's `NewItemTemplate`s."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.versions import documents_in
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.item_parts import (
    VALUE_SAMPLE_SIZE,
    RecordedPart,
    is_inside,
    list_part_values,
    read_part,
)
from pytest_rea.decisions.discovery.new_items import ItemGroup, NewItemFinder, list_values
from pytest_rea.decisions.discovery.part_options import PartOptions
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.questions import Decision, Kind
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.item_templates import NewItemTemplate
from pytest_rea.grading.messages.location_text import named_place
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.traits import Traits
from pytest_rea.readings.office.text_templates import COLUMN_WIDTHS

MAX_SHOWN_VALUES, MAX_SHOWN_LENGTH = 3, 40
# A check lists at most 500 patterns, which all the decisions of its file share.
MAX_PATTERN_COUNT = 200
# A shorter text occurs in another by chance.
MIN_COPIED_TEXT_LENGTH = 12
HEADER_PATTERNS = ("/header", "/footer")


def format_value(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return text if len(text) <= MAX_SHOWN_LENGTH else f"{text[:MAX_SHOWN_LENGTH]}…"


def format_part(part: RecordedPart) -> str:
    """Return the name and the first recorded values of `part`, as in `size: 11, 14`."""
    shows_keys = len({key for key, _ in part.leaves}) > 1 or bool(part.remainder_patterns)
    texts = [f"{key.replace('_', ' ')} " * shows_keys + format_value(value) for key, value in part.leaves]
    texts = list(dict.fromkeys(texts))
    return f"{part.name}: {', '.join(texts[:MAX_SHOWN_VALUES])}{', …' * (len(texts) > MAX_SHOWN_VALUES)}"


def describe_locations(locations: Sequence[Location], traits: Traits) -> str:
    """Return the reading's names for the first of `locations`, in parentheses, or "" if it has none."""
    names = list(dict.fromkeys(filter(None, (named_place(each.ancestors, traits)[0] for each in locations))))
    shown = "; ".join(names[:MAX_SHOWN_VALUES]) + "; …" * (len(names) > MAX_SHOWN_VALUES)
    return f" ({shown})" if names else ""


def build_part_exemptions(parts: list[RecordedPart], is_existing: bool, free_names: Collection[str]) -> list[Exemption]:
    """Return the exemptions for the `parts` in `free_names`.

    If `is_existing`, the items were there before the edit, so the guard must ignore those parts too.
    """
    kept_patterns = [pattern for part in parts if part.name not in free_names for pattern in part.patterns]
    patterns = []
    for part in parts:
        if part.name in free_names:
            patterns += part.remainder_patterns
            patterns += [each for each in part.patterns if not any(is_inside(kept, [each]) for kept in kept_patterns)]
    outermost = [pattern for pattern in dict.fromkeys(patterns) if not is_inside(pattern, patterns)]
    return [Exemption("value", pattern, in_the_rest=is_existing) for pattern in outermost]


def build_page_checks(edit: Edit, groups: list[ItemGroup]) -> Iterator[dict[str, Any]]:
    """Yield a check for each table of `groups` whose columns end on the page or the slide, as the recorded ones do."""
    is_deck = "slides" in edit.versions.end.view
    for group in groups:
        left_edge = f"{group.pattern}/x" if is_deck else "/page/margins/left"
        fields = {"let": {"right_edge": {"sum": [left_edge, f"{group.pattern}/widths/*"]}}}
        scope = ["/width" if is_deck else "/page/width"]
        check = edit.build_check("table fits page", "every", **fields, scope=scope, meets="[.>={right_edge}]")
        if evaluate(check, edit.case.end, edit.case.baseline()).passed:
            yield check


def build_part_options(
    edit: Edit, template: NewItemTemplate, groups: list[ItemGroup], parts: list[RecordedPart]
) -> PartOptions:
    names = ", ".join(part.name for part in parts)
    is_existing = bool(template.triggers)
    has_widths = is_existing and any(part.name == COLUMN_WIDTHS for part in parts)
    return PartOptions(
        [part.build_part() for part in parts],
        partial(build_part_exemptions, parts, is_existing),
        "Each of these must be as recorded, and one that is not set must stay unset.",
        f"These may differ, be added or be missing: {names}. The content is still required and legible.",
        {COLUMN_WIDTHS: list(build_page_checks(edit, groups))} if has_widths else {},
        keep_description="These must be as recorded: {}. The others may differ.",
    )


def build_question(
    template: NewItemTemplate, groups: list[ItemGroup], parts: list[RecordedPart], traits: Traits
) -> str:
    item_count = sum(len(group.values) - len(group.earlier_values) for group in groups)
    subject = f"{'each' if item_count > 1 else 'the'} {'edited' if template.triggers else 'new'} {template.noun}"
    # A group of several items is described by their container.
    locations = [group.location.parent if group.values[1:] else group.location for group in groups]
    subject += describe_locations(list(filter(None, locations)), traits)
    topic = f"the {template.name} of " if template.triggers else ""
    sentences = [f"Which properties of {topic}{subject} does the request determine?"]
    if recorded_parts := [format_part(part) for part in parts if part.leaves]:
        sentences.append(f"The recording has {'; '.join(recorded_parts)}.")
    if absent_names := [part.name for part in parts if not part.leaves]:
        sentences.append(f"Not set in the recording: {', '.join(absent_names)}.")
    return " ".join(sentences)


def is_original_header(edit: Edit, template: NewItemTemplate) -> bool:
    """Return whether `template` is for a header or a footer, and no document of the seed has one to copy."""
    if template.pattern not in HEADER_PATTERNS:
        return False
    documents = [edit.versions.before, *documents_in(edit.case, edit.versions.reading, edit.versions.end.format)]
    return not any(list_values(document, pattern, limit=1) for document in documents for pattern in HEADER_PATTERNS)


def list_whole_aspects(edit: Edit, template: NewItemTemplate) -> Sequence[Aspect]:
    """Return the aspects that ask for every part. `LOOK` needs an earlier table or picture for a new one to match."""
    versions = edit.versions
    if is_original_header(edit, template):
        return [aspect for aspect in template.aspects if aspect is not Aspect.COPY]
    if versions.end.traits.has_formatted_text and template.subject:
        documents = (versions.before, *versions.sources)
        if not any(list_values(document, template.pattern, limit=1) for document in documents):
            return [aspect for aspect in template.aspects if aspect is not Aspect.LOOK]
    return template.aspects


def build_decision(
    edit: Edit, template: NewItemTemplate, groups: list[ItemGroup], parts: list[RecordedPart]
) -> Decision:
    builder = build_part_options(edit, template, groups, parts)
    exact = builder.build_exact_option()
    required_names = [part.name for part in parts if part.is_required_by_default]
    decision = Decision(
        id=edit.build_id(f"{'edited' if template.triggers else 'new'} {template.noun}", template.name or template.kind),
        kind=cast(Kind, template.kind),
        file=edit.versions.file,
        question=build_question(template, groups, parts, edit.versions.end.traits),
        options=[exact, builder.build_any_option()],
        default="exact" if required_names else "any",
        aspects=list_whole_aspects(edit, template),
        subject=template.subject,
        quotable_texts=parts[0].quotable_texts if len(parts) == 1 else (),
    )
    if len(parts) == 1:
        return replace(decision, aspects=(*decision.aspects, *parts[0].template.aspects), literals=parts[0].literals)
    recorded_names = [part.name for part in parts if part.leaves][: len(parts) - 1]
    is_partial = 0 < len(required_names) < len(parts)
    keep = builder.build_keep_option(",".join(required_names if is_partial else recorded_names or [parts[0].name]))
    return replace(
        decision, options=[exact, keep, decision.options[1]], default=keep.id if is_partial else decision.default
    )


def join_earlier_texts(edit: Edit) -> str:
    """Return the texts that the edit removed or replaced, and those of the documents that a new file may copy."""
    texts = [text for source in edit.versions.sources for text in list_values(source, "/**/text", VALUE_SAMPLE_SIZE)]
    for change in edit.changes[:VALUE_SAMPLE_SIZE]:
        if change.before and change.kind != "moved":
            texts += [leaf.value for leaf in change.before.leaves(VALUE_SAMPLE_SIZE) if leaf.key == "text"]
    return "\n".join(map(str, texts))


def is_copied(edit: Edit, groups: list[ItemGroup]) -> bool:
    """Return whether an item of `groups`, or the new file that they are in, has a text from before the edit."""
    if edit.versions.before is None:
        texts = list_values(edit.versions.end, "/**/text", VALUE_SAMPLE_SIZE)
    else:
        items = [item for group in groups if not group.earlier_values for item in group.values[:VALUE_SAMPLE_SIZE]]
        texts = [item["text"] for item in items if "text" in item and ("look" in item or "paragraphs" in item)]
    earlier_texts = join_earlier_texts(edit) if texts else ""
    return any(len(text) >= MIN_COPIED_TEXT_LENGTH and text in earlier_texts for text in texts)


def read_new_parts(edit: Edit, template: NewItemTemplate, groups: list[ItemGroup]) -> list[RecordedPart]:
    """Return the parts of `groups`. Formatted text that was moved or copied keeps all of them by default."""
    parts = [read_part(edit.versions, template, part, groups) for part in template.parts]
    recorded_names = [part.name for part in parts if part.leaves]
    parts = [part._replace(has_secondary_colour=part.template.main_colour_part in recorded_names) for part in parts]
    if (
        edit.versions.end.traits.has_formatted_text
        and is_copied(edit, groups)
        and not is_original_header(edit, template)
    ):
        return [part._replace(is_required_by_default=True) for part in parts]
    return parts


def find_triggered_parts(
    finder: NewItemFinder, template: NewItemTemplate
) -> tuple[list[ItemGroup], list[RecordedPart]]:
    """Return the existing items in which the edit changed a trigger of `template`, and their parts.

    An extra is omitted unless an item has it before or after the edit.
    """
    triggers = Coverage(template.pattern + trigger for trigger in template.triggers)
    exempt = Coverage(template.pattern + pointer for part in template.parts for pointer in part.pointers)

    def is_trigger(change: ValueChange) -> bool:
        return change.kind != "moved" and triggers.names(change.location) and not exempt.covers(change.location)

    versions = finder.edit.versions
    items = list(finder.find_changed_items(template.pattern, is_trigger))
    groups = [ItemGroup(item.pointer, [item.location.value], [], item.location) for item in items]
    if len(items) > 1 and len(items) == len(values := list_values(versions.end, template.pattern)):
        groups = [ItemGroup(template.pattern, values, [], items[0].location)]
    all_versions = [location.value for item in items for location in (item.location, item.before) if location]
    parts = [
        read_part(versions, template, part._replace(is_extra=False), groups)
        for part in template.parts
        if not part.is_extra or any(list_part_values(all_versions, pointer) for pointer in part.pointers)
    ]
    return groups, parts


def discover_item_properties(edit: Edit) -> Iterator[Decision]:
    """Yield one decision for each template of the reading that names something new."""
    finder = NewItemFinder(edit)
    for template in edit.versions.end.traits.new_items:
        if template.triggers:
            groups, parts = find_triggered_parts(finder, template)
        else:
            found = finder.find_groups(template.pattern, template.is_outermost)
            groups = list({group.pattern: group for group in found}.values())
            if edit.versions.end.traits.has_formatted_text:
                # A wildcard that also names existing text would exempt formatting that an attempt adds to it.
                groups = [group for group in groups if not group.earlier_values]
            parts = read_new_parts(edit, template, groups) if groups else []
        parts = [part for part in parts if part.patterns]
        if parts and sum(len(part.patterns) for part in parts) <= MAX_PATTERN_COUNT:
            yield build_decision(edit, template, groups, parts)


def list_derived_exemptions(traits: Traits, changes: list[ValueChange]) -> list[Exemption]:
    """Return exemptions for the derived values that an exempt part can give a new item, though the end has none."""
    additions = {change.location.segments for change in changes if change.kind == "added"}
    item_patterns = {
        template.pattern
        for template in traits.new_items
        if any(f"{template.pattern}/".startswith(f"{spell_pointer(segments)}/") for segments in additions)
    }
    patterns = [pattern for pattern in traits.derived if pattern.rpartition("/")[0] in item_patterns]
    return [Exemption("value", pattern, ExemptionReason.DERIVED) for pattern in patterns]
