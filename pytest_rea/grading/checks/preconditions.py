"""States of a home in which a check must not pass, whatever its kind would find."""

from pytest_rea.grading.checks.layout_checks import layout_of
from pytest_rea.grading.documents import file_entry, open_entry
from pytest_rea.grading.query.conditions import ANY_DEPTH, Condition
from pytest_rea.grading.query.selectors import parse_selector
from pytest_rea.grading.texts import composed
from pytest_rea.grading.verdicts import Check, Failure, State, Undecided


def require_listable_directories(check: Check, state: State) -> None:
    """Raise `Undecided` if `check` is about a directory whose contents cannot be listed.

    `state` lists such a directory among its files, with an error.
    """
    if "folder" not in check:
        return
    directories = [composed(directory) for directory in (check["folder"], *check.get("also", ()))]
    reads_contents = check["kind"] not in ("folder_present", "folder_absent")
    prefixes = tuple(f"{directory}/" for directory in directories)
    try:
        known_directories = layout_of(state).folders
    except Undecided:
        known_directories = ()
    for path in state:
        if reads_contents and path.startswith(prefixes) and path in known_directories:
            raise Undecided(f"the directory {path} cannot be listed")
        if any(prefix.startswith(f"{path}/") for prefix in prefixes):
            file_entry(state, path)


def reads_fields_of_members(check: Check) -> bool:
    """Whether a condition of `check` tests a field of a member, rather than the member's own text."""
    for field in ("matching", "meets"):
        selector = parse_selector(check.get(field, ""))
        for condition in selector.filters if selector else ():
            if isinstance(condition, Condition) and condition.key not in (".", ANY_DEPTH):
                return True
    return False


def require_structured_file(check: Check, state: State) -> None:
    """Raise `Failure` if `check` expects a structured file and the file reads as text.

    Malformed JSON reads as text, whose view has `lines` and `line_count`. Those must not pass for keys of the JSON.
    A `sorted` check or a `scope` may address the lines of a text, unless it tests fields, which no line has.
    """
    if "reading" in check or "file" not in check:
        return
    is_about_lines = check["kind"] == "sorted" or "scope" in check
    if not (reads_fields_of_members(check) if is_about_lines else "pointer" in check):
        return
    entry = file_entry(state, check["file"])
    if entry and entry["format"] == "text":
        nature = open_entry(entry, "the file").nature
        raise Failure(f"{nature}, whose view has no {check.get('pointer') or 'structure'}")
