"""Checks on the lines of a text file. Each returns what it found, or raises `Failure`."""

from difflib import get_close_matches

from pytest_rea.grading.documents import CUT, open_as, open_document
from pytest_rea.grading.messages.previews import counted, preview, preview_some
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.texts import loosened
from pytest_rea.grading.verdicts import Check, Failure, State, Undecided, judge_count

# Looking for the closest line is only a courtesy, so it is bounded.
MAX_LINES_TO_SEARCH = 2000
MAX_LINE_TO_SEARCH_LENGTH = 300


def text_lines(check: Check, state: State) -> tuple[list[str], bool]:
    if "reading" in check:
        document = open_document(state, check["file"], get_reading_key(check))
    else:
        document = open_as(state, check["file"], "text")
    return (document.view["lines"], document.cut) if document else ([], False)


def as_compared(check: Check, lines: list[str]) -> list[str]:
    loose = check.get("loose", ())
    return [loosened(line, loose) for line in lines]


def closest_line(expected: str, lines: list[str]) -> str:
    if any("\r" in line and expected in line.split("\r") for line in lines[:MAX_LINES_TO_SEARCH]):
        return "; it is there, but a carriage return alone ends no line"
    candidates = [line for line in lines[:MAX_LINES_TO_SEARCH] if len(line) <= MAX_LINE_TO_SEARCH_LENGTH]
    close = get_close_matches(expected[:MAX_LINE_TO_SEARCH_LENGTH], candidates, n=1)
    return f"; the closest is line {lines.index(close[0]) + 1}, {preview(close[0])}" if close else ""


def lines_present(check: Check, state: State) -> str:
    lines, cut = text_lines(check, state)
    held = set(as_compared(check, lines))
    missing = [line for line in check["lines"] if loosened(line, check.get("loose", ())) not in held]
    if not missing:
        return "it" if len(check["lines"]) == 1 else "them all"
    shown = preview_some(missing, len(missing))
    if cut:
        raise Undecided(f"{CUT}, and that part has no line {shown}")
    if check["file"] not in state:
        raise Failure("no such file")
    raise Failure(f"no line {shown} among {counted(len(lines), 'line')}{closest_line(missing[0], lines)}")


def lines_absent(check: Check, state: State) -> str:
    lines, cut = text_lines(check, state)
    unwanted = set(as_compared(check, check["lines"]))
    for at, line in enumerate(as_compared(check, lines)):
        if line in unwanted:
            raise Failure(f"{preview(lines[at])} at line {at + 1}")
    if cut:
        raise Undecided(CUT)
    return "none"


def line_count(check: Check, state: State) -> str:
    lines, cut = text_lines(check, state)
    if cut:
        raise Undecided(CUT)
    expected, *held = as_compared(check, [check["exact"] if "exact" in check else check["contains"], *lines])
    count = held.count(expected) if "exact" in check else sum(expected in line for line in held)
    return judge_count(check, count, str(count) if check["file"] in state else "no such file")
