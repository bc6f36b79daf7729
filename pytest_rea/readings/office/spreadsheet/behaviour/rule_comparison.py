"""Compares a workbook's conditional formats with expected ones by the looks that they give on other inputs."""

from collections import Counter, defaultdict
from typing import NamedTuple

from pytest_rea.grading.colours import family_of
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import LAST_COLUMN, Area, area_of, union
from pytest_rea.readings.office.spreadsheet.behaviour.expectations import (
    ANY_COLOUR,
    ANY_LOOK,
    ExpectedRule,
    list_style_rules,
)
from pytest_rea.readings.office.spreadsheet.behaviour.formula_comparison import MAX_DIFFERENCE_COUNT
from pytest_rea.readings.office.spreadsheet.behaviour.input_domains import InputFinder
from pytest_rea.readings.office.spreadsheet.behaviour.probes import (
    Outcome,
    Prober,
    Subject,
    describe_inputs,
    sample_group,
)
from pytest_rea.readings.office.spreadsheet.behaviour.workbook_view import find_sheet
from pytest_rea.readings.office.spreadsheet.display import look_of
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import Position, Range
from pytest_rea.readings.office.spreadsheet.formulas.conditions import build_condition
from pytest_rea.readings.office.spreadsheet.formulas.engine import Engine, Result
from pytest_rea.readings.office.spreadsheet.formulas.stored_results import select_evenly
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.readings.office.spreadsheet.highlights import has_emphasis, has_visible_key

# The sorted items of a cell's look.
type Look = tuple[tuple[str, object], ...]


class StyleRule(NamedTuple):
    """A conditional format. Its `condition` is None if no formula expresses it."""

    areas: tuple[Area, ...]
    condition: Formula | None
    look: Look
    stops_others: bool

    def covers(self, position: Position) -> bool:
        return any(position.row in area.rows and position.column in area.columns for area in self.areas)

    @property
    def identity(self) -> tuple[object, ...]:
        return self.condition and self.condition.relative, self.look, self.stops_others


class RuleGroup(NamedTuple):
    """The rules on each side for some cells of `column`, in order of priority."""

    column: int
    expected: tuple[StyleRule, ...]
    found: tuple[StyleRule, ...]


def build_style_rule(rule: Json, areas: list[Area]) -> StyleRule:
    rule_format = rule.get("format", {})
    look = ((ANY_LOOK, True),) if ANY_LOOK in rule_format else tuple(sorted(look_of(rule_format).items()))
    return StyleRule(tuple(areas), build_condition(rule, areas), look, bool(rule.get("stops_others")))


def compute_look(rules: tuple[StyleRule, ...], results: list[Result]) -> Look | None:
    """Return the look that `rules` give where their conditions have `results`, or None if one is unknown."""
    if None in results:
        return None
    look: Json = {}
    for rule, result in zip(rules, results, strict=True):
        if result and not isinstance(result, str):
            look = dict(rule.look) | look
            if rule.stops_others:
                break
    return tuple(sorted(look.items()))


def has_similar_part(look: Json, key: str, expected: object) -> bool:
    """Return whether `key` of `look` is `expected`, in any shade. Other checks compare the shades."""
    if key == ANY_LOOK:
        return has_emphasis(look)
    if expected == ANY_COLOUR:
        return has_visible_key(look, key)
    return bool((family_of(str(look.get(key))) or look.get(key)) == (family_of(str(expected)) or expected))


def is_similar_look(expected: Look, found: Look) -> bool:
    has_all = all(has_similar_part(dict(found), key, value) for key, value in expected)
    return has_all and bool(expected) == bool(found)


def format_look(look: Look) -> str:
    return " and ".join(key if value is True else f"{key} {value}" for key, value in look) or "no format"


