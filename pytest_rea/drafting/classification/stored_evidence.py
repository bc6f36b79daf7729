"""The evidence about a document as it is stored, where the application keeps fields of its own among the user's."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from pytest_rea.changes.locations import Location, looks_generated
from pytest_rea.changes.noise.detection import noise_plugins, plugin_noise
from pytest_rea.changes.noise.key_names import is_id_name
from pytest_rea.changes.selector_generation import SelectorGenerator, matching
from pytest_rea.changes.value_changes import ValueChange, compare_as_stored
from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.literals import Literals
from pytest_rea.drafting.classification.heuristics import Finding, Heuristics
from pytest_rea.drafting.classification.ids import MEMBERS_SAMPLED, MIN_TOKEN_LENGTH, IdGroup, find_families
from pytest_rea.drafting.classification.quantities import find_quantity_patterns
from pytest_rea.drafting.classification.text_runs import (
    Paragraph,
    find_paragraph,
    is_in_a_run,
    list_inherited_exemptions,
    list_markup_tags,
    may_be_split,
)
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.values import as_decimal

# Past this many changes of one pattern, the others are taken to be like them. That can only make a draft stricter.
MAX_CHANGES_WEIGHED = 20
MAX_LEAVES_WEIGHED = 2000
MAX_PARAGRAPHS_EXAMINED = 4
NUMBERED_ENTRY = re.compile(r"([^\d.]{4,}?)\d*(\.[^.]*)?")
RANDOM_ID = re.compile(r"[0-9a-fA-F-]{16}|\d[A-Za-z]+\d")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


def sample_changes(changes: list[ValueChange]) -> Iterator[ValueChange]:
    seen: dict[tuple[Any, ...], int] = {}
    for change in changes:
        key = (change.kind, change.location.segments)
        seen[key] = seen.get(key, 0) + 1
        if seen[key] <= MAX_CHANGES_WEIGHED:
            yield change


def is_regenerated(change: ValueChange) -> bool:
    """Return whether saving generated a new value, rather than rounding the old one or changing its notation."""
    old, new = map(as_decimal, change.values)
    if old is not None and new is not None:
        return abs(old - new) > abs(old) / 1000 or all(map(looks_generated, change.values))
    one, other = (str(value).casefold() for value in change.values)
    is_alike = all(map(looks_generated, change.values)) or (len(one) == len(other) and " " not in one)
    return is_alike and one != other


class StoredEvidence:
    """Lists findings without the prompt. `literals` only selects selectors, and keeps stated numerals exact."""

    def __init__(
        self,
        versions: Versions,
        literals: Literals,
        changes: list[ValueChange],
        resave_changes: list[ValueChange],
        options: dict[str, Any],
    ) -> None:
        self.versions = versions
        self.literals = literals
        self.changes = list(sample_changes(changes))
        self.resave_changes = resave_changes
        self.options = options
        self.before = Location(versions.before.view if versions.before else {})
        self.after = Location(versions.end.view)
        self.heuristics = Heuristics(versions.file, versions.stored_format, versions.hosts[0].home, self.before)

    @cached_property
    def keeps_numerals(self) -> bool:
        """Whether the application leaves a number as it is spelled, so that 3.10 for 3.1 is someone's doing."""
        if self.versions.end.format not in ("xml", "keyfile", "zip"):
            return False
        equal = (change for change in self.changes if change.kind == "changed" and is_same_number(change))
        return all(self.literals.states(change.values[1]) for change in equal) and not any(
            map(is_same_number, self.resave_changes)
        )

    @cached_property
    def quantity_patterns(self) -> list[str]:
        """The edited fields in which a number may be spelled another way, although `keeps_numerals`."""
        if not self.keeps_numerals:
            return []
        # A quoted numeral with a trailing zero is a text that the request spells out.
        quoted = {text for text in self.literals.quotations if "." in text and text.endswith("0")}
        changes = [change for change in self.changes if not change.location.is_leaf or change.values[1] not in quoted]
        return find_quantity_patterns(changes, (self.before, self.after))

    @cached_property
    def paragraphs(self) -> dict[ValueChange, Paragraph]:
        """The element of running text around each change that is in one."""
        found = {change: find_paragraph(change) for change in self.changes}
        return {change: paragraph for change, paragraph in found.items() if paragraph}

    @cached_property
    def splittable_patterns(self) -> list[str]:
        """The paragraphs whose text any plain inline element may split."""
        verdicts: dict[str, bool] = {}
        for paragraph in self.paragraphs.values():
            pattern = paragraph.after.pattern
            verdicts[pattern] = verdicts.get(pattern, True) and may_be_split(paragraph)
        return [pattern for pattern, is_splittable in verdicts.items() if is_splittable]

    @cached_property
    def new_markup_tags(self) -> list[str]:
        """The tags that the edit put into `splittable_patterns`, which may be more than runs."""
        paragraphs = [each.after for each in self.paragraphs.values() if each.after.pattern in self.splittable_patterns]
        return sorted({tag for paragraph in paragraphs for tag in list_markup_tags(paragraph)})

    def list_inherited_formatting(self) -> Iterator[Finding]:
        generator = SelectorGenerator(
            self.versions.end.traits, lambda leaf: not is_in_a_run(leaf), self.literals.states
        )
        changes_by_paragraph = {paragraph.after.trail: change for change, paragraph in self.paragraphs.items()}
        for trail, change in islice(changes_by_paragraph.items(), MAX_PARAGRAPHS_EXAMINED):
            if pointer := generator.pointer(change.pairs[: len(trail)]):
                for exemption in list_inherited_exemptions(self.paragraphs[change], pointer):
                    yield Finding(exemption, is_evident=True)

    def list_empty_duplicates(self) -> Iterator[Finding]:
        """Yield a finding for each empty element of which saving adds another copy, as some do of a layer."""
        # `resave_changes` goes from the re-save back to the seed.
        added = [change.location for change in sample_changes(self.resave_changes) if change.kind == "removed"]
        if not self.versions.resaved and len(self.changes) > 1:
            added = [change.location for change in self.changes if change.kind == "added"]
        for element in added:
            if not element.tag or not element.parent or element.value["children"] or not element.value["attributes"]:
                continue
            conditions = "".join(f"[@{name}={value}]" for name, value in element.value["attributes"].items())
            selector = f"[name={element.tag}]{conditions}[>*!*=][>text()=]"
            if self.versions.resaved or len(matching(selector, element.parent, {})) > 1:
                exemption = Exemption(
                    "value", spell_pointer([*element.segments[:-1], selector]), ExemptionReason.RESAVE
                )
                yield Finding(exemption, element, self.versions.resaved is not None, f"empty {element.tag}")

    @cached_property
    def families(self) -> list[IdGroup]:
        """Those whose ids the recording touches."""
        versions = self.versions
        changes = [*self.changes, *sample_changes(self.resave_changes)]
        if not any(not change.location.is_leaf or is_id_name(change.location.field) for change in changes):
            return []
        families = find_families(self.before, self.after)
        patterns = [
            pattern for family in families for pattern in (family.members + family.id_pointer, *family.references)
        ]
        options = self.options | {"ignore": [*self.options.get("ignore", ()), *patterns]}
        without_ids = compare_as_stored(versions.before or versions.end, versions.end, versions.hosts, **options)
        for family in families:
            family.match_members(without_ids)
            if versions.before is None:
                family.successor = {}
        return families

    @cached_property
    def resaved_patterns(self) -> set[str]:
        """The patterns of the values that a save with no edit changed."""
        return {change.location.pattern for change in sample_changes(self.resave_changes) if change.kind != "moved"}

    def list_id_findings(self) -> Iterator[Finding]:
        resaved = {
            change.location.pattern for change in sample_changes(self.resave_changes) if change.kind == "changed"
        }
        for family in self.families:
            assigned_ids = family.new_ids | {new for old, new in family.successor.items() if old != new}
            if family.id_pattern in resaved:
                exemption = Exemption("id", family.id_pattern, ExemptionReason.RESAVE)
            elif assigned_ids:
                is_positional = family.is_renumbered or family.has_sequential_ids
                exemption = Exemption("id", family.id_pattern, ExemptionReason.MADE_UP, in_the_rest=is_positional)
            else:
                continue
            is_random = all(len(each) >= MIN_TOKEN_LENGTH and RANDOM_ID.search(each) for each in assigned_ids)
            is_evident = family.id_pattern in resaved or is_random
            aspects = [] if family.sample.key == "name" else [Aspect.IDENTIFIER]
            name = " ".join(family.sample.names[-2:])
            for assigned_id in sorted(assigned_ids)[:MAX_CHANGES_WEIGHED] or [""]:
                # An internal name repeats a label that the prompt gives.
                leaf = family.get_id_leaf(assigned_id) if assigned_id and aspects else None
                yield Finding(exemption, leaf, is_evident, name, aspects)

    def list_change_findings(self, change: ValueChange) -> Iterator[Finding]:
        location = change.location
        if self.versions.end.format == "text":
            lines = [root.value.get("lines", ()) for root in (self.before, self.after)]
            yield from filter(None, [self.heuristics.classify_line(change, *lines)])
        elif location.entry and (finding := self.heuristics.classify_entry(location.entry)):
            yield finding
        elif location.is_leaf and change.kind != "moved":
            yield from self.list_leaf_findings(location, *change.values)
        elif change.kind == "added" or (change.kind == "removed" and not location.is_record):
            for leaf in islice(location.leaves(MEMBERS_SAMPLED), MAX_LEAVES_WEIGHED):
                for finding in self.list_leaf_findings(
                    leaf, *((None, leaf.value) if change.after else (leaf.value, None))
                ):
                    # What a new record was stamped with says nothing of the records that were there.
                    in_the_rest = finding.exemption.in_the_rest and not any(step.is_record for step in leaf.ancestors)
                    # One name stands for all the fields of a new element that holds view state.
                    name = next((s.field for s in leaf.ancestors if s.pattern == finding.exemption.pattern), "")
                    yield finding._replace(exemption=finding.exemption._replace(in_the_rest=in_the_rest), name=name)

    def list_leaf_findings(self, leaf: Location, before: Any, after: Any) -> Iterator[Finding]:
        if leaf.pattern in self.versions.end.traits.creation_times:
            if before is None and after not in self.versions.seed_times:
                yield Finding(Exemption("value", leaf.pattern, ExemptionReason.MADE_UP), leaf, is_evident=True)
            return
        is_linked = any(leaf.pattern in (family.id_pattern, *family.references) for family in self.families)
        if not is_linked and before is None and self.is_generated_element_id(leaf):
            *container, element, attributes, key = leaf.segments
            selector = f"{element}[@id^={leaf.owner and leaf.owner.tag}]"
            pattern = spell_pointer([*container, selector, attributes, key])
            yield Finding(Exemption("value", pattern, ExemptionReason.MADE_UP, in_the_rest=False), leaf, True)
        elif not is_linked and (finding := self.heuristics.classify_value(leaf, before, after)):
            yield finding

    def is_generated_element_id(self, leaf: Location) -> bool:
        """Return whether `leaf` is a new id made of its element's tag and a number, to which nothing refers."""
        tag = leaf.owner.tag if leaf.key == "id" and leaf.owner and leaf.is_attribute else None
        if not tag or not re.fullmatch(rf"{re.escape(tag)}\d[\d-]*", leaf.value):
            return False
        return tag not in self.earlier_id_prefixes and self.numbered_word_counts[leaf.value] == 1

    @cached_property
    def earlier_id_prefixes(self) -> set[str]:
        """Each id before the edit, up to its first digit."""
        return {re.split(r"\d", str(leaf.value))[0] for leaf in self.before.leaves() if leaf.key == "id"}

    @cached_property
    def numbered_word_counts(self) -> Counter[str]:
        """How often each word that ends in a digit occurs in the end."""
        words = (word for leaf in self.after.leaves() for word in re.findall(r"[\w-]+", str(leaf.value)))
        return Counter(word for word in words if word[-1].isdigit())

    def list_resave_findings(self) -> Iterator[Finding]:
        """What one save changed, and the next changed again, is not the person's doing. One respelling is no proof."""
        saved = {
            change.before.trail: change for change in self.resave_changes if change.kind == "changed" and change.before
        }
        generator = SelectorGenerator(self.versions.end.traits, lambda leaf: True, self.literals.states)
        for change in self.changes:
            first = saved.get(change.before.trail) if change.kind == "changed" and change.before else None
            if first is None or not change.location.is_leaf or self.versions.end.format == "text":
                continue
            if first.values[1] == change.values[1] or is_regenerated(first):
                is_in_a_record = any(step.is_record for step in change.location.ancestors)
                pattern = generator.pattern(change.pairs) if is_in_a_record else change.location.pattern
                yield Finding(Exemption("value", pattern, ExemptionReason.RESAVE), change.location, is_evident=True)
        placed_patterns = {change.location.pattern for change in self.changes if change.kind in ("moved", "added")}
        for member in (change.location for change in sample_changes(self.resave_changes) if change.kind == "moved"):
            if member.tag:
                exemption = Exemption("order", member.pattern, ExemptionReason.RESAVE)
                is_evident = member.pattern not in placed_patterns
                yield Finding(exemption, None, is_evident, f"order of {member.tag}", [Aspect.ORDER, Aspect.SORT])

    def list_numbered_entries(self) -> Iterator[Finding]:
        """An archive's main entry holds the edit, and the application writes a numbered series of others from it."""
        changed = [change.location.entry for change in self.changes if change.location.entry]
        if not any(entry.value["format"] in ("xml", "json") for entry in changed):
            return
        names = [entry["name"] for entry in self.after.value["entries"]]
        for entry in (entry for entry in changed if entry.value["format"] in ("text", "binary")):
            series = NUMBERED_ENTRY.fullmatch(entry.value["name"])
            if not series or entry.value["name"].lower().endswith(PICTURE_SUFFIXES):
                continue
            members = [name for name in names if series[1] in name]
            if len(members) > 1 and all(
                (other := NUMBERED_ENTRY.fullmatch(name)) and other[2] == series[2] for name in members
            ):
                pattern = spell_pointer(["entries", f"[name*={series[1]}]"])
                yield Finding(Exemption("value", pattern, ExemptionReason.NAME), entry, name=series[1])

    def list_unchanged_value_findings(self) -> Iterator[Finding]:
        """Yield the findings for values that are exempt although the recording did not change them."""
        if self.versions.end.format == "text":
            return
        if self.versions.end.format == "xml":
            yield from self.heuristics.list_editor_element_findings(self.after)
        if self.versions.is_own and self.versions.stored_format != "sqlite":
            yield from self.heuristics.list_state_findings(self.after)
        for leaf in self.after.leaves(MEMBERS_SAMPLED) if noise_plugins() else ():
            if plugin_noise(self.heuristics.build_change(leaf, leaf.value, leaf.value)):
                yield Finding(Exemption("value", leaf.pattern, ExemptionReason.PLUGIN), is_evident=True)

    def list_findings(self) -> Iterator[Finding]:
        yield from self.list_id_findings()
        for change in self.changes:
            for finding in self.list_change_findings(change):
                # The name is no mere guess if a save with no edit changes the same field.
                is_resaved = finding.location is not None and finding.location.pattern in self.resaved_patterns
                yield finding._replace(is_evident=finding.is_evident or is_resaved)
        for change in sample_changes(self.resave_changes):
            yield from (Finding(each.exemption, is_evident=True) for each in self.list_change_findings(change))
        yield from self.list_resave_findings()
        yield from self.list_empty_duplicates()
        yield from self.list_inherited_formatting()
        yield from self.list_numbered_entries()
        yield from self.list_unchanged_value_findings()


def is_same_number(change: ValueChange) -> bool:
    old, new = map(as_decimal, change.values)
    return old is not None and old == new
