"""Which units of the recorded end a home gets wrong, in the scope of one `matches_end` check."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pytest_rea.grading.checks.directory_contents import diff_directory
from pytest_rea.grading.checks.matches_end import open_end_comparison, shortfalls
from pytest_rea.grading.credit.units import Unit, UnitFinder
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.diff.differences import Comparison, Counterparts, Difference
from pytest_rea.grading.diff.fast_paths import raw_key
from pytest_rea.grading.diff.filtered_views import FilteredView, Part, digest_of
from pytest_rea.grading.diff.pattern_marks import IN_SCOPE, UNORDERED
from pytest_rea.grading.file_names import with_composed_names
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.values import OBJECTS
from pytest_rea.grading.verdicts import Check, State

CONTENT_DIGEST_LENGTH = 10
# The content digest of a unit that is absent, or whose content is not compared as one value.
NO_CONTENT = ""


@dataclass
class UnitFaults:
    """Units are identified by their pointer in the end's view, or by their path for a directory check."""

    # The units whose content is wrong or absent, each with the digest of what is there instead.
    wrong: dict[str, str] = field(default_factory=dict)
    # Of those, the headers, and the units of which the scope names nothing in the end, such as a cell with no fill.
    contentless: set[str] = field(default_factory=set)
    # The units that are at another position.
    displaced: set[str] = field(default_factory=set)
    # The headers of groups that are absent altogether.
    absent_headers: set[str] = field(default_factory=set)
    # How many more units the home has than the end. It is negative where it has fewer.
    surplus_count: int = 0
    # The content digests of the units that the end lacks.
    surplus_contents: set[str] = field(default_factory=set)


def compute_content_digest(side: FilteredView, part: Part) -> str:
    return digest_of(side.canonical(part))[:CONTENT_DIGEST_LENGTH]


class PositionalComparison(Comparison):
    """Pairs members by position where their content cannot identify them.

    Aligning such lists by content would credit a value in the wrong row, and most of a random column of yes and no.
    """

    def get_positions(self, members: list[Part]) -> list[object] | None:
        """Return the position that each of `members` states, as a row states its number, or None if one states none."""
        for key in self.seed.document.traits.position_keys:
            if all(isinstance(member.value, OBJECTS) and key in member.value for member in members):
                return [member.value[key] for member in members]
        return None

    def have_same_positions(self, old: Part, new: Part) -> bool:
        """Return whether two lists of objects state the same positions in the same order, and each only once."""
        for key in self.seed.document.traits.position_keys:
            positions = [member.get(key) for member in old.value]
            if positions != [member.get(key) for member in new.value] or len(set(positions)) < len(positions):
                return False
        return True

    def counterparts(self, old: Part, new: Part) -> Iterable[Counterparts[Part]] | None:
        members = self.shortcuts.align_members(old, new)
        # `pair_members` would pair these by index too, after building a part for each of them.
        if members and self.shortcuts.is_above_scope(old.progress.step(-1)) and self.have_same_positions(old, new):
            return ((expected, found, False) for expected, found in members)
        return super().counterparts(old, new)

    def pair_members(self, old: Part, new: Part) -> Iterator[Counterparts[Part]]:
        expected, found = self.seed.parts(old), self.attempt.parts(new)
        is_ordered = not any(UNORDERED in member.progress.marks for member in expected)
        is_partly_scoped = self.seed.is_scoped and not any(IN_SCOPE in member.progress.marks for member in expected)
        expected_positions, found_positions = self.get_positions(expected), self.get_positions(found)
        if not is_ordered or len(expected) < 2:
            yield from super().pair_members(old, new)
        elif is_partly_scoped and expected_positions and found_positions:
            expected_by_position = dict(zip(expected_positions, expected, strict=True))
            found_by_position = dict(zip(found_positions, found, strict=True))
            for position in expected_by_position | found_by_position:
                yield expected_by_position.get(position), found_by_position.get(position), False
        elif len(expected) == len(found) and (is_partly_scoped or 2 * len(set(map(raw_key, expected))) <= len(found)):
            for expected_member, found_member in zip(expected, found, strict=True):
                yield expected_member, found_member, False
        else:
            yield from super().pair_members(old, new)


