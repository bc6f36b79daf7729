"""Literal checks for a small edit, each with the guard's exemption for exactly the value that it checks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.changes.selector_generation import matching, path_within
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.edit import build_slug
from pytest_rea.decisions.positions import is_in_empty_section, is_placed, list_neighbours
from pytest_rea.decisions.typing_effects import may_gain_autolink
from pytest_rea.drafting.checks.scopes import MAX_EDITS, MAX_SINGLE_CHANGES, Scope
from pytest_rea.drafting.classification.comparison_options import build_comparison_options
from pytest_rea.drafting.classification.documents import DocumentClassification
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.diff.inline_tags import is_plain_inline
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.values import ElementList, descendants, to_plain, whole_text

MAX_LITERAL_LENGTH = 300
# With this many decimals, it is no version, and an application may print it with more.
MEASURE = re.compile(r"-?(?:0|[1-9]\d{0,14})\.\d{2,}[1-9]|-?\d+\.\d{6,}")


class NotLiteral(Exception):
    """No literal check covers the whole change, so it needs a scoped comparison."""


@dataclass
class LiteralChecks:
    """Checks without their file, and the guard's options that go with them."""

    checks: list[dict[str, Any]] = field(default_factory=list)
    exemptions: list[tuple[str, str]] = field(default_factory=list)

    def add_check(self, name: str, kind: str, **fields: Any) -> None:
        self.checks.append({"id": name, "kind": kind, **fields})


def require_text(text: str | None) -> str:
    if text is None:
        raise NotLiteral
    return text


def list_name_keys(location: Location) -> list[str]:
    """Return the keys that name `location` in its member: `H` for /cells/H/value."""
    if location.is_in_an_element or location.tag:
        return [location.field]
    keys = [str(step.key) for step in takewhile(lambda step: not step.is_member, location.ancestors[::-1])][::-1]
    plain = [key for at, key in enumerate(keys, 1) if key != "value" and (at == len(keys) or not key.endswith("s"))]
    return plain[-3:] or keys[-1:]


def build_check_id(classification: DocumentClassification, location: Location) -> str:
    """Return the label of the member that contains `location`, followed by the keys of `location`."""
    members = [step for step in location.ancestors if step.is_member and not (step.is_leaf or step.property_name)]
    label = next(filter(None, map(classification.selectors.label_of, members[::-1][:3])), "")
    return build_slug(" ".join(label.split()[:3]), *list_name_keys(location))


def is_plain(classification: DocumentClassification, location: Location) -> bool:
    """Return whether a check can state the value at `location`: it is short, and is compared exactly."""
    if location.tag or len(preview(location.value, MAX_LITERAL_LENGTH)) > MAX_LITERAL_LENGTH:
        return False
    if any(inner.tag or classification.stability.is_linked(inner) for inner in location.walk()):
        return False
    if classification.versions.end.traits.has_formatted_text and may_gain_autolink(location):
        return False
    options = build_comparison_options(classification, in_the_edit=True)
    loose = Coverage([*options.get("ignore", ()), *options.get("near", ()), *classification.compared_patterns])
    unordered = Coverage(options.get("unordered", ()))
    # An open part may be one that the recording lacks.
    containers = Coverage(
        exemption.pattern.rpartition("/")[0]
        for exemption in (*classification.new_item_exemptions, *classification.chosen_exemptions)
        if exemption.kind == "value" and not exemption.in_the_rest
    )
    if containers.names(location) or containers.reaches_into(location):
        return False
    return not (loose.covers(location) or loose.reaches_into(location) or unordered.reaches_into(location))


def build_loose_option(classification: DocumentClassification, location: Location) -> dict[str, list[str]]:
    inside = (
        exemption
        for leaf, exemption in classification.loose_leaves
        if leaf.trail[: len(location.trail)] == location.trail
    )
    modes = list(dict.fromkeys(str(exemption.kind) for exemption in inside))
    return {"loose": modes} if modes else {}


