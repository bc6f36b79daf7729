"""What xlsx, docx and pptx share: parts, the relations between them, themes and pictures."""

import colorsys
import posixpath
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from pytest_rea.readings.markup import Node, all_text, attributes, find_all, is_on, local
from pytest_rea.readings.normalization import colour, digest, exact_points, present
from pytest_rea.readings.office.digests import content_digest, xml_digest
from pytest_rea.readings.office.markup_compatibility import remove_unsupported_markup
from pytest_rea.views.archive import Archive
from pytest_rea.views.limits import WHOLE
from pytest_rea.views.xml import parse_xml

EMU_IN_POINT = 12_700
# The kinds of part that show nowhere in any of the formats. What only they refer to does not show either.
INVISIBLE_PARTS = frozenset(
    {"core-properties", "extended-properties", "custom-properties", "thumbnail", "customXml", "printerSettings"}
    | {"extendedProperties", "customProperties", "classificationlabels", "webextensiontaskpanes"}
)
# Ids that an application makes up on saving, and the list of prefixes that a reader may ignore.
GENERATED_ATTRIBUTES = ("rsid", "paraId", "textId", "anchorId", "editId", "uid", "Ignorable")
GENERATED_ELEMENTS = ("creationId", "modId")


class Relation(NamedTuple):
    kind: str
    target: str
    is_external: bool


class Package:
    def __init__(self, data: bytes) -> None:
        self.archive = Archive(data, WHOLE)
        self.names = set(self.archive.names)
        self.names_by_lower_case = {name.lower(): name for name in self.archive.names}
        self.parts: dict[str, Part] = {}
        # The parts that the reading has parsed or digested.
        self.taken: set[str] = set()

    def read(self, name: str) -> bytes:
        self.taken.add(name)
        return self.archive.read(name)

    def resolve_name(self, name: str) -> str:
        """Return the archive entry that the part name `name` refers to. Part names are case-insensitive URIs."""
        for candidate in (name, unquote(name)):
            if candidate in self.names:
                return candidate
            if candidate.lower() in self.names_by_lower_case:
                return self.names_by_lower_case[candidate.lower()]
        return unquote(name)

    def part(self, name: str) -> Part:
        return self.parts.setdefault(name, Part(self, name))

    def main_part(self, default_name: str) -> Part:
        return self.part("").related("officeDocument") or self.part(self.resolve_name(default_name))

    def properties(self) -> dict[str, str]:
        """Those that a person fills in, and a save leaves alone."""
        root = self.part("").related_root("core-properties")
        return present(**{name: all_text(root, name) for name in ("title", "subject", "keywords", "description")})

    def unread(self, invisible: Collection[str] = ()) -> dict[str, list[str]]:
        """Digests of the parts not yet taken, by the kind of relation that leads to them. Call it last.

        `invisible` adds kinds to INVISIBLE_PARTS. A part to which no relation leads is not shown by any application.
        """
        found: dict[str, set[str]] = {}
        taken = set(self.taken)
        waiting = ["", *sorted(taken)]
        seen = set(waiting)
        while waiting:
            for kind, target, is_external in self.part(waiting.pop()).relations.values():
                if is_external or target in seen or kind in INVISIBLE_PARTS or kind in invisible:
                    continue
                seen.add(target)
                waiting.append(target)
                if target in self.names:
                    found.setdefault(kind, set()).add(self.part(target).content_digest)
        return {kind: sorted(found[kind]) for kind in sorted(found)}


