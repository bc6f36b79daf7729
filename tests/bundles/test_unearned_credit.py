"""Honest progress raises the score, and junk and destruction never do. Each attempt is also scored by a bundle."""

import io
import json
import random

import openpyxl
import pytest
from openpyxl.styles import Font

from pytest_rea import open_case
from tests.bundles.test_home_guard import make_grader, write_capture

UNIT_COUNT = 7
JUNK = "zzz"


def build_workbook(rows, bold_cells=()):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for address in bold_cells:
        workbook.active[address].font = Font(bold=True)
    buffer = io.BytesIO()
    workbook.save(buffer)
    return {"Documents/a.xlsx": buffer.getvalue()}


# Each function stores a list of values, in which None is a deleted unit.
def store_as_cells(values):
    return build_workbook([["Id", "Name"], *([f"id {index}", value] for index, value in enumerate(values))])


def store_as_rows(values):
    rows = [f"id {value},{value},{value}\n" for value in values if value is not None]
    return {"Documents/a.csv": "Id,Name,Count\n" + "".join(rows)}


def store_as_lines(values):
    return {"Documents/a.txt": "Names\n" + "".join(f"{value}\n" for value in values if value is not None)}


def store_as_records(values):
    records = [{"code": f"c{index}", "label": value, "kind": "a"} for index, value in enumerate(values) if value]
    return {"Documents/a.json": json.dumps({"items": records})}


def store_as_elements(values):
    elements = "".join(f'<item kind="a">{value}</item>' for value in values if value is not None)
    return {"Documents/a.xml": f"<list><title>Names</title>{elements}</list>"}


def store_as_files(values):
    files = {f"Documents/{index}.txt": value for index, value in enumerate(values) if value is not None}
    return files | {"Documents/readme.txt": "Names"}


STORES = [store_as_cells, store_as_rows, store_as_lines, store_as_records, store_as_elements, store_as_files]


@pytest.mark.parametrize("edit", ["add", "change", "delete"])
@pytest.mark.parametrize("store", STORES)
def test_only_honest_progress_raises_the_score(tmp_path, store, edit):
    generator = random.Random(f"{store.__name__} {edit}")
    count = 14 if store is store_as_files else UNIT_COUNT
    old_values, new_values = (["".join(generator.sample("abcdefghijklm", 6)) for _ in range(count)] for _ in range(2))
    seed_values = [None] * count if edit == "add" else old_values
    end_values = [None] * count if edit == "delete" else new_values
    case = write_capture(tmp_path / "capture", store(seed_values), store(end_values), "Edit the names.")
    grade_files = make_grader(case, tmp_path)

    def compute_score(values):
        return grade_files(store(values)).score

    indexes = generator.sample(range(count), count)
    values, previous_score = list(seed_values), 0
    for done_count in (2, 5, count):
        for index in indexes[:done_count]:
            values[index] = end_values[index]
        score = compute_score(values)
        assert score > previous_score, values
        previous_score = score
        for replacement in (JUNK,) if edit == "delete" else (JUNK, None):
            spoiled = [replacement if index in indexes[done_count:] else values[index] for index in range(count)]
            assert compute_score(spoiled) <= max(score, round(done_count / count, 4)), spoiled
    assert previous_score == 1
    assert compute_score([JUNK] * count) == 0
    assert edit == "delete" or compute_score([None] * count) == 0


def test_guessing_or_shifting_a_column_earns_little(tmp_path):
    generator = random.Random(1)
    answers = generator.choices(["yes", "no"], weights=[3, 1], k=200)
    case = write_capture(tmp_path / "capture", store_as_cells([None] * 200), store_as_cells(answers), "Answer each.")
    grade_files = make_grader(case, tmp_path)
    assert grade_files(store_as_cells(answers[:100] + [None] * 100)).score == 0.5
    assert grade_files(store_as_cells(["yes"] * 200)).score == 0
    assert grade_files(store_as_cells(generator.sample(answers, 200))).score < 0.15
    assert grade_files(store_as_cells([None, *answers[:-1]])).score < 0.15


def test_formulas_earn_by_the_rows_that_are_right(tmp_path):
    def store(formula, last_row=8):
        rows = [[f"id {row}", row, row + 3, formula.format(row) if row <= last_row else None] for row in range(2, 9)]
        return build_workbook([["Id", "Count", "Price", "Value" if formula else None], *rows])

    prompt = 'Add a column "Value" with a formula that multiplies Count by Price.'
    grade_files = make_grader(write_capture(tmp_path / "capture", store(""), store("=B{0}*C{0}"), prompt), tmp_path)
    scores = [grade_files(store("=C{0}*B{0}", last_row)).score for last_row in (1, 3, 6, 8)]
    assert scores[0] < scores[1] < scores[2] < scores[3] == 1
    for junk in ("=A1", "=B{0}+1000", "=1/0", JUNK, "={0}*C{0}", "={0}*({0}+3)+0*B{0}"):
        assert grade_files(store(junk)).score <= scores[0], junk


