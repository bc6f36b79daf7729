"""Checks on the current reading that may mean what a check on a retired reading meant.

Each function takes a check whose patterns are already rewritten.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.query.selectors import looks_like_selector, members_at_any_depth
from pytest_rea.grading.values import DeferredObject, is_number
from pytest_rea.migrations.fields import CheckFields, list_patterns, list_selectors
from pytest_rea.migrations.organizer_syntax import TIME_KEYS, convert_time
from pytest_rea.migrations.patterns import PatternRewriter, list_keys

COMMON_FIELDS = ("id", "kind", "file", "reading", "reading_options", "weight")
# The fields by which a check accepts more values than one.
TOLERANCE_FIELDS = ("tolerance", "relative_tolerance", "loose", "let")
# Selectors for paragraphs of any content. The current reading omits empty paragraphs before a page break.
ANY_PARAGRAPH = (None, "[*]", "[text=]")
PHRASE_PATTERN = re.compile(r"(?P<paragraph>.*)/phrases/(?P<member>[^/]+)(?P<key>/[^/]+)?", re.DOTALL)
# A phrase has these keys, and a paragraph's `look` does not.
PHRASE_ONLY_KEYS = frozenset(("text", "occurrence", "link"))


def get_keys(check: CheckFields) -> set[str]:
    """Return every key that the patterns, selectors and sort keys of `check` mention."""
    sort_keys = [sort_key["key"] for sort_key in check.get("by", ())]
    return {key for text in [*list_patterns(check), *list_selectors(check), *sort_keys] for key in list_keys(text)}


def is_affected(check: CheckFields, rewriter: PatternRewriter) -> bool:
    """Whether `check` may give another verdict in the current reading, although its patterns were rewritten."""
    changed_keys = rewriter.edition.changed_keys
    has_container_value = isinstance(check.get("value"), dict | list)
    return bool(changed_keys) and (has_container_value or not changed_keys.isdisjoint(get_keys(check)))


def is_prohibition(check: CheckFields) -> bool:
    """Whether `check` forbids something. It would then pass in silence if that thing had moved to another key."""
    if check["kind"] in ("count", "member_count"):
        is_total = "equals" in check and check.get("matching") in ANY_PARAGRAPH
        return "at_most" in check or check.get("equals") == 0 or is_total
    return check["kind"] in ("value_absent", "none") or isinstance(check.get("value"), list) or "only" in check


def list_translations(check: CheckFields, rewriter: PatternRewriter) -> Iterator[CheckFields]:
    """Yield the candidates that accept the same values as `check`, the most faithful first."""
    if isinstance(check.get("value"), str) and re.search(f"/({TIME_KEYS})$", check["pointer"]):
        time = convert_time(check["value"])
        if time != check["value"]:
            # Validation refuses a date and time as a `value`, and accepts it in a condition.
            yield build_text_search(check, check["pointer"], time)
    yield from list_scope_translations(convert_to_count(check), rewriter)
    if not is_prohibition(check) or rewriter.edition.restructured_keys.isdisjoint(get_keys(check)):
        yield check
    if is_prohibition(check):
        if check.get("pointer") == "/paragraphs" and "equals" in check and check.get("matching") in ANY_PARAGRAPH:
            paragraphs = rewriter.restrict_to_end().find_values("/paragraphs/" + check.get("matching", "*"))
            yield check | {"equals": len(paragraphs)}
        return
    if "value" in check:
        yield from list_value_translations(check, rewriter)
    for field in ("matching", "meets"):
        if ">phrases/*/" in check.get(field, ""):
            yield check | {field: check[field].replace(">phrases/*/", ">look/")}


def convert_to_count(check: CheckFields) -> CheckFields:
    """Return a check on the members of one list as a `count`, whose scope can then take in other locations too."""
    if check["kind"] not in ("member_count", "value_absent") or check.get("any_file"):
        return check
    count = {field: value for field, value in check.items() if field != "pointer"} | {"kind": "count"}
    container, _, last_segment = check["pointer"].rpartition("/")
    if check["kind"] == "member_count" and "matching" in check:
        return count | {"scope": [check["pointer"] + "/*"]}
    if check["kind"] == "value_absent" and container and looks_like_selector(last_segment):
        return count | {"scope": [container + "/*"], "matching": parse_pointer("/" + last_segment)[0], "equals": 0}
    return check


def list_scope_translations(check: CheckFields, rewriter: PatternRewriter) -> Iterator[CheckFields]:
    """Yield `check` with a scope that also covers where the current reading keeps the members that it named."""
    if check["kind"] not in ("count", "every", "none") or not list_selectors(check):
        return
    tested_keys = {key for selector in list_selectors(check) for key in list_keys(selector)}
    scope = []
    for pattern in check["scope"]:
        phrase = PHRASE_PATTERN.fullmatch(pattern)
        if phrase and phrase["member"] == "*" and tested_keys.isdisjoint(PHRASE_ONLY_KEYS):
            scope += [pattern, f"{phrase['paragraph']}/look{phrase['key'] or ''}"]
        elif pattern in ("/headers/*", "/footers/*"):
            scope += rewriter.list_equivalents(pattern)
        else:
            scope.append(pattern)
    if scope != check["scope"]:
        yield check | {"scope": scope}


def list_value_translations(check: CheckFields, rewriter: PatternRewriter) -> Iterator[CheckFields]:
    """Yield `check` at each other pointer where the current reading may keep its value."""
    pointer = check["pointer"]
    phrase = PHRASE_PATTERN.fullmatch(pointer)
    if phrase and phrase["key"]:
        # `look` has the commonest value, so it cannot show that exactly the selected text has it.
        selects_text = not PHRASE_ONLY_KEYS.isdisjoint(list_keys(pointer[phrase.end("paragraph") :]))
        if not selects_text or not check.keys().isdisjoint(TOLERANCE_FIELDS):
            yield check | {"pointer": f"{phrase['paragraph']}/look{phrase['key']}"}
    for relocated in rewriter.list_relocations(pointer):
        if relocated.relation == "renamed":
            yield check | {"pointer": relocated.targets[0]}
    is_structured = any(isinstance(value, dict | list | DeferredObject) for value in rewriter.find_values(pointer))
    if (
        check["kind"] == "text_contains"
        and is_structured
        and is_affected(check, rewriter)
        and "][" not in check["value"]
    ):
        yield build_text_search(check, pointer + "/**", check["value"])


def build_text_search(check: CheckFields, pattern: str, text: str) -> CheckFields:
    """Return a check that some value at `pattern` equals `text`, or contains it if `check` is a `text_contains`."""
    operator = "*=" if check["kind"] == "text_contains" else "="
    search: CheckFields = {field: check[field] for field in (*COMMON_FIELDS, "let") if field in check}
    return search | {"kind": "count", "scope": [pattern], "matching": f"[.{operator}{text}]", "at_least": 1}


def list_comparisons(check: CheckFields, rewriter: PatternRewriter) -> Iterator[CheckFields]:
    """Yield comparisons with the recorded end that cover what `check` read, the narrowest first.

    The end passed `check`, so such a comparison is at least as strict. It may accept fewer values.
    """
    patterns = list_patterns(check)
    affected = is_affected(check, rewriter)
    if "value" in check and not affected and rewriter.restrict_to_end().find_values(check["pointer"]):
        # Both readings have this value, so a mismatch is the task's own.
        return
    for relocated in rewriter.list_relocations(patterns[0]) if len(patterns) == 1 else ():
        targets = relocated.targets
        exists = any(rewriter.find_values(target) for target in targets)
        if relocated.relation == "one_of":
            if exists:
                yield build_comparison(check, [choose_target(targets, check.get("value"), rewriter)], rewriter)
        elif exists or (affected and is_prohibition(check)):
            yield build_comparison(check, narrow_to_tested_keys(targets, check), rewriter)
    if affected and is_prohibition(check):
        scope = [remove_last_selector(pattern) for pattern in patterns]
        for pattern in list(scope):
            scope += rewriter.list_equivalents(pattern)
        yield build_comparison(check, scope, rewriter)
    elif affected and any(rewriter.find_values(pattern) for pattern in patterns):
        yield build_comparison(check, patterns, rewriter)


def remove_last_selector(pattern: str) -> str:
    segments = parse_pointer(pattern) if pattern.startswith("/") else []
    return spell_pointer(segments[:-1]) if len(segments) > 1 and looks_like_selector(segments[-1]) else pattern


def narrow_to_tested_keys(targets: Sequence[str], check: CheckFields) -> Sequence[str]:
    """Return the formatting keys under `targets` that a prohibition tests, so that other formatting stays free."""
    tested_keys = sorted({key for selector in list_selectors(check) for key in list_keys(selector)})
    is_formatting = all(target.endswith(("/phrases", "/look")) for target in targets)
    if not is_prohibition(check) or not is_formatting or not tested_keys or PHRASE_ONLY_KEYS.intersection(tested_keys):
        return targets
    return [re.sub("/phrases$", "/phrases/*", target) + f"/{key}" for target in targets for key in tested_keys]


def choose_target(targets: Sequence[str], expected: Any, rewriter: PatternRewriter) -> str:
    """Return the first of `targets` that contains the value `expected`, or else the first that names anything."""
    existing = [target for target in targets if rewriter.find_values(target)]
    for target in existing:
        values = [value for _, value in members_at_any_depth(rewriter.find_values(target), in_xml=False)]
        if expected in values:
            return target
    return existing[0]


def build_comparison(check: CheckFields, scope: Sequence[str], rewriter: PatternRewriter) -> CheckFields:
    """Return a `matches_end` check on `scope`, with those options of `check` that a comparison has too."""
    comparison: CheckFields = {field: check[field] for field in COMMON_FIELDS if field in check}
    comparison |= {"kind": "matches_end", "scope": list(dict.fromkeys(scope))}
    lookups = {name: source for name, source in check.get("let", {}).items() if isinstance(source, str)}
    if lookups:
        comparison["let"] = lookups
    if check.get("any_file"):
        comparison["any_file"] = True
    if "tolerance" in check:
        comparison["near"] = dict.fromkeys(scope, check["tolerance"])
    elif "relative_tolerance" in check and is_number(check["value"]):
        comparison["near"] = dict.fromkeys(scope, abs(check["value"]) * check["relative_tolerance"])
    if check.get("loose"):
        comparison["loose"] = dict.fromkeys(scope, check["loose"])
    if isinstance(check.get("value"), dict | list) and rewriter.edition.derived:
        comparison["ignore"] = list(rewriter.edition.derived)
    return comparison
