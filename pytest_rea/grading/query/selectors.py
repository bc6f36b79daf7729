"""Selectors: bracketed conditions that name members of an array by what they hold."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from pytest_rea.grading.query.conditions import (
    ANY_DEPTH,
    COUNTING_KEY,
    EMBEDDED_NUMBER,
    NUMBER_KEY,
    Condition,
    mask_numbers,
    parse_condition,
    value_test,
)
from pytest_rea.grading.query.relations import RELATIONS, has_relation, split_tolerance
from pytest_rea.grading.texts import composed, count_words, loosened, own_spelling
from pytest_rea.grading.values import (
    ARRAYS,
    CONTAINERS,
    OBJECTS,
    ElementList,
    descendants,
    fingerprint,
    is_element,
    is_timestamp,
    normalize_space,
    whole_text,
)

KeyPath = tuple[str | int, ...]
# The values that a check's `let` looked up, by their placeholder, such as "{payee}".
Lookups = Mapping[str, Any]
NO_LOOKUPS: Lookups = {}
# A text that a member holds, and whether as a whole value.
SearchHint = tuple[str, bool]

NTH = re.compile(r"#(-?[1-9][0-9]{0,8})")
# As many as REA takes. Our own selectors have no limit.
MAX_PATH_STEPS = 3
# A value that stands for another field of the same member.
OWN_FIELD = re.compile(r"\{([>@][^/].*)\}")
# A step of a condition's path that is an index into an array. A negative one counts from the end.
INDEX_STEP = re.compile(r"0|-?[1-9][0-9]{0,8}")
ASCII_RUN = re.compile(r"[\0-\x7f]+")


class Selector(NamedTuple):
    text: str
    # Conditions and nth positions narrow the members from left to right.
    filters: tuple[Condition | int, ...]
    at_any_depth: bool
    # `[*]` and `[**]` also search the values of an object.
    on_objects: bool
    # The ways in which the check lets any of its texts differ.
    loose: tuple[str, ...] = ()


def looks_like_selector(segment: str) -> bool:
    return segment.startswith("[") and segment.endswith("]")


@lru_cache(maxsize=4096)
def parse_selector(segment: str) -> Selector | None:
    if not looks_like_selector(segment):
        return None
    parts = segment[1:-1].split("][")
    scope = parts.pop(0) if parts[0] in ("*", "**") else None
    filters: list[Condition | int] = []
    for part in parts:
        if nth := NTH.fullmatch(part):
            filters.append(int(nth[1]))
            continue
        condition = parse_condition(part)
        if condition is None:
            return None
        filters.append(condition)
    return Selector(segment, tuple(filters), scope == "**", scope is not None)


def field_text(element: Any) -> str:
    """A child's text, without a save time that is stamped inside it."""
    texts = [node for node in descendants(element) if type(node) is str]
    unstamped = normalize_space("".join([text for text in texts if not is_timestamp(text)]))
    return unstamped or normalize_space("".join(texts))


def elements_at(element: Any, step: str) -> list[Any]:
    if step == ANY_DEPTH:
        return [node for node in descendants(element) if type(node) is not str]
    return [child for child in element["children"] if type(child) is not str and step in (child["name"], "*")]


def reached_in_xml(member: Any, steps: list[str]) -> list[Any]:
    if not is_element(member):
        return []
    if steps == ["text()"]:
        return [normalize_space(whole_text(member))]
    last, at, attribute = steps[-1].partition("@")
    reached = [member]
    for tag in [*steps[:-1], last]:
        reached = once_each([child for element in reached for child in elements_at(element, tag)], tag)
    return [element["attributes"].get(attribute) if at else field_text(element) for element in reached]


def values_at(container: Any, step: str) -> list[Any]:
    if isinstance(container, OBJECTS) and (key := own_spelling(container, step)) is not None:
        return [container[key]]
    if step == ANY_DEPTH:
        return [container, *(value for _, value in members_at_any_depth(container, in_xml=False))]
    if isinstance(container, ARRAYS) and INDEX_STEP.fullmatch(step):
        return [container[int(step)]] if -len(container) <= int(step) < len(container) else []
    return [value for _, value in members_of(container)] if step == "*" else []


def reached_in_data(member: Any, steps: list[str]) -> list[Any]:
    reached = [member]
    for step in steps:
        reached = once_each([value for container in reached for value in values_at(container, step)], step)
    return reached