class RuleComparison:
    """Compares the rules of one sheet."""

    def __init__(
        self, engine: Engine, sheet: int, expected: list[StyleRule], found: list[StyleRule], fills_blanks: bool
    ) -> None:
        self.fills_blanks = fills_blanks
        self.engine = engine
        self.store = engine.store
        self.sheet = sheet
        self.expected = expected
        self.found = found
        # For each look of the workbook's rules, the expected look that it was first seen with.
        self.counterparts: dict[Look, Look] = {}

    def list_blank_cells(self, finder: InputFinder, area: Area) -> list[Position]:
        """Return the empty cells of `area` that are in the rows and the columns of its table."""
        members = finder.list_members(Range(self.sheet, area._replace(left=1, right=LAST_COLUMN)))
        longest_column = max(Counter(each.column for each in members).most_common(1), default=(0, 0))[0]
        rows = [each.row for each in members if each.column == longest_column]
        header = finder.list_row(Position(self.sheet, max(rows[0] - 1, 1), 1)) if rows else []
        columns = [each.column for each in header if each.column in area.columns]
        positions = (Position(self.sheet, row, column) for column in columns for row in rows)
        return [each for each in positions if self.store.get_value(each) is None]

    def group_cells(self) -> dict[RuleGroup, list[Position]]:
        """Return the cells with data whose rules are not the expected ones as written."""
        finder = InputFinder(self.store)
        expected_areas = union(area for rule in self.expected for area in rule.areas)
        positions = [each for area in expected_areas for each in finder.list_members(Range(self.sheet, area))]
        rows, columns = {each.row for each in positions}, {each.column for each in positions}
        for area in expected_areas if self.fills_blanks else ():
            positions += self.list_blank_cells(finder, area)
        # A rule may also reach into other columns of these rows.
        for area in union(area for rule in self.found for area in rule.areas):
            members = finder.list_members(Range(self.sheet, area))
            positions += [each for each in members if each.column not in columns and each.row in rows]
        groups: defaultdict[RuleGroup, list[Position]] = defaultdict(list)
        for position in positions:
            expected, found = (
                tuple(rule for rule in side if rule.covers(position)) for side in (self.expected, self.found)
            )
            groups[RuleGroup(position.column, expected, found)].append(position)
        return {
            group: members
            for group, members in groups.items()
            if [rule.identity for rule in group.expected] != [rule.identity for rule in group.found]
            and all(rule.condition for rule in group.expected + group.found)
        }

    def find_differences(self) -> dict[str, str]:
        groups, samples = self.group_cells(), {}
        for group, positions in groups.items():
            expected, found = (tuple(filter(None, (rule.condition for rule in side))) for side in group[1:])
            sampled = sample_group(positions, len(groups))
            samples[group] = [Subject(position, expected, found) for position in sampled]
        if not samples:
            return {}
        prober = Prober(self.engine, samples.values(), is_rule=True, fills_blanks=self.fills_blanks)
        outcomes = prober.run()
        differences = {}
        for group, sample in samples.items():
            # The detailed subjects have the simplest inputs to show.
            for subject in sorted(sample, key=lambda subject: subject not in prober.detailed):
                if message := self.judge_subject(group, subject, outcomes[subject]):
                    address = self.store.format_position(subject.position)
                    differences[address] = message
                    for position in select_evenly(groups[group], MAX_DIFFERENCE_COUNT):
                        inherited = f"it has the rules of {address}, which differ"
                        differences.setdefault(self.store.format_position(position), inherited)
                    break
        return differences

    def judge_subject(self, group: RuleGroup, subject: Subject, outcomes: list[Outcome]) -> str | None:
        # Right rules differ on an empty cell, which `<5` marks.
        is_blank = self.fills_blanks and self.store.get_value(subject.position) is None
        for outcome in outcomes:
            expected, found = compute_look(group.expected, outcome.expected), compute_look(group.found, outcome.found)
            if expected is None or found is None or (is_blank and subject.position not in outcome.inputs):
                continue
            if not is_similar_look(expected, found) or self.counterparts.setdefault(found, expected) != expected:
                inputs = describe_inputs(self.store, outcome.inputs, subject)
                return f"{inputs}, the rules give {format_look(found)}, but the expected ones {format_look(expected)}"
        return None


def compare_rules(engine: Engine, workbook: Json, expectations: list[ExpectedRule]) -> dict[str, str]:
    """Return a message for each cell whose rules do not behave as `expectations`, by address."""
    by_sheet: defaultdict[int | None, list[ExpectedRule]] = defaultdict(list)
    for expected in expectations:
        by_sheet[find_sheet(engine.store, workbook, expected.sheet_name)].append(expected)
    differences = {each.range: "the workbook has no such sheet" for each in by_sheet.pop(None, ()) if not each.optional}
    for sheet, expected_rules in by_sheet.items():
        assert sheet is not None
        found = [
            build_style_rule(rule, [area_of(text) for text in rule["range"].split()])
            for rule in list_style_rules(workbook["sheets"][sheet])
        ]
        rules = [build_style_rule(each.model_dump(exclude_defaults=True), each.areas) for each in expected_rules]
        required = [rule for rule, each in zip(rules, expected_rules, strict=True) if not each.optional]
        if len(required) < len(rules) and len(found) <= len(required):
            continue
        fills_blanks = any(each.fills_blanks for each in expected_rules)
        differences |= RuleComparison(engine, sheet, rules, found, fills_blanks).find_differences()
    return differences
