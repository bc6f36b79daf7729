"""Seeds, gold files and prompts that disagree."""

import datetime

import pytest

from tests.drafting.review.captures import build_document, build_paragraph, build_workbook
from tests.importers.checkouts import read_json
from tests.readings.files import DATA, entries_of, zipped

HEADER, ANN, BO = ["Name", "City"], ["Ann", "Porto"], ["Bo", "Ghent"]
ADD_SENTENCE = 'Add "Signed by the board" at the end.'


@pytest.mark.parametrize(
    ("name", "prompt", "seed", "gold", "problem"),
    [
        ("a.txt", 'Add "milk".', "milk\n", "milk\n", "no visible value differs"),
        ("a.xlsx", "Freeze the first row.", build_workbook([HEADER]), build_workbook([HEADER]), "no visible value"),
        ("a.xlsx", "Freeze the first row.", build_workbook([HEADER])[:300], build_workbook([HEADER]), "unreadable"),
        (
            "a.docx",
            "Set the title to 22 pt.",
            build_document("Plan"),
            build_document(build_paragraph("Plan", size=18)),
            "the prompt says 22 pt",
        ),
        (
            "a.docx",
            ADD_SENTENCE,
            build_document("planplanAnnual plan"),
            build_document("Annual plan", "Signed by the board"),
            'never asks for this change: paragraph 1, text: "planplanAnnual plan"',
        ),
        (
            "a.docx",
            ADD_SENTENCE,
            build_document("Plan"),
            build_document(build_paragraph("Plan", colour="ff0000"), "Signed by the board"),
            "colour",
        ),
        (
            "a.xlsx",
            "Add a row for Bo, who lives in Ghent.",
            build_workbook([HEADER, [*ANN, "stray words"]]),
            build_workbook([HEADER, ANN, BO]),
            'removed "stray words"',
        ),
        (
            "a.xlsx",
            "Add the city of Ann, which is Porto.",
            build_workbook([["Ann", datetime.date(2026, 3, 1)]]),
            build_workbook([["Ann", "2026-03-01", "Porto"]]),
            "is text",
        ),
    ],
)
def test_a_fault_makes_the_task_inconsistent_and_ungradable(checkout, name, prompt, seed, gold, problem):
    checkout.add_document_definition(name, prompt, seed, gold)
    task = checkout.import_task()
    assert task.status == "inconsistent"
    assert problem in "\n".join(task.problems)
    assert read_json(task, "task.json")["checks"] == []


@pytest.mark.parametrize(
    ("name", "prompt", "seed", "gold"),
    [
        ("a.docx", "Fix the typos.", build_document("Anual plan"), build_document("Annual plan")),
        ("a.docx", 'Change the title to "Budget".', build_document("Annual plan"), build_document("Budget")),
        ("a.docx", "Delete the last paragraph.", build_document("Plan", "Old words"), build_document("Plan")),
        ("a.docx", "Make the text red.", build_document("Plan"), build_document(build_paragraph("Plan", 11, "ff0000"))),
        ("a.docx", "Corrige las faltas.", build_document("Plan anuall"), build_document("Plan anual")),
        ("a.xlsx", "Sort the rows by city.", build_workbook([HEADER, ANN, BO]), build_workbook([HEADER, BO, ANN])),
    ],
)
def test_a_requested_change_is_no_fault(checkout, name, prompt, seed, gold):
    checkout.add_document_definition(name, prompt, seed, gold)
    task = checkout.import_task()
    assert (task.status, task.problems) == ("imported", [])


def build_presentation(title, font_size):
    run = f'<r><rPr sz="{round(100 * font_size)}"/><t>{title}</t></r>'
    shape = f"<sp><nvSpPr><nvPr/></nvSpPr><txBody><bodyPr/><p>{run}</p></txBody></sp>"
    slide = f"<sld><cSld><spTree>{shape}</spTree></cSld></sld>"
    return zipped(entries_of(DATA / "first/talk.pptx") | {"ppt/slides/slide1.xml": slide})


@pytest.mark.parametrize(("font_size", "status"), [(12, "imported"), (10.21, "needs_recording")])
def test_a_gold_that_libreoffice_would_convert_needs_a_resave(checkout, font_size, status):
    seed, gold = (build_presentation(title, font_size) for title in ("Plan", "Budget"))
    checkout.add_document_definition("a.pptx", 'Change the title to "Budget".', seed, gold)
    task = checkout.import_task()
    assert (task.status, bool(read_json(task, "task.json")["checks"])) == (status, status == "imported")
