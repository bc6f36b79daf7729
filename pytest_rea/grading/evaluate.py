"""One check against one home."""

from collections.abc import Callable, Iterable
from typing import Literal

from pytest_rea.grading.checks.directory_contents import compare_directory, files_in_directory
from pytest_rea.grading.checks.layout_checks import LAYOUT_KINDS, judge_layout, layout_expectation
from pytest_rea.grading.checks.legible import check_legible
from pytest_rea.grading.checks.line_checks import line_count, lines_absent, lines_present
from pytest_rea.grading.checks.matches_end import matches_end
from pytest_rea.grading.checks.member_checks import in_order, member_count
from pytest_rea.grading.checks.preconditions import require_listable_directories, require_structured_file
from pytest_rea.grading.checks.response import check_response, describe_expected_response
from pytest_rea.grading.checks.row_checks import row_absent, row_count, row_present
from pytest_rea.grading.checks.scope_checks import count_in_scope, every_meets, none_meets
from pytest_rea.grading.checks.seed_order import check_seed_order
from pytest_rea.grading.checks.sort_order import sorted_by
from pytest_rea.grading.checks.unchanged import unchanged
from pytest_rea.grading.checks.value_checks import text_contains, text_equals, value_absent, value_equals
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.documents import file_entry
from pytest_rea.grading.file_names import ComposedNames, spellings_of, with_composed_names
from pytest_rea.grading.machine_faults import record_machine_fault
from pytest_rea.grading.messages.previews import made_visible, preview, preview_some
from pytest_rea.grading.query.patterns import matches_key
from pytest_rea.grading.temporary_files import is_leftover
from pytest_rea.grading.texts import composed
from pytest_rea.grading.verdicts import (
    Check,
    CheckResult,
    Failure,
    PartialFailure,
    State,
    Undecided,
    Verdict,
    expected_count,
)

MAX_EXPECTED_VALUE_LENGTH = 400
MAX_FILES_SHOWN = 10


def file_present(check: Check, state: State) -> str:
    if file_entry(state, check["file"]) is None:
        raise Failure("no such file")
    return "it"


def file_absent(check: Check, state: State) -> str:
    if file_entry(state, check["file"]) is not None:
        raise Failure("the file")
    return "none"


# Each kind's function, and what it expects.
KINDS: dict[str, tuple[Callable[[Check, State], str], str]] = {
    "file_present": (file_present, "the file to exist"),
    "file_absent": (file_absent, "no such file"),
    "lines_present": (lines_present, "the {line_or_lines} {lines}"),
    "lines_absent": (lines_absent, "no line {lines}"),
    "line_count": (line_count, "{count} of the lines to {line_test}"),
    "value_equals": (value_equals, "{value}{tolerance}{relative_tolerance} at {pointer}"),
    "value_absent": (value_absent, "no value at {pointer}"),
    "text_equals": (text_equals, "the text {value} at {pointer}"),
    "text_contains": (text_contains, "text that holds {value} at {pointer}"),
    "row_present": (row_present, "a row{where} in the table {table}"),
    "row_absent": (row_absent, "no row{where} in the table {table}"),
    "row_count": (row_count, "{count} of the rows{where} in the table {table}"),
    "member_count": (member_count, "{count} of the members of {pointer}{matching}"),
    "in_order": (in_order, "{sequence}"),
    "sorted": (sorted_by, "{members} to be sorted by {by}"),
    "every": (every_meets, "{each_of}{members}{that_matches} to meet {meets}{only}"),
    "none": (none_meets, "none of {members}{that_matches} to meet {meets}"),
    "count": (count_in_scope, "{count} of {members}{matching}"),
    "response": (check_response, "{response}"),
}


def sort_order(by: Check) -> str:
    return f"{by['key'] or 'themselves'} {'descending' if by.get('descending') else 'ascending'}"