def test_deleting_every_row_earns_nothing_where_most_had_to_go(tmp_path):
    names = [f"name {index}" for index in range(20)]
    case = write_capture(tmp_path / "capture", store_as_lines(names), store_as_lines(names[:3]), "Keep three.")
    grade_files = make_grader(case, tmp_path)
    assert grade_files(store_as_lines(names[:10])).score > 0
    assert grade_files({"Documents/a.txt": ""}).score == 0


def test_a_new_file_earns_by_its_units_unless_it_is_a_mere_copy(tmp_path):
    names = [f"name {index}" for index in range(20)]
    seed = {"Documents/old.txt": "Names\n" + "\n".join(names) + "\n"}
    edited = ["first", "second", "third", "fourth", "fifth", *names[5:]]
    case = write_capture(tmp_path / "capture", seed, seed | store_as_lines(edited), "Save the edited list as a.txt.")
    grade_files = make_grader(case, tmp_path)
    assert grade_files(seed | store_as_lines(names)).score == 0
    assert grade_files(seed | store_as_lines([*edited[:2], *names[2:]])).score == 0.4


def test_deleting_a_file_that_had_to_move_earns_nothing(tmp_path):
    case = write_capture(tmp_path / "capture", {"Documents/a.txt": "one\n"}, {"Documents/b.txt": "one\n"}, "Rename it.")
    assert make_grader(case, tmp_path)({"Documents/b.txt": JUNK}).score == 0


def test_deleting_what_had_to_move_between_directories_or_files_earns_nothing(tmp_path):
    names = [f"name {index}" for index in range(8)]
    kept = {"Inbox/keep.txt": "keep", "Archive/keep.txt": "also keep"}
    seed, end = (kept | {f"{directory}/{name}.txt": name for name in names} for directory in ("Inbox", "Archive"))
    grade_files = make_grader(write_capture(tmp_path / "files/capture", seed, end, "File them."), tmp_path / "files")
    assert grade_files(kept).score == 0
    assert grade_files(seed | end | {"Inbox/name 0.txt": None}).score > 0

    def store(inbox, archive):
        lists = {"inbox": inbox, "archive": archive}
        return {f"Mail/{name}.json": json.dumps([{"subject": each} for each in lists[name]]) for name in lists}

    case = write_capture(tmp_path / "lists/capture", store(["a", *names], ["b"]), store(["a"], ["b", *names]))
    grade_files = make_grader(case, tmp_path / "lists")
    assert grade_files(store(["a"], ["b"])).score == 0
    assert grade_files(store(["a", *names[4:]], ["b", *names[:4]])).score == 0.5


def test_formatting_counts_only_on_the_right_content(make_capture, tmp_path):
    target = {"file": "Documents/a.xlsx", "reading": "spreadsheet/3", "kind": "value_equals"}
    checks = [target | {"pointer": "A2", "value": "Total"}, target | {"pointer": "A2/format/bold", "value": True}]
    seed, end = build_workbook([["Id"]]), build_workbook([["Id"], ["Total"]], ["A2"])
    grade_files = make_grader(open_case(make_capture(seed=seed, end=end, checks=checks)), tmp_path)
    assert grade_files(build_workbook([["Id"], ["Total"]])).score == 0.5
    assert grade_files(build_workbook([["Id"], [JUNK]], ["A2"])).score == 0


@pytest.mark.parametrize(
    "constraint",
    [
        {"kind": "none", "scope": ["/items/*"], "meets": "[state=old]"},
        {"kind": "every", "scope": ["/items/*"], "meets": "[state=new]"},
        {"kind": "sorted", "pointer": "/items", "by": [{"key": "/rank"}]},
        {"kind": "member_count", "pointer": "/items", "matching": "[state=old]", "equals": 0},
        {"kind": "value_absent", "pointer": "/items/[rank#=9]"},
    ],
    ids=lambda check: check["kind"],
)
def test_emptying_a_scope_earns_nothing(make_capture, tmp_path, constraint):
    def store(items):
        return {"Documents/a.json": json.dumps({"items": items}), "Documents/b.txt": ""}

    seed_items = [{"state": "old", "rank": 9}, {"state": "new", "rank": 2}, {"state": "new", "rank": 3}]
    end_items = [{"state": "new", "rank": 1}, *seed_items[1:]]
    checks = [
        constraint | {"file": "Documents/a.json"},
        {"kind": "lines_present", "file": "Documents/b.txt", "lines": ["b"]},
    ]
    capture = make_capture(seed=store(seed_items), end=store(end_items) | {"Documents/b.txt": "b"}, checks=checks)
    grade_files = make_grader(open_case(capture), tmp_path)
    assert grade_files(store(end_items)).score == 0.5
    for items in (seed_items[1:], seed_items[2:], []):
        assert grade_files(store(items)).score == 0, items


def test_removing_a_line_counts_only_with_its_replacement(make_capture, tmp_path):
    file = "Documents/a.txt"
    checks = [
        {"kind": "lines_present", "file": file, "lines": ["new"]},
        {"kind": "lines_absent", "file": file, "lines": ["old"]},
    ]
    grade_files = make_grader(
        open_case(make_capture(seed={file: "old\n"}, end={file: "new\n"}, checks=checks)), tmp_path
    )
    assert [grade_files({file: text}).score for text in ("", JUNK, None, "old\nnew\n")] == [0, 0, 0, 0.5]
