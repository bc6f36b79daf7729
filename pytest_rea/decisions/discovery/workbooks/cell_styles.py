"""Decisions about the formats of the cells that an edit wrote."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pytest_rea.decisions.discovery.part_options import PartOptions
from pytest_rea.decisions.discovery.workbooks.cell_patterns import build_cell_patterns, describe_cells, format_examples
from pytest_rea.decisions.discovery.workbooks.workbook_edit import NO_CELL, EditedCell, Json, SheetEdit, WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.readings.office.spreadsheet.areas import column_letters, column_number
from pytest_rea.readings.office.spreadsheet.model import STYLE_KEYS


class FormatPart(NamedTuple):
    # The keys of a cell's `format`.
    keys: Sequence[str]
    aspects: Sequence[Aspect]


FORMAT_PARTS = {
    "bold": FormatPart(("bold",), (Aspect.BOLD, Aspect.PROMINENCE)),
    "italic": FormatPart(("italic",), (Aspect.ITALIC,)),
    "underline": FormatPart(("underline",), (Aspect.UNDERLINE,)),
    "colour": FormatPart(("colour",), (Aspect.COLOUR, Aspect.PROMINENCE)),
    "fill": FormatPart(("fill",), (Aspect.COLOUR, Aspect.PROMINENCE)),
    "font": FormatPart(("font",), (Aspect.FONT,)),
    "size": FormatPart(("size",), (Aspect.FONT_SIZE,)),
    "alignment": FormatPart(("alignment",), (Aspect.ALIGNMENT,)),
    "vertical-alignment": FormatPart(("vertical",), (Aspect.CENTRE, Aspect.TOP, Aspect.BOTTOM)),
    "wrap": FormatPart(("wrap",), (Aspect.WRAPPING,)),
    "border": FormatPart(("border", "border_style", "border_colour"), (Aspect.BORDER,)),
    "number-format": FormatPart(("number",), (Aspect.NUMBER_FORMAT,)),
}
PART_KEYS = {key for part in FORMAT_PARTS.values() for key in part.keys}
# A prompt that mentions one of these, where the recording sets it nowhere, may be forbidding it.
FORBIDDABLE_PARTS = ("bold", "italic", "underline", "colour", "fill", "border")
# The keys whose values are distinctive enough that a prompt states them only on purpose.
LITERAL_KEYS = ("font", "number", "colour", "fill")


def get_format(cell: Json) -> Json:
    return cell.get("format", NO_CELL)  # type: ignore[no-any-return]


def get_headers(sheet: Json) -> Json:
    """Return the values in the first row of `sheet`, by column."""
    return {column: cell.get("value") for row in sheet["rows"][:1] for column, cell in row["cells"].items()}


def list_format_pairs(pairs: Iterable[tuple[Json, Json]]) -> list[tuple[Json, Json]]:
    """Return the distinct pairs of formats in `pairs` of cells. Most cells share their format object with others."""
    formats = ((get_format(old), get_format(new)) for old, new in pairs)
    return list({(id(old), id(new)): (old, new) for old, new in formats}.values())


def collect_changed_values(pairs: Iterable[tuple[Json, Json]]) -> dict[str, list[Any]]:
    """Return the new values of each key that differs in some pair of formats. None stands for a removed key."""
    values: defaultdict[str, dict[Any, None]] = defaultdict(dict)
    for old, new in pairs:
        for key in old | new:
            if old.get(key) != new.get(key):
                values[key][new.get(key)] = None
    return {key: list(distinct) for key, distinct in values.items()}


def describe_formats(values_by_key: dict[str, list[Any]]) -> str:
    """Return the parts that `values_by_key` has, as in `bold; size: 14`."""
    texts = []
    for name, part in FORMAT_PARTS.items():
        values = [value for key in part.keys for value in values_by_key.get(key, ())]
        if values:
            shown = format_examples({None: "removed", True: "set"}.get(value, value) for value in values)
            texts.append(name if values == [True] else f"{name}: {shown}")
    return "; ".join(texts)


def list_literals(part: FormatPart, values_by_key: dict[str, list[Any]]) -> list[Any]:
    return [value for key in part.keys if key in LITERAL_KEYS for value in values_by_key.get(key, ()) if value]


def list_rule_keys(sheet: SheetEdit) -> set[str]:
    """Return the keys of a format that the new conditional formats of `sheet` set."""
    return {key for rule in sheet.list_new_members("conditional_formats") for key in rule.get("format", ())}


@dataclass
class WrittenFormats:
    """The formats of the cells that the edit wrote on one sheet."""

    workbook: WorkbookEdit
    sheet: SheetEdit

    @cached_property
    def format_pairs(self) -> list[tuple[Json, Json]]:
        return list_format_pairs((self.sheet.get_replaced_cell(cell), cell.new) for cell in self.sheet.written_cells)

    @cached_property
    def changed_values(self) -> dict[str, list[Any]]:
        return collect_changed_values(self.format_pairs)

    @cached_property
    def guarded_keys(self) -> set[str]:
        """The keys that stay required under every option: those that the edit left as they were, and the unusual."""
        kept_keys = {key for old, _ in self.format_pairs for key in old} - self.changed_values.keys()
        return kept_keys | (self.changed_values.keys() - PART_KEYS - {"pattern", "indent", "shrink"})

    @cached_property
    def patterns(self) -> list[str]:
        return build_cell_patterns(self.sheet, self.sheet.written_cells, lambda *_: True)

    @cached_property
    def neighbour_formats(self) -> list[Json]:
        """The formats of the unedited cells beside the written ones, or on a new sheet those of the seed's headers."""
        sheet, before = self.sheet, self.workbook.versions.before
        if not sheet.old:
            rows = [row for each in (before.view["sheets"] if before else ()) for row in each["rows"][:3]]
            return [get_format(cell) for row in rows for cell in row["cells"].values()]
        # A new header may imitate any header in its row.
        first_cell = sheet.written_cells[0]
        is_header = "formula" not in first_cell.new and isinstance(first_cell.new["value"], str)
        top_row = first_cell.row if is_header else 0
        headers = [
            rows[top_row]
            for column, rows in sheet.rows_by_column.items()
            if top_row in rows and (top_row, column) not in sheet.content_cells
        ]
        formats = {id(get_format(header)): get_format(header) for header in headers}
        left_columns = {column: column_letters(column_number(column) - 1) for column in sheet.rows_by_column}
        for cell in sheet.written_cells:
            for row, column in ((cell.row - 1, cell.column), (cell.row, left_columns[cell.column])):
                if (row, column) not in sheet.content_cells or column in sheet.source_columns:
                    neighbour_format = get_format(sheet.rows_by_column.get(column, {}).get(row, NO_CELL))
                    formats[id(neighbour_format)] = neighbour_format
        return list(formats.values())

    @cached_property
    def added_cells(self) -> list[EditedCell]:
        """On a new sheet that starts with the headers of an earlier one, the cells of the columns that it adds."""
        before = self.workbook.versions.before
        if self.sheet.old or not before:
            return []
        headers = get_headers(self.sheet.new)
        for source_headers in map(get_headers, before.view["sheets"]):
            if len(source_headers) > 1 and source_headers.items() <= headers.items():
                return [cell for cell in self.sheet.written_cells if cell.column not in source_headers]
        return []

    def build_added_exemptions(self, names: Collection[str]) -> list[Exemption]:
        """Return exemptions for the parts outside `names` that only the copied columns have in the recording."""
        own_keys = {key for cell in self.added_cells for key in get_format(cell.new)}
        keys = [key for name, part in FORMAT_PARTS.items() if name not in names for key in part.keys]
        keys = [key for key in keys if key in self.changed_values and key not in own_keys]
        patterns = build_cell_patterns(self.sheet, self.added_cells, lambda *_: True)
        return [Exemption("value", f"{each}/format/{key}", in_the_rest=False) for each in patterns for key in keys]

    def build_part(self, name: str, is_set_elsewhere: bool) -> Part:
        part = FORMAT_PARTS[name]
        keys = [key for key in part.keys if key in self.changed_values]
        if not keys:
            return Part(name, part.aspects[:1] if name in FORBIDDABLE_PARTS and not is_set_elsewhere else ())
        aspects = list(part.aspects)
        if any(each[key] in self.changed_values[key] for key in keys for each in self.neighbour_formats if key in each):
            aspects += [Aspect.LOOK, Aspect.COPY]
        # A new file must not lose what it took from another.
        is_inherited = bool(self.workbook.versions.sources) and not self.workbook.versions.before
        return Part(name, aspects, list_literals(part, self.changed_values), is_inherited)

    def build_exemptions(self, names: Collection[str]) -> list[Exemption]:
        keys = [key for name in names for key in FORMAT_PARTS[name].keys if key not in self.guarded_keys]
        if len(names) == len(FORMAT_PARTS) and not self.guarded_keys:
            pointers = ["format"]
        else:
            pointers = [f"format/{key}" for key in keys if not key.startswith("border")]
            if "border" in keys:
                pointers.append("format/border*")
        # Other decisions may compare what a cell displays in place of its format.
        if "number" in keys:
            pointers.append("text")
        if any(sheet.reformatted_cells or list_rule_keys(sheet) for sheet in self.workbook.sheets):
            pointers += [f"look/{key}" for key in keys if key in STYLE_KEYS and key not in list_rule_keys(self.sheet)]
        # The guard does not look at a new cell. It does look at the format of one whose value was replaced.
        in_the_rest = any(cell.old for cell in self.sheet.written_cells)
        exemptions = self.build_added_exemptions(names)
        for pattern in self.patterns:
            exemptions += [Exemption("value", f"{pattern}/{pointer}", in_the_rest=in_the_rest) for pointer in pointers]
            # This makes the checks compare a new cell, and not quote it.
            exemptions.append(Exemption("value", f"{pattern}/formula", in_the_rest=False))
        return exemptions


