"""How cells look once their conditional formats are applied."""

from collections import Counter
from statistics import fmean

from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import union
from pytest_rea.readings.office.spreadsheet.display import look_of
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import Position, get_stored_value
from pytest_rea.readings.office.spreadsheet.formulas.conditions import CELL_CONDITIONS, build_cell_condition
from pytest_rea.readings.office.spreadsheet.formulas.engine import Engine, Query, Result, Scenario, is_volatile
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.readings.office.spreadsheet.grid import Grid
from pytest_rea.readings.office.spreadsheet.model import Value
from pytest_rea.readings.office.spreadsheet.rule_model import Rule
from pytest_rea.readings.self_tests import run_self_test
from pytest_rea.views.limits import Unreadable

UNKNOWN_STYLE = {"unknown": True}
# For each cell of a rule's range, what the rule makes of it, or None where it does not apply.
Outcomes = list[Json | None]


def build_rule_condition(rule: Rule) -> Formula:
    operands = [operand.a1(*rule.corner)[1:] for operand in rule.operands]
    return build_cell_condition(rule.when, operands, *rule.corner)


def describe_unknown(rule: Rule, condition: str) -> Json:
    """Return the look under a rule that cannot be evaluated. It names the rule, so that no other rule matches it."""
    return UNKNOWN_STYLE | {"rule": {"condition": condition} | look_of(rule.details.get("format", {}))}


def outcome(rule: Rule, result: Value) -> Json | None:
    if not result or isinstance(result, str):
        return None
    look = look_of(rule.details.get("format", {}))
    # Black is the default, which a look omits.
    return look | {"colour": None} if rule.has_black_font else look


def among_others(rule: Rule, values: list[Value | None]) -> Outcomes:
    """The rules that compare a cell with the rest of its range."""
    numbers = sorted(value for value in values if isinstance(value, int | float) and not isinstance(value, bool))
    scores = [value if isinstance(value, int | float) and not isinstance(value, bool) else None for value in values]
    if rule.when in ("duplicateValues", "uniqueValues"):
        counts = Counter(str(value).lower() for value in values if value is not None)
        expected = rule.when == "duplicateValues"
        return [outcome(rule, v is not None and (counts[str(v).lower()] > 1) == expected) for v in values]
    if not numbers or rule.when in ("dataBar", "iconSet"):
        return [None] * len(values)
    if rule.when == "colorScale":
        stops = [(stop_value(stop, numbers), stop.get("colour", "#000000")) for stop in rule.details["stops"]]
        return [None if score is None else scaled(score, stops) for score in scores]
    if rule.when in ("top", "bottom"):
        rank = rule.details.get("rank", 0)
        count = min(max(len(numbers) * rank // 100 if rule.details.get("percent") else rank, 1), len(numbers))
        chosen = set(numbers[-count:] if rule.when == "top" else numbers[:count])
    elif rule.when in ("aboveAverage", "belowAverage"):
        mean = fmean(numbers)
        chosen = {score for score in numbers if (score > mean if rule.when == "aboveAverage" else score < mean)}
        chosen |= {mean} if rule.details.get("or_equal") else set()
    else:
        return [describe_unknown(rule, rule.details.get("period", rule.when))] * len(values)
    return [outcome(rule, score in chosen) for score in scores]


def stop_value(stop: Json, numbers: list[float]) -> float | None:
    kind, _, amount = stop["at"].partition(" ")
    if kind in ("min", "max"):
        return numbers[0] if kind == "min" else numbers[-1]
    try:
        value = float(amount)
    except ValueError:
        return None
    share = min(max(value / 100, 0), 1)
    if kind == "percentile":
        place, part = divmod(share * (len(numbers) - 1), 1)
        low, high = numbers[int(place)], numbers[min(int(place) + 1, len(numbers) - 1)]
        return low + part * (high - low)
    return numbers[0] + share * (numbers[-1] - numbers[0]) if kind == "percent" else value


def scaled(score: float, stops: list[tuple[float | None, str]]) -> Json:
    known = [(at, rgb) for at, rgb in stops if at is not None]
    if not known or len(known) < len(stops):
        return UNKNOWN_STYLE
    low, low_colour = next((stop for stop in reversed(known) if stop[0] <= score), known[0])
    high, high_colour = next((stop for stop in known if stop[0] >= score), known[-1])
    part = (score - low) / (high - low) if high > low else 0
    channels = zip(bytes.fromhex(low_colour[1:]), bytes.fromhex(high_colour[1:]), strict=True)
    return {"fill": "#" + bytes(round(one + (other - one) * part) for one, other in channels).hex()}


def evaluate_conditions(queries: list[Query], engine: Engine) -> list[Result]:
    try:
        return engine.evaluate_scenarios([Scenario({}, queries)])[0]
    except Unreadable:
        run_self_test("spreadsheet/3")
        # The rules and the values are all read, so the file can still be judged by those.
        return [None] * len(queries)


def apply_rules(rules: list[tuple[Grid, Rule]], engine: Engine) -> None:
    """`rules` are in order of priority. Only cells with content have a look."""
    store = engine.store
    covered = [[found for area in union(rule.areas) for found in grid.within(area)] for grid, rule in rules]
    conditions = [build_rule_condition(rule) if rule.when in CELL_CONDITIONS else None for _, rule in rules]
    queries: list[list[Query]] = []
    for (grid, rule), cells, condition in zip(rules, covered, conditions, strict=True):
        sheet = store.grids.index(grid)
        if condition is None or is_volatile(store.expand_names(condition, Position(sheet, *rule.corner))):
            queries.append([])
        else:
            queries.append([Query(condition, Position(sheet, row, column)) for row, column, _ in cells])
    all_results = iter(evaluate_conditions([query for group in queries for query in group], engine))
    changes: dict[tuple[Grid, int, int], Json] = {}
    stopped: set[tuple[Grid, int, int]] = set()
    for (grid, rule), cells, condition, group in zip(rules, covered, conditions, queries, strict=True):
        if condition:
            results = [next(all_results) for _ in group] or [None] * len(cells)
            unknown = describe_unknown(rule, condition.relative)
            outcomes = [unknown if result is None else outcome(rule, result) for result in results]
        else:
            values = [get_stored_value(cell, store.epoch) if "value" in cell else None for *_, cell in cells]
            outcomes = among_others(rule, values)
        for (row, column, _), change in zip(cells, outcomes, strict=True):
            place = grid, row, column
            if change is not None and place not in stopped:
                changes[place] = change | changes.get(place, {})
                if rule.details.get("stops_others"):
                    stopped.add(place)
    for (grid, row, column), change in changes.items():
        if change:
            cell = grid.own_cell(row, column)
            look = cell.pop("look", {}) | change
            if look := {key: value for key, value in look.items() if value is not None}:
                cell["look"] = look
