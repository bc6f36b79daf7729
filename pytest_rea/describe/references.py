"""What a number stands for: the elements whose key or id a value equals."""

from collections import defaultdict
from typing import Any

from pytest_rea.describe import spec_names
from pytest_rea.describe.elements import find_containers
from pytest_rea.describe.locations import ABSENT, SpecLocation
from pytest_rea.describe.spec_names import shares_stem
from pytest_rea.grading.messages.previews import preview

MAX_REFERENCES = 3
MAX_ELEMENT_LENGTH = 200


def held_values(location: SpecLocation) -> dict[str, str]:
    """By the attribute that holds each. An element's own key refers to nothing."""
    if location.kind == "text":
        return {"": location.value}
    held = location.value["attributes"] if location.is_an_element else {location.name: location.value}
    return {name: value for name, value in held.items() if name not in spec_names.REFERENCE_KEYS}


class References:
    def __init__(self) -> None:
        self.keyed_by_root: dict[tuple[SpecLocation, bool], dict[str, list[Any]]] = {}

    def keyed(self, location: SpecLocation) -> dict[str, list[Any]]:
        """The keyed elements of the document that holds the value: the seed's, for one that was removed."""
        root = next(above for above in location.outwards() if above.kind == "root")
        at_seed = location.after is ABSENT
        if (root, at_seed) not in self.keyed_by_root:
            keyed = self.keyed_by_root[root, at_seed] = defaultdict(list)
            for attribute in spec_names.REFERENCE_KEYS:
                for key, element in find_containers(root.before if at_seed else root.after, attribute):
                    if attribute == "key" or element["attributes"].get("key") != key:
                        keyed[key].append(element)
        return self.keyed_by_root[root, at_seed]

    def of(self, location: SpecLocation) -> list[dict[str, str]]:
        if location.kind not in ("root", "element", "attribute", "text"):
            return []
        owner = location if location.is_an_element else location.outer
        assert owner
        own = owner.before if location.after is ABSENT else owner.after
        found = []
        for attribute, value in held_values(location).items():
            others = [
                element
                for element in self.keyed(location).get(value, ())
                if (element["name"], element["attributes"]) != (own["name"], own["attributes"])
            ]
            akin = [element for element in others if shares_stem(attribute or owner.name, element["name"])]
            if len(chosen := akin or others) == 1:
                reference = {"attribute": attribute} if attribute else {}
                reference |= {"value": value, "element": preview(chosen[0], MAX_ELEMENT_LENGTH)}
                found.append((not akin, reference))
        return [reference for _, reference in sorted(found, key=lambda entry: entry[0])[:MAX_REFERENCES]]
