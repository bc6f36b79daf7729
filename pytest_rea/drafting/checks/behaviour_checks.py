"""Checks that run a workbook's formulas and rules on other inputs, where the draft leaves their wording open."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.expected_behaviour import (
    build_behaviour_check,
    describe_formulas,
    describe_rule,
    list_live_cells,
)
from pytest_rea.changes.locations import Location
from pytest_rea.decisions.discovery.edit import build_decision_id
from pytest_rea.decisions.discovery.workbooks.formula_methods import BEHAVIOUR_OPTIONS
from pytest_rea.decisions.discovery.workbooks.highlight_styles import ANY_EMPHASIS, ANY_FILL, PALE_FILL, SAME_FILL
from pytest_rea.decisions.discovery.workbooks.placeholder_results import PLACEHOLDER_OPTION, parse_placeholders
from pytest_rea.decisions.discovery.workbooks.whole_lines import exclude_header
from pytest_rea.drafting.classification.comparison_options import build_comparison_options
from pytest_rea.drafting.classification.documents import DocumentClassification
from pytest_rea.readings.office.spreadsheet.behaviour import BASE_READING
from pytest_rea.readings.office.spreadsheet.behaviour.expectations import ANY_COLOUR, ANY_LOOK, list_style_rules
from pytest_rea.readings.office.spreadsheet.formulas.syntax import quoted
from pytest_rea.readings.office.spreadsheet.templates import CELL
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.check_proof import proven

Fields = dict[str, Any]


def has_blank_cells(sheet: Fields) -> bool:
    """Return whether the rows of `sheet` differ in their number of values."""
    return len({sum("value" in cell for cell in row["cells"].values()) for row in sheet["rows"]}) > 1


class BehaviourDraft:
    def __init__(self, classification: DocumentClassification) -> None:
        self.classification = classification
        self.end = Location(classification.versions.end.view)
        self.ignored = Coverage(build_comparison_options(classification, in_the_edit=True).get("ignore", ()))

    def get_sheet_prefix(self, sheet: Location) -> str:
        """Return what finds `sheet` in an address: its name if that is required, or else a selector."""
        if not self.ignored.covers(sheet.at("name")):
            return f"{quoted(sheet.value['name'])}!"
        before = self.classification.versions.before
        selector = self.classification.selectors.selector(sheet, Location(before.view).at("sheets")) if before else None
        return f"{selector}!" if selector else ""

    def find_sheet_selectors(self, formula: str) -> dict[str, str]:
        """Return a selector for each sheet that `formula` refers to and that may have any name."""
        selectors = {}
        for sheet in self.end.at("sheets").children():
            name = sheet.value["name"]
            if f"{quoted(name)}!" in formula and self.ignored.covers(sheet.at("name")):
                selectors[name] = self.get_sheet_prefix(sheet).removesuffix("!")
        return {name: selector for name, selector in selectors.items() if selector}

    def list_method_patterns(self) -> list[str]:
        """Return the patterns of the formulas that a chosen option lets differ only in their wording."""
        options = [choice.option for choice in self.classification.choices if choice.option.name in BEHAVIOUR_OPTIONS]
        return [exemption.pattern for option in options for exemption in option.exemptions]

    def get_tolerance(self, cell: Location) -> float:
        """Return the distance by which a chosen option lets the value of `cell` differ."""
        choices = [choice for choice in self.classification.choices if choice.decision.kind == "tolerance"]
        distances = [item for choice in choices for item in choice.option.near.items()] if "value" in cell.value else []
        return max((each for pattern, each in distances if Coverage([pattern]).names(cell.at("value"))), default=0)

    def list_placeholders(self) -> list[str]:
        """Return the texts that a chosen option accepts for each other as a formula's result."""
        options = (each.option for each in self.classification.choices if each.option.name == PLACEHOLDER_OPTION)
        return [text for option in options for text in parse_placeholders(option.argument)]

    def list_formulas(self) -> list[Fields]:
        """Return the edit's formulas that an attempt must have in some form, but need not spell as the end does."""
        if not (patterns := self.list_method_patterns()):
            return []
        coverage = Coverage(patterns)
        edited = [
            change.after for change in self.classification.required_changes if change.after and change.kind != "moved"
        ]
        groups: defaultdict[tuple[int, str], list[Location]] = defaultdict(list)
        for cell in list_live_cells(edited):
            groups[int(cell.trail[1]), cell.value["relative"]].append(cell)
        formulas = []
        for (index, _), group in groups.items():
            is_whole = all(coverage.covers(cell.at("relative")) for cell in (group[0], group[-1]))
            if cells := group if is_whole else [cell for cell in group if coverage.covers(cell.at("relative"))]:
                (formula,) = describe_formulas(cells, has_name=False)
                formula["range"] = self.get_sheet_prefix(self.end.at("sheets", index)) + formula["range"]
                if selectors := self.find_sheet_selectors(formula["formula"]):
                    formula["sheets"] = selectors
                if placeholders := self.list_placeholders():
                    formula["placeholders"] = placeholders
                tolerance = self.get_tolerance(cells[0])
                formulas.append(formula | {"tolerance": tolerance} if tolerance else formula)
        return formulas

    def relax_format(self, sheet: Location, look: Fields) -> Fields:
        """Return what the chosen options require of `look`, which a new conditional format of `sheet` gives."""
        classification = self.classification
        decision_id = build_decision_id(classification.versions.file, sheet.value["name"], "rule", "style")
        style = next((each.option.id for each in classification.choices if each.decision.id == decision_id), None)
        if style == ANY_EMPHASIS:
            return {ANY_LOOK: True}
        if style in (SAME_FILL, PALE_FILL, ANY_FILL):
            look = {"fill": look["fill"] if style == SAME_FILL else ANY_COLOUR}
        free_colours = {leaf.value for leaf, exemption in classification.loose_leaves if exemption.kind == "any_colour"}
        return {key: ANY_COLOUR if value in free_colours else value for key, value in look.items()}

    def list_rules(self) -> list[Fields]:
        """Return the conditional formats of each sheet with a new one that is judged by the look that it gives."""
        before = self.classification.versions.before
        earlier = {sheet["name"]: list_style_rules(sheet) for sheet in before.view["sheets"]} if before else {}
        exempt_patterns = [exemption.pattern for exemption in self.classification.chosen_exemptions]
        allows_direct_format = f"{CELL}/format/fill" in exempt_patterns
        rules = []
        for sheet in self.end.at("sheets").children():
            style_rules, open_rules = list_style_rules(sheet.value), []
            for rule in sheet.at("conditional_formats").children() if style_rules else ():
                is_new = rule.value in style_rules and rule.value not in earlier.get(sheet.value["name"], ())
                if is_new and self.ignored.covers(rule):
                    open_rules.append(rule.value)
            for style_rule in style_rules if open_rules else ():
                is_optional = allows_direct_format and style_rule in open_rules
                described = describe_rule(
                    sheet.value, exclude_header(sheet.value, style_rule), is_optional, has_name=False
                )
                if style_rule in open_rules:
                    described["format"] = self.relax_format(sheet, described["format"])
                    if has_blank_cells(sheet.value):
                        described["fills_blanks"] = True
                rules.append(described | {"range": self.get_sheet_prefix(sheet) + described["range"]})
        return rules


def build_behaviour_checks(case: Case, classification: DocumentClassification) -> Iterator[Fields]:
    """Yield a check for the formulas of a workbook's edit, and one for its conditional formats."""
    versions = classification.versions
    if versions.reading != BASE_READING or not classification.recorded_changes:
        return
    draft = BehaviourDraft(classification)
    for option, expectations in (("formulas", draft.list_formulas()), ("rules", draft.list_rules())):
        if expectations and (check := proven(case, build_behaviour_check(versions.file, option, expectations))):
            yield check
