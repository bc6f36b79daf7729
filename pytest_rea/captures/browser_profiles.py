"""The files of a Chromium profile, recognized by the layout of its user data directory."""

from collections.abc import Collection, Iterable, Mapping
from posixpath import basename, dirname

from pytest_rea.captures.roles import is_under
from pytest_rea.views.formats import SIDECARS

TABS_FILE = ".rea/browser/tabs.json"
LOCAL_STATE, PREFERENCES, BOOKMARKS, HISTORY = "Local State", "Preferences", "Bookmarks", "History"
# The files that a capture stores, with the seconds by which Chromium defers a write to each.
COMMIT_INTERVALS = {LOCAL_STATE: 10.0, PREFERENCES: 10.0, BOOKMARKS: 2.5, HISTORY: 10.0}
SESSION_COMMIT_INTERVAL = 2.5


def find_user_data_directories(paths: Collection[str]) -> list[str]:
    """Return the directories among `paths` that have a `Local State` file and a `Default` profile."""
    directories = [dirname(path) for path in paths if basename(path) == LOCAL_STATE]
    return [each for each in directories if any(path.startswith(f"{each}/Default/") for path in paths)]


def list_browser_files(paths: Collection[str]) -> list[str]:
    """Return those of `paths` that are in a user data directory, and the file of the open tabs."""
    directories = find_user_data_directories(paths)
    return [path for path in paths if path == TABS_FILE or is_under(path, directories)]


def get_commit_intervals(paths: Collection[str]) -> dict[str, float]:
    """Return the seconds by which Chromium defers a write, for each of `paths` that it applies to."""
    intervals = {}
    for path in list_browser_files(paths):
        if path == TABS_FILE:
            intervals[path] = SESSION_COMMIT_INTERVAL
        elif basename(path) in COMMIT_INTERVALS:
            intervals[path] = COMMIT_INTERVALS[basename(path)]
    return intervals


def remove_profile_internals(files: Mapping[str, bytes], kept_paths: Iterable[str]) -> dict[str, bytes]:
    """Return `files` without the browser's caches, logs and indexes. Those under `kept_paths` stay."""
    directories = find_user_data_directories(files)
    kept_paths = [path for path in kept_paths if is_under(dirname(path), directories)]
    kept_paths += get_commit_intervals(files)
    kept_paths += [path + suffix for path in kept_paths for suffix in SIDECARS if files.get(path + suffix)]
    return {path: data for path, data in files.items() if not is_under(path, directories) or is_under(path, kept_paths)}