def build_value_checks(classification: DocumentClassification, change: ValueChange, pointer: str) -> LiteralChecks:
    result, name = LiteralChecks(exemptions=[("except", pointer)]), build_check_id(classification, change.location)
    value = change.values[1]
    if change.after is None:
        result.add_check(build_slug("no", name), "value_absent", pointer=pointer)
    elif classification.stability.is_quantity(change.after) and not MEASURE.fullmatch(value):
        result.add_check(name, "value_equals", pointer=pointer, value=float(value), tolerance=0)
    elif not classification.stability.is_quantity(change.after) and not is_plain(classification, change.after):
        raise NotLiteral
    elif isinstance(value, str) and classification.versions.end.format != "json" and MEASURE.fullmatch(value):
        number = float(f"{float(value):.12g}")
        tolerance = float(f"{max(abs(number), 1e-3) / 1e7:.1g}")
        result.add_check(name, "value_equals", pointer=pointer, value=number, tolerance=tolerance)
    else:
        result.add_check(
            name,
            "value_equals",
            pointer=pointer,
            value=to_plain(value),
            **build_loose_option(classification, change.after),
        )
    return result


def build_text_checks(classification: DocumentClassification, scope: Scope) -> LiteralChecks:
    """For an element that holds one text, which only plain inline elements may split."""
    old, new = scope.shared[-2]
    text = whole_text(new.value)
    inner = [node for element in (old, new) for node in list(descendants(element.value))[1:]]
    is_linked = any(map(classification.stability.is_linked, new.leaves()))
    elements = [node for node in inner if type(node) is not str]
    has_only_text = not elements or (
        classification.stability.is_splittable(new) and all(map(is_plain_inline, elements))
    )
    if not has_only_text or len(text) > MAX_LITERAL_LENGTH or is_linked:
        raise NotLiteral
    for target in scope.targets:
        require_own_checks(classification, target.change)
    pointer = require_text(classification.selectors.pointer(scope.shared[:-1]))
    result = LiteralChecks(exemptions=[("ignore", f"{pointer}/**/children/[.*=]")])
    name = build_check_id(classification, new)
    if any(classification.stability.is_quantity(leaf) and leaf.value == text for leaf in new.at("children").leaves()):
        result.add_check(name, "value_equals", pointer=pointer, value=float(text), tolerance=0)
    else:
        result.add_check(name, "text_equals", pointer=pointer, value=text, **build_loose_option(classification, new))
    return result


def find_shown_neighbour(member: Location, step: int) -> Location | None:
    return next((other for other in list_neighbours(member, step) if not is_blank(other.value)), None)


def list_adjacent_members(member: Location) -> list[Location]:
    """Return `member` between its nearest neighbours that are not blank."""
    return [each for each in (find_shown_neighbour(member, -1), member, find_shown_neighbour(member, 1)) if each]


def require_own_checks(classification: DocumentClassification, change: ValueChange) -> None:
    """Raise `NotLiteral` if a chosen option frees the order of the member's list, or a scalar member's value.

    Only a comparison of the whole list then holds the other members.
    """
    member = change.location
    patterns: defaultdict[str, list[str]] = defaultdict(list)
    for exemption in classification.chosen_exemptions:
        patterns[exemption.kind].append(exemption.pattern)
    if member.is_leaf and change.after and Coverage(patterns["value"]).names(member):
        raise NotLiteral
    if Coverage(patterns["order"]).names(member) and not Coverage(patterns["place"]).names(member):
        raise NotLiteral


def list_blank_line_exemptions(classification: DocumentClassification, change: ValueChange) -> list[tuple[str, str]]:
    """Return the guard's exemption for the blank line of an empty section, on which a new line may be typed."""
    if change.kind != "added" or not is_in_empty_section(change.location):
        return []
    allows_blank_lines = build_comparison_options(classification, in_the_edit=False).get("extra_blank_lines")
    return [("ignore", f"/lines/[#{int(change.location.key) + 1}][.=]")] if allows_blank_lines else []


