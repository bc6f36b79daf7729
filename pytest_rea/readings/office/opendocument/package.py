"""What the OpenDocument formats share: the zipped or flat package, styles, pictures and embedded objects."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, local
from pytest_rea.readings.normalization import BLACK, Budget, Json, colour, digest, exact_points, number, present
from pytest_rea.readings.office.digests import content_digest
from pytest_rea.views.archive import Archive
from pytest_rea.views.limits import WHOLE
from pytest_rea.views.xml import parse_xml

# Properties by their group and name, as in `text/font-weight`.
Properties = dict[str, str]
ALIGNMENTS = {"start": "left", "end": "right"}
SIDES = ("top", "right", "bottom", "left")
# The ways to specify the height of a line. Each one replaces an inherited other one.
LINE_HEIGHT_KEYS = frozenset({"paragraph/line-height", "paragraph/line-height-at-least", "paragraph/line-spacing"})
# Listings, window state, previews and metadata, of the document and of each object in it.
INVISIBLE_PARTS = (
    *("mimetype", "META-INF/manifest.xml", "Thumbnails/*", "ObjectReplacements/*", "Pictures/TablePreview*", "Fonts/*"),
    *("*Configurations2/*", "*manifest.rdf", "*meta.xml", "*settings.xml", "layout-cache"),
)


class Package:
    def __init__(self, data: bytes) -> None:
        self.archive = Archive(data, WHOLE) if data.startswith(b"PK") else None
        self.names = set(self.archive.names if self.archive else ())
        # The parts that the reading has parsed or digested.
        self.taken: set[str] = set()
        self.content = parse_xml(self.read("content.xml") if self.archive else data)
        self.styles = self.part("styles.xml")
        self.budget = Budget()
        self.picture = cache(self.read_picture)
        self.embedded = cache(self.read_embedded)

    def read(self, name: str) -> bytes:
        self.taken.add(name)
        return self.archive.read(name) if self.archive else b""

    def unread(self, invisible: Collection[str] = ()) -> dict[str, list[str]]:
        """Digests of the parts not yet taken, by their directory. Call it last. `invisible` adds to INVISIBLE_PARTS."""
        found: dict[str, set[str]] = {}
        for name in self.names - self.taken:
            if not any(fnmatchcase(name, pattern) for pattern in (*INVISIBLE_PARTS, *invisible)):
                # Objects are numbered anew on saving.
                directory = name.partition("/")[0].rstrip(" 0123456789")
                found.setdefault(directory, set()).add(content_digest(self.read(name)))
        return {directory: sorted(found[directory]) for directory in sorted(found)}

    @cached_property
    def controls(self) -> dict[str | None, Node]:
        return {attributes(node).get("id"): node for node in find_all(self.content, ".//form/*")}

    def properties(self) -> dict[str, str]:
        """Those that a person fills in, and a save leaves alone."""
        meta = find(self.part("meta.xml"), "meta")
        named = {name: all_text(meta, name) for name in ("title", "subject", "description")}
        return present(**named, keywords=", ".join(map(all_text, find_all(meta, "keyword"))))

    def index_master_pages(self) -> dict[str, Node]:
        """Return the `master-page` elements by name."""
        return {attributes(node)["name"]: node for node in find_all(self.styles, "master-styles/master-page")}

    def file_format(self) -> str:
        """The usual suffix of such a file."""
        media_type = self.read("mimetype").decode() if self.archive else attributes(self.content).get("mimetype", "")
        kind, _, variant = media_type.strip().rpartition(".")[2].partition("-")
        suffix = ("ot" if variant == "template" else "od") + kind[:1]
        return suffix if self.archive else f"f{suffix}"

    def part(self, name: str) -> Node | None:
        if self.archive is None:
            return self.content
        return parse_xml(self.read(name)) if name in self.names else None

    def read_picture(self, link: str) -> str:
        return digest(self.read(link)) if link in self.names else link

    def read_embedded(self, link: str) -> Node | None:
        return self.part(f"{link.removeprefix('./').rstrip('/')}/content.xml")


class Styles:
    """The styles in force in one part of a package. Each part has automatic styles of its own."""

    def __init__(self, package: Package, part: Node | None) -> None:
        self.named = self.by_name(find_all(package.styles, "styles/*"))
        self.automatic = self.by_name(find_all(part, "automatic-styles/*"))
        faces = find_all(package.styles, "font-face-decls/*") + find_all(part, "font-face-decls/*")
        self.fonts = {face.get("name"): face.get("font-family", "") for face in map(attributes, faces)}
        self.resolved = cache(self.resolve)

    @staticmethod
    def by_name(nodes: list[Node]) -> dict[tuple[str, str], Node]:
        """A family's default style has the empty name. A style without a family is filed under its tag."""
        found = {}
        for node in nodes:
            own = attributes(node)
            family = "number" if "datastyle" in str(node.tag) else own.get("family", local(node.tag))
            found[family, "" if family == "outline-style" else own.get("name", "")] = node
        return found

    def node(self, family: str, name: str) -> Node | None:
        return self.automatic.get((family, name), self.named.get((family, name)))

    def named_ancestor(self, family: str, name: str) -> str:
        if (family, name) in self.automatic:
            return attributes(self.automatic[family, name]).get("parent-style-name", "")
        return name

    def display_name(self, family: str, name: str) -> str:
        return attributes(self.named.get((family, name))).get("display-name", name.replace("_20_", " "))

    def resolve(self, family: str, name: str) -> Properties:
        node = self.node(family, name)
        own = attributes(node)
        parent = own.get("parent-style-name", "")
        properties = dict(self.resolved(family, "" if parent == name else parent)) if name else {}
        properties |= {key: own[key] for key in ("data-style-name", "list-style-name") if key in own}
        # A change of page style belongs to the one paragraph, and is not inherited.
        properties["master-page-name"] = own.get("master-page-name", "")
        for group in find_all(node, "*"):
            prefix, values = local(group.tag).removesuffix("-properties"), attributes(group)
            for shorthand in ("margin", "border", "padding"):
                if shorthand in values:
                    values = {f"{shorthand}-{side}": values[shorthand] for side in SIDES} | values
            for script in ("", "-asian", "-complex"):
                if font := values.get(f"font-name{script}"):
                    values[f"font-family{script}"] = self.fonts.get(font) or font
            if "color" in values and prefix == "text":
                values.setdefault("use-window-font-color", "false")
                values.setdefault("opacity", "100%")
            if prefix == "paragraph" and (tabs := find(group, "tab-stops")) is not None:
                values["tabs"] = " ".join(attributes(tab).get("position", "") for tab in find_all(tabs, "*"))
                values["tab-kinds"] = "|".join(map(tab_kind, find_all(tabs, "*")))
            for child, name in (("columns", "column-count"), ("drop-cap", "lines"), ("background-image", "href")):
                if (setting := find(group, child)) is not None:
                    values[child] = attributes(setting).get(name, "")
            properties = overlaid(properties, {f"{prefix}/{key}": value for key, value in values.items()})
        return properties


