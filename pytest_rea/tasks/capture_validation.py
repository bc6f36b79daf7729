"""What a task may not ask of its capture, though its schema allows it."""

from collections.abc import Iterable, Iterator
from typing import Any

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.roles import is_served
from pytest_rea.grading.evaluate import end_files_read, files_read, seed_files_read, simple_checks
from pytest_rea.grading.host_names import SHIPPED_HOST, Host, HostRewriter
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.query.selectors import members_at_any_depth
from pytest_rea.grading.values import is_timestamp
from pytest_rea.grading.verdicts import Check, State
from pytest_rea.tasks.selector_mistakes import find_selector_mistakes
from pytest_rea.tasks.task import Problem, Task

PLACEHOLDER = "REPLACE:"
COMPARED_FIELDS = ("value", "lines", "exact", "contains", "where")
SELECTING_FIELDS = ("pointer", "matching", "meets", "members", "let")
# Only these can do anything with a whole view, which may be an array.
TAKE_THE_EMPTY_POINTER = ("member_count", "in_order", "sorted", "let")
# These may also point at the lines of a text file.
TAKE_LINES = ("sorted", "let")


def strings_in(values: list[Any]) -> Iterator[str]:
    return (value for _, value in members_at_any_depth(values, in_xml=False) if isinstance(value, str))


def named_part_of(host: Host, text: str, as_word: bool) -> str | None:
    """The part of a capture's host that a text names, and that the shipped seed will not hold."""
    if HostRewriter([Host(host.home)])(text) != text:
        return f"the captured home {host.home}"
    if not host.hostname or host.hostname == SHIPPED_HOST.hostname or host.hostname not in text:
        return None
    # Selectors spell tags too, and a host called "box" must not rule out [name=textbox].
    is_named = not as_word or HostRewriter([Host(hostname=host.hostname)])(text) != text
    return f"the capture's host {host.hostname}" if is_named else None


def value_refusals(check: Check, host: Host) -> Iterator[str]:
    for field in (field for field in (*COMPARED_FIELDS, *SELECTING_FIELDS) if field in check):
        texts = list(strings_in([check[field]]))
        if field in ("pointer", "let"):
            # One segment at a time: /root/children is no path under the home /root.
            texts = [segment for text in texts for segment in (parse_pointer(text) if text[:1] == "/" else [text])]
        for text in texts:
            if part := named_part_of(host, text, as_word=field in SELECTING_FIELDS):
                yield f"{field} names {part}, which the export removes from the seed; leave that part out"
    for value in [check.get("value"), *check.get("where", {}).values()]:
        if is_timestamp(value):
            yield f"{preview(value)} looks like a date and time, which the application would stamp anew on each run"


def list_named_files(checks: Iterable[Check]) -> list[str]:
    """Return each file, directory and `any_file` pattern that `checks` name, once."""
    paths = []
    for check in checks:
        paths += [*files_read(check), *seed_files_read(check), *end_files_read(check)]
    return list(dict.fromkeys(paths))


def check_refusals(check: Check, capture: Capture, seed: State, end: State) -> Iterator[str]:
    for file in list_named_files([check]):
        if not is_served(file, capture.served_paths):
            owned = ", ".join(capture.owned_paths) or "none"
            advice = "; list it under state_paths in capture.json" if capture.recording.records_whole_home else ""
            yield f"{file} is outside the owned paths ({owned}), so a bundle would not serve it{advice}"
    for part in simple_checks(check):
        yield from part_refusals(part, capture.host, seed, end)


def part_refusals(check: Check, host: Host, seed: State, end: State) -> Iterator[str]:
    if check.get("pointer") == "" and check["kind"] not in TAKE_THE_EMPTY_POINTER:
        yield "the empty pointer names the whole file; point at the value that the edit changes"
    if "pointer" in check and "reading" not in check and check["kind"] not in TAKE_LINES:
        for name, state in (("seed", seed), ("end", end)):
            if (entry := state.get(check["file"])) and entry["format"] == "text":
                cause = f" ({entry['malformed']})" if "malformed" in entry else ""
                yield f"{check['file']} is text at the {name}{cause}, so it takes line checks and no pointer"
                break
    yield from value_refusals(check, host)
    yield from find_selector_mistakes(check, (end, seed))


def refusals(task: Task, unsound: list[Problem], capture: Capture, seed: State, end: State) -> Iterator[Problem]:
    """`unsound` is what the schema found: those checks cannot be looked at further."""
    if task.prompt.startswith(PLACEHOLDER):
        yield Problem("prompt", "the prompt is still the draft's placeholder; write the user's request")
    skipped = {problem.where for problem in unsound}
    for position, check in enumerate(task.checks):
        if position not in skipped:
            yield from (Problem(position, message) for message in check_refusals(check, capture, seed, end))