def once_each(reached: list[Any], step: str) -> list[Any]:
    """Or each further `**` of a path would multiply the work."""
    return list({id(value): value for value in reached}.values()) if step == ANY_DEPTH else reached


def list_counts(function: str, key: str, in_xml: bool, member: Any) -> list[int]:
    """Return `words(key)` or `length(key)` for each value of `member` at `key`. It is 0 if there is no such value."""
    counts = []
    for value in reached_by(key, in_xml)(member) or [""]:
        if isinstance(value, str):
            counts.append(count_words(value) if function == "words" else len(composed(value)))
        elif isinstance(value, CONTAINERS) and function == "length":
            counts.append(len(value))
    return counts


def list_number_parts(function: str, key: str, in_xml: bool, member: Any) -> list[str]:
    """Return `number(key)` or `mask(key)` for each string of `member` at `key` that has exactly one number."""
    texts = [value for value in reached_by(key, in_xml)(member) if isinstance(value, str)]
    texts = [text for text in texts if len(EMBEDDED_NUMBER.findall(text)) == 1]
    return [mask_numbers(text) if function == "mask" else EMBEDDED_NUMBER.findall(text)[0] for text in texts]


def reached_by(key: str, in_xml: bool) -> Callable[[Any], list[Any]]:
    """The values of a member that a condition's key names."""
    if counting := COUNTING_KEY.fullmatch(key):
        return lambda member: field_of(member, key) or list_counts(counting[1], counting[2], in_xml, member)
    if call := NUMBER_KEY.fullmatch(key):
        return lambda member: field_of(member, key) or list_number_parts(call[1], call[2], in_xml, member)
    if key[0] == ">" or key == ANY_DEPTH:
        reach, steps = reached_in_xml if in_xml else reached_in_data, key.removeprefix(">").split("/")
        return lambda member: reach(member, steps)
    if key[0] == "@":
        return lambda member: field_of(member.get("attributes"), key[1:]) if isinstance(member, OBJECTS) else []
    return lambda member: [member] if key == "." and not isinstance(member, OBJECTS) else field_of(member, key)


def field_of(fields: Any, key: str) -> list[Any]:
    if not isinstance(fields, OBJECTS):
        return []
    own_key = key if key in fields else own_spelling(fields, key)
    return [] if own_key is None else [fields[own_key]]


def list_operands(condition: Condition, member: Any, in_xml: bool, lookups: Lookups) -> list[Any]:
    """Return what the value of `condition` stands for: a variable's value, fields of `member`, or its own text."""
    text = split_tolerance(condition.value)[0] if condition.operator in RELATIONS else condition.value
    if text in lookups:
        return [lookups[text]]
    own_field = OWN_FIELD.fullmatch(text)
    return reached_by(own_field[1], in_xml)(member) if own_field else [text]


def build_relation_test(condition: Condition, in_xml: bool, lookups: Lookups) -> Callable[[Any], bool]:
    get_values, tolerance = reached_by(condition.key, in_xml), split_tolerance(condition.value)[1]

    def test(member: Any) -> bool:
        operands = list_operands(condition, member, in_xml, lookups)
        values = [member] if condition.key == "." else get_values(member)
        return any(
            has_relation(value, condition.operator, operand, tolerance) for value in values for operand in operands
        )

    return test


def member_test(condition: Condition, in_xml: bool, lookups: Lookups, loose: tuple[str, ...]) -> Callable[[Any], bool]:
    key, operator, value = condition
    if operator in RELATIONS:
        return build_relation_test(condition, in_xml, lookups)
    reach, is_negated = reached_by(key, in_xml), condition.is_negated
    passes = value_test(operator, lookups.get(value, value), loose)
    own_field = OWN_FIELD.fullmatch(value) if value not in lookups else None
    reach_other = reached_by(own_field[1], in_xml) if own_field else None
    # A field really called "Item#" is compared as it is spelled.
    spelled_key = key + operator[0] if operator in ("*=", "#=") and key[0] not in ">@" else None

    is_plain_key = key.isascii() and key.isidentifier() and not reach_other

    def test(member: Any) -> bool:
        if is_plain_key and type(member) is dict and spelled_key not in member:
            return (key in member and passes(member[key])) != is_negated
        if spelled_key and isinstance(member, OBJECTS) and spelled_key in member:
            return bool(member[spelled_key] == value)
        if reach_other and (others := reach_other(member)):
            tests = [value_test(operator, other, loose) for other in others]
            return any(passes_other(found) for passes_other in tests for found in reach(member)) != is_negated
        return any(map(passes, reach(member))) != is_negated

    return test


