"""A draft guards legibility and exempts harmless changes, and the audit reports a task that does not."""

import json

import pytest
from openpyxl.styles import Font

from pytest_rea import audit_task
from pytest_rea.bundles.verifier import verifier_rows, verifier_source
from pytest_rea.grading.colours import family_of
from pytest_rea.views.files import MemoryFiles
from tests.drafting.conftest import Drafted
from tests.legibility.builders import add_chart, build_deck, build_shape, build_workbook, set_cell, set_column, set_row
from tests.recordings.score import with_task

FILE = "Documents/stock.xlsx"
PROMPT = "Put the total of Count in C7. Change nothing else."
TOTAL = set_cell("C7", 6010)
WHITE_TOTAL = set_cell("C7", 6010, font=Font(name="Calibri", size=11, color="FFFFFF"))
TITLE, NOTE = build_shape("Harvest", box=(50, 50, 300, 40)), build_shape("Apples")


@pytest.fixture
def draft_task(tmp_path_factory):
    def make_draft(prompt, seed, end, file=FILE, **attempts):
        return Drafted(tmp_path_factory.mktemp("capture"), prompt, file, seed, end, **attempts)

    return make_draft


def set_filter(reference):
    return lambda sheet: setattr(sheet.auto_filter, "ref", reference)


def test_harmless_changes_pass_and_their_harmful_forms_fail(draft_task):
    task = draft_task(PROMPT, build_workbook(), build_workbook(TOTAL))
    harmless = [set_column("A", width=13), set_column("C", width=25), set_row(1, height=30), set_filter("A1:D6")]
    harmful = [set_column("A", width=5), set_column("C", width=2), set_row(1, height=3), set_row(3, hidden=True)]
    task.separates(
        right=[build_workbook(TOTAL, edit) for edit in harmless],
        wrong=[build_workbook(WHITE_TOTAL), *(build_workbook(TOTAL, edit) for edit in harmful)],
    )


def test_property_that_the_recording_changes_is_checked(draft_task):
    roomy = set_column("A", width=30)
    task = draft_task(
        "Put the total in C7, and widen the first column.", build_workbook(), build_workbook(TOTAL, roomy)
    )
    task.separates(
        right=[build_workbook(TOTAL, roomy, set_row(1, height=30))],
        wrong=[build_workbook(TOTAL), build_workbook(TOTAL, roomy, set_column("B", width=30))],
    )


def test_property_that_the_prompt_mentions_is_guarded(draft_task):
    task = draft_task(f"{PROMPT} Keep the column widths.", build_workbook(), build_workbook(TOTAL))
    task.separates(wrong=[build_workbook(TOTAL, set_column("A", width=30))])


def test_existing_filter_is_guarded(draft_task):
    has_filter = set_filter("A1:D6")
    task = draft_task(PROMPT, build_workbook(has_filter), build_workbook(TOTAL, has_filter))
    task.separates(wrong=[build_workbook(TOTAL)])


@pytest.mark.parametrize(("height", "is_required"), [(16, False), (5, True)])
def test_heights_that_the_recording_resets_are_required_only_if_they_cut_off_text(draft_task, height, is_required):
    fixed_heights = [set_row(number, height=height) for number in range(1, 7)]
    task = draft_task(PROMPT, build_workbook(*fixed_heights), build_workbook(TOTAL))
    assert task.grade(build_workbook(TOTAL, *fixed_heights)).passed != is_required


def test_stacking_counts_only_where_shapes_overlap(draft_task):
    red, blue = (build_shape(box=(x, 150, 100, 100), fill=fill) for x, fill in ((100, "#ff0000"), (170, "#0000ff")))
    edited = build_shape("Pears")
    seed, end = build_deck(TITLE, red, blue, NOTE), build_deck(TITLE, red, blue, edited)
    task = draft_task('Change "Apples" to "Pears".', seed, end, "Documents/talk.fodp")
    task.separates(right=[build_deck(red, blue, TITLE, edited)], wrong=[build_deck(TITLE, blue, red, edited)])


def test_recorded_stacking_is_required(draft_task):
    seed, end = build_deck(TITLE, NOTE), build_deck(NOTE, TITLE)
    task = draft_task("Bring the title to the front.", seed, end, "Documents/talk.fodp")
    task.separates(right=[end], wrong=[seed])


def test_task_about_white_text_passes(draft_task):
    task = draft_task("Make C7 white.", build_workbook(TOTAL), build_workbook(WHITE_TOTAL))
    near_white = set_cell("C7", 6010, font=Font(name="Calibri", size=11, color="FEFEFE"))
    task.separates(right=[build_workbook(near_white)], wrong=[build_workbook(TOTAL)])


def test_new_file_is_guarded(draft_task):
    notes = {"Documents/notes.txt": "Stock\n"}
    task = draft_task("Make a stock list with a chart.", notes, notes | {FILE: build_workbook(add_chart("F2"))})
    task.separates(
        right=[notes | {FILE: build_workbook(add_chart("A10"))}],
        wrong=[notes | {FILE: build_workbook(add_chart("F2", 0.03, 0.03))}],
    )