class Part:
    def __init__(self, package: Package, name: str) -> None:
        self.package = package
        self.name = name

    def parse(self) -> Node:
        return parse_xml(self.package.read(self.name))

    @cached_property
    def root(self) -> Node:
        root = self.parse()
        remove_unsupported_markup(root)
        return root

    @cached_property
    def digest(self) -> str:
        return digest(self.package.read(self.name))

    @cached_property
    def content_digest(self) -> str:
        return content_digest(self.package.read(self.name), self.rewrite_hosts, GENERATED_ELEMENTS)

    def digest_element(self, node: Node) -> str:
        """Of one element of this part that the reading does not understand."""
        return xml_digest(node, self.rewrite_hosts, GENERATED_ELEMENTS)

    def rewrite_hosts(self, name: str, value: str) -> str | None:
        """Relations are numbered anew on each save, so each stands as its address or its kind."""
        if local(name).startswith(GENERATED_ATTRIBUTES):
            return None
        if "relationships}" in name and (relation := self.relations.get(value)):
            return relation.target if relation.is_external else relation.kind
        return value

    @cached_property
    def relations(self) -> dict[str, Relation]:
        directory, base = posixpath.split(self.name)
        listing = self.package.resolve_name(posixpath.join(directory, "_rels", f"{base}.rels"))
        relations = {}
        for node in find_all(self.package.part(listing).root, "*") if listing in self.package.names else ():
            target, is_external = node.attrib["Target"], node.get("TargetMode") == "External"
            if not is_external:
                target = posixpath.normpath(posixpath.join(directory, target)).lstrip("/")
                target = self.package.resolve_name(target)
            relations[node.attrib["Id"]] = Relation(node.attrib["Type"].rpartition("/")[2], target, is_external)
        return relations

    def follow(self, relation_id: str) -> Part:
        return self.package.part(self.relations[relation_id].target)

    def all_related(self, kind: str) -> list[Part]:
        return [self.follow(key) for key, found in self.relations.items() if found.kind == kind]

    def related(self, kind: str) -> Part | None:
        return next(iter(self.all_related(kind)), None)

    def related_root(self, kind: str) -> Node | None:
        return part.root if (part := self.related(kind)) else None

    def link(self, relation_id: str | None, anchor: str | None = None) -> str:
        target = self.relations[relation_id].target if relation_id else ""
        return f"{target}#{anchor}" if anchor else target

    def picture(self, relation_id: str) -> str:
        relation = self.relations[relation_id]
        if relation.is_external:
            return relation.target
        return self.follow(relation_id).digest if relation.target in self.package.names else "missing"


def relation_id(node: Node) -> str:
    """The `r:id` of a node that may have a plain `id` too."""
    return {name.endswith("}id"): value for name, value in node.items()}[True]


def measure(spelled: str | None, units_in_point: float) -> float:
    """In points. A bare number is in the attribute's own unit, and Strict OOXML may name another, as in `2.5cm`."""
    if spelled and spelled[-1].isalpha():
        return exact_points(spelled)
    return float(spelled or 0) / units_in_point


def share(spelled: str | None, whole: float = 100_000) -> float:
    """1 for the whole. Strict OOXML writes `50%` where the transitional form counts parts of `whole`."""
    if spelled and spelled.endswith("%"):
        return float(spelled[:-1]) / 100
    return float(spelled or 0) / whole


def drawn_text(node: Node | None) -> str:
    return "\n".join("".join(map(all_text, find_all(line, ".//t"))) for line in find_all(node, ".//p")).strip()


def is_set(node: Node | None) -> bool:
    """A switch such as `<b/>` or `<b val="0"/>`."""
    return node is not None and is_on(attributes(node).get("val", "1"))


def theme_colours(theme: Node | None) -> dict[str, str | None]:
    return {
        local(node.tag): colour(attributes(node, "sysClr").get("lastClr") or attributes(node, "srgbClr").get("val"))
        for node in find_all(theme, "themeElements/clrScheme/*")
    }


def relit(rgb: str, scale: float, offset: float) -> str:
    hue, light, saturation = colorsys.rgb_to_hls(*(byte / 255 for byte in bytes.fromhex(rgb[1:])))
    channels = colorsys.hls_to_rgb(hue, min(max(light * scale + offset, 0), 1), saturation)
    return "#" + bytes(round(channel * 255) for channel in channels).hex()