def tab_kind(tab: Node) -> str:
    own = attributes(tab)
    kind = own.get("type", "left")
    return f"{ {'left': '', 'char': 'decimal'}.get(kind, kind) } {own.get('leader-text', '')}"


def overlaid(base: Properties, own: Properties) -> Properties:
    merged = base | own
    if not own.keys().isdisjoint(LINE_HEIGHT_KEYS):
        for key in LINE_HEIGHT_KEYS - own.keys():
            merged.pop(key, None)
    size, base_size = own.get("text/font-size", ""), exact_points(base.get("text/font-size"))
    if size.endswith("%") and base_size:
        merged["text/font-size"] = f"{base_size * float(size[:-1]) / 100}pt"
    return merged


def character_format(properties: Properties) -> Json:
    def get(name: str, default: str = "none") -> str:
        return properties.get(f"text/{name}", default)

    weight, rise = get("font-weight"), get("text-position", "0").split()[0].removesuffix("%")
    return present(
        bold=weight == "bold" or (weight.isdigit() and int(weight) >= 600),
        italic=get("font-style") in ("italic", "oblique"),
        underline=get("text-underline-style") != "none"
        and ("double" if get("text-underline-type") == "double" else True),
        strike=get("text-line-through-style") != "none",
        colour=get("use-window-font-color") != "true" and colour(get("color"), unless=BLACK),
        highlight=colour(get("background-color")),
        font=get("font-family", "").split(",")[0].strip("'\" "),
        size=number(round(exact_points(get("font-size")), 1)),
        position=rise != "0" and ("sub" if rise == "sub" or rise.startswith("-") else "super"),
        caps="small" if get("font-variant") == "small-caps" else get("text-transform") == "uppercase",
        hidden=get("display", "true") == "none",
    )


def alignment(properties: Properties) -> str | None:
    spelled = properties.get("paragraph/text-align", "")
    return ALIGNMENTS.get(spelled, spelled) or None


def borders(properties: Properties, group: str) -> str:
    return " ".join(side for side in SIDES if properties.get(f"{group}/border-{side}", "none") != "none")


def members(table: Node, kind: str) -> Iterator[Node]:
    """Rows or columns, out of any groups that hold them."""
    for child in table:
        tag = local(child.tag)
        if tag == f"table-{kind}":
            yield child
        elif tag in (f"table-{kind}s", f"table-header-{kind}s", f"table-{kind}-group"):
            yield from members(child, kind)


def repeats(own: dict[str, str], name: str) -> int:
    return max(int(own.get(name, 1)), 1)
