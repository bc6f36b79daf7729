"""Why a draft has no files, or why a file's suggestions are thin."""

from collections.abc import Iterable, Iterator
from typing import Any

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.roles import DCONF_DATABASE, is_under
from pytest_rea.views.dconf import application_groups
from pytest_rea.views.limits import Unreadable

Note = dict[str, Any]
MAX_ITEMS_PER_NOTE = 5

# Each reason, with its code and its message.
FILE_NOTES = {
    "by_position": (
        "by_position",
        "Some changes are in members that no attribute tells from their siblings, so no check names those members.",
    ),
    "order_only": ("by_position", "Only the order changed, which a portable check cannot name."),
    "view_state_only": (
        "view_state_only",
        "Every change is of a kind that applications write as they save. Keep a check only if that is the task.",
    ),
    "long_text": ("long_text", "Text changed where it is longer than the 2,000 characters that a text check compares."),
    "many_lines": ("long_text", "More or longer lines changed than a check lists. Write lines_present for a few."),
    "unchecked": ("unreadable_view", "No check was found for this change: {cause}."),
    "cut_view": ("cut_view", "The views hold only part of the file, so checks that need the rest were left out."),
    "unreadable_view": ("unreadable_view", "No check can read this change: {cause}."),
}
RECAPTURE = "List the file in capture.json, or capture again with a state path that names it."


def file_note(reason: str, file: str, cause: str = "", **lists: Iterable[str]) -> Note:
    code, message = FILE_NOTES[reason]
    listed = {name: list(dict.fromkeys(items))[:MAX_ITEMS_PER_NOTE] for name, items in lists.items()}
    return {"code": code, "message": message.format(cause=cause), "file": file, **listed}


def with_roles(capture: Capture, paths: list[str]) -> list[dict[str, str]]:
    return [{"file": path, "role": capture.roles[path]} for path in paths[:MAX_ITEMS_PER_NOTE]]


def dconf_note(capture: Capture) -> Note | None:
    """For a database that changed. None where only other applications' keys did."""
    names = capture.application.names if capture.application else set()
    files = with_roles(capture, [DCONF_DATABASE])
    try:
        databases = [side.read(DCONF_DATABASE) for side in (capture.seed, capture.end)]
        before, after = ({} if data is None else application_groups(data, names) for data in databases)
    except Unreadable as error:
        message = "A dconf database changed and could not be read, so whose keys changed is unknown."
        return {"code": "unreadable_changes", "message": message, "files": files, "error": str(error)}
    message = (
        "The application's dconf keys changed. No check reads dconf, and a bundle writes the keys as the seed has "
        "them: make the task a change that the application saves in a file. If it is one, was it saved?"
    )
    files = [{"file": DCONF_DATABASE, "role": "application_state"}]
    return None if before == after else {"code": "uncheckable_changes", "message": message, "files": files}


def notes_without_files(capture: Capture, undrafted: list[str]) -> Iterator[Note]:
    """`undrafted` is the owned files that changed, none of which is a document or the application's state."""
    recording, span = capture.recording, (capture.seed_index, capture.end_index)
    unowned = [path for path in capture.roles if path == DCONF_DATABASE or not is_under(path, capture.owned_paths)]
    changed = undrafted + [path for path in unowned if recording.has_changed(path, *span)]
    dconf = dconf_note(capture) if DCONF_DATABASE in changed else None
    if dconf:
        changed.remove(DCONF_DATABASE)
    if changed:
        changed.sort(key=lambda path: capture.roles[path] == "shared_desktop")
        message = f"Files changed, but no document or application state under the owned paths. {RECAPTURE}"
        more = max(len(changed) - MAX_ITEMS_PER_NOTE, 0)
        yield {"code": "unowned_changes", "message": message, "files": with_roles(capture, changed), "more": more}
    if dconf:
        yield dconf
    between = range(span[0], span[1] + 1) if span[0] < span[1] else ()
    if partial := [recording.checkpoints[index][0] for index in between if not recording.is_complete(index)]:
        message = "No change to an owned file was recorded, but one may have been missed. Capture the edit again."
        error = f"the checkpoint {partial[0]} was recorded incompletely"
        yield {"code": "unreadable_changes", "message": message, "error": error}
    elif not changed and not dconf:
        checkpoints = f"{capture.seed_checkpoint} and {capture.end_checkpoint}"
        message = f"No file's content changed between {checkpoints}. Was the edit saved?"
        if saved := next((path for path in capture.roles if recording.has_changed(path, *span)), None):
            message = f"{saved} differs between {checkpoints} only in what no check sees, such as layout or comments."
        yield {"code": "no_change", "message": message}
    if "document" not in capture.roles.values():
        message = f"No file is a document, as happens when no window title shows the file's name. {RECAPTURE}"
        yield {"code": "no_document", "message": message}
