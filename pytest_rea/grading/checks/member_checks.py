"""Checks on how many members an array has, and in what order. Each returns what it found, or raises `Failure`."""

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from typing import Any

from pytest_rea.grading.checks.line_checks import as_compared, text_lines
from pytest_rea.grading.checks.value_checks import find_place
from pytest_rea.grading.documents import CUT
from pytest_rea.grading.messages.member_text import preview_member
from pytest_rea.grading.messages.previews import preview, preview_some
from pytest_rea.grading.query.pointers import Resolution, near_matches, require_searchable, selector_for
from pytest_rea.grading.query.selectors import KeyPath, Lookups, Selector, select
from pytest_rea.grading.values import ARRAYS, OBJECTS, XML_SPACE
from pytest_rea.grading.verdicts import Check, Failure, State, Undecided, judge_count

# What a paragraph of a reading may hold and still show nothing.
BLANK_PARAGRAPH_KEYS = {"text", "style", "format"}


def is_blank(member: Any) -> bool:
    if isinstance(member, OBJECTS) and BLANK_PARAGRAPH_KEYS.issuperset(member):
        member = member.get("text")
    return isinstance(member, str) and not member.strip(XML_SPACE)


def find_members(check: Check, state: State, segments: list[str]) -> tuple[Resolution, Lookups, list[Selector]]:
    place, lookups = find_place(check, state)
    selectors = [selector for segment in segments if (selector := selector_for(segment, place.value))]
    if len(selectors) < len(segments) or not (segments or isinstance(place.value, ARRAYS)):
        advice = "; end the pointer with /children" if place.is_element else ""
        raise Failure(f"{preview(place.value)}, which is no array{advice}")
    for selector in selectors:
        require_searchable(place, selector, check["pointer"] or "the view")
    if place.may_lack_members:
        raise Undecided(f"{CUT}, so the array may be incomplete")
    return place, lookups, selectors


def member_count(check: Check, state: State) -> str:
    place, lookups, selectors = find_members(check, state, [check["matching"]] if "matching" in check else [])
    if not selectors:
        return judge_count(check, len(place.value), str(len(place.value)))
    count = len(select(selectors[0], place.value, place.in_xml, lookups))
    return judge_count(check, count, str(count) if count else f"0; {near_matches(selectors[0], place, lookups)}")


def comes_after(trail: KeyPath, earlier: KeyPath) -> bool:
    """Neither is inside the other, and they part in an array: the keys of an object have no order."""
    key, earlier_key = next(((one, other) for one, other in zip(trail, earlier, strict=False) if one != other), (0, 0))
    return isinstance(key, int) and isinstance(earlier_key, int) and key > earlier_key


def followers(trail: KeyPath, members: Any, named: set[KeyPath]) -> Iterator[tuple[KeyPath, Any]]:
    """What comes next after a member, and next after each member that it is inside. Blank lines are passed over."""
    for depth, key in enumerate(trail):
        for at in range(key + 1, len(members)) if isinstance(key, int) else ():
            if (*trail[:depth], at) in named or not is_blank(members[at]):
                yield (*trail[:depth], at), members[at]
                break
        members = members[key]


def judge_order(check: Check, names: list[str], trails: list[list[KeyPath]], members: Any) -> str:
    """Pass when each name can take one of its places, each after the one before."""
    for name, held in zip(names, trails, strict=True):
        if not held:
            raise Failure(f"no {name}")
    named = {trail for held in trails for trail in held}
    reached = trails[0]
    for (previous, name), held in zip(pairwise(names), trails[1:], strict=True):
        if check.get("adjacent"):
            following = dict(follower for trail in reached for follower in followers(trail, members, named))
            reached = [trail for trail in held if any(trail[: end + 1] in following for end in range(len(trail)))]
            if not reached:
                nearest = preview_member(following[max(following, key=len)]) if following else "nothing"
                raise Failure(f"that {previous} is followed by {nearest}, not by {name}")
        else:
            # A match may hold further matches, and the innermost of them ends first.
            first = reduce(lambda outer, trail: trail if trail[: len(outer)] == outer else outer, reached)
            reached = [trail for trail in held if comes_after(trail, first)]
            if not reached:
                raise Failure(f"no {name} after {previous}")
    return "them in that order"


def in_order(check: Check, state: State) -> str:
    if "lines" in check:
        lines, cut = text_lines(check, state)
        if cut:
            raise Undecided(CUT)
        expected = as_compared(check, check["lines"])
        held: dict[str, list[KeyPath]] = {line: [] for line in expected}
        for at, line in enumerate(as_compared(check, lines)):
            if line in held:
                held[line].append((at,))
        names = [f"line {preview(line)}" for line in check["lines"]]
        return judge_order(check, names, [held[line] for line in expected], lines)
    place, lookups, selectors = find_members(check, state, check["members"])
    if not (isinstance(place.value, ARRAYS) or place.is_element):
        raise Failure(f"an object with the keys {preview_some(place.value, len(place.value))}, which has no order")
    selectors = [selector._replace(loose=tuple(check.get("loose", ()))) for selector in selectors]
    trails = [[trail for trail, _ in select(selector, place.value, place.in_xml, lookups)] for selector in selectors]
    return judge_order(check, check["members"], trails, place.value)
