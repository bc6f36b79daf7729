"""Finds the selectors that match nothing in a capture because of their spelling, and the spelling that would match."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pytest_rea.grading.documents import open_document
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.query.scopes import Scope, open_scope
from pytest_rea.grading.query.selectors import parse_selector
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.verdicts import Check, Failure, State
from pytest_rea.tasks.semantic_validation import places_in

MAX_SELECTOR_LENGTH = 300
# A condition of `none` is meant to match nothing, so only its key is tried.
CONDITION_KEY = re.compile(r"\[([^\[\]=<>!*~^$#]+)(?=[=<>!*~^$#])")


class Mistake(NamedTuple):
    """A wrong spelling in a pattern or a selector, with its replacement and the rule that it breaks."""

    pattern: re.Pattern[str]
    replacement: Any
    rule: str


def convert_to_path(match: re.Match[str]) -> str:
    return "[>" + re.sub(r"\.|/|~1", "/", match[1])


CONDITION_MISTAKES = (
    Mistake(re.compile(r"\[(\w+(?:(?:\.|/|~1)[\w*-]+)+)(?=[=<>!*~^$#])"), convert_to_path, 'a path starts with ">"'),
    Mistake(re.compile(r"""=(["'])([^\]]*)\1\]"""), r"=\2]", "a value has no quotation marks"),
    Mistake(re.compile(r"(?<=\w)==(?=[^\]])"), "=", 'the operator is one "="'),
    Mistake(re.compile(r"(?: and | ?&& ?|, ?)(?=[>@]?\w+[=<>!*~^$#])"), "][", "each condition has its own brackets"),
    Mistake(re.compile(r"(?<=\w) +([!*~^$#<>]?=) *"), r"\1", "there are no spaces around an operator"),
)
PATTERN_MISTAKES = (
    *CONDITION_MISTAKES,
    Mistake(re.compile(r"(\[>?[\w~*]+)=(-?[0-9.]+|true|false)\]"), r"\1#=\2]", '"=" compares only text here'),
    Mistake(re.compile(r"/?\[([0-9]+)\]"), r"/\1", "an index has no brackets"),
    Mistake(re.compile(r"(?<=\w)\[(?=[^\]]+=)"), "/[", "a selector is a segment of its own"),
    Mistake(re.compile(r"\[>[^\]]*/[^\]]*\]"), r"\g<0>", 'a "/" inside a selector is written "~1"'),
)


def escape_selectors(pattern: str) -> str:
    """Return `pattern` with each slash inside brackets escaped."""
    return re.sub(r"\[[^\[\]]*\]", lambda selector: selector[0].replace("/", "~1"), pattern)


def list_views(check: Check, states: Sequence[State]) -> list[Any]:
    views = []
    for state in states:
        with suppress(Failure):
            if document := open_document(state, check["file"], get_reading_key(check)):
                views.append(document.view)
    return views


def names_any_value(pattern: str, views: Sequence[Any]) -> bool:
    with suppress(Failure):
        return any(next(locate(view, parse_pointer(pattern), {}), None) for view in views)
    return False


def describe_mistake(text: str, mistake: Mistake, corrected: str) -> str:
    original, suggestion = (preview(each, MAX_SELECTOR_LENGTH) for each in (text, corrected))
    return f"{original} can match nothing, since {mistake.rule}; write {suggestion}"


def find_pattern_mistake(pattern: str, check: Check, states: Sequence[State]) -> str | None:
    """Return a message if `pattern` names nothing in `states`, and a usual correction of it does."""
    mistakes = [mistake for mistake in PATTERN_MISTAKES if mistake.pattern.search(pattern)]
    # The values of `let` are not known here.
    views = list_views(check, states) if mistakes and "={" not in pattern else []
    if names_any_value(pattern, views):
        return None
    for mistake in mistakes:
        corrected = escape_selectors(mistake.pattern.sub(mistake.replacement, pattern))
        if names_any_value(corrected, views):
            return describe_mistake(pattern, mistake, corrected)
    return None


def matches_any_value(selector: str, scopes: Sequence[Scope]) -> bool:
    return parse_selector(selector) is not None and any(scope.meeting(selector).values for scope in scopes)


def has_key(key: str, scopes: Sequence[Scope]) -> bool:
    """Return whether a value of `scopes` has a text, a number or a boolean at `key`."""
    return any(matches_any_value(f"[{key}{test}]", scopes) for test in ("*=", "<0", ">=0", "#=true"))


def find_condition_mistake(selector: str, check: Check, states: Sequence[State]) -> str | None:
    """Return a message if `selector` matches no value in the scope of `check`, and a usual correction of it does."""
    mistakes = [mistake for mistake in CONDITION_MISTAKES if mistake.pattern.search(selector)]
    scopes = []
    for state in states if mistakes else ():
        with suppress(Failure):
            scopes.append(open_scope(check, state))
    if matches_any_value(selector, scopes):
        return None
    for mistake in mistakes:
        corrected = mistake.pattern.sub(mistake.replacement, selector)
        keys = CONDITION_KEY.findall(selector) if mistake.replacement is convert_to_path else []
        paths = [">" + key.replace(".", "/") for key in keys if not has_key(key, scopes)]
        if matches_any_value(corrected, scopes) or any(has_key(path, scopes) for path in paths):
            return describe_mistake(selector, mistake, corrected)
    return None


def find_selector_mistakes(check: Check, states: Sequence[State]) -> Iterator[str]:
    """Yield a message for each misspelled pattern or rule of `check`. A pointer that names nothing fails by itself."""
    if "file" not in check:
        return
    for field, pattern in places_in(check):
        if field != "pointer" and "[" in pattern and (message := find_pattern_mistake(pattern, check, states)):
            yield message
    for field in ("matching", "meets") if "scope" in check else ():
        if field in check and (message := find_condition_mistake(check[field], check, states)):
            yield message