def add_member_checks(classification: DocumentClassification, change: ValueChange, result: LiteralChecks) -> None:
    generator, member = classification.selectors, change.location
    require_own_checks(classification, change)
    old_list, new_list = change.within
    if change.kind == "moved":
        selector = require_text(generator.selector(member, old_list, change.before))
    else:
        selector = require_text(generator.selector(member, old_list if change.after else new_list))
    container = require_text(generator.pointer(list(zip(old_list.ancestors, new_list.ancestors, strict=True))))
    pointer = container + spell_pointer([selector])
    name = build_slug(generator.label_of(member) or member.field)
    # If a member with a position key moved, the keys of the other members changed too.
    if is_blank(member.value) or (change.kind == "moved" and not is_placed(member, generator.traits)):
        raise NotLiteral
    result.exemptions.append(("unordered" if change.kind == "moved" else "except", pointer))
    result.exemptions += list_blank_line_exemptions(classification, change)
    if change.kind == "removed":
        result.add_check(build_slug("no", name), "member_count", pointer=container, matching=selector, equals=0)
        return
    if change.kind == "added" and member.is_leaf:
        result.add_check(name, "member_count", pointer=container, matching=selector, equals=1)
    elif change.kind == "added" and is_plain(classification, member):
        result.add_check(
            name,
            "value_equals",
            pointer=pointer,
            value=to_plain(member.value),
            **build_loose_option(classification, member),
        )
    elif change.kind == "added":
        about = f"the new {preview(generator.label_of(member) or member.field, 60)}"
        result.add_check(name, "matches_end", about=about, scope=[pointer])
    # No coverage matches a pointer that looks up an id.
    has_free_index = any(exemption[:2] == ("place", pointer) for exemption in classification.chosen_exemptions)
    if is_placed(member, generator.traits) and not (has_free_index or classification.is_covered(member, "order")):
        selectors = [
            selector if each is member else require_text(generator.selector(each))
            for each in list_adjacent_members(member)
        ]
        if len(selectors) > 1:
            result.add_check(
                build_slug("place of", name), "in_order", pointer=container, members=selectors, adjacent=True
            )


def build_renamed_order_checks(classification: DocumentClassification) -> Iterator[LiteralChecks]:
    """Yield order checks for members whose identifying values are exempt, since the guard would accept a swap."""
    generator = classification.selectors
    renamed: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for change in (
        classification.required_changes
        if len(classification.required_changes) <= MAX_EDITS * MAX_SINGLE_CHANGES
        else ()
    ):
        for depth, (old, member) in enumerate(change.pairs if change.kind == "changed" else ()):
            if member.is_leaf or not is_placed(member, generator.traits) or classification.is_covered(member, "order"):
                continue
            selector, path = generator.step(old, member), path_within(member, change.location)
            container = generator.pointer(change.pairs[:depth])
            if selector and path and container is not None and f"[{path}" in selector:
                renamed[container][int(member.key)] = selector
    for container, selectors in renamed.items():
        if len(selectors) > 1:
            result = LiteralChecks()
            members = [selectors[position] for position in sorted(selectors)]
            result.add_check("order-of-the-edited", "in_order", pointer=container, members=members)
            yield result


def build_literal_checks(classification: DocumentClassification, scope: Scope) -> LiteralChecks:
    """Raises `NotLiteral`."""
    changes = [target.change for target in scope.targets]
    target, depth = scope.targets[0], len(scope.segments)
    is_many = len(changes) > MAX_SINGLE_CHANGES and not target.is_whole_list
    if is_many or len(scope.shared) < depth - (target.key is not None):
        raise NotLiteral
    if any(len(each.segments) != depth for each in scope.targets) or not depth:
        raise NotLiteral
    if target.is_whole_list:
        old, new = scope.shared[-1]
        return build_value_checks(
            classification,
            ValueChange("changed", old, new, (old, new)),
            require_text(classification.selectors.pointer(scope.shared)),
        )
    if len(target.change.location.trail) == depth and len(changes) == 1:
        tail = [] if target.key is None else [target.key]
        return build_value_checks(
            classification,
            target.change,
            require_text(classification.selectors.pointer(target.pairs)) + spell_pointer(tail),
        )
    if all(change.location.is_text_node for change in changes):
        return build_text_checks(classification, scope)
    if any(change.kind == "changed" or len(change.location.trail) != depth + 1 for change in changes):
        raise NotLiteral
    if not all(change.location.is_member for change in changes) or any(map(has_text_nodes, scope.shared[-1])):
        raise NotLiteral
    result = LiteralChecks()
    for change in changes:
        add_member_checks(classification, change, result)
    return result


def has_text_nodes(members: Location) -> bool:
    may_hold_text = bool(members.parent and members.parent.tag) and not isinstance(members.value, ElementList)
    return may_hold_text and bool(matching("[.*=]", members, {}))
