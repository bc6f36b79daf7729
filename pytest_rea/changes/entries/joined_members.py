"""Corrects the changes of joined or split lines, which a comparison may explain by moving another line."""

from bisect import bisect_left
from collections.abc import Sequence

from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.grading.values import OBJECTS

# The search is quadratic, and an edit of this size is not read line by line.
MAX_CHANGES_SEARCHED = 200


def get_member_text(member: Location) -> str:
    text = member.value.get("text") if isinstance(member.value, OBJECTS) else member.value
    return text.strip() if isinstance(text, str) else ""


def is_joined_or_split(old: Location, new: Location, unpaired: Sequence[ValueChange]) -> bool:
    """Return whether the member `new` gained the text of a removed sibling, or lost that of an added one."""
    old_text, new_text = get_member_text(old), get_member_text(new)
    for change in unpaired:
        text = get_member_text(change.location)
        joined, separate = (new_text, old_text) if change.kind == "removed" else (old_text, new_text)
        if text in joined and text not in separate:
            return True
    return False


def are_in_order(moves: Sequence[ValueChange], unpaired: Sequence[ValueChange]) -> bool:
    """Return whether each member of `moves` keeps its index, once the `unpaired` members are left out."""
    removed = sorted(int(change.before.key) for change in unpaired if change.before)
    added = sorted(int(change.after.key) for change in unpaired if change.after)
    indexes = [(int(move.before.key), int(move.location.key)) for move in moves if move.before]
    return all(old - bisect_left(removed, old) == new - bisect_left(added, new) for old, new in indexes)


def unpair_in_list(changes: Sequence[ValueChange], key: str | int) -> Sequence[ValueChange]:
    """Return `changes`, corrected in the top-level list `key` if that leaves no move there."""
    own_changes = [change for change in changes if len(change.location.trail) > 1 and change.location.trail[0] == key]
    member_changes = [change for change in own_changes if len(change.location.trail) == 2]
    unpaired = [change for change in member_changes if change.kind in ("added", "removed")]
    pairs = {change: change.pairs[1] for change in own_changes if change not in unpaired}
    joined = {new.key: (old, new) for old, new in pairs.values() if is_joined_or_split(old, new, unpaired)}
    replacements = []
    for old, new in joined.values():
        lists = old.ancestors[0], new.ancestors[0]
        replacements += [ValueChange("removed", old, None, lists), ValueChange("added", None, new, lists)]
    replaced = [change for change, (_, new) in pairs.items() if new.key in joined]
    moves = [change for change in member_changes if change.kind == "moved" and change not in replaced]
    if not joined or not are_in_order(moves, [*unpaired, *replacements]):
        return changes
    return [change for change in changes if change not in (*replaced, *moves)] + replacements


def unpair_joined_members(changes: Sequence[ValueChange]) -> Sequence[ValueChange]:
    """Return `changes`, with a joined or split line or paragraph as removed and added, if that explains the moves."""
    if len(changes) <= MAX_CHANGES_SEARCHED:
        moved = [change.location for change in changes if change.kind == "moved"]
        for key in dict.fromkeys(member.trail[0] for member in moved if member.is_member and len(member.trail) == 2):
            changes = unpair_in_list(changes, key)
    return changes
