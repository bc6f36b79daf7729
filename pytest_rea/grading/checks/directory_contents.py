"""`unchanged` and `matches_end` on a directory: which files it holds, and what each of them holds."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pytest_rea.grading.checks.layout_checks import VISIBLE_HOME, is_hidden_path
from pytest_rea.grading.checks.matches_end import matches_end, summary_of
from pytest_rea.grading.checks.renamed_directories import restore_directory_names
from pytest_rea.grading.checks.renamed_files import restore_file_names
from pytest_rea.grading.checks.unchanged import judge_file
from pytest_rea.grading.diff.comparisons import Baseline, has_same_bytes
from pytest_rea.grading.diff.pattern_marks import IN_SCOPE, OMITTED
from pytest_rea.grading.maildirs import without_renamed_messages
from pytest_rea.grading.query.patterns import PatternNode, Progress, matches_key
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.temporary_files import is_leftover
from pytest_rea.grading.verdicts import Check, Failure, PartialFailure, State, Undecided


def get_directory_prefix(check: Check) -> str:
    """Return the text with which the path of each file in the `folder` of `check` starts."""
    return "" if check["folder"] == VISIBLE_HOME else f"{check['folder']}/"


def choose_directory_reading(check: Check, recorded: Mapping[str, Any]) -> str | None:
    """Return the reading in which `check` compares the file whose recorded entry is `recorded`.

    A bundle installs no extra for files elsewhere in the home, so those are compared as they are stored.
    """
    if check["folder"] == VISIBLE_HOME and recorded.get("needs_extra"):
        return None
    reading: str | None = recorded.get("best_reading")
    return reading


def files_in_directory(check: Check, paths: Iterable[str]) -> list[str]:
    """Those that the check looks at. A pattern walks the directory as it would a view, a name at a time."""
    patterns = PatternNode()
    for pattern in check.get("ignore", ()):
        patterns.add_pattern(f"{pattern}/**", OMITTED)
    for pattern in check.get("scope", [""]):
        patterns.add_pattern(f"{pattern}/**", IN_SCOPE)
    top = Progress(frozenset(), {}).at([patterns])
    prefix = get_directory_prefix(check)
    excepted = {prefix + "/".join(parse_pointer(pointer)) for pointer in check.get("except", ())}

    def counts(path: str) -> bool:
        if not prefix and is_hidden_path(path):
            return False
        progress = top
        for name in path.removeprefix(prefix).split("/"):
            progress = progress.step(name)
        return IN_SCOPE in progress.marks and OMITTED not in progress.marks

    return sorted(path for path in paths if path.startswith(prefix) and path not in excepted and counts(path))


def matches_new_file(pattern: str, relative_path: str) -> bool:
    """Return whether `pattern` of `new_files` matches `relative_path`. Only `**` matches across directories."""
    expected = "/".join(parse_pointer(pattern))
    has_same_depth = expected.count("/") == relative_path.count("/")
    return (has_same_depth or "**" in expected) and matches_key(expected, relative_path)


def unwanted_files(check: Check, new: list[str], state: State, baseline: Baseline) -> list[str]:
    """Of the files that the recorded directory lacks, those that nothing excuses."""
    prefix = get_directory_prefix(check)
    if new and check.get("ignore_leftovers"):
        in_seed = set(baseline.state)
        known = {path.removeprefix(prefix) for path in (*state, *in_seed) if path.startswith(prefix)}
        new = [path for path in new if path in in_seed or not is_leftover(path.removeprefix(prefix), known)]
    for pattern in check.get("new_files", ()):
        # A file of the seed that the end lacks is not new: the edit moves or deletes it.
        created = (path for path in new if path not in baseline.state)
        excused = next((path for path in created if matches_new_file(pattern, path.removeprefix(prefix))), None)
        new = [path for path in new if path != excused]
    return new


def comings_and_goings(lost: list[str], new: list[str], recorded: State, state: State, is_guard: bool) -> Iterator[str]:
    by_content = {state[path].get("sha256"): path for path in new if state[path].get("sha256")}
    moved_to = set()
    for path in lost:
        if elsewhere := by_content.pop(recorded[path].get("sha256"), None):
            moved_to.add(elsewhere)
            yield f"{path} was moved to {elsewhere}" if is_guard else f"{path} is missing, and lies at {elsewhere}"
        else:
            yield f"{path} was lost" if is_guard else f"{path} is missing"
    for path in new:
        if path not in moved_to:
            yield f"{path} was added" if is_guard else f"{path} should not be there"


class DirectoryDifferences(NamedTuple):
    """The paths at which a directory differs from the recorded one."""

    lost: list[str]
    new: list[str]
    # The message for each file with other content, and for each that could not be compared.
    changed: dict[str, str]
    undecided: dict[str, str]


def with_recorded_names(check: Check, state: State, baseline: Baseline) -> State:
    """Return `state` with the recorded name for each directory and file that `check` lets have any name."""
    if "any_name" not in check:
        return state
    files = restore_directory_names(check, state, baseline, files_in_directory(check, state))
    return restore_file_names(check, files, baseline)


def diff_directory(check: Check, state: State, baseline: Baseline) -> DirectoryDifferences:
    """Return the differences from the seed or the end that `check` does not exempt."""
    state = with_recorded_names(check, state, baseline)
    is_guard = check["kind"] == "unchanged"
    recorded = baseline.state if is_guard else baseline.end
    expected = {path for path in files_in_directory(check, recorded) if path in recorded}
    present = {path for path in files_in_directory(check, state) if path in state}
    lost = [path for path in sorted(expected - present) if path not in baseline.withheld]
    new = [path for path in sorted(present - expected) if path not in baseline.withheld]
    lost, new = without_renamed_messages(lost, unwanted_files(check, new, state, baseline), recorded, state)
    differences = DirectoryDifferences(lost, new, {}, {})
    for path in sorted(expected & present):
        if has_same_bytes(state[path], recorded[path]) or path in baseline.withheld:
            continue
        reading = choose_directory_reading(check, recorded[path])
        on_file = {"file": path, "reading": reading, "exact_numerals": True}
        if reading and not is_guard:
            # No other encoder gives the recorded likeness exactly.
            on_file["near"] = recorded[path]["readings"][reading]["traits"]["near"]
        try:
            (judge_file if is_guard else matches_end)(on_file, state, baseline)
        except Undecided as doubt:
            differences.undecided[path] = f"in {path}: {doubt}"
        except Failure as failure:
            differences.changed[path] = f"in {path}: {' '.join(str(failure).splitlines()[:2])}"
    return differences


def compare_directory(check: Check, state: State, baseline: Baseline) -> str:
    is_guard = check["kind"] == "unchanged"
    state = with_recorded_names(check, state, baseline)
    lost, new, changed, undecided = diff_directory(check, state, baseline)
    recorded = baseline.state if is_guard else baseline.end
    if found := [*comings_and_goings(lost, new, recorded, state, is_guard), *changed.values()]:
        raise PartialFailure(summary_of(found, len(found)), len(found))
    if undecided:
        raise Undecided(next(iter(undecided.values())))
    return "no other change" if is_guard else "that"
