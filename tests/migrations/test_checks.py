"""What loading does to a check that names a retired reading."""

import sqlite3
from contextlib import closing

import pytest

from pytest_rea import ReaError, grade, open_case
from pytest_rea.migrations.guards import generalize_patterns
from pytest_rea.migrations.tasks import NOW_COMPARISONS
from pytest_rea.task_limits import MAX_EXEMPTIONS
from tests.captures.support import task_text, write_files
from tests.migrations.support import WORKBOOK, build_workbook, write_capture, write_count_capture
from tests.readings.files import ODF

LETTER = "Documents/letter.fodt"
CARD = "Documents/ada.vcf"


def build_letter(first_paragraph):
    return f"""<office:document {ODF} office:mimetype="application/vnd.oasis.opendocument.text">
    <office:automatic-styles>
      <style:style style:name="B" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>
      <style:style style:name="I" style:family="text"><style:text-properties fo:font-style="italic"/></style:style>
    </office:automatic-styles>
    <office:body><office:text><text:p>{first_paragraph}</text:p><text:p>Regards</text:p></office:text></office:body>
    </office:document>"""


def format_span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def build_card(*lines):
    return "\r\n".join(["BEGIN:VCARD", "VERSION:3.0", "FN:Ada Byron", "N:Byron;Ada;;;", *lines, "END:VCARD", ""])


def passes(directory, file, content):
    home = write_files(directory.parent / "home", {file: content})
    return open_case(directory).grade(home).passed


@pytest.fixture
def directory(tmp_path):
    return tmp_path / "case"


def test_a_migrated_guard_sees_a_damaged_chart(directory):
    write_count_capture(directory)
    assert passes(directory, WORKBOOK, build_workbook(10))
    assert not passes(directory, WORKBOOK, build_workbook(10, category_column=2))


def test_a_check_that_was_wrong_is_not_repaired(directory):
    assert "count: does not pass on the end" in open_case(write_count_capture(directory, 11)).validate().explain()


def test_a_guard_that_failed_on_the_end_is_not_repaired(directory):
    write_files(write_count_capture(directory), {f"end/{WORKBOOK}": build_workbook(10, edit=overwrite_cell)})
    assert "guard-rest: does not pass on the end" in open_case(directory).validate().explain()


def overwrite_cell(sheet):
    sheet["C3"] = 0


def hide_gridlines(sheet):
    sheet.sheet_view.showGridLines = False


def test_a_right_attempt_keeps_passing_where_it_differs_in_what_the_retired_reading_omitted(directory):
    attempt = build_workbook(10, edit=hide_gridlines)
    write_count_capture(directory)
    assert not passes(directory, WORKBOOK, attempt)
    write_files(directory, {f"right/plain/{WORKBOOK}": attempt})
    assert passes(directory, WORKBOOK, attempt)


def test_a_right_attempt_exempts_nothing_that_the_retired_reading_showed(directory):
    attempt = build_workbook(10, edit=overwrite_cell)
    write_files(write_count_capture(directory), {f"right/mislabelled/{WORKBOOK}": attempt})
    assert not passes(directory, WORKBOOK, attempt)


def test_formatting_of_a_whole_paragraph_is_required_where_the_current_reading_keeps_it(directory):
    phrase = "/paragraphs/[text=Dear Ada]/phrases/[text=Dear Ada]"
    bold = {"id": "bold", "kind": "value_equals", "pointer": f"{phrase}/bold", "value": True}
    guard = {"id": "guard-rest", "kind": "unchanged", "except": [phrase]}
    end = build_letter(format_span("B", "Dear Ada"))
    write_capture(directory, LETTER, "document", build_letter("Dear Ada"), end, bold, guard)
    assert open_case(directory).validate().explain() == ""
    assert passes(directory, LETTER, build_letter(format_span("B", "Dear") + format_span("B", " Ada")))
    assert not passes(directory, LETTER, build_letter(format_span("B", "Dear") + " Ada"))
    assert not passes(directory, LETTER, build_letter(format_span("B", format_span("I", "Dear Ada"))))


def test_a_check_on_all_phrases_also_covers_the_formatting_of_the_whole_paragraph(directory):
    pointer = "/paragraphs/0/phrases"
    bold = {"id": "bold", "kind": "value_equals", "pointer": pointer, "value": [{"text": "Ada", "bold": True}]}
    guard = {"id": "guard-rest", "kind": "unchanged", "except": [pointer]}
    end = "Dear " + format_span("B", "Ada")
    write_capture(directory, LETTER, "document", build_letter("Dear Ada"), build_letter(end), bold, guard)
    assert not passes(directory, LETTER, build_letter(format_span("I", end)))
    assert open_case(directory).migrated_checks.notes == [f"{NOW_COMPARISONS}: bold"]


def test_a_guard_that_forbids_formatting_does_not_become_vacuous(directory):
    text = {"id": "text", "kind": "value_equals", "pointer": "/paragraphs/0/text", "value": "Dear Ada"}
    plain = {"id": "guard-plain", "kind": "value_absent", "pointer": "/paragraphs/0/phrases"}
    write_capture(directory, LETTER, "document", build_letter("Dear"), build_letter("Dear Ada"), text, plain)
    assert passes(directory, LETTER, build_letter(format_span("None", "Dear Ada")))
    assert not passes(directory, LETTER, build_letter(format_span("B", "Dear Ada")))


