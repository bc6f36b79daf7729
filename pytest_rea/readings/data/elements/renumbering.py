"""Replaces the ids of elements by digests of their content, for a format that renumbers them with each save."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

type Element = dict[str, Any]

# A digest depends on the elements that are at most this many references away. This also bounds a cycle.
MAX_ROUNDS = 16
DIGEST_LENGTH = 12


def list_child_elements(element: Element) -> list[Element]:
    return [child for child in element["children"] if not isinstance(child, str)]


def walk_elements(root: Element) -> Iterator[Element]:
    pending = [root]
    while pending:
        element = pending.pop()
        yield element
        pending += list_child_elements(element)


class Renumbering:
    """Rewrites `root` in place. `options` is the `renumbered` option of the reading."""

    def __init__(self, root: Element, options: Mapping[str, Any]) -> None:
        self.id_key = options["id"]
        self.reference_names = set(options["references"])
        self.elements = list(walk_elements(root))
        self.containers = [element for element in self.elements if element["name"] == options["container"]]
        self.members: dict[str, Element] = {}
        for member in (child for container in self.containers for child in list_child_elements(container)):
            if (member_id := member["attributes"].get(self.id_key)) in self.members:
                raise ValueError(f"two children of {options['container']} have the {self.id_key} {member_id!r}")
            if member_id is not None:
                self.members[member_id] = member

    def list_reference_keys(self, element: Element) -> list[str]:
        return [key for key in sorted(element["attributes"]) if f"{element['name']}@{key}" in self.reference_names]

    def compute_digests(self) -> dict[str, str]:
        """Return a digest for each id, of its member and of all that the member refers to."""
        for member in self.members.values():
            del member["attributes"][self.id_key]
        references = [
            (element["attributes"], key, element["attributes"][key])
            for element in self.elements
            for key in self.list_reference_keys(element)
            if element["attributes"][key] in self.members
        ]
        digests: dict[str, str] = {}
        for _ in range(MAX_ROUNDS + 1):
            for attributes, key, member_id in references:
                attributes[key] = digests.get(member_id, "")
            previous_digests, digests = digests, {}
            for member_id, member in self.members.items():
                digest = hashlib.sha256(json.dumps(member, sort_keys=True).encode()).hexdigest()
                digests[member_id] = f"#{digest[:DIGEST_LENGTH]}"
            if digests == previous_digests:
                break
        return previous_digests

    def apply(self) -> None:
        digests = self.compute_digests()
        inner_ids = {id(element) for member in self.members.values() for element in walk_elements(member)}
        for member_id, member in self.members.items():
            member["attributes"][self.id_key] = digests[member_id]
        for element in (element for element in self.elements if id(element) not in inner_ids):
            if all(map(self.build_sort_key, element["children"])):
                element["children"].sort(key=self.build_sort_key)

    def build_sort_key(self, child: Element | str) -> list[str]:
        """Return the id of `child` and its references. It is empty for a text or an element with neither."""
        if isinstance(child, str):
            return []
        keys = [key for key in (self.id_key, *self.list_reference_keys(child)) if key in child["attributes"]]
        values = [child["attributes"][key] for key in keys]
        return values if any(value.startswith("#") for value in values) else []
