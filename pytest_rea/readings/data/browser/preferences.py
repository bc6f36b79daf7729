"""The settings that a person can change, in Chromium's `Preferences` and `Local State`.

Most of either file is counters and timestamps, which differ in each run. So only the keys in the tables are read, and
one that is not stored has its default.
"""

from typing import Any

from pytest_rea.readings.data.browser.defaults import LOCAL_STATE_DEFAULTS, PERMISSION_DEFAULTS, PREFERENCE_DEFAULTS
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.reading import OpenFile

DEFAULTS_BY_FILE_NAME = {"Preferences": PREFERENCE_DEFAULTS, "Local State": LOCAL_STATE_DEFAULTS}
# A file with one of these keys is a browser's. An Electron application uses the same file names.
IDENTIFYING_KEYS = ("profile", "bookmark_bar", "browser", "newtab_page_location_override", "user_experience_metrics")
ALWAYS_HIDDEN = 2
PERMISSION_NAMES = {1: "allow", 2: "block", 3: "ask", 4: "session"}


def is_preferences(file: OpenFile) -> bool:
    if file.name not in DEFAULTS_BY_FILE_NAME or file.stored["format"] != "json":
        return False
    view = file.stored["view"]
    return isinstance(view, dict) and any(key in view for key in IDENTIFYING_KEYS)


def get_value(view: Any, key: str, default: Any) -> Any:
    """Return the value at the dotted `key`. Like Chromium, use `default` if it is absent or has another type."""
    for name in key.split("."):
        view = view.get(name) if isinstance(view, dict) else None
    is_valid = type(view) is type(default) or (type(default) is float and type(view) is int)
    return view if is_valid else default


def list_site_settings(view: Any) -> list[Json]:
    settings: list[Json] = []
    for permission in PERMISSION_DEFAULTS:
        exceptions = get_value(view, f"profile.content_settings.exceptions.{permission}", {})
        for site in sorted(exceptions):
            if setting := PERMISSION_NAMES.get(get_value(exceptions[site], "setting", 0)):
                settings.append({"site": site.removesuffix(",*"), "permission": permission, "setting": setting})
    return settings


def read_preferences(file: OpenFile) -> Json:
    view = file.get_view()
    content: Json = {}
    for key, default in DEFAULTS_BY_FILE_NAME[file.name].items():
        *parents, name = key.split(".")
        group = content
        for parent in parents:
            group = group.setdefault(parent, {})
        group[name] = get_value(view, key, default)
    if file.name == "Preferences":
        content["bookmark_bar"]["always_hidden"] = get_value(view, "bookmark_bar.visibility_state", 0) == ALWAYS_HIDDEN
        content["permissions"] = {}
        for permission, default in PERMISSION_DEFAULTS.items():
            number = get_value(view, f"profile.default_content_setting_values.{permission}", 0)
            content["permissions"][permission] = PERMISSION_NAMES.get(number, default)
        content["site_settings"] = list_site_settings(view)
    return content
