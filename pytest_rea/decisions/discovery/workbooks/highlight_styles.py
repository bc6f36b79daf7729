"""Options that accept another look for the cells that an edit highlighted, directly or by a conditional format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.discovery.workbooks.cell_patterns import build_cell_patterns, describe_cells
from pytest_rea.decisions.discovery.workbooks.whole_lines import list_new_rule_headers
from pytest_rea.decisions.discovery.workbooks.workbook_edit import NO_CELL, EditedCell, Json, SheetEdit, WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.colours import tone_of
from pytest_rea.readings.office.spreadsheet.behaviour.expectations import SCALES
from pytest_rea.readings.office.spreadsheet.highlights import (
    EMPHASIS_KEYS,
    FILL_TONES,
    HIGHLIGHTS,
    has_emphasis,
    has_pale_fill,
    has_visible_key,
)
from pytest_rea.readings.office.spreadsheet.templates import CELL

SAME_FILL, PALE_FILL, ANY_FILL, ANY_EMPHASIS = "same-fill", "pale-fill", "any-fill", "any-emphasis"
# The aspect that determines each key of the text's look.
TEXT_ASPECTS = {"colour": Aspect.FONT, "bold": Aspect.BOLD, "italic": Aspect.ITALIC, "underline": Aspect.UNDERLINE}
COLOUR_VALUE_ASPECTS = (Aspect.COLOUR_NAME, Aspect.DARK, Aspect.LIGHT)


def get_look(cell: Json) -> Json:
    return cell.get("look", NO_CELL)  # type: ignore[no-any-return]


def list_new_rules(sheet: SheetEdit) -> list[Json]:
    return [rule for rule in sheet.list_new_members("conditional_formats") if rule["when"] not in SCALES]


@dataclass
class Highlight:
    """The cells of one sheet that got another look."""

    workbook: WorkbookEdit
    sheet: SheetEdit
    cells: list[EditedCell]

    @cached_property
    def patterns(self) -> list[str]:
        """They may also name other cells, whose emphasis the checks compare too."""
        return build_cell_patterns(self.sheet, self.cells, lambda *_: True)

    @cached_property
    def added_look(self) -> Json | None:
        """The keys that every cell gained, with their values. None if the cells gained different ones."""
        additions = {frozenset(get_look(cell.new).items() - get_look(cell.old).items()) for cell in self.cells}
        return dict(additions.pop()) if len(additions) == 1 else None

    @cached_property
    def earlier_keys(self) -> set[str]:
        """The keys of a look that some cell inside `patterns` had before the edit."""
        before = self.workbook.versions.before
        return {key for pattern in self.patterns for look in list_values(before, f"{pattern}/look") for key in look}

    @cached_property
    def colours(self) -> list[str]:
        return [value for key, value in (self.added_look or {}).items() if key in ("fill", "colour")]

    @property
    def literals(self) -> list[str]:
        """The recorded colours, in hexadecimal and as decimal channels."""
        return [*self.colours, *(", ".join(map(str, bytes.fromhex(colour[1:]))) for colour in self.colours)]

    @cached_property
    def vetoes(self) -> list[Aspect]:
        """The aspects that may determine the recorded look. A comparison may describe a colour that the seed has."""
        aspects = [TEXT_ASPECTS[key] for key in self.added_look or () if key in TEXT_ASPECTS]
        earlier_looks = list_values(self.workbook.versions.before, f"{CELL}/look")
        if any(value in self.colours for look in earlier_looks for value in look.values()):
            aspects += [Aspect.LOOK, Aspect.EXACT_COLOUR]
        elif self.added_look in earlier_looks:
            aspects.append(Aspect.LOOK)
        # Nobody picks only dark colours for a highlight unasked, so the prompt names one, perhaps by a rare word.
        if self.colours and all(tone_of(colour) == "dark" for colour in self.colours):
            aspects += [Aspect.COLOUR, Aspect.FILL, Aspect.PROMINENCE, Aspect.CONDITION]
        return [*aspects, *COLOUR_VALUE_ASPECTS]

    def build_option(self, option_id: str, description: str, free_keys: Sequence[str], compared_key: str) -> Option:
        """Return the option that exempts `free_keys` of each look, and compares the derived `compared_key`."""
        keys = [key for key in free_keys if key not in self.earlier_keys]
        pointers = [f"{owner}/{key}" for owner in ("format", "look") for key in keys]
        exemptions = [Exemption("value", f"{pattern}/{each}") for pattern in self.patterns for each in pointers]
        for rule in list_new_rules(self.sheet):
            pattern = f"{self.sheet.pattern}/conditional_formats/[range={rule['range']}]/format"
            exemptions += [Exemption("value", f"{pattern}/{key}", in_the_rest=False) for key in keys]
        compared_keys = dict.fromkeys([compared_key, "is_emphasised"])
        scope = [f"{pattern}/{key}" for pattern in self.patterns for key in compared_keys]
        about = f"the highlighting of {describe_cells(self.sheet, self.cells)}"
        reading = FILL_TONES if option_id == PALE_FILL else HIGHLIGHTS
        check = self.workbook.edit.build_check("highlighted cells", "matches_end", reading=reading, about=about)
        return Option(option_id, description, exemptions, checks=[check | {"scope": scope}])

    def list_fill_options(self) -> Iterator[Option]:
        """Yield the options that require a fill and free the text's look, if the edit gave unfilled cells one."""
        look = self.added_look
        if not look or not has_visible_key(look, "fill") or "fill" in self.earlier_keys or "strike" in look:
            return
        if list_new_rules(self.sheet):
            description = "The fill is required. Its text may be coloured, bold, italic or underlined, or not."
            option = self.build_option(SAME_FILL, description, list(TEXT_ASPECTS), "is_filled")
            # A named colour may be that of the text, if the recording has one.
            cues = () if "colour" in look else (Aspect.COLOUR_NAME,)
            yield replace(option, cues=cues, vetoes=(*TEXT_ASPECTS.values(), Aspect.RESTRICTION))
        if has_pale_fill(look):
            description = "Any pale fill but white passes on exactly these cells, whatever the colour's answer is."
            option = self.build_option(PALE_FILL, description, EMPHASIS_KEYS, "is_pale")
            yield replace(
                option, cues=(Aspect.LIGHT,), vetoes=[each for each in self.vetoes if each is not Aspect.LIGHT]
            )
        description = "Any legible fill but white passes on exactly these cells, whatever the colour's answer is."
        option = self.build_option(ANY_FILL, description, EMPHASIS_KEYS, "is_filled")
        # A prompt that mentions only a background may name its colour by an uncommon word.
        cue = Aspect.FILL if "colour" in look else Aspect.COLOUR
        yield replace(option, cues=(cue,), vetoes=self.vetoes)

    def build_emphasis_option(self) -> Option | None:
        """Return the option that accepts any emphasis, if the edit gave one to cells that had none."""
        look = self.added_look
        if not look or not has_emphasis(look) or self.earlier_keys or "strike" in look:
            return None
        description = (
            "Bold, italic, underline, a larger font, a text colour or a fill passes on exactly these cells, "
            "whatever the colour's answer is."
        )
        option = self.build_option(ANY_EMPHASIS, description, EMPHASIS_KEYS, "is_emphasised")
        vetoes = [*self.vetoes, Aspect.COLOUR] if self.colours else self.vetoes
        return replace(option, cues=(Aspect.PROMINENCE,), vetoes=vetoes)


