"""A file as the description lists it: its cut view, `values` for an author to read, and the pointers of `change`."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from pytest_rea.describe.locations import ABSENT, SpecLocation
from pytest_rea.describe.references import References
from pytest_rea.describe.sibling_selectors import SEED
from pytest_rea.describe.tree_changes import SpecChange, entry_view, parts_of
from pytest_rea.grading.messages.previews import joined_up_to, json_pieces, preview
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.values import ARRAYS, CONTAINERS, OBJECTS
from pytest_rea.views.xml import Element

MAX_VALUE_LENGTH = 600
MAX_VALUES = 20
MAX_VALUE_BYTES_PER_FILE = 8 * 1024
MAX_ITEMS = 100
MAX_MEMBERS = 200
MAX_STRING_LENGTH = 2000
CHANGE_KINDS = ("added", "removed", "changed")


def cut_view(view: Any) -> tuple[Any, bool]:
    """A plain copy, and whether it leaves anything out."""
    holder, is_cut = [view], False
    pending: list[Any] = [holder]
    while pending:
        container = pending.pop()
        for key, member in container.items() if isinstance(container, dict) else enumerate(container):
            if isinstance(member, str):
                if len(member) > MAX_STRING_LENGTH:
                    container[key], is_cut = member[:MAX_STRING_LENGTH] + "…", True
            elif isinstance(member, Element):
                children = member["children"][: MAX_MEMBERS + 1]
                container[key] = {"name": member.name, "attributes": member.attributes, "children": children}
                pending.append(container[key])
            elif isinstance(member, (*ARRAYS, *OBJECTS)):
                is_cut |= len(member) > MAX_MEMBERS
                kept = islice(member, MAX_MEMBERS)
                container[key] = list(kept) if isinstance(member, ARRAYS) else {name: member[name] for name in kept}
                pending.append(container[key])
    return holder[0], is_cut


def shown(location: SpecLocation, value: Any) -> Any:
    if value is ABSENT:
        return None
    if isinstance(value, str):
        return joined_up_to([value[: MAX_VALUE_LENGTH + 1]], MAX_VALUE_LENGTH)
    if location.is_an_element:
        return preview(value, MAX_VALUE_LENGTH)
    return (
        joined_up_to(json_pieces(value, MAX_VALUE_LENGTH), MAX_VALUE_LENGTH) if isinstance(value, CONTAINERS) else value
    )


def note_of(change: SpecChange) -> str | None:
    return change.noise or ("by_position" if change.location.by_position or change.is_unnamed_move else None)


def listed_kind(change: SpecChange) -> str:
    """What a move changes is which member stands at a place."""
    return "changed" if change.kind == "moved" else change.kind


def listed_pointer(change: SpecChange) -> str:
    location = change.location
    return location.pointer_ending(location.position) if change.kind == "moved" else location.pointer


def listed_value(change: SpecChange, references: References) -> dict[str, Any]:
    location, before = change.location, change.location.before
    if change.kind == "moved":
        assert location.outer
        seed_members = location.outer.members.arrays[SEED]
        before = seed_members[location.position] if location.position < len(seed_members) else ABSENT
    value = {"pointer": listed_pointer(change), "kind": listed_kind(change)}
    value |= {"before": shown(location, before), "after": shown(location, location.after)}
    extras = {"note": note_of(change), "refers_to": not change.noise and references.of(location)}
    return value | {key: extra for key, extra in extras.items() if extra}


def size_of(value: dict[str, Any]) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace"))


def values_of(changes: list[SpecChange], room: int) -> list[dict[str, Any]]:
    """As many as fit: what a check can name, then what only position reaches, then noise."""
    references, values = References(), []
    room = min(room, MAX_VALUE_BYTES_PER_FILE) - len("[]")
    ordered = sorted(changes, key=lambda change: (bool(change.noise), bool(note_of(change)), change.location.is_digest))
    for change in ordered[:MAX_VALUES]:
        values.append(listed_value(change, references))
        if (room := room - size_of(values[-1]) - len(", ")) < 0:
            return values[:-1]
    return values


def pointers_under(top: SpecLocation) -> Iterator[str]:
    """A value that one end lacks, and all that it holds."""
    yield (pointer := top.pointer)
    if top.is_an_element or top.kind == "entry":
        yield from (f"{pointer}/{key}" for key in top.value if key != "view")
    if top.kind == "entry":
        if view := entry_view(top):
            yield from pointers_under(view)
    elif not top.is_leaf:
        for part in parts_of(top):
            yield from pointers_under(part)


def count_under(location: SpecLocation) -> int:
    """Return the number of values in `location`, at any depth, with itself."""
    count, pending = 0, [location.value]
    while pending:
        value = pending.pop()
        count += 1
        if isinstance(value, Element):
            count += len(value.KEYS) + len(value.attributes)
            pending += value.children
        elif isinstance(value, CONTAINERS):
            pending += value.values() if isinstance(value, OBJECTS) else value
    return count


def net_change(kind: str, items: Mapping[str, tuple[Iterable[str], int]], complete: bool) -> dict[str, Any]:
    """`items` has, for each of added, removed and changed, the items and how many there are."""
    lists = {name: list(islice(items[name][0], MAX_ITEMS)) for name in CHANGE_KINDS}
    return {"kind": kind, **lists, **{f"{name}_count": items[name][1] for name in CHANGE_KINDS}, "complete": complete}


def key_of(change: SpecChange) -> str:
    group, *key = change.location.tags
    return group + spell_pointer(key)


def tree_change(format_name: str, changes: list[SpecChange], skipped_count: int, complete: bool) -> dict[str, Any]:
    items: dict[str, tuple[Iterable[str], int]] = {}
    for kind in CHANGE_KINDS:
        chosen = [change for change in changes if listed_kind(change) == kind]
        if format_name == "keyfile":
            items[kind] = map(key_of, chosen), len(chosen)
        elif kind == "changed":
            items[kind] = map(listed_pointer, chosen), len(chosen) + skipped_count
        else:
            pointers = (pointer for change in chosen for pointer in pointers_under(change.location))
            items[kind] = pointers, sum(count_under(change.location) for change in chosen)
    return net_change("keys" if format_name == "keyfile" else "values", items, complete)
