"""The readings of Chromium's state: `browser-settings`, `browser-history` and `browser-tabs`.

`browser-settings` has the options of the settings pages, `permissions` and `site_settings`, with Chromium 156's default
for each one that is not stored. To check any other key, use a pointer and no reading.

`browser-history` has `history` (title, url) and `downloads` (name, url). `browser-tabs` has `tabs` (url, pinned,
active), without incognito windows.
"""

from pytest_rea.grading.evidence_paths import is_evidence_path
from pytest_rea.grading.item_templates import SideEffectTemplate
from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.data.browser.history import is_history, read_history
from pytest_rea.readings.data.browser.preferences import is_preferences, read_preferences
from pytest_rea.readings.reading import OpenFile, Reading

HISTORY_READING, TABS_READING = "browser-history", "browser-tabs"
SETTINGS_TRAITS = Traits(name_keys=("site",), unordered=("/site_settings/*",))
HISTORY_TRAITS = Traits(
    name_keys=("url", "name"),
    unordered=("/history/*", "/downloads/*"),
    derived=("/history/*/title",),
    side_effects=(SideEffectTemplate("downloads", ("/downloads",), "the list of downloads", ()),),
)
TABS_TRAITS = Traits(name_keys=("url",), unordered=("/tabs/*",), bookkeeping=("/tabs/*/active",))


def is_tab_list(file: OpenFile) -> bool:
    return file.name == "tabs.json" and is_evidence_path(file.path)


def is_json(file: OpenFile) -> bool:
    return bool(file.stored["format"] == "json")


@hookimpl
def rea_readings() -> list[Reading]:
    return [
        Reading("browser-settings", is_preferences, read_preferences, SETTINGS_TRAITS, rank=2),
        Reading(HISTORY_READING, is_history, read_history, HISTORY_TRAITS, rank=2),
        Reading(TABS_READING, is_tab_list, OpenFile.get_view, TABS_TRAITS, rank=2, can_read=is_json),
    ]