def list_cells_with_new_look(sheet: SheetEdit) -> list[EditedCell]:
    """Return the cells of `sheet` whose look differs from the earlier one at their address."""
    old_rows = {row["row"]: row["cells"] for row in sheet.old.get("rows", ())}
    cells = []
    for row in sheet.new["rows"]:
        old_row = old_rows.get(row["row"], NO_CELL)
        for column, cell in row["cells"].items():
            has_own_look = not cell.get("format", NO_CELL).keys().isdisjoint(EMPHASIS_KEYS)
            is_direct = has_own_look and cell["format"] != old_row.get(column, NO_CELL).get("format")
            if not is_direct and get_look(cell) != get_look(old_row.get(column, NO_CELL)):
                cells.append(EditedCell(row["row"], column, cell, old_row))
    return cells


def discover_rule_styles(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision for each existing sheet whose new conditional formats all give one look."""
    for sheet in workbook.sheets:
        rules = list_new_rules(sheet)
        if not rules or not sheet.old or any(rule.get("format") != rules[0].get("format") for rule in rules):
            continue
        headers = list_new_rule_headers(sheet)
        cells = [cell for cell in list_cells_with_new_look(sheet) if (cell.row, cell.column) not in headers]
        if not cells or sheet.has_moved_rows or any("unknown" in get_look(cell.new) for cell in cells):
            continue
        highlight = Highlight(workbook, sheet, cells)
        options = [*highlight.list_fill_options(), *filter(None, [highlight.build_emphasis_option()])]
        if not options:
            continue
        look = highlight.added_look or {}
        recorded = ", ".join(key if value is True else f"{key} {value}" for key, value in sorted(look.items()))
        yield Decision(
            id=workbook.edit.build_id(sheet.name, "rule", "style"),
            kind="style",
            file=workbook.versions.file,
            question=f"Which look must the new conditional format give? The recording has {recorded}.",
            options=[
                Option("exact", "The recorded look is required, as the colour's answer permits."),
                *options,
            ],
            default=ANY_EMPHASIS if options[-1].id == ANY_EMPHASIS else "exact",
            aspects=(*highlight.vetoes, Aspect.COLOUR, Aspect.FILL),
            literals=highlight.literals,
        )