class FaultCollector:
    """Converts the differences of `comparison`, whose first side is the end, to `faults`."""

    def __init__(self, comparison: Comparison) -> None:
        self.end, self.attempt = comparison.seed, comparison.attempt
        self.end_units, self.attempt_units = UnitFinder(self.end.document), UnitFinder(self.attempt.document)
        self.faults = UnitFaults()
        # A row that moved also has another number, so it is reported twice.
        self.displaced_trails: set[KeyPath] = set()

    def find_enclosing_unit(self, difference: Difference) -> Unit | None:
        """Return the unit of the end inside which `difference` lies. None if whole units were added, lost or moved."""
        trail = difference.within[0].trail
        unit = self.end_units.find_unit(trail)
        if unit or difference.kind == "changed":
            return unit
        if difference.before:
            unit = self.end_units.find_unit((*trail, difference.before.key))
        elif difference.after:
            unit = self.attempt_units.find_unit(difference.after.trail)
        return Unit(trail, is_header=True) if unit and unit.is_header else None

    def add_wrong_unit(self, unit: Unit, end_part: Part, attempt_part: Part) -> None:
        """Record `unit` as wrong. `end_part` and `attempt_part` are the two versions of it, or of a value in it."""
        if unit.pointer in self.faults.wrong:
            return
        while end_part.parent and attempt_part.parent and len(end_part.trail) > len(unit.trail):
            end_part, attempt_part = end_part.parent, attempt_part.parent
        content = NO_CONTENT if unit.is_header else compute_content_digest(self.attempt, attempt_part)
        self.faults.wrong[unit.pointer] = content
        if unit.is_header or not self.end.has_content(end_part):
            self.faults.contentless.add(unit.pointer)

    def add_difference(self, difference: Difference) -> None:
        kind, expected, found, within = difference
        position_keys = self.end.document.traits.position_keys
        if kind == "changed" and expected and expected.parent and expected.key in position_keys:
            self.add_displaced_units(expected.parent)
        elif unit := self.find_enclosing_unit(difference):
            self.add_wrong_unit(unit, *within)
        elif expected and kind == "moved":
            self.add_displaced_units(expected)
        else:
            if expected:
                self.add_absent_units(expected)
            if found:
                self.add_surplus_units(found)

    def add_surplus_units(self, part: Part) -> None:
        parts_by_unit = dict(self.attempt_units.list_units(self.attempt, part))
        content_parts = [each for unit, each in parts_by_unit.items() if not unit.is_header]
        self.faults.surplus_count += len(content_parts) or len(parts_by_unit)
        self.faults.surplus_contents.update(compute_content_digest(self.attempt, each) for each in content_parts)

    def add_displaced_units(self, part: Part) -> None:
        """Record the units under `part` in the end as displaced, or the header of `part` if it has no other."""
        trail = part.trail
        if trail in self.displaced_trails:
            return
        self.displaced_trails.add(trail)
        units = [unit for unit, _ in self.end_units.list_units(self.end, part)]
        pointers = [unit.pointer for unit in units if not unit.is_header]
        self.faults.displaced.update(pointers or [Unit(trail).pointer])

    def add_absent_units(self, part: Part) -> None:
        content_pointers: set[str] = set()
        header_pointers: set[str] = set()
        for unit, _ in self.end_units.list_units(self.end, part):
            (header_pointers if unit.is_header else content_pointers).add(unit.pointer)
        if content_pointers:
            self.faults.absent_headers |= header_pointers
        for pointer in content_pointers or header_pointers:
            self.faults.wrong[pointer] = NO_CONTENT
            self.faults.surplus_count -= 1


def find_unit_faults(check: Check, state: State, baseline: Baseline) -> UnitFaults:
    """Return the faults of `state` under the `matches_end` check. Raises `Failure` if it cannot be compared."""
    if "folder" in check:
        directory = diff_directory(with_composed_names(check), state, baseline)
        wrong_paths = [*directory.lost, *directory.changed, *directory.undecided]
        surplus_count = len(directory.new) - len(directory.lost)
        return UnitFaults(dict.fromkeys(wrong_paths, NO_CONTENT), surplus_count=surplus_count)
    aligned = open_end_comparison(check, state, baseline)
    comparison = PositionalComparison(aligned.seed, aligned.attempt)
    collector = FaultCollector(comparison)
    for difference in shortfalls(check, comparison, baseline):
        collector.add_difference(difference)
    collector.faults.displaced -= collector.faults.wrong.keys()
    return collector.faults
