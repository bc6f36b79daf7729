"""Detects XML whose elements are known only by ids that each save assigns anew, in another order."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from pytest_rea.changes.noise.key_names import is_id_name
from pytest_rea.changes.value_changes import find_changes_between
from pytest_rea.grading.diff.comparisons import readable_document
from pytest_rea.grading.documents import Document
from pytest_rea.grading.reading_keys import format_reading_key
from pytest_rea.grading.values import to_plain
from pytest_rea.readings.data.elements.renumbering import Element, list_child_elements, walk_elements
from pytest_rea.tasks.case import Case

ELEMENTS = "elements"
MAX_FILE_BYTES = 1_000_000
MIN_MEMBERS = 4
# Replacing the ids must remove at least this many of the changes that a save makes, and leave at most this share.
MIN_CHANGES_REMOVED, MAX_SHARE_LEFT = 6, 0.1
NO_TARGET = {"none", "None", "-1", ""}


def find_container(root: Element) -> tuple[str, str, list[Element]] | None:
    """Return the tag, the id attribute and the children of the longest list whose members all have an integer id."""
    candidates = []
    for element in walk_elements(root):
        children = list_child_elements(element)
        for key in filter(is_id_name, children[0]["attributes"]) if len(children) >= MIN_MEMBERS else ():
            ids = {child["attributes"].get(key, "") for child in children}
            if len(ids) == len(children) and all(map(str.isdecimal, ids)):
                candidates.append((element["name"], key, children))
    return max(candidates, key=lambda candidate: len(candidate[2]), default=None)


def collect_attribute_values(root: Element, members: list[Element], id_key: str) -> dict[str, list[str]]:
    """Return the values of each `TAG@ATTRIBUTE` in `root`, without the ids of `members`."""
    member_ids = set(map(id, members))
    values = defaultdict(list)
    for element in walk_elements(root):
        for key, value in element["attributes"].items():
            if value not in NO_TARGET and not (key == id_key and id(element) in member_ids):
                values[f"{element['name']}@{key}"].append(value)
    return values


def find_renumbering(seed: Document, resaved: Document) -> Mapping[str, Any] | None:
    """Return a `renumbered` option with the attributes that hold only ids, and whose values the save changed."""
    versions = []
    for document in (seed, resaved):
        root = to_plain(document.view["root"])
        if (found := find_container(root)) is None:
            return None
        tag, id_key, members = found
        ids = {member["attributes"][id_key] for member in members}
        values = collect_attribute_values(root, members, id_key)
        versions.append({name: sorted(held) for name, held in values.items() if ids.issuperset(held)})
    references = sorted(name for name, held in versions[0].items() if versions[1].get(name, held) != held)
    return {"container": tag, "id": id_key, "references": references} if references else None


def choose_renumbered_key(case: Case, file: str) -> str | None:
    """Return the key of the `elements` reading with `renumbered`, if the re-save of `file` shows that it is needed."""
    states = case.seed, case.resaved
    if any(file not in state or state[file].best_reading != ELEMENTS for state in states):
        return None
    if not isinstance(data := case.seed[file].data, bytes) or len(data) > MAX_FILE_BYTES:
        return None
    seed, resaved = (readable_document(state, file, ELEMENTS, "xml") for state in states)
    if seed is None or resaved is None or (options := find_renumbering(seed, resaved)) is None:
        return None
    key = format_reading_key(ELEMENTS, {"renumbered": options})
    plain_seed, plain_resaved = (readable_document(state, file, key, "xml") for state in states)
    if plain_seed is None or plain_resaved is None:
        return None
    change_count = len(find_changes_between(seed, resaved))
    left_count = len(find_changes_between(plain_seed, plain_resaved))
    is_explained = change_count - left_count >= MIN_CHANGES_REMOVED and left_count <= MAX_SHARE_LEFT * change_count
    return key if is_explained else None