@lru_cache(maxsize=1024)
def plain_member_test(condition: Condition, in_xml: bool, loose: tuple[str, ...]) -> Callable[[Any], bool]:
    return member_test(condition, in_xml, NO_LOOKUPS, loose)


def narrowed(
    matches: Any, condition: Condition, in_xml: bool, lookups: Lookups, loose: tuple[str, ...]
) -> list[tuple[Any, Any]]:
    if not in_xml and (spelled := condition.with_signs_in_key):
        matches, reach = list(matches), reached_by(spelled.key, in_xml)
        if any(reach(member) for _, member in matches):
            condition = spelled
    test = member_test(condition, in_xml, lookups, loose) if lookups else plain_member_test(condition, in_xml, loose)
    return [match for match in matches if test(match[1])]


def members_of(container: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(container, ARRAYS):
        return enumerate(container)
    return iter(container.items() if isinstance(container, OBJECTS) else ())


def candidates(container: Any, clue: SearchHint | None) -> Iterator[tuple[Any, Any]]:
    if clue and isinstance(container, ElementList):
        return ((at, container[at]) for at in container.containers(*clue))
    return members_of(container)


def members_at_any_depth(container: Any, in_xml: bool, clue: SearchHint | None = None) -> Iterator[tuple[KeyPath, Any]]:
    pending: list[tuple[KeyPath, Any]] = [((key,), member) for key, member in candidates(container, clue)]
    pending.reverse()
    while pending:
        trail, member = pending.pop()
        yield trail, member
        if in_xml and is_element(member):
            trail, member = (*trail, "children"), member["children"]
        if isinstance(member, CONTAINERS):
            pending.extend([((*trail, key), inner) for key, inner in candidates(member, clue)][::-1])


def clue_in(selector: Selector) -> SearchHint | None:
    """The longest text that every match holds. A condition after an nth position says nothing of those counted."""
    clues = []
    for narrowing in selector.filters:
        if not isinstance(narrowing, Condition) or selector.loose:
            break
        if narrowing.operator not in ("=", "*=") or narrowing.value.startswith("{"):
            continue
        if NUMBER_KEY.fullmatch(narrowing.key):
            continue
        if narrowing.value.isascii():
            clues.append((narrowing.value, narrowing.operator == "="))
        else:
            # Only these parts are spelled alike in every normal form.
            clues += [(run, False) for run in ASCII_RUN.findall(loosened(narrowing.value))]
    return max(clues, key=lambda clue: len(clue[0]), default=None)


def search(selector: Selector, container: Any, in_xml: bool, lookups: Lookups) -> list[tuple[KeyPath, Any]]:
    clue = clue_in(selector) if selector.at_any_depth or isinstance(container, ElementList) else None
    matches: Any = (
        members_at_any_depth(container, in_xml, clue) if selector.at_any_depth else candidates(container, clue)
    )
    for narrowing in selector.filters:
        if isinstance(narrowing, Condition):
            matches = narrowed(matches, narrowing, in_xml, lookups, selector.loose)
        else:
            matches = list(matches)
            matches = [matches[narrowing - (narrowing > 0)]] if abs(narrowing) <= len(matches) else []
    return list(matches) if selector.at_any_depth else [((key,), member) for key, member in matches]


def select(
    selector: Selector, container: Any, in_xml: bool, lookups: Lookups = NO_LOOKUPS
) -> list[tuple[KeyPath, Any]]:
    """The members that match, in order, each with the keys that lead to it from the container."""
    if in_xml and selector.at_any_depth and is_element(container):
        inside = select(selector, container["children"], in_xml, lookups)
        return [(("children", *trail), member) for trail, member in inside]
    if not isinstance(container, ElementList):
        return search(selector, container, in_xml and isinstance(container, ARRAYS), lookups)
    if not selector.at_any_depth and len(container.tags) == 1:
        all_pass = Condition("name", "=", *container.tags)
        selector = selector._replace(filters=tuple(kept for kept in selector.filters if kept != all_pass))
    # Several checks, and a guard's exemptions, often name the same member.
    question = selector, in_xml, *((name, fingerprint(lookups[name])) for name in lookups if name in selector.text)
    if question not in container.selections:
        container.selections[question] = search(selector, container, in_xml, lookups)
    return list(container.selections[question])
