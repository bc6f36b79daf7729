"""The cell formats of an Excel workbook."""

from pytest_rea.readings.markup import Node, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import BLACK, Json, colour, number, present
from pytest_rea.readings.office.ooxml import Part, is_set, relit, theme_colours
from pytest_rea.readings.office.opendocument.package import SIDES
from pytest_rea.readings.office.spreadsheet.display import border_details
from pytest_rea.readings.office.spreadsheet.grid import without_default_font
from pytest_rea.readings.office.spreadsheet.number_formats import tidy_code

BUILT_IN_CODES = {
    **dict(enumerate(["General", "0", "0.00", "#,##0", "#,##0.00"])),
    **dict(enumerate(["$#,##0_);($#,##0)", "$#,##0_);[Red]($#,##0)", "$#,##0.00_);($#,##0.00)"], 5)),
    **dict(enumerate(["$#,##0.00_);[Red]($#,##0.00)", "0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??"], 8)),
    **dict(enumerate(["m/d/yyyy", "d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm"], 14)),
    **dict(enumerate(["h:mm:ss", "m/d/yyyy h:mm"], 21)),
    **dict(enumerate(["#,##0_);(#,##0)", "#,##0_);[Red](#,##0)", "#,##0.00_);(#,##0.00)"], 37)),
    40: "#,##0.00_);[Red](#,##0.00)",
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"], 45)),
    41: r'_(* #,##0_);_(* \(#,##0\);_(* "-"_);_(@_)',
    42: r'_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"_);_(@_)',
    43: r'_(* #,##0.00_);_(* \(#,##0.00\);_(* "-"??_);_(@_)',
    44: r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)',
}
# The ids of East Asian and Thai formats, each with the id that an English program displays in its place.
LOCALE_FORMAT_IDS = {
    **dict.fromkeys([*range(27, 32), 36, *range(50, 59), 71], 14),
    **dict.fromkeys(range(32, 36), 21),
    **dict(enumerate([*range(1, 11), 12, 13], 59)),
    **dict(enumerate([14, 15, 16, 17, 20, 21, 22, 45, 46, 47], 72)),
}
BUILT_IN_CODES |= {format_id: BUILT_IN_CODES[english_id] for format_id, english_id in LOCALE_FORMAT_IDS.items()}
UNFORMATTED: tuple[Json, str] = {}, ""
POSITIONS = {"superscript": "super", "subscript": "sub"}
STRICT_SIDES = {"left": "start", "right": "end"}
THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")
PALETTE = (
    "000000 ffffff ff0000 00ff00 0000ff ffff00 ff00ff 00ffff 000000 ffffff ff0000 00ff00 0000ff ffff00 ff00ff 00ffff "
    "800000 008000 000080 808000 800080 008080 c0c0c0 808080 9999ff 993366 ffffcc ccffff 660066 ff8080 0066cc ccccff "
    "000080 ff00ff ffff00 00ffff 800080 800000 008080 0000ff 00ccff ccffff ccffcc ffff99 99ccff ff99cc cc99ff ffcc99 "
    "3366ff 33cccc 99cc00 ffcc00 ff9900 ff6600 666699 969696 003366 339966 003300 333300 993300 993366 333399 333333"
)