def test_copy_may_be_fitted_but_not_cut_off(draft_task):
    seed, copy = {FILE: build_workbook()}, "Documents/copy.xlsx"
    task = draft_task("Save a copy as copy.xlsx, with the total in C7.", seed, seed | {copy: build_workbook(TOTAL)})
    task.separates(
        right=[seed | {copy: build_workbook(TOTAL, set_column("A", width=13))}],
        wrong=[seed | {copy: build_workbook(TOTAL, set_column("A", width=7))}],
    )


def test_right_attempt_allows_its_cause(draft_task):
    covering, tiny = build_workbook(add_chart("A1")), build_workbook(add_chart("F2", 0.03, 0.03))
    task = draft_task("Add a bar chart.", build_workbook(), build_workbook(add_chart("F2")), right_covering=covering)
    task.separates(right=[covering], wrong=[tiny])


def test_bundle_guards_each_file_that_matches(draft_task):
    task = draft_task(PROMPT, build_workbook(), build_workbook(WHITE_TOTAL))
    guard = {"kind": "legible", "file": "Documents/*.xlsx", "any_file": True, "end_file": FILE, "reading": "legibility"}
    case = with_task(task.case, task.task | {"checks": [guard | {"id": "guard-legible"}]})
    verifier = {"__name__": "verify"}
    exec(verifier_source(case, "edit"), verifier)
    tiny_total = set_cell("C7", 6010, font=Font(size=1))
    for edit, outcome in ((set_cell("C8", 6010, font=Font(color="FFFFFF")), "passed"), (tiny_total, "failed")):
        files = MemoryFiles({FILE: build_workbook(), "Documents/copy.xlsx": build_workbook(edit)})
        (row,) = verifier_rows(verifier, case, files, case.capture.host)
        assert row["outcome"] == outcome


def list_survivors(task, checks):
    return audit_task(with_task(task.case, task.task | {"checks": checks})).survivors


@pytest.mark.parametrize(
    ("file", "prompt", "seed", "end", "predicates"),
    [
        (FILE, PROMPT, build_workbook(), build_workbook(TOTAL), ["its background", "size of 1", "as 999", "width 1"]),
        (FILE, "Add a bar chart.", build_workbook(), build_workbook(add_chart("F2")), ["one pixel", "far from"]),
        ("Documents/a.fodp", 'Add "Apples".', build_deck(TITLE), build_deck(TITLE, NOTE), ["size of 1", "one pixel"]),
    ],
    ids=["cell", "chart", "shape"],
)
def test_audit_reports_a_task_without_the_guard(draft_task, file, prompt, seed, end, predicates):
    task = draft_task(prompt, seed, end, file)
    checks = task.task["checks"]
    assert list_survivors(task, checks) == []
    survivors = list_survivors(task, [check for check in checks if check["kind"] != "legible"])
    illegible = [survivor for survivor in survivors if survivor.family == "illegible"]
    for predicate in predicates:
        assert any(predicate in survivor.sentence for survivor in illegible), predicate
    assert {survivor.check["kind"] for survivor in illegible} == {"legible"}


def test_audit_reports_a_guard_that_fails_harmless_changes(draft_task):
    task = draft_task(PROMPT, build_workbook(), build_workbook(TOTAL))
    checks = json.loads(task.text)
    guard = next(check for check in checks if check["id"] == "guard-rest-of-stock")
    guard["ignore"] = [pattern for pattern in guard["ignore"] if not pattern.endswith(("width", "height", "filter"))]
    survivors = list_survivors(task, checks)
    assert [survivor.family for survivor in survivors] == ["layout"] * 3
    assert list_survivors(task, [survivors[0].check if check is guard else check for check in checks]) == []


@pytest.mark.parametrize(
    ("family", "colours"),
    [("white", "f1f1ff fff1f1 f1fff1"), ("black", "00002f 002f00 2f0000"), ("blue", "ddebf7 e8f0fe 000080 0b1f3a")],
)
def test_colour_family_excludes_near_white_and_near_black(family, colours):
    assert {family_of(f"#{colour}") for colour in colours.split()} == {family}


def test_new_shape_may_be_behind_shapes_that_it_does_not_overlap(draft_task):
    task = draft_task('Add the text "Apples".', build_deck(TITLE), build_deck(TITLE, NOTE), file="Documents/a.fodp")
    cover = build_shape(box=(90, 390, 320, 60), fill="#1f3864")
    task.separates(right=[build_deck(NOTE, TITLE)], wrong=[build_deck(TITLE, NOTE, cover)])


def test_shape_whose_text_is_edited_may_be_reordered(draft_task):
    pears = build_shape("Pears")
    seed, end = build_deck(TITLE, NOTE), build_deck(TITLE, pears)
    task = draft_task('Change "Apples" to "Pears".', seed, end, file="Documents/a.fodp")
    swapped = build_deck(build_shape("Pears", box=(50, 50, 300, 40)), build_shape("Harvest"))
    task.separates(right=[build_deck(pears, TITLE)], wrong=[swapped, build_deck(TITLE, NOTE, pears), build_deck(pears)])
