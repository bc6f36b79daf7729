"""Drafts, grades and bundles for edits to workbooks."""

from pytest_rea import export
from pytest_rea.bundles.verifier import load_verifier, verifier_rows
from pytest_rea.views.files import MemoryFiles
from tests.readings.files import zipped
from tests.readings.office.test_workbooks import WORKBOOKS, entries_of

BOOK = "Documents/orders.xlsx"
SHEET, CHART, DRAWING = "xl/worksheets/sheet1.xml", "xl/charts/chart1.xml", "xl/drawings/drawing1.xml"
FEWER_JARS = SHEET, "<v>12</v>", "<v>2</v>"
MOVED = DRAWING, "<col>9<", "<col>12<"
NEW_TITLE = CHART, "Quantities", "Counts"
NO_CHART = "xl/worksheets/_rels/sheet1.xml.rels", "relationships/drawing", "relationships/thumbnail"


def book(*edits):
    entries = entries_of(WORKBOOKS / "orders.xlsx")
    for part, old, new in edits:
        assert old.encode() in entries[part]
        entries[part] = entries[part].replace(old.encode(), new.encode())
    return {BOOK: zipped(entries)}


def test_a_value_may_change_results_and_looks_but_not_rules_or_charts(drafted, passes):
    case = drafted("Set the Qty of Jars to 2.", book(), book(FEWER_JARS))
    assert passes(case, book(FEWER_JARS))
    assert not passes(case, book(FEWER_JARS, ("xl/styles.xml", "FF9999", "99FF99")))
    assert not passes(case, book(FEWER_JARS, MOVED))


def test_a_new_charts_place_is_open(drafted, passes):
    case = drafted("Add a column chart of Qty.", book(NO_CHART), book())
    assert passes(case, book(MOVED))
    assert not passes(case, book((CHART, "$C$2:$C$6", "$D$2:$D$6")))


def test_a_new_charts_place_counts_where_the_prompt_gives_it(drafted, passes):
    case = drafted("Add a column chart of Qty beside the table.", book(NO_CHART), book())
    assert passes(case, book(MOVED))
    assert not passes(case, book((DRAWING, "<col>9<", "<col>0<")))


def test_an_edited_charts_place_is_guarded(drafted, passes):
    case = drafted('Call the chart "Counts".', book(), book(NEW_TITLE))
    assert not passes(case, book(NEW_TITLE, MOVED))


def test_a_bundle_judges_a_formula_without_a_result(drafted, tmp_path):
    def with_total(formula):
        return book((SHEET, "SUM(F2:F6)*(1+Rate)", formula))

    case = drafted("Make the total a plain sum of the orders.", book(), with_total("SUM(F2:F6)"))
    bundle = export(case, tmp_path / "bundle").directory
    assert "ironcalc==" in next(bundle.glob("envs/*/requirements.txt")).read_text()
    assert list(bundle.glob("envs/*/pytest_rea/readings/office/spreadsheet/formulas/calculator.py"))
    verifier = load_verifier(bundle / "artifacts/edit-check/verify.py")
    for formula, is_right in (("F2+F3+F4+F5+F6", True), ("MAX(F2:F6)", False), ("8464.2", False)):
        rows = verifier_rows(verifier, case, MemoryFiles(with_total(formula)), case.capture.host)
        assert all(row["result"] for row in rows) == is_right


def test_a_numbers_spelling_is_required_where_it_is_the_edit(drafted, passes):
    def prices(text):
        return {"Documents/prices.csv": text}

    case = drafted("Give every price two decimals, and rename Oat to Rye.", prices("Oat,1.5\n"), prices("Rye,1.50\n"))
    assert passes(case, prices("Rye,1.50\r\n"))
    assert not passes(case, prices("Rye,1.5\n"))
