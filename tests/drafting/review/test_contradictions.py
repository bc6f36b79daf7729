import json

import pytest
from click.testing import CliRunner

from pytest_rea import Refused, draft, find_contradictions, open_case
from pytest_rea.cli import main
from tests.drafting.review.captures import build_document, build_paragraph, build_workbook, write_capture
from tests.examples import SMALL_EXAMPLES
from tests.readings.media_files import encoded, scene

BODY = "The pool opens at seven."
TABLE = [["Item", "Cost"], ["Twine", 4], ["Canes", 9]]
SENTENCE = "Please shower before you swim"


def build_report(*paragraphs, **title_format):
    return {"a.docx": build_document(build_paragraph("Notice", **{"size": 16} | title_format), BODY, *paragraphs)}


def build_costs(rows, **options):
    return {"a.xlsx": build_workbook(rows, **options)}


def build_pictures(size=None):
    copy = {"small.png": encoded(scene(1).resize(size))} if size else {}
    return {"a.png": encoded(scene(1)), **copy}


@pytest.mark.parametrize(
    ("prompt", "seed", "end", "expected"),
    [
        ("Make the title 22 pt.", build_report(), build_report(size=12), ("end", "22 pt", "12 pt")),
        ("Titel auf 22 pt setzen.", build_report(), build_report(size=12), ("end", "22 pt", "12 pt")),
        ("Title in 22pt, and red.", build_report(), build_report(colour="ff0000"), ("end", "22pt", "no such size")),
        (
            "Set the title to 22pt. Save it. Keep the body at 11pt.",
            build_report(size=22),
            build_report(size=11),
            ("end", "22pt", "11 pt, where the seed has 22 pt"),
        ),
        ("Indent the title by 2 cm.", build_report(), build_report(indent=85), ("end", "2 cm", "85 pt")),
        ("Colour the title #003366.", build_report(), build_report(colour="336699"), ("end", "#003366", "#336699")),
        ("Title: 16 pt, red.", build_report(), build_report(colour="ff0000"), ("seed", "16 pt", "sets it nowhere")),
        (
            "Title: large, #003366.",
            build_report(colour="003366"),
            build_report(colour="003366", size=30),
            ("seed", "#003366", "sets it nowhere"),
        ),
        ('Add "No diving".', build_report(), build_report("No driving"), ("end", '"No diving"', '"No driving"')),
        ("追加「No diving」", build_report(), build_report("no diving"), ("end", '"No diving"', '"no diving"')),
        (f'Add "{SENTENCE}".', build_report(), build_report(size=20), ("end", f'"{SENTENCE}"', "no such text")),
        (
            f'Add "{SENTENCE}".',
            build_report(SENTENCE, SENTENCE, SENTENCE),
            build_report(SENTENCE),
            ("seed", f'"{SENTENCE}"', "3 times"),
        ),
        (
            "Add a sheet called Summary.",
            build_costs(TABLE),
            build_costs(TABLE, Sumary=[[1]]),
            ("end", "Summary", '"Sumary"'),
        ),
        ("Add Pots at 12.75.", build_costs(TABLE), build_costs([*TABLE, ["Pots", 12.57]]), ("end", "12.75", "12.57")),
        ("Put the total in B6.", build_costs(TABLE), build_costs([*TABLE, [None, 13]]), ("end", "B6", "Data!B4")),
        (
            "Enter 15% below the costs.",
            build_costs(TABLE),
            build_costs([*TABLE, [None, 15]], number_formats={"B4": "0%"}),
            ("end", "15%", "1500%"),
        ),
        (
            'Add a "Cost" column.',
            build_costs([TABLE[0], ["Twine", "=2+2"], ["Canes", "=3*3"]]),
            build_costs(TABLE),
            ("seed", '"Cost"', "2 formulas"),
        ),
        (
            'Add a sheet "Totals".',
            build_costs(TABLE, Totals=[[13]], Sheet3=[[1]]),
            build_costs(TABLE, Totals=[[13]]),
            ("seed", '"Totals"', 'deletes "Sheet3"'),
        ),
        ("Save small.png, 150 px wide.", build_pictures(), build_pictures((180, 120)), ("end", "150 px", "180 px")),
        ("Save a copy as tiny.png.", build_pictures(), build_pictures((180, 120)), ("end", "tiny.png", "small.png")),
        (
            "Set timeout to 30 and retries to 5.",
            {"a.toml": "timeout = 30\nretries = 1\n"},
            {"a.toml": "timeout = 30\nretries = 5\n"},
            ("seed", '"timeout to 30"', "sets it nowhere"),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_contradicted_literal_is_reported(tmp_path, prompt, seed, end, expected):
    (contradiction,) = find_contradictions(write_capture(tmp_path, seed, end), prompt)
    state, literal, found = expected
    assert (contradiction.state, contradiction.literal) == (state, literal)
    assert found in contradiction.found


@pytest.mark.parametrize(
    ("prompt", "seed", "end"),
    [
        ("Change the title from 16 pt to 22 pt.", build_report(), build_report(size=22)),
        ("Make the title 4 pt larger.", build_report(), build_report(size=20)),
        ("Indent the title by 2 cm.", build_report(), build_report(indent=56.7)),
        ("Rücke den Titel um 2,5 cm ein.", build_report(), build_report(indent=70.9)),
        ("Indent the title by 0.5 inch.", build_report(), build_report(indent=36)),
        ("Indent the title by 1 to 3 cm.", build_report(), build_report(indent=50)),
        ('Add "Depth: 180 cm".', build_report(), build_report("Depth: 180 cm")),
        ("Change #003366 to #AA0000.", build_report(colour="003366"), build_report(colour="aa0000")),
        (f'Delete "{SENTENCE}".', build_report(SENTENCE), build_report()),
        (f'Delete the second "{SENTENCE}".', build_report(SENTENCE, SENTENCE), build_report(SENTENCE)),
        ('Enlarge the line above "The pool opens".', build_report(), build_report(size=20)),
        ('Add "Don\'t run - walk."', build_report(), build_report("Don\u2019t run \u2013 walk")),
        ('Put "no diving" in capitals.', build_report("no diving"), build_report("NO DIVING")),
        ('Enlarge the title, then use "Save As".', build_report(), build_report(size=20)),
        ('Add "Total: <amount>".', build_report(), build_report("Total: 13")),
        ("Put twice B3 below it.", build_costs(TABLE), build_costs([*TABLE, [None, "=B3*2"]])),
        ("Raise the fee by 250.", build_costs([["Fee", 1000]]), build_costs([["Fee", 1250]])),
        ("Save small.png, 150 px wide.", build_pictures(), build_pictures((150, 100))),
        ("Save small.png, 120 px narrower.", build_pictures(), build_pictures((180, 120))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sound_recording_has_no_contradiction(tmp_path, prompt, seed, end):
    assert find_contradictions(write_capture(tmp_path, seed, end), prompt) == []


@pytest.mark.parametrize("capture", SMALL_EXAMPLES[::4], ids=lambda path: path.name)
def test_an_example_has_no_contradiction(capture):
    case = open_case(capture)
    assert find_contradictions(case, case.task.prompt) == []


def test_a_seed_that_equals_its_end_is_reported_and_refused(tmp_path):
    case = write_capture(tmp_path, build_report(), build_report())
    assert [contradiction.kind for contradiction in find_contradictions(case, "Make the title 16 pt.")] == ["no_edit"]
    with pytest.raises(Refused, match="the seed may already show the requested state"):
        draft(case, "title", "Make the title 16 pt.")


def test_a_draft_reports_contradictions_first(tmp_path):
    prompt = "Make the title 22 pt."
    case = write_capture(tmp_path, build_report(), build_report(size=12))
    message = draft(case, "title", prompt).notes[0]
    assert message.startswith('Documents/a.docx, paragraph 1 ("Notice"), font size: the prompt says 22 pt, but the end')
    arguments = ["draft", str(tmp_path), "--name", "title", "--prompt", prompt, "--force"]
    lines = CliRunner().invoke(main, arguments).stdout.splitlines()
    assert lines[1:3] == ["The recording may contradict the prompt", f"  {message}"]
    (fields,) = json.loads(CliRunner().invoke(main, [*arguments, "--format", "json"]).stdout)["contradictions"]
    assert fields == find_contradictions(case, prompt)[0]._asdict()


SEATING = "Wedding of Clara and Tomas - seating list\nMarta Kowal, table 6\nMarek Kowal, table 5\ntotal: 2\n"
SEATING_PROMPT = "In seating.txt, change the table number of Marta Kowal to 11, and save."


@pytest.mark.parametrize(
    ("prompt", "old", "new", "expected"),
    [
        (SEATING_PROMPT, "list", "lis11", ["Marta Kowal"]),
        (SEATING_PROMPT, "table 5", "table 11", ["Marta Kowal"]),
        (SEATING_PROMPT, "table 6", "table 11", []),
        ("Give Marek the table of Marta Kowal.", "table 5", "table 6", []),
        ("Set the total to the table number of Marta Kowal.", "total: 2", "total: 6", []),
        ("Change the table number below Marta Kowal to 11.", "table 5", "table 11", []),
        ("Give the guest after Marta Kowal table 11.", "table 5", "table 11", []),
        ("Give the last guest the table of Marta Kowal.", "table 5", "table 6", []),
    ],
)
def test_an_edit_of_another_line_than_the_named_one_is_reported(tmp_path, prompt, old, new, expected):
    case = write_capture(tmp_path, {"seating.txt": SEATING}, {"seating.txt": SEATING.replace(old, new)})
    assert [contradiction.literal for contradiction in find_contradictions(case, prompt)] == expected