def discover_cell_styles(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision for the written cells of each sheet. The sheets in which they have no format share one."""
    written = [WrittenFormats(workbook, sheet) for sheet in workbook.sheets if sheet.written_cells]
    if not written or not workbook.has_formats:
        return
    set_keys = {key for each in written for key in each.changed_values}
    for sheet in workbook.sheets:
        set_keys |= list_rule_keys(sheet)
        set_keys.update(collect_changed_values(list_format_pairs((c.old, c.new) for c in sheet.reformatted_cells)))
    if not set_keys.isdisjoint(("colour", "fill")):
        set_keys |= {"colour", "fill"}
    groups = [[each] for each in written if each.changed_values]
    groups.append([each for each in written if not each.changed_values])
    for group in filter(None, groups):
        yield build_style_decision(workbook, group, set_keys)


def build_style_decision(workbook: WorkbookEdit, group: list[WrittenFormats], set_keys: set[str]) -> Decision:
    """`set_keys` are the keys of a format that the edit set anywhere in the workbook."""
    first = group[0]
    parts = [first.build_part(name, not set_keys.isdisjoint(part.keys)) for name, part in FORMAT_PARTS.items()]
    parts.sort(key=lambda part: first.changed_values.keys().isdisjoint(FORMAT_PARTS[part.name].keys))
    builder = PartOptions(
        parts,
        lambda names: [exemption for each in group for exemption in each.build_exemptions(names)],
        "Every format must be as recorded, and none may be added.",
        "Any legible format passes. The values, and the formats that these cells already had, are still required.",
    )
    addresses = "; ".join(describe_cells(each.sheet, each.sheet.written_cells) for each in group)
    recorded = describe_formats(first.changed_values)
    return Decision(
        id=workbook.edit.build_id(first.sheet.name if len(group) == 1 else "", "new cells", "style"),
        kind="style",
        file=workbook.versions.file,
        question=f"Which formats of {addresses} does the request determine? The recording set {recorded or 'none'}.",
        options=builder.list_options(),
        default=builder.default,
    )
