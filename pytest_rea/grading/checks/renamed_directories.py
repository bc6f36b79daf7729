"""The option `any_name` of `matches_end`: a new directory may have another name than at the recorded end."""

from collections.abc import Iterable
from posixpath import dirname

from pytest_rea.grading.checks.layout_checks import is_hidden_path, layout_of
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.texts import composed
from pytest_rea.grading.verdicts import Check, State


def is_recorded_directory(directory: str, baseline: Baseline) -> bool:
    """Return whether the seed or the end has `directory`, with or without files."""
    return any(directory in layout_of(state).folders for state in (baseline.state, baseline.end))


def find_renamed_directory(directory: str, paths: Iterable[str], baseline: Baseline) -> str | None:
    """Return the new, visible sibling of the end's `directory` in which `paths` has the most of its files."""
    expected_names = {path.removeprefix(f"{directory}/") for path in baseline.end if path.startswith(f"{directory}/")}
    prefix = f"{dirname(directory)}/"
    match_counts: dict[str, int] = {}
    for path in sorted(paths):
        name, _, inner_path = path.removeprefix(prefix).partition("/")
        if path.startswith(prefix) and inner_path in expected_names and not is_hidden_path(name):
            match_counts[prefix + name] = match_counts.get(prefix + name, 0) + 1
    candidates = [candidate for candidate in match_counts if not is_recorded_directory(candidate, baseline)]
    return max(candidates, key=match_counts.__getitem__, default=None)


def map_recorded_paths(check: Check, state: State, baseline: Baseline) -> dict[str, str]:
    """Return the path in `state` of each file in a renamed directory, by the path that it has under the end's name."""
    actual_paths: dict[str, str] = {}
    recorded_files = set(baseline.end)
    for pointer in check.get("any_name", ()):
        directory = composed("/".join([check["folder"], *parse_pointer(pointer)]))
        unmapped_paths = set(state) - set(actual_paths.values())
        if directory in recorded_files or any(path.startswith(f"{directory}/") for path in unmapped_paths):
            continue
        if renamed := find_renamed_directory(directory, unmapped_paths, baseline):
            for path in unmapped_paths:
                if path.startswith(f"{renamed}/"):
                    actual_paths[directory + path.removeprefix(renamed)] = path
    return actual_paths


def restore_directory_names(check: Check, state: State, baseline: Baseline, paths: Iterable[str]) -> State:
    """Return the files `paths` of `state`, with the recorded name for each directory in the `any_name` of `check`."""
    files = {path: state[path] for path in paths if path in state}
    for recorded_path, actual_path in map_recorded_paths(check, files, baseline).items():
        files[recorded_path] = files.pop(actual_path)
    return files