class CellStyles:
    def __init__(self, workbook: Part) -> None:
        root = workbook.related_root("styles")
        self.theme = theme_colours(workbook.related_root("theme"))
        self.palette = [node.get("rgb", "") for node in find_all(root, "colors/indexedColors/*")] or PALETTE.split()
        self.partial_formats = find_all(root, "dxfs/dxf")
        fonts = [self.font(node) for node in find_all(root, "fonts/font")] or [{}]
        fills = [self.fill(node) for node in find_all(root, "fills/fill")] or [{}]
        borders = [self.border(node) for node in find_all(root, "borders/border")] or [{}]
        codes = BUILT_IN_CODES | {
            int(node.attrib["numFmtId"]): node.get("formatCode", "") for node in find_all(root, "numFmts/numFmt")
        }
        self.default = fonts[0]
        self.formats: dict[str, tuple[Json, str]] = {}
        for index, node in enumerate(find_all(root, "cellXfs/xf")):
            code = codes.get(int(node.get("numFmtId", 0)), "")
            own = without_default_font(fonts[int(node.get("fontId", 0))], self.default)
            own |= fills[int(node.get("fillId", 0))] | borders[int(node.get("borderId", 0))] | self.layout(node)
            self.formats[str(index)] = own | present(number=tidy_code(code)), code if tidy_code(code) else ""
        own, code = self.formats.get("0", UNFORMATTED)
        if "vertical" not in self.layout(find(root, "cellStyleXfs/xf")):
            # Calc gives a cell without an `s` attribute the Normal style, which may lack the first format's alignment.
            own = {key: value for key, value in own.items() if key != "vertical"}
        self.formats[""] = own, code

    def format(self, style: str) -> tuple[Json, str]:
        """By the text of a cell's `s` attribute: its format, and its number format's code unless that is general."""
        return self.formats.get(style, UNFORMATTED)

    def layout(self, node: Node | None) -> Json:
        own, protection = attributes(node, "alignment"), attributes(node, "protection")
        return present(
            alignment=own.get("horizontal") != "general" and own.get("horizontal"),
            vertical=own.get("vertical") != "bottom" and own.get("vertical"),
            wrap=is_on(own.get("wrapText")),
            indent=int(own.get("indent", 0)),
            rotation=int(own.get("textRotation", 0)),
            unlocked=not is_on(protection.get("locked", "1")),
            shrink=is_on(own.get("shrinkToFit")),
            formula_hidden=is_on(protection.get("hidden")),
        )

    def differences(self, rule: Node) -> Json:
        """What a conditional format changes."""
        node, index = find(rule, "dxf"), int(rule.get("dxfId", -1))
        if node is None and 0 <= index < len(self.partial_formats):
            node = self.partial_formats[index]
        # Here a plain fill is the background of its pattern.
        pattern = find(node, "fill/patternFill")
        fill = self.colour(attributes(pattern, "bgColor")) or self.colour(attributes(pattern, "fgColor"))
        fill = fill or self.colour(attributes(node, "fill/gradientFill/stop/color"))
        code = attributes(node, "numFmt").get("formatCode", "")
        own = self.font(find(node, "font")) | self.border(find(node, "border"))
        return own | present(fill=attributes(pattern).get("patternType") != "none" and fill, number=tidy_code(code))

    def colour(self, own: dict[str, str]) -> str | None:
        rgb = colour(own.get("rgb"))
        if "theme" in own and not rgb:
            rgb = self.theme.get(THEME_ORDER[int(own["theme"])])
        elif "indexed" in own and int(own["indexed"]) < len(self.palette):
            rgb = colour(self.palette[int(own["indexed"])])
        tint = float(own.get("tint", 0))
        return relit(rgb, 1 - abs(tint), max(tint, 0)) if rgb and tint else rgb

    def font(self, node: Node | None) -> Json:
        line = attributes(node, "u").get("val", "single") if find(node, "u") is not None else "none"
        return present(
            bold=is_set(find(node, "b")),
            italic=is_set(find(node, "i")),
            underline=line != "none" and ("double" if line.startswith("double") else True),
            strike=is_set(find(node, "strike")),
            colour=colour(self.colour(attributes(node, "color")), unless=BLACK),
            font=(attributes(node, "name") or attributes(node, "rFont")).get("val"),
            size=number(attributes(node, "sz").get("val", 0)),
            position=POSITIONS.get(attributes(node, "vertAlign").get("val", "")),
        )

    def fill(self, node: Node) -> Json:
        pattern = attributes(node, "patternFill").get("patternType", "none")
        if pattern == "none":
            stops = [self.colour(attributes(stop)) or "" for stop in find_all(node, "gradientFill/stop/color")]
            return present(fill=stops and stops[0], pattern=stops and f"gradient to {stops[-1]}")
        foreground = attributes(node, "patternFill/fgColor")
        # The automatic colour of a solid fill is black. The index 65 is the window's background.
        is_black_by_default = pattern == "solid" and foreground.get("indexed") != "65"
        own = present(fill=self.colour(foreground) or (is_black_by_default and BLACK))
        if pattern != "solid":
            own["pattern"] = f"{pattern} on {self.colour(attributes(node, 'patternFill/bgColor')) or '#ffffff'}"
        return own

    def border(self, node: Node | None) -> Json:
        sides = {}
        for side in (*SIDES, "diagonal"):
            line = find(node, side)
            if line is None and side in STRICT_SIDES:
                line = find(node, STRICT_SIDES[side])
            is_drawn = side != "diagonal" or any(is_on(attributes(node).get(f"diagonal{to}")) for to in ("Up", "Down"))
            if is_drawn and (style := attributes(line).get("style", "none")) != "none":
                sides[side] = style, self.colour(attributes(line, "color"))
        return present(border=" ".join(sides)) | border_details(sides)
