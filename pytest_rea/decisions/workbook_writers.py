"""What the program that saves a workbook determines, which is neither an edit nor damage.

Excel, Calc and libraries each rewrite some values that nobody touched. Most exemptions here select by value, so that
only what a program would write passes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.workbook_tolerances import (
    MARGINS,
    OBJECT_LENGTHS,
    SIZE_TOLERANCE,
    find_number_tolerances,
    list_new_sizes,
)
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.documents import Document
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.readings.office.spreadsheet.templates import CELL, HEIGHTS, OBJECT, WIDTHS

PIVOT_TABLE = "/sheets/*/pivot_tables/*"
SERIES = f"{OBJECT}/series/*"
# The values of `label_position` that are some chart's default.
OMITTED_LABEL_POSITIONS = ("outside", "center", "right", "best fit")
# The position of `cells` in the path of a cell.
CELLS_DEPTH = 4
PLAIN_ROW_KEYS = frozenset({"row", "label", "cells"})
# What Calc saves for a font that has no name, as openpyxl's `Font(bold=True)` has not.
UNNAMED_FONT_SUBSTITUTE = "Cambria"
FONT_STYLE_KEYS = frozenset({"bold", "italic", "underline", "colour", "size"})
# Calc drops a workbook's theme, and saves its accents as chosen colours. These are the accents of Office 2007 as
# fills and as lines, of Office 2013 and of Office 2023.
THEME_ACCENTS = (
    ("#4f81bd", "#c0504d", "#9bbb59", "#8064a2", "#4bacc6", "#f79646"),
    ("#4a7ebb", "#be4b48", "#98b855", "#7d5fa0", "#46aac4", "#f59240"),
    ("#4472c4", "#ed7d31", "#a5a5a5", "#ffc000", "#5b9bd5", "#70ad47"),
    ("#156082", "#e97132", "#196b24", "#0f9ed5", "#a02b93", "#4ea72e"),
)


class Allowance(NamedTuple):
    """Exemptions for one setting that programs or people change in passing."""

    name: str
    exemptions: Sequence[Exemption]
    # If the recording's own change may be the request, what a prompt would mention or state for it.
    aspects: Sequence[Aspect] = ()
    literals: Sequence[Any] = ()
    # What is checked in place of the exempt values.
    checks: Sequence[dict[str, Any]] = ()

    @property
    def may_be_requested(self) -> bool:
        return bool(self.aspects or self.literals)


def exempt(pattern: str, in_the_edit: bool = True, in_the_rest: bool = True) -> Exemption:
    return Exemption("value", pattern, ExemptionReason.WRITER, in_the_edit, in_the_rest)


def select_by_value(parent_pattern: str, key: str, value: Any) -> str:
    """Return a pattern for `key`, in each member or field of `parent_pattern` where it has `value`."""
    return parent_pattern + spell_pointer([f"[*][{key}={value}]", key])


def is_content_change(change: ValueChange) -> bool:
    """Return whether `change` is to cells, to the number of a row, or to a whole row without a height or the like."""
    location = change.location
    if len(location.trail) > CELLS_DEPTH:
        key = location.trail[CELLS_DEPTH]
        return key == "cells" or (key == "row" and location.trail[2] == "rows")
    return location.trail[2:-1] == ("rows",) and PLAIN_ROW_KEYS.issuperset(location.value)


def list_formats(document: Document) -> list[dict[str, Any]]:
    """Return the formats of the cells of `document`. Many cells share one object, which is listed once."""
    rows = (row for sheet in document.view["sheets"] for row in sheet["rows"])
    formats = [cell["format"] for row in rows for cell in row["cells"].values() if "format" in cell]
    return list({id(cell_format): cell_format for cell_format in formats}.values())


def has_substitute_font(formats: list[dict[str, Any]]) -> bool:
    return any(cell_format.get("font") == UNNAMED_FONT_SUBSTITUTE for cell_format in formats)


@dataclass
class WorkbookWriters:
    """The exemptions and tolerances of one workbook. `changes` lead from its earlier version to its end."""

    versions: Versions
    changes: list[ValueChange]

    @cached_property
    def documents(self) -> list[Document]:
        return list(filter(None, (self.versions.seed, self.versions.resaved, self.versions.end)))

    @cached_property
    def sheet_changes(self) -> list[ValueChange]:
        """The changes outside cells, without those that only add, remove or move a row that has no settings."""
        return [change for change in self.changes if not is_content_change(change)]

    def list_seed_values(self, pattern: str) -> list[Any]:
        return list_values(self.versions.seed, pattern) if self.versions.seed else []

    def list_values(self, pattern: str) -> list[Any]:
        """Return the distinct values of `pattern` in all versions."""
        return list(dict.fromkeys(value for document in self.documents for value in list_values(document, pattern)))

    def list_changes(self, *patterns: str) -> list[ValueChange]:
        """Return the changes to values of `patterns`, apart from those inside an added or removed list member."""
        coverage = Coverage(patterns)
        return [
            change
            for change in self.sheet_changes
            if coverage.covers(change.location)
            or (not change.location.is_member and coverage.reaches_into(change.location))
        ]

    def allow_default_font(self) -> Iterator[Allowance]:
        """Excel replaces the default font with that of its own locale and version."""
        exemptions = []
        for key in ("font", "size") if self.versions.seed else ():
            if len(values := self.list_values(f"/default_format/{key}")) > 1:
                exemptions += [exempt(select_by_value("", key, value)) for value in values]
                # A cell lists its font only where that is not the default.
                exemptions += [exempt(select_by_value(CELL, key, value)) for value in values if key == "font"]
        fonts = list_values(self.versions.end, "/default_format/font")
        if self.list_changes("/default_format/size"):
            yield Allowance("default-font", exemptions, (Aspect.FONT,), fonts)
        else:
            yield Allowance("default-font", exemptions, literals=fonts if self.list_changes("/default_format") else ())

    def allow_unnamed_font(self) -> Iterator[Allowance]:
        """Calc names a font that has no name. The reading does not tell such a font from the default."""
        seed, resaved, end = self.versions.seed, self.versions.resaved, self.versions.end
        if not seed or (resaved and not has_substitute_font(list_formats(resaved))):
            return
        if has_substitute_font(seed_formats := list_formats(seed)):
            return
        end_formats = list_formats(end)
        formats = [*seed_formats, *end_formats]
        if resaved or any("font" not in each and not FONT_STYLE_KEYS.isdisjoint(each) for each in formats):
            exemptions = [exempt(select_by_value(CELL, "font", UNNAMED_FONT_SUBSTITUTE))]
            is_in_end = has_substitute_font(end_formats)
            aspects = [Aspect.FONT] * (is_in_end and not resaved)
            yield Allowance("substitute-font", exemptions, aspects, [UNNAMED_FONT_SUBSTITUTE] * is_in_end)

    def allow_default_paper(self) -> Iterator[Allowance]:
        """A sheet that has no page setup gets A4 or Letter, by the program and its locale."""
        changes = self.list_changes("/sheets/*/print")
        has_new_sheet = any(len(change.location.trail) in (0, 2) and not change.before for change in self.sheet_changes)
        if changes or has_new_sheet:
            exemption = exempt(select_by_value("/sheets/*", "paper", "letter"), in_the_rest=bool(changes))
            yield Allowance("paper-size", [exemption], (Aspect.PAPER,), ("letter",))

    def allow_table_styles(self) -> Iterator[Allowance]:
        """Calc drops the style of each table."""
        seed_styles = {table["name"]: table.get("style") for table in self.list_seed_values("/sheets/*/tables/*")}
        end_styles = {
            table["name"]: table.get("style") for table in list_values(self.versions.end, "/sheets/*/tables/*")
        }
        if not any(style and style != seed_styles.get(name, style) for name, style in end_styles.items()):
            styles = self.list_values("/sheets/*/tables/*/style")
            exemptions = [exempt(select_by_value("/sheets/*/tables", "style", style)) for style in styles]
            yield Allowance("table-styles", exemptions, [Aspect.STYLE_NAME] * (seed_styles != end_styles))

    def allow_gridlines(self) -> Iterator[Allowance]:
        """Calc shows the gridlines again when it converts a file without a window."""
        changes = self.list_changes("/sheets/*/view")
        is_only_lost = all(change.kind == "removed" for change in changes)
        if "no-gridlines" in self.list_seed_values("/sheets/*/view") and is_only_lost:
            exemptions = [exempt("/sheets/[view=no-gridlines]/view")]
            yield Allowance("gridlines", exemptions, [Aspect.GRIDLINES] * bool(changes))

    def allow_object_anchors(self) -> Iterator[Allowance]:
        """Calc saves the cell in which an object ends, in place of the object's size."""
        if any("to" not in place for place in self.list_seed_values(f"{OBJECT}/place")):
            exemptions = [exempt(f"{OBJECT}/place/{key}", in_the_edit=False) for key in ("to", "width", "height")]
            aspects = (
                (Aspect.SIZE, Aspect.POSITION, Aspect.CELL_ADDRESS) if self.list_changes(f"{OBJECT}/place") else ()
            )
            yield Allowance("chart-sizes", exemptions, aspects)

    def allow_theme_accents(self) -> Iterator[Allowance]:
        exemptions = []
        for chart in (each for each in self.list_seed_values(OBJECT) if "series" in each):
            is_round = chart["chart"] in ("pie", "doughnut")
            pattern = f"{SERIES}/point_colours" if is_round else SERIES
            for accents in THEME_ACCENTS:
                colours = accents if is_round else accents[: len(chart["series"])]
                exemptions += [exempt(f"{pattern}/[*][.={colour}]") for colour in colours]
        is_edited = bool(self.list_changes(f"{SERIES}/colour", f"{SERIES}/point_colours"))
        yield Allowance("chart-colours", exemptions, [Aspect.COLOUR] * is_edited)

    def allow_pivot_captions(self) -> Iterator[Allowance]:
        """Each program captions and lays out the same results in its own way."""
        tables = list_values(self.versions.end, PIVOT_TABLE)
        if tables and all("results" in table for table in tables):
            patterns = (f"{PIVOT_TABLE}/output", f"{PIVOT_TABLE}/totals/[.*=]")
            yield Allowance("pivot-captions", [exempt(pattern, in_the_rest=False) for pattern in patterns])

    def allow_label_positions(self) -> Iterator[Allowance]:
        """Programs put new data labels in different positions, and the reading omits only one of those."""
        end = self.versions.end
        if list_values(end, SERIES) and not self.list_values(f"{SERIES}/label_position"):
            exemption = exempt(f"{SERIES}/label_position", in_the_rest=not self.list_seed_values(f"{SERIES}/labels"))
            literals = OMITTED_LABEL_POSITIONS if list_values(end, f"{SERIES}/labels") else ()
            yield Allowance("data-label-positions", [exemption], literals=literals)

    @cached_property
    def allowances(self) -> list[Allowance]:
        file_format = self.versions.end.view.get("file_format")
        if file_format is None:
            return []
        found = [*self.allow_pivot_captions(), *self.allow_default_paper(), *self.allow_label_positions()]
        if file_format == "xlsx":
            found += [*self.allow_default_font(), *self.allow_unnamed_font(), *self.allow_table_styles()]
        # A re-save shows these exactly, and a guard accepts its values.
        if file_format == "xlsx" and not self.versions.resaved:
            found += [*self.allow_gridlines(), *self.allow_object_anchors(), *self.allow_theme_accents()]
        return [allowance for allowance in found if allowance.exemptions]

    @cached_property
    def exemptions(self) -> list[Exemption]:
        """The exemptions that hold whatever the request is. A decision covers the other allowances."""
        if "file_format" not in self.versions.end.view:
            return []
        # An attempt may store what the format keeps for itself, such as a zoom, where the recording has none.
        found = [Exemption("value", each, ExemptionReason.FORMAT) for each in self.versions.end.traits.bookkeeping]
        found += [Exemption("value", each, ExemptionReason.DERIVED) for each in self.versions.end.traits.derived]
        found += [
            each for allowance in self.allowances if not allowance.may_be_requested for each in allowance.exemptions
        ]
        return list(dict.fromkeys(found))

    @cached_property
    def exempts_a_change(self) -> bool:
        """Whether the exemptions may cover a change, so that the changes have to be listed again without them."""
        patterns = [exemption.pattern for exemption in self.exemptions if exemption.in_the_rest]
        if any(pattern.startswith(CELL) for pattern in patterns):
            fonts = {each.get("font") for document in self.documents for each in list_formats(document)}
            if any(select_by_value(CELL, "font", font) in patterns for font in fonts):
                return True
        return bool(self.list_changes(*patterns))

    @cached_property
    def tolerances(self) -> dict[str, float]:
        """The distances of `near`, by pattern."""
        patterns = [*MARGINS, *OBJECT_LENGTHS]
        for sizes in (WIDTHS, HEIGHTS):
            # Where the edit set such sizes, a decision gives their tolerance.
            if not self.list_changes(*sizes) and not list_new_sizes(sizes, self.sheet_changes):
                patterns += sizes
        tolerances = {pattern: SIZE_TOLERANCE for pattern in patterns if self.list_values(pattern)}
        return find_number_tolerances(self.versions.end) | tolerances