class ExpectationFields(dict[str, str]):
    """A check's fields as an expectation words them, each made when the sentence asks for it."""

    def __init__(self, check: Check) -> None:
        self.check = check

    def __missing__(self, field: str) -> str:
        check = self.check
        match field:
            case "lines":
                return preview_some(check["lines"], len(check["lines"]), limit=MAX_EXPECTED_VALUE_LENGTH)
            case "line_or_lines":
                return "line" if len(check["lines"]) == 1 else "lines"
            case "line_test":
                return f"be {preview(check['exact'])}" if "exact" in check else f"hold {preview(check['contains'])}"
            case "count":
                return expected_count(check)
            case "pointer":
                return (check["pointer"] or "the view") + f" ({check.get('reading')} reading)" * ("reading" in check)
            case "sequence":
                names = map(preview, check["lines"]) if "lines" in check else check["members"]
                order = (", directly followed by " if check.get("adjacent") else ", then ").join(names)
                return f"the line {order}" if "lines" in check else f"{order} in {self['pointer']}"
            case "members" if check.get("join"):
                return f"the joined text of {', '.join(check['scope'])}"
            case "members":
                return ", ".join(check["scope"]) if "scope" in check else f"the members of {self['pointer']}"
            case "each_of":
                return "" if check.get("join") else "each of "
            case "that_matches":
                return f" that matches {check['matching']}" if "matching" in check else ""
            case "response":
                return describe_expected_response(check)
            case "meets":
                return str(check[field])
            case "only":
                return ", and no other to" if check.get(field) else ""
            case "relative_tolerance":
                return f" within {check[field] * 100:g}%" if field in check else ""
            case "by":
                return ", then ".join(map(sort_order, check["by"]))
            case "matching":
                return f" to match {check[field]}" if field in check else ""
            case "tolerance" | "where":
                lead = "within" if field == "tolerance" else "with"
                return f" {lead} {preview(check[field], MAX_EXPECTED_VALUE_LENGTH)}" if field in check else ""
        return preview(check[field], MAX_EXPECTED_VALUE_LENGTH)


def alternatives(check: Check) -> list[list[Check]]:
    """Those of an `any_of`, each a list of checks that must all pass."""
    return [option if isinstance(option, list) else [option] for option in check["checks"]]


def simple_checks(check: Check) -> list[Check]:
    """A check as parts that each name one file or directory and one reading."""
    if check["kind"] == "any_of":
        return [part for option in alternatives(check) for inner in option for part in simple_checks(inner)]
    elsewhere = [source for source in check.get("let", {}).values() if isinstance(source, dict) and "file" in source]
    return [check, *({"kind": "let", **source} for source in elsewhere)]


def expectation(check: Check) -> str:
    if check["kind"] in LAYOUT_KINDS:
        return layout_expectation(check)
    if check["kind"] == "any_of":
        return "; or ".join(", and ".join(map(expectation, option)) for option in alternatives(check))
    if check["kind"] == "legible":
        return "no illegible content but what the seed or the recorded end has"
    if check["kind"] == "seed_order":
        return f"the members of {check['pointer']} to be in the seed's order"
    if check["kind"] == "unchanged":
        seed = f"the seed's {check['seed_file']}" if "seed_file" in check else "the seed"
        return f"no change from {seed} but those exempted"
    if check["kind"] == "matches_end":
        scope = ", ".join(check.get("scope", ["all of it"]))
        return f"{check.get('about', scope[:MAX_EXPECTED_VALUE_LENGTH])} to be as in the recorded end"
    loosely = f", loose in {' and '.join(check['loose'])}" if check.get("loose") else ""
    return KINDS[check["kind"]][1].format_map(ExpectationFields(check)) + loosely


def subject_of(check: Check) -> str:
    """The file or the directory that a check is about."""
    check = simple_checks(check)[0]
    return str(check["folder"] if "folder" in check else check["file"])


def resolve_file_names(files: list[str], present: Iterable[str] | None) -> list[str]:
    if present is None or all(map(str.isascii, files)):
        return files
    spellings = spellings_of(present)
    return [spellings.get(file) or spellings.get(composed(file), file) for file in files]


def own_files(check: Check, present: Iterable[str] | None) -> list[str]:
    """Given the files that a home has, a check with `any_file` reads those that match its pattern.

    So does a check on a directory. Without them, the answer is the pattern or the directory itself.
    """
    named = [subject_of(check), *check.get("also", ())]
    if check["kind"] in LAYOUT_KINDS:
        return named if present is None else []
    if present is None or not ("folder" in check or check.get("any_file")):
        return resolve_file_names(named, present)
    spellings, check = spellings_of(present), with_composed_names(check)
    if "folder" in check:
        return [spellings[path] for path in files_in_directory(check, spellings)]
    directory, _, name = check["file"].rpartition("/")
    parted = (path.rpartition("/") for path in sorted(spellings))
    paths = {parts[2]: "".join(parts) for parts in parted if parts[0] == directory and matches_key(name, parts[2])}
    # A backup or a lock is no candidate, unless the pattern itself names such files.
    keeps_leftovers = is_leftover(name, ())
    return [spellings[path] for each, path in paths.items() if keeps_leftovers or not is_leftover(each, paths)]


def files_read(check: Check, present: Iterable[str] | None = None) -> list[str]:
    """Those of all its parts."""
    return list(dict.fromkeys(file for part in simple_checks(check) for file in own_files(part, present)))


