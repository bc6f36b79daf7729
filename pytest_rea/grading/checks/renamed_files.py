"""The option `any_name` of `matches_end`: a moved or copied file may have another name than at the recorded end."""

from posixpath import basename, dirname, splitext

from pytest_rea.grading.diff.comparisons import Baseline, has_same_bytes
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.texts import composed
from pytest_rea.grading.verdicts import Check, State


def get_file_identity(path: str, state: State) -> tuple[str, str, str | None]:
    """Return what a file keeps under any name: its directory, its extension and the hash of its bytes."""
    return dirname(path), splitext(path)[1], state[path].get("sha256")


def restore_file_names(check: Check, state: State, baseline: Baseline) -> State:
    """Return `state` with the recorded name for each file in the `any_name` of `check`, identified by its bytes."""
    listed_paths = (composed("/".join([check["folder"], *parse_pointer(each)])) for each in check["any_name"])
    end_files = set(baseline.end)
    recorded_paths = end_files.intersection(listed_paths)
    # A file that already has its recorded name and bytes is not renamed.
    recorded_paths -= {
        path for path in recorded_paths if path in state and has_same_bytes(state[path], baseline.end[path])
    }
    candidates: dict[tuple[str, str, str | None], list[str]] = {}
    for path in sorted(state):
        is_unchanged = path in baseline.state and has_same_bytes(state[path], baseline.state[path])
        is_available = path in recorded_paths or path not in end_files
        if is_available and not is_unchanged and state[path].get("sha256") and not basename(path).startswith("."):
            candidates.setdefault(get_file_identity(path, state), []).append(path)
    actual_paths = {}
    for path in sorted(recorded_paths):
        if matches := candidates.get(get_file_identity(path, baseline.end)):
            actual_paths[path] = matches.pop()
    renamed_paths = set(actual_paths.values())
    files = {path: state[path] for path in state if path not in renamed_paths}
    # Replacing a file that has other content would hide it from the comparison.
    for recorded_path, actual_path in actual_paths.items():
        if recorded_path in files:
            return state
        files[recorded_path] = state[actual_path]
    return files
