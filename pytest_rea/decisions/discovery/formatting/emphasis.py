"""Asks whether restyled text must have the recorded formatting, or only be larger, smaller or more prominent."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.changes.selector_generation import SelectorGenerator
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.arguments import list_tolerances, parse_range
from pytest_rea.decisions.discovery.boxes.lengths import parse_length
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.item_properties import describe_locations, format_value
from pytest_rea.decisions.discovery.new_items import exclude_from_selectors
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.pointers import spell_pointer

CAPS_PATH = ("look", "caps")
FLAG_KEYS = ("bold", "italic", "underline", "caps")
CHARACTER_KEYS = (*FLAG_KEYS, "size", "colour", "highlight")
# The path from a paragraph or a cell to each property that can emphasise it.
EMPHASIS_PATHS = (*(("look", key) for key in CHARACTER_KEYS), ("format", "fill"), ("fill",))
# A prompt that mentions one of these says how the text is to be emphasised.
SPECIFIC_ASPECTS = (
    *(Aspect.BOLD, Aspect.ITALIC, Aspect.UNDERLINE, Aspect.LETTER_CASE, Aspect.FONT, Aspect.FONT_SIZE),
    *(Aspect.COLOUR, Aspect.FILL, Aspect.BORDER, Aspect.LOOK),
)
# A prompt that mentions one of these derives the size from another.
RELATIVE_ASPECTS = (Aspect.FACTOR, Aspect.LOOK, Aspect.COPY)
ANY_EMPHASIS_DESCRIPTION = (
    "Any of bold, italic, underline, capitals, a colour, a background or a larger size passes. Unchanged text fails."
)
# An edit with more kinds of formatting than this follows a detailed request.
MAX_GROUP_COUNT = 3
MAX_TEXT_COUNT = 24
MAX_CHANGE_COUNT = 400


class RestyledText(NamedTuple):
    """An existing paragraph, cell or shape, with the properties that the edit set on it."""

    pointer: str
    before: Location
    after: Location
    paths: tuple[tuple[str, ...], ...]


def get_property(text: Location, path: tuple[str, ...]) -> Any:
    value = text.value
    for key in path:
        value = value.get(key) if value else None
    return value


def list_size_changes(texts: list[RestyledText]) -> list[tuple[float, float]]:
    """Return the earlier and the recorded font size of each of `texts`, or nothing if one lacks either."""
    sizes = [tuple(get_property(each, ("look", "size")) for each in (text.before, text.after)) for text in texts]
    return [] if any(None in pair for pair in sizes) else sizes


def find_enclosing_text(change: ValueChange) -> list[tuple[Location, Location]]:
    """Return the pairs of `change` down to the innermost value that has the same `text` in both versions."""
    pairs = change.pairs
    for depth in range(len(pairs), 0, -1):
        before, after = pairs[depth - 1]
        if not after.is_leaf and not after.is_array and "text" in after.value:
            return pairs[:depth] if after.value["text"] == before.value.get("text") else []
    return []


def find_restyled_texts(edit: Edit, selectors: SelectorGenerator) -> Iterator[RestyledText]:
    pairs_by_trail = {pairs[-1][1].trail: pairs for pairs in map(find_enclosing_text, edit.changes) if pairs}
    for pairs in pairs_by_trail.values():
        before, after = pairs[-1]
        paths = tuple(path for path in EMPHASIS_PATHS if get_property(before, path) != get_property(after, path))
        # Removing a property is no emphasis.
        if paths and all(get_property(after, path) for path in paths) and (pointer := selectors.pointer(pairs)):
            yield RestyledText(pointer, before, after, paths)


class RestyleOptions:
    """Builds the options for `texts`, on all of which the edit set the same properties."""

    def __init__(self, edit: Edit, texts: list[RestyledText]) -> None:
        self.edit = edit
        self.texts = texts
        self.sizes = list_size_changes(texts)

    def build_size_checks(self, conditions: list[str]) -> list[dict[str, Any]]:
        scopes: defaultdict[str, list[str]] = defaultdict(list)
        for text, condition in zip(self.texts, conditions, strict=False):
            scopes[condition].append(text.pointer)
        return [
            self.edit.build_check("font size", "every", scope=scope, meets=meets) for meets, scope in scopes.items()
        ]

    def build_size_option(self, option_id: str, description: str, tolerance: float | None = None) -> Option:
        conditions = []
        for before, after in self.sizes:
            condition = f"[>look/size{'>' if after > before else '<'}{before:g}]"
            conditions.append(condition + (f"[>look/size near {after:g} within {tolerance:g}]" if tolerance else ""))
        exemptions = [Exemption("value", f"{text.pointer}/look/size") for text in self.texts]
        return Option(option_id, description, exemptions, checks=self.build_size_checks(conditions))

    def build_within_option(self, argument: str) -> Option:
        description = f"The font size may differ from the recorded one by {argument}, and must still have changed."
        option = self.build_size_option(f"within:{argument}", description, max(parse_length(argument), 0.01))
        earlier, recorded = self.sizes[0]
        candidates = [f"{each:g}pt" for each in list_tolerances(earlier, recorded)]
        parameter = Parameter("LENGTH", self.build_within_option, candidates=candidates)
        if len(set(self.sizes)) == 1:
            parameter = parameter._replace(unit="pt", earlier=earlier, recorded=recorded)
        return replace(option, parameter=parameter, vetoes=RELATIVE_ASPECTS)

    def build_range_option(self, argument: str) -> Option:
        low, high = parse_range(argument, parse_length)
        if any(low <= before <= high for before, _ in self.sizes):
            raise ValueError("the range must not contain the font size before the edit")
        checks = self.build_size_checks([f"[>look/size>={low:g}][>look/size<={high:g}]"] * len(self.texts))
        description = f"Any legible font size from {low:g} to {high:g} pt passes. Use it for a stated limit."
        option = self.build_size_option(f"range:{argument}", description)
        return replace(option, checks=checks, parameter=Parameter("LENGTH..LENGTH", self.build_range_option))

    def build_direction_option(self, is_larger: bool) -> Option:
        name, aspect = ("larger", Aspect.LARGER) if is_larger else ("smaller", Aspect.SMALLER)
        option = self.build_size_option(name, f"Any legible font size that is {name} than before.")
        return replace(option, cues=(aspect,), vetoes=(*RELATIVE_ASPECTS, Aspect.LENGTH))

    def list_emphasis_conditions(self) -> Iterator[str]:
        """Yield a condition for each way to emphasise `texts`. None of them meets one before the edit."""
        for path in EMPHASIS_PATHS:
            key = f">{'/'.join(path)}"
            earlier_values = list(dict.fromkeys(filter(None, (get_property(text.before, path) for text in self.texts))))
            if path[-1] == "size":
                if earlier_values:
                    yield f"[{key}>{max(earlier_values):g}]"
            elif path[-1] in FLAG_KEYS:
                if not earlier_values:
                    yield f"[{key}#=true]"
            else:
                neutral_colour = "black" if path[-1] == "colour" else "white"
                exclusions = "".join(f"[{key}!={value}]" for value in earlier_values)
                yield f"[{key}*=][{key}!~={neutral_colour}]{exclusions}"

    def build_emphasis_option(self) -> Option:
        scope = [text.pointer for text in self.texts]
        alternatives = [
            self.edit.build_check("emphasis", "every", scope=scope, meets=conditions)
            for conditions in self.list_emphasis_conditions()
        ]
        checks = [{key: value for key, value in check.items() if key != "id"} for check in alternatives]
        size_checks = self.build_size_checks([f"[>look/size>={before:g}]" for before, _ in self.sizes])
        return Option(
            "any-emphasis",
            ANY_EMPHASIS_DESCRIPTION,
            [Exemption("value", pointer + spell_pointer(path)) for pointer in scope for path in EMPHASIS_PATHS],
            checks=[{"id": "emphasis", "kind": "any_of", "checks": checks}, *size_checks],
            cues=(Aspect.PROMINENCE,),
            vetoes=SPECIFIC_ASPECTS,
        )

    def list_options(self) -> list[Option]:
        options = [Option("exact", "Only the recorded formatting passes.")]
        directions = {after > before for before, after in self.sizes if after != before}
        if len(directions) == 1:
            options.append(self.build_within_option("2pt"))
            if len(set(self.sizes)) == 1:
                earlier, recorded = self.sizes[0]
                low, high = sorted(((earlier + recorded) / 2, recorded * (1.5 if recorded > earlier else 0.75)))
                options.append(self.build_range_option(f"{low:g}pt..{high:g}pt"))
            options.append(self.build_direction_option(True in directions))
        if False not in directions:
            options.append(self.build_emphasis_option())
        return options


def describe_text(location: Location, count: int) -> str:
    quotation = f'"{format_value(location.value["text"])}"'
    return f"{quotation} and {count - 1} more" if count > 1 else quotation


def build_text_decision(edit: Edit, texts: list[RestyledText]) -> Decision:
    first, builder = texts[0], RestyleOptions(edit, texts)
    settings = []
    for path in first.paths:
        earlier_value = get_property(first.before, path)
        earlier_text = f" (was {format_value(earlier_value)})" if earlier_value else ""
        settings.append(f"{path[-1]} {format_value(get_property(first.after, path))}{earlier_text}")
    locations = describe_locations([text.after for text in texts], edit.versions.end.traits)
    subject = describe_text(first.after, len(texts)) + locations
    return Decision(
        id=edit.build_id(" ".join(first.after.value["text"].split()[:3]), "formatting"),
        kind="style",
        file=edit.versions.file,
        question=f"How exactly does the request determine the formatting of {subject}? "
        f"The recording sets {', '.join(settings)}.",
        options=builder.list_options(),
        literals=[after for before, after in builder.sizes if after != before],
    )


def find_emphasised_phrases(edit: Edit, selectors: SelectorGenerator) -> Iterator[tuple[str, Location]]:
    """Yield a pointer to each phrase that the edit emphasised in an otherwise unchanged text, and its location."""
    for change in edit.changes:
        pairs = find_enclosing_text(change) if change.kind == "added" else []
        inner_trail = change.location.trail[len(pairs) :]
        if not pairs or inner_trail[0] != "phrases" or len(inner_trail) > 2:
            continue
        pointer = selectors.pointer(pairs)
        for phrase in change.location.children() if change.location.is_array else [change.location]:
            text = phrase.value["text"]
            if pointer and "][" not in text and set(phrase.value) <= {"text", "occurrence", *CHARACTER_KEYS}:
                yield pointer + spell_pointer(["phrases", f"[text={text}]"]), phrase


def build_phrase_decision(edit: Edit, phrases: dict[str, Location]) -> Decision:
    first = next(iter(phrases.values()))
    patterns = [f"{pointer}/{key}" for pointer in phrases for key in CHARACTER_KEYS]
    exemptions = [Exemption("value", pattern, in_the_rest=False) for pattern in patterns]
    settings = ", ".join(f"{key} {format_value(first.value[key])}" for key in CHARACTER_KEYS if key in first.value)
    subject = describe_text(first, len(phrases)) + describe_locations(list(phrases.values()), edit.versions.end.traits)
    description = "Any character formatting that sets exactly those words apart passes."
    return Decision(
        id=edit.build_id("emphasised words", "formatting"),
        kind="style",
        file=edit.versions.file,
        question=f"Does the request say how to emphasise {subject}? The recording sets {settings}.",
        options=[
            Option("exact", "Only the recorded formatting passes."),
            Option("any-emphasis", description, exemptions, cues=(Aspect.PROMINENCE,), vetoes=SPECIFIC_ASPECTS),
        ],
    )


def discover_emphasis(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each group of texts that got the same properties, and one for emphasised phrases."""
    if not edit.versions.end.traits.has_formatted_text or len(edit.changes) > MAX_CHANGE_COUNT:
        return
    selectors = exclude_from_selectors(edit.selectors, ["/**/look", "/**/fill", "/**/phrases"])
    groups: defaultdict[tuple[tuple[str, ...], ...], list[RestyledText]] = defaultdict(list)
    for text in find_restyled_texts(edit, selectors):
        # `discover_capitals` asks about those.
        if text.paths != (CAPS_PATH,):
            groups[text.paths].append(text)
    for texts in groups.values() if len(groups) <= MAX_GROUP_COUNT else ():
        if len(texts) <= MAX_TEXT_COUNT and len((decision := build_text_decision(edit, texts)).options) > 1:
            yield decision
    phrases = dict(find_emphasised_phrases(edit, selectors))
    if 0 < len(phrases) <= MAX_TEXT_COUNT:
        yield build_phrase_decision(edit, phrases)
