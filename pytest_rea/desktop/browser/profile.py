"""Sets the preferences of a seeded Chromium profile that no flag can set."""

import json
from collections.abc import Mapping, Sequence
from posixpath import basename

PROFILE_PREFERENCES = "/Default/Preferences"
DEFAULT_PREFERENCES_FILE = f".config/chromium{PROFILE_PREFERENCES}"
LOCAL_NEW_TAB_URL = "chrome://new-tab-page-third-party"


def update_preferences(data: bytes) -> bytes:
    """Return the `Preferences` file `data` as a session needs it. An invalid one is returned as it is."""
    try:
        preferences = json.loads(data)
    except ValueError, RecursionError:
        return data
    if not isinstance(preferences, dict):
        return data
    # The default is the search engine's page. That fails to load without a network, and the fallback then takes the
    # focus from the address bar, so that text typed after Ctrl+T is lost.
    preferences.setdefault("newtab_page_location_override", LOCAL_NEW_TAB_URL)
    # A seed is taken while the browser runs, which looks like a crash. After one, it writes no session file.
    if isinstance(preferences.get("profile"), dict):
        preferences["profile"]["exit_type"] = "Normal"
    return json.dumps(preferences, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def prepare_profiles(files: Mapping[str, bytes], command: Sequence[str]) -> dict[str, bytes]:
    """Return the seed `files` with each profile updated. If `command` starts Chromium, it has the default profile."""
    files = dict(files)
    if "chromium" in map(basename, command):
        files.setdefault(DEFAULT_PREFERENCES_FILE, b"{}")
    for path, data in files.items():
        if path.endswith(PROFILE_PREFERENCES):
            files[path] = update_preferences(data)
    return files
