"""What the schema cannot say of a check: that its readings exist, and its selectors and addresses make sense."""

from collections.abc import Collection, Iterator

from pytest_rea.grading.evaluate import simple_checks
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.query.addresses import parse_address
from pytest_rea.grading.query.conditions import INEQUALITIES, Condition
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.query.rectangles import PAGE_REGIONS, parse_page_region, parse_ranges
from pytest_rea.grading.query.relations import RELATIONS, split_tolerance
from pytest_rea.grading.query.selectors import OWN_FIELD, parse_selector
from pytest_rea.grading.values import as_decimal, parse_timestamp
from pytest_rea.grading.verdicts import Check
from pytest_rea.migrations.editions import get_current_name
from pytest_rea.readings import get_readings
from pytest_rea.readings.options import list_option_errors

# In these kinds a condition's key may be any text, as in REA, so an odd-looking selector can still be meant.
UNCHECKED_SELECTOR_KINDS = (
    "value_equals",
    "value_absent",
    "text_equals",
    "text_contains",
    "member_count",
    "in_order",
    "unchanged",
)
PATTERN_FIELDS = ("scope", "ignore", "except", "unordered", "near", "loose", "new_files", "any_name", "sum", "all")


def places_in(check: Check) -> Iterator[tuple[str, str]]:
    """Each pointer or pattern into the check's own file, with the field that holds it."""
    if "pointer" in check:
        yield "pointer", check["pointer"]
    for field in PATTERN_FIELDS:
        # On some kinds, `loose` is a list of ways.
        if field != "loose" or isinstance(check.get(field), dict):
            yield from ((field, pattern) for pattern in check.get(field, ()))
    for ids in check.get("ids", ()):
        yield from (("ids", pattern) for pattern in ids["references"])
    for source in check.get("let", {}).values():
        if isinstance(source, str):
            yield "pointer", source
        elif "file" not in source:
            yield from places_in(source)


def address_problem(field: str, place: str, has_cells: bool) -> str | None:
    address = parse_address(place)
    if address is None:
        return 'is neither a pointer, which starts with "/", nor an address such as Orders!F2:F241'
    if not has_cells:
        with_cells = [name for name, reading in get_readings().items() if reading.traits.has_cells]
        return f"is an address, so it needs a reading with cells: {' or '.join(with_cells)}"
    if address.has_sheet_selector and parse_selector(address.sheet_segments[1]) is None:
        return "needs a sheet's name or a selector for the sheet, such as [**=Total]"
    if address.is_backwards:
        return "must go from the top left to the bottom right"
    if address.corner and field != "pointer":
        return "finds a table of values, which only a pointer can name"
    if address.corner and parse_selector(address.corner) is None:
        return "needs a selector for the table's first cell, such as [value=Total]"
    if field == "except" and not address.is_one_cell:
        return "is a range, and each of except excuses one value; list it under ignore"
    return None


def find_relation_error(condition: Condition, names: Collection[str]) -> str | None:
    """Return why no value can have the relation `condition`, or None. `names` are the keys of the check's `let`."""
    operand = split_tolerance(condition.value)[0]
    if OWN_FIELD.fullmatch(operand) or (operand.startswith("{") and operand[1:-1] in names):
        return None
    if operand.startswith("{"):
        return f"uses {operand}, which let does not define"
    if condition.operator in ("near", "proportional_to") and as_decimal(operand) is not None:
        return None
    if condition.operator == "proportional_to":
        return f"compares with {preview(operand)}: give a ratio of width to height, such as 1.5, or a {{NAME}} from let"
    if parse_ranges(operand) or parse_page_region(operand):
        return None
    return (
        f"compares with {preview(operand)}: give a {{NAME}} from let, a range such as B2:B50, "
        f"a region such as 50% 0% 100% 50%, or one of {', '.join(PAGE_REGIONS)}"
    )


def condition_problem(condition: Condition, names: Collection[str]) -> str | None:
    key, operator, value = condition
    if operator in RELATIONS:
        return find_relation_error(condition, names)
    if key.startswith(">") and "/[" in key:
        return 'has a selector inside a path; use "*" for any member, or put that selector in the scope'
    if key.endswith(" ") and value.startswith(" "):
        return f"has spaces around {operator}, which would be part of the key and the value"
    if operator not in INEQUALITIES or value[1:-1] in names or OWN_FIELD.fullmatch(value):
        return None
    if as_decimal(value) is None and parse_timestamp(value) is None:
        return f"compares with {preview(value)}: give a number, a date such as 2026-03-01, or a {{NAME}} from let"
    return None


def find_selector_errors(check: Check) -> Iterator[str]:
    """Selectors that can match nothing, so that a rule would hold in silence."""
    selectors = [check[field] for field in ("matching", "meets") if field in check]
    for _, place in places_in(check):
        segments = parse_pointer(place) if place.startswith("/") else []
        # A comparison's patterns spell out a file's own keys, which may look like anything.
        selectors += segments if check["kind"] != "matches_end" else []
        if any("[>" in segment and not segment.endswith("]") for segment in segments):
            yield f'{preview(place)} has a "/" inside a selector; in a pointer, write it as "~1"'
    for selector in filter(None, map(parse_selector, selectors)):
        for condition in selector.filters:
            if isinstance(condition, Condition) and (problem := condition_problem(condition, check.get("let", ()))):
                yield f"{selector.text} {problem}"


def meaning_problems(check: Check) -> Iterator[str]:
    for part in simple_checks(check):
        reading = get_readings().get(get_current_name(part["reading"])) if "reading" in part else None
        if "reading" in part and reading is None:
            yield f"reading must be one of {', '.join(sorted(get_readings()))}"
            continue
        if reading:
            yield from list_option_errors(reading, part.get("reading_options", {}))
        elif "reading_options" in part:
            yield "has reading_options, so it needs a reading"
        for field, place in places_in(part):
            is_pointer = not place or place.startswith("/")
            if not is_pointer and (
                problem := address_problem(field, place, bool(reading and reading.traits.has_cells))
            ):
                yield f"{preview(place)} {problem}"
    if "lines" in check and check.get("reading", "text") not in ("text", "lines"):
        yield "checks lines, so its reading can only be text or lines"
    if check["kind"] not in UNCHECKED_SELECTOR_KINDS and "folder" not in check:
        yield from find_selector_errors(check)
    for selector in [*(check[field] for field in ("matching", "meets") if field in check), *check.get("members", ())]:
        if parse_selector(selector) is None:
            yield f"{selector} is no selector: write conditions such as [name=VALUE][@KEY=VALUE]"
