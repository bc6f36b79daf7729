"""The decision about the format changes to cells that kept their content."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pytest_rea.decisions.discovery.part_options import PartOptions
from pytest_rea.decisions.discovery.workbooks.cell_patterns import (
    build_cell_patterns,
    build_tight_patterns,
    describe_cells,
)
from pytest_rea.decisions.discovery.workbooks.cell_styles import (
    FORMAT_PARTS,
    collect_changed_values,
    describe_formats,
    get_format,
    list_format_pairs,
    list_literals,
    list_rule_keys,
)
from pytest_rea.decisions.discovery.workbooks.highlight_styles import ANY_EMPHASIS, Highlight
from pytest_rea.decisions.discovery.workbooks.workbook_edit import EditedCell, SheetEdit, WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.readings.office.spreadsheet.model import STYLE_KEYS


@dataclass
class Reformatting:
    """The format changes to the cells of one sheet that kept their content."""

    workbook: WorkbookEdit
    sheet: SheetEdit

    @cached_property
    def changed_values(self) -> dict[str, list[Any]]:
        return collect_changed_values(list_format_pairs((cell.old, cell.new) for cell in self.sheet.reformatted_cells))

    def list_parts(self) -> list[Part]:
        """Return the changed parts. Few words describe a number format, so that is required by default."""
        parts = []
        for name, part in FORMAT_PARTS.items():
            if not self.changed_values.keys().isdisjoint(part.keys):
                aspects = [*part.aspects, Aspect.LOOK, *[Aspect.FILL] * (name == "fill")]
                parts.append(Part(name, aspects, list_literals(part, self.changed_values), name == "number-format"))
        return parts

    def build_patterns(self, cells: list[EditedCell]) -> list[str]:
        return build_cell_patterns(self.sheet, cells, lambda *_: True)

    def build_exemptions(self, names: Collection[str]) -> list[Exemption]:
        exemptions = []
        for key in (key for name in names for key in FORMAT_PARTS[name].keys if key in self.changed_values):
            cells = self.sheet.reformatted_cells
            cells = [cell for cell in cells if get_format(cell.old).get(key) != get_format(cell.new).get(key)]
            pointers = [f"format/{key}"]
            if key == "number":
                pointers.append("text")
            if key in STYLE_KEYS and key not in list_rule_keys(self.sheet):
                pointers.append(f"look/{key}")
            exemptions += [
                Exemption("value", f"{pattern}/{each}") for pattern in self.build_patterns(cells) for each in pointers
            ]
        return exemptions

    def list_highlight_options(self) -> list[Option]:
        """Return the options that accept any fill or any emphasis in place of all the recorded changes."""
        cells = self.sheet.reformatted_cells
        if not cells or "number" in self.changed_values or list_rule_keys(self.sheet):
            return []
        highlight = Highlight(self.workbook, self.sheet, cells)
        # A prompt that names another recorded format asks for that one.
        other_parts = [part for part in self.list_parts() if part.name not in ("fill", "colour")]
        vetoes = sorted({aspect for part in other_parts for aspect in part.aspects} - {Aspect.PROMINENCE, Aspect.LOOK})
        exemptions = self.build_exemptions([part.name for part in other_parts])
        options = []
        for option in (*highlight.list_fill_options(), *filter(None, [highlight.build_emphasis_option()])):
            # The format of a cell that had none may be anything legible.
            is_whole = option.id == ANY_EMPHASIS and not any("format" in cell.old for cell in cells)
            patterns = build_tight_patterns(self.sheet, cells) if is_whole else None
            whole = [Exemption("value", f"{pattern}/format") for pattern in patterns or ()]
            all_exemptions = [*option.exemptions, *(whole or exemptions)]
            options.append(replace(option, exemptions=all_exemptions, vetoes=[*option.vetoes, *vetoes]))
        return options

    def list_stated_values(self) -> list[Any]:
        """Return the recorded values that a prompt states only on purpose."""
        literals = [literal for part in self.list_parts() for literal in part.literals]
        return [*literals, *Highlight(self.workbook, self.sheet, self.sheet.reformatted_cells).literals]


def discover_reformatting(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision for each sheet on which the edit changed the formats of cells that kept their content."""
    for sheet in workbook.sheets:
        reformatting = Reformatting(workbook, sheet)
        parts = reformatting.list_parts()
        highlights = reformatting.list_highlight_options() if parts else []
        if not highlights and not (parts and workbook.has_content_edit):
            continue
        builder = PartOptions(
            parts,
            reformatting.build_exemptions,
            "These changes are required as recorded.",
            "These changes were not requested, so an attempt may omit them. Other formats must stay as they were.",
        )
        exact, keep, unrequested = builder.list_options()
        if workbook.has_content_edit:
            options, default = (
                [exact, keep, *(replace(each, cues=()) for each in highlights), unrequested],
                builder.default,
            )
        else:
            options, default = [exact, *highlights], exact.id
        addresses = describe_cells(sheet, sheet.reformatted_cells)
        recorded = describe_formats(reformatting.changed_values)
        yield Decision(
            id=workbook.edit.build_id(sheet.name, "reformatted cells", "style"),
            kind="style",
            file=workbook.versions.file,
            question=f"The recording reformatted {addresses} ({recorded}). What does the request determine of that?",
            options=options,
            default=default,
            literals=() if workbook.has_content_edit else reformatting.list_stated_values(),
        )