def in_any_file(check: Check, state: State, baseline: Baseline | None) -> str:
    """For a file that the application names: exactly one of those that match must pass."""
    on_each = [{**check, "file": file, "any_file": False} for file in own_files(check, state)]
    verdicts = [evaluate(on_one, state, baseline) for on_one in on_each]
    passing = [verdict.file for verdict in verdicts if verdict.passed]
    if len(passing) > 1:
        raise Failure(f"that in {len(passing)} files, not one: {preview_some(passing, len(passing))}")
    if passing:
        return f"that in {passing[0]}"
    found = "".join(f"\n{verdict.file}: {verdict.found}" for verdict in verdicts[:MAX_FILES_SHOWN])
    is_undecided = any(verdict.outcome == "undecided" for verdict in verdicts)
    raise (Undecided if is_undecided else Failure)(f"that in none of the {len(verdicts)} files that match{found}")


def compares_with_the_capture(check: Check) -> bool:
    kinds = ("unchanged", "matches_end", "layout_unchanged", "legible", "seed_order")
    return any(part["kind"] in kinds for part in simple_checks(check))


def seed_files_read(check: Check, present: Iterable[str] | None = None) -> list[str]:
    """The files of the seed, and of the re-save, that a check may compare with."""
    if check["kind"] == "any_of":
        return [file for part in simple_checks(check) for file in seed_files_read(part, present)]
    if "seed_file" in check:
        return resolve_file_names([check["seed_file"], *check.get("also", ())], present)
    if check["kind"] == "legible":
        return files_read(check, present)
    return files_read(check, present) if compares_with_the_capture(check) and not check.get("any_file") else []


def end_files_read(check: Check, present: Iterable[str] | None = None) -> list[str]:
    if check["kind"] == "any_of":
        return [file for part in simple_checks(check) for file in end_files_read(part, present)]
    if check["kind"] not in ("matches_end", "legible"):
        return []
    return resolve_file_names([check["end_file"]], present) if "end_file" in check else files_read(check, present)


def any_of(check: Check, state: State, baseline: Baseline | None) -> str:
    misses = []
    for number, option in enumerate(alternatives(check), 1):
        failing = [verdict for inner in option if not (verdict := evaluate(inner, state, baseline)).passed]
        if not failing:
            return f"alternative {number}"
        misses.append(next((verdict for verdict in failing if verdict.outcome == "failed"), failing[0]))
    found = "".join(f"\n{number}. {miss.description}" for number, miss in enumerate(misses, 1))
    raise (Undecided if any(miss.outcome == "undecided" for miss in misses) else Failure)(f"none of them:{found}")


def run_check(check: Check, state: State, baseline: Baseline | None) -> str:
    if check["kind"] == "any_of":
        return any_of(check, state, baseline)
    if check["kind"] == "legible" and baseline:
        return check_legible(check, own_files(check, state), state, baseline)
    if check.get("any_file"):
        return in_any_file(check, state, baseline)
    require_listable_directories(check, state)
    if check["kind"] in LAYOUT_KINDS:
        return judge_layout(check, state, baseline)
    if not compares_with_the_capture(check):
        require_structured_file(check, state)
        return KINDS[check["kind"]][0](check, state)
    if baseline is None:
        raise Undecided("there is no seed to compare with")
    if check["kind"] == "seed_order":
        return check_seed_order(check, state, baseline)
    if "folder" in check:
        return compare_directory(with_composed_names(check), state, baseline)
    return (unchanged if check["kind"] == "unchanged" else matches_end)(check, state, baseline)


def judge_check(check: Check, state: State, baseline: Baseline | None = None) -> CheckResult:
    """The check must fit the task schema."""
    outcome: Literal["passed", "failed", "undecided"] = "passed"
    missing = 0
    if baseline:
        seed, resaved, end = map(ComposedNames, (baseline.state, baseline.resaved, baseline.end))
        baseline = baseline._replace(state=seed, resaved=resaved, end=end)
    try:
        found = run_check(check, ComposedNames(state), baseline)
    except PartialFailure as shortfall:
        outcome, found, missing = "failed", str(shortfall), shortfall.missing
    except Failure as failure:
        outcome, found = "undecided" if isinstance(failure, Undecided) else "failed", str(failure)
    except RecursionError:
        outcome, found = "undecided", "the file is nested too deeply to compare"
    except MemoryError:
        outcome, found = "undecided", record_machine_fault("there is not enough memory to read the file")
    verdict = Verdict(outcome, subject_of(check), made_visible(expectation(check)), made_visible(found))
    return CheckResult(verdict, missing)


def evaluate(check: Check, state: State, baseline: Baseline | None = None) -> Verdict:
    return judge_check(check, state, baseline).verdict
