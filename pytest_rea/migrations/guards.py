"""Exempts from a migrated guard the parts of the recorded edit that only the current reading shows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from pytest_rea.grading.checks.unchanged import compare_with_seed
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.diff.differences import Comparison, Difference
from pytest_rea.grading.diff.filtered_views import FilteredView, Part
from pytest_rea.grading.documents import open_document
from pytest_rea.grading.query.patterns import members_named
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.query.selectors import NO_LOOKUPS, looks_like_selector
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.values import CONTAINERS, OBJECTS, is_number
from pytest_rea.grading.verdicts import Failure, State
from pytest_rea.migrations.editions import SPREADSHEET, Edition
from pytest_rea.readings.reading import OpenFile
from pytest_rea.readings.state import FileEntry
from pytest_rea.task_limits import MAX_EXEMPTIONS
from pytest_rea.views.archive import Archive
from pytest_rea.views.limits import WHOLE

# An exemption can change how members pair, and so uncover further differences.
MAX_ROUNDS = 4
MAX_SELECTOR_VALUE_LENGTH = 200
# The last index or selector that a pattern passes through, with what precedes and what follows it.
INNERMOST_MEMBER = re.compile(r"^(.*)/(?:\[(?!\*\])[^/]*\]|\d+)(/.+)", re.DOTALL)
FORMULA_RESULTS = "/sheets/*/rows/*/cells/[*][formula*==]/value"
FORMULA_WITHOUT_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
# The keys that identify a member of a list, best first.
NAME_KEYS = ("name", "label", "summary", "fn", "title", "table", "text", "row")


class Exemption(NamedTuple):
    field: Literal["except", "ignore"]
    pattern: str
    is_new_key: bool = False


class GuardExtender:
    """Adds exemptions to a comparison whose patterns are already those of the current reading.

    `baseline` holds the state that it compares with. For a `matches_end`, that is the end in place of the seed.
    With `only_keys`, a value is exempted only at or under one of those keys.
    """

    def __init__(
        self, guard: dict[str, Any], edition: Edition, baseline: Baseline, only_keys: frozenset[str] | None = None
    ) -> None:
        self.only_keys = only_keys
        self.guard = guard
        self.edition = edition
        self.baseline = baseline
        # The author's selectors, by the key of their list. They name a member whichever way an attempt edits it.
        self.selectors_by_list: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for pattern in [*guard.get("except", ()), *guard.get("ignore", ())]:
            segments = parse_pointer(pattern)
            for list_key, segment in pairwise(segments):
                if looks_like_selector(segment):
                    self.selectors_by_list[list_key][segment] = None

    def exempt_calculated_results(self) -> None:
        """Exempt the results of formulas if the seed stores none. The retired reading did not calculate them."""
        seed = self.baseline.state.get(self.guard.get("seed_file", self.guard["file"]))
        if self.edition is SPREADSHEET and isinstance(seed, FileEntry) and lacks_formula_results(seed):
            self.guard["ignore"] = generalize_patterns([*self.guard["ignore"], FORMULA_RESULTS])

    def follows_exempt_style(self, pattern: str) -> bool:
        """Whether `pattern` names formatting that may come from a paragraph style that the guard exempts."""
        exemptions = [*self.guard.get("except", ()), *self.guard["ignore"]]
        exempts_style = any(exemption.endswith("/style") for exemption in exemptions)
        return exempts_style and re.search(r"/(look|format)/[^/]+$", pattern) is not None

    def exempt_differences(self, state: State, *, unseen_only: bool = False) -> None:
        """Exempt the differences between the seed and `state` that the retired reading could have missed.

        With `unseen_only`, a difference is exempted only where the retired reading certainly missed it.
        """
        for _ in range(MAX_ROUNDS):
            exemptions: list[Exemption] = []
            # Validation reports a file that cannot be compared.
            with suppress(Failure):
                if document := open_document(state, self.guard["file"], get_reading_key(self.guard)):
                    comparison, differences = compare_with_seed(self.guard, document, self.baseline)
                    for difference in differences:
                        exemptions += self.list_exemptions(difference, comparison)
            if self.only_keys is not None:
                exemptions = [each for each in exemptions if not self.only_keys.isdisjoint(parse_pointer(each.pattern))]
            if unseen_only:
                exemptions = [each for each in exemptions if each.is_new_key or self.follows_exempt_style(each.pattern)]
            if not exemptions:
                return
            for exemption in exemptions:
                self.guard[exemption.field] = [*self.guard.get(exemption.field, ()), exemption.pattern]
            self.guard["ignore"] = generalize_patterns(self.guard["ignore"])

    def list_exemptions(self, difference: Difference, comparison: Comparison) -> Iterator[Exemption]:
        """Yield the exemptions that `difference` needs."""
        kind, before, after, within = difference
        # Inside a new key, attempts were free to differ from the recording in any way.
        for old, new in zip(within[0].ancestors, within[1].ancestors, strict=True):
            if old.key in self.edition.new_keys:
                yield from (Exemption("ignore", pattern, True) for pattern in self.format_patterns(old, new))
                return
        if before and after:
            if kind == "changed" and not self.is_stable(before, after):
                yield from (Exemption("ignore", pattern) for pattern in self.format_patterns(before, after))
            return
        part = before or after
        assert part
        side = comparison.seed if before else comparison.attempt
        for container_pattern in self.format_patterns(*within):
            yield from self.list_member_exemptions(container_pattern, part, side)

    def list_member_exemptions(self, container_pattern: str, part: Part, side: FilteredView) -> Iterator[Exemption]:
        """Yield exemptions for a value that only one side has. They are as narrow as its content."""
        if isinstance(part.key, int):
            yield Exemption("except", container_pattern + spell_pointer([self.choose_selector([part]) or part.key]))
            return
        pattern = container_pattern + spell_pointer([part.key])
        if part.key in self.edition.new_keys:
            yield Exemption("ignore", pattern, True)
        elif isinstance(part.value, CONTAINERS):
            for member in side.parts(part):
                yield from self.list_member_exemptions(pattern, member, side)
        else:
            yield Exemption("ignore", pattern)

    def is_stable(self, before: Part, after: Part) -> bool:
        """Whether the retired reading showed this change too. The task then never exempted it, and still must not."""
        is_calculated = after.key == "value" and after.parent is not None and "relative" in after.parent.value
        return not is_calculated and re.fullmatch(self.edition.stable, spell_pointer(before.trail)) is not None

    def format_patterns(self, before: Part, after: Part) -> list[str]:
        """Return one pattern that names a value on both sides if there is one, and otherwise one for each side."""
        before_segments: list[str | int] = []
        after_segments: list[str | int] = []
        for old, new in zip(before.ancestors, after.ancestors, strict=True):
            shared = self.choose_selector([old, new]) if isinstance(old.key, int) else None
            if shared is None and old.key != new.key:
                before_segments.append(self.choose_selector([old]) or old.key)
                after_segments.append(self.choose_selector([new]) or new.key)
            else:
                before_segments.append(shared or old.key)
                after_segments.append(shared or new.key)
        return list(dict.fromkeys([spell_pointer(before_segments), spell_pointer(after_segments)]))

    def choose_selector(self, members: Sequence[Part]) -> str | None:
        """Return a selector that names each of `members`, and nothing else, in its own list."""
        first = members[0]
        if first.parent is None or not isinstance(first.value, OBJECTS):
            return None
        candidates = []
        for key in NAME_KEYS:
            value = first.value.get(key)
            if is_number(value):
                candidates.append(f"[{key}#={value}]")
            elif isinstance(value, str) and len(value) <= MAX_SELECTOR_VALUE_LENGTH and "][" not in value:
                candidates.append(f"[{key}={value}]")
        candidates += self.selectors_by_list[str(first.parent.key)]
        for selector in candidates:
            if all(is_only_match(selector, member) for member in members):
                return selector
        return None


def lacks_formula_results(workbook: FileEntry) -> bool:
    """Whether `workbook` is a Gnumeric file, or an xlsx file that has a formula without a stored result."""
    view = workbook["readings"][SPREADSHEET.replacement]["view"]
    file_format = view.get("file_format") if view else None
    if file_format != "xlsx" or not isinstance(workbook.opened, OpenFile):
        return file_format == "gnumeric"
    archive = Archive(workbook.opened.data, WHOLE)
    sheets = [name for name in archive.names if name.startswith("xl/worksheets/")]
    return any(FORMULA_WITHOUT_RESULT.search(archive.read(name)) for name in sheets)


def is_only_match(selector: str, member: Part) -> bool:
    assert member.parent
    matches = members_named(member.parent.value, selector, NO_LOOKUPS)
    return [keys for keys, _ in matches] == [(member.key,)]


def generalize_patterns(patterns: Sequence[str]) -> list[str]:
    """Return `patterns` without repeats. Past `MAX_EXEMPTIONS`, the largest groups become wildcards."""
    groups: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for pattern in patterns:
        groups[INNERMOST_MEMBER.sub(r"\1/*\2", pattern)][pattern] = None
    replacements: dict[str, str] = {}
    excess = sum(map(len, groups.values())) - MAX_EXEMPTIONS
    for wildcard in sorted(groups, key=lambda wildcard: -len(groups[wildcard])):
        if excess <= 0:
            break
        replacements |= dict.fromkeys(groups[wildcard], wildcard)
        excess -= len(groups[wildcard]) - 1
    return list(dict.fromkeys(replacements.get(pattern, pattern) for pattern in patterns))