def test_an_alternative_that_the_end_does_not_show_is_kept(directory):
    target = {"kind": "value_equals", "file": CARD, "reading": "organizer", "value": "555-0100"}
    options = [target | {"pointer": f"/items/[n=Byron;Ada;;;]/tel;type={kind}"} for kind in ("cell", "work,voice")]
    files = {f"seed/{CARD}": build_card(), f"end/{CARD}": build_card("TEL;TYPE=CELL:555-0100")}
    write_files(directory, files | {"task.json": task_text({"kind": "any_of", "checks": options})})
    assert open_case(directory).validate().explain() == ""
    assert passes(directory, CARD, build_card("TEL;TYPE=WORK,VOICE:555-0100"))
    assert not passes(directory, CARD, build_card("TEL;TYPE=HOME:555-0100"))


def test_xml_prefixes_become_those_of_the_elements_reading(directory):
    drawing = '<s:svg xmlns:s="http://www.w3.org/2000/svg" xmlns:k="urn:x:inkscape"><s:g k:label="{}"/></s:svg>'
    pointer = "/root/children/[name=s:g]/attributes/k:label"
    label = {"id": "label", "kind": "value_equals", "pointer": pointer, "value": "Sky"}
    guard = {"id": "guard-rest", "kind": "unchanged", "except": [pointer]}
    write_capture(directory, "a.svg", "styles", drawing.format("Layer"), drawing.format("Sky"), label, guard)
    case = open_case(directory)
    assert case.task.checks[0]["pointer"] == "/root/children/[name=g]/attributes/inkscape:label"
    assert case.validate().explain() == ""


def test_a_lookup_in_another_file_is_migrated(directory):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript("create table stock(name, count); insert into stock values ('Bolt', 10);")
        database = connection.serialize()
    lookup = {"file": "Documents/a.db", "reading": "records", "pointer": "/stock/[name=Bolt]/count"}
    check = {"kind": "value_equals", "file": "a.json", "pointer": "/count", "value": "{n}", "let": {"n": lookup}}
    files = {"seed/Documents/a.db": database, "end/Documents/a.db": database, "task.json": task_text(check)}
    write_files(directory, files | {"seed/a.json": {"count": 0}, "end/a.json": {"count": 10}})
    assert open_case(directory).validate().explain() == ""


def test_without_a_capture_a_renamed_key_is_migrated(tmp_path):
    def set_landscape(sheet):
        sheet.page_setup.orientation = "landscape"

    check = {"kind": "value_equals", "file": WORKBOOK, "reading": "spreadsheet", "value": True}
    files = {f"right/{WORKBOOK}": build_workbook(edit=set_landscape), f"wrong/{WORKBOOK}": build_workbook()}
    write_files(tmp_path, files | {"task.json": task_text(check | {"pointer": "/sheets/0/landscape"})})
    grades = grade([tmp_path / "right", tmp_path / "wrong"], tmp_path / "task.json")
    assert [each.passed for each in grades] == [True, False]


def test_without_a_capture_a_changed_key_is_an_error_and_no_verdict(tmp_path):
    check = {"kind": "value_absent", "file": LETTER, "reading": "document", "pointer": "/paragraphs/0/phrases"}
    write_files(tmp_path, {"task.json": task_text(check), f"home/{LETTER}": build_letter(format_span("B", "Dear"))})
    with pytest.raises(ReaError, match=r"task.json:5: check-1: names a retired reading.*--capture"):
        grade([tmp_path / "home"], tmp_path / "task.json")


def test_only_the_largest_group_of_exemptions_is_generalized_to_fit_the_limit():
    patterns = [f"/paragraphs/{index}/look/size" for index in range(MAX_EXEMPTIONS)]
    assert generalize_patterns(patterns) == patterns
    assert generalize_patterns([*patterns, "/paragraphs/3/look/bold"]) == [
        "/paragraphs/*/look/size",
        "/paragraphs/3/look/bold",
    ]


def test_line_checks_keep_working_on_xml_that_opens_with_a_processing_instruction(directory):
    def build_page(*items):
        return "\n".join(["<?php require 'menu.php'; ?>", "<ul>", *items, "</ul>", ""])

    eggs, milk = "<li>eggs</li>", "<li>milk</li>"
    checks = [
        {"id": "milk", "kind": "lines_present", "file": "list.php", "lines": [milk]},
        {"id": "order", "kind": "in_order", "file": "list.php", "lines": [eggs, milk]},
        {"id": "guard-rest", "kind": "unchanged", "file": "list.php", "except_lines": [milk]},
    ]
    files = {"seed/list.php": build_page(eggs), "end/list.php": build_page(eggs, milk), "task.json": task_text(*checks)}
    assert open_case(write_files(directory, files)).validate().explain() == ""
    assert passes(directory, "list.php", build_page(eggs, milk).replace("\n", "\r\n"))
    assert not passes(directory, "list.php", build_page(eggs, milk, milk))
    assert not passes(directory, "list.php", build_page(milk, eggs))


@pytest.mark.parametrize("guarded", [{"file": "a.php"}, {"file": "b.txt", "also": ["a.php"]}])
def test_a_guard_still_sees_a_leading_processing_instruction(directory, guarded):
    page = "<?php require 'auth.php'; ?>\n<p>a</p>\n"
    files = {"seed/a.php": page, "end/a.php": page, "seed/b.txt": "b", "end/b.txt": "b", "end/c.txt": "c"}
    checks = [{"kind": "file_present", "file": "c.txt"}, {"id": "guard-page", "kind": "unchanged"} | guarded]
    write_files(directory, files | {"task.json": task_text(*checks)})
    write_files(directory.parent / "home", {"b.txt": "b", "c.txt": "c"})
    assert passes(directory, "a.php", page.replace("\n", "\r\n"))
    assert not passes(directory, "a.php", page.replace("require", "broken("))
