import io
import json
import os
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest
from PIL import Image

from pytest_rea import open_case
from pytest_rea.trials.report.cards import build_cards, convert_grouping
from pytest_rea.trials.report.groups import Grouping
from pytest_rea.trials.storage.results import load_results
from tests.trials.leaving import home_with, leave
from tests.trials.support import EXAMPLES

TODO = "Documents/todo.txt"


def group_runs(capture):
    grouping = Grouping(open_case(capture), load_results(Path("rea-trials")))
    return convert_grouping(grouping), list(build_cards(grouping))


def run_example(example, *homes):
    """An example with no attempts, and these as its trials."""
    capture = shutil.copytree(EXAMPLES / example, example, ignore=shutil.ignore_patterns("right", "wrong"))
    leave(capture, *(EXAMPLES / example / home for home in homes))
    return group_runs(capture)


def write_capture(seed, end, *checks):
    home_with("own/seed", seed)
    home_with("own/end", end)
    Path("own/task.json").write_text(json.dumps({"name": "own", "prompt": "Do it.", "checks": checks}))
    return Path("own")


def summarize_groups(results):
    return [([run["run"][-6] for run in group["runs"]], group["doubt"]) for group in results["groups"]]


def test_saves_of_one_result_are_one_group_and_a_narrow_miss_comes_first(milk):
    homes = "right/redo", "wrong/resave", "right/reopened", "seed", "wrong/collateral"
    results, cards = run_example("calc-xlsx-change-text", *homes)
    assert summarize_groups(results) == [
        (["5"], "missed by one small difference"),
        (["2", "4"], None),
        (["1", "3"], None),
    ]
    assert results["groups"][0]["unlike_the_end"] == ['Inventory!B11 ("Location"): "Shelf C" → "Wall rack"']
    (grid,) = cards[0].from_end.files[0].grids
    assert [(row.pair.new["row"], row.pair.failed_columns) for row in grid.rows if row.pair.differing_columns] == [
        (11, {"B"})
    ]


def test_a_paragraph_is_marked_word_by_word(milk):
    _, (card,) = run_example("writer-odt-change-date", "seed")
    (row,) = [row for row in card.from_end.files[0].sequences[0].rows if row.kind]
    marked = [[span.text for span in member.spans if span.is_marked] for member in (row.old, row.new)]
    assert (row.old.location, row.new.location) == ("paragraph 5", "paragraph 5")
    assert [[len(text.split()) for text in texts] for texts in marked] == [[1], [1]]


def test_many_results_that_differ_at_one_location_are_grouped_by_their_values(milk):
    homes = [home_with(f"home-{number}", {TODO: f"buy {number % 12} eggs\n"}) for number in range(24)]
    for number, home in enumerate(homes):
        home_with(home, {".cache/run": "", "Documents/todo.txt~": str(number)})
    leave(milk, *homes)
    assert [len(group["runs"]) for group in group_runs(milk)[0]["groups"]] == [2] * 12


def test_a_label_settles_a_doubt_unless_the_task_disagrees(milk, rea):
    leave(milk, milk / "end", milk / "right/at-the-top", home_with("careless", {TODO: "buy milk\n"}))
    results, _ = group_runs(milk)
    assert summarize_groups(results) == [(["3"], "passed, yet unlike the end"), (["1"], None), (["2"], None)]
    assert rea(*results["groups"][0]["commands"]["wrong"].split()[1:]).exit_code == 0
    assert summarize_groups(group_runs(milk)[0])[0] == (["3"], "graded against its label")


def build_workbook(*cells):
    book = openpyxl.Workbook()
    for cell in cells:
        book.active[cell] = "x"
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    ("file", "seed", "end", "other", "said"),
    [
        ("a.txt", "", "a\n", "a\r\n", 'line ends: "LF" → "CRLF"'),
        ("a.xlsx", build_workbook(), build_workbook("A4"), build_workbook("A5"), "Sheet row 5: shifted down by 1"),
    ],
)
def test_a_result_that_differs_only_in_line_ends_or_a_rows_number_is_another(milk, file, seed, end, other, said):
    capture = write_capture({file: seed}, {file: end}, {"kind": "file_present", "file": file})
    leave(capture, capture / "end", home_with("other", {file: other}))
    assert [group["unlike_the_end"] for group in group_runs(capture)[0]["groups"]] == [[said], []]


def build_picture(*boxes):
    image = Image.new("RGB", (100, 50), "white")
    for box in boxes:
        image.paste("red", box)
    image.save(data := io.BytesIO(), "PNG")
    return {"Pictures/a.png": data.getvalue()}


def test_a_picture_is_shown_beside_the_recorded_one_with_the_differing_region(milk):
    check = {"kind": "matches_end", "file": "Pictures/a.png", "reading": "image/3"}
    capture = write_capture(build_picture(), build_picture((0, 0, 10, 10)), check)
    cut = {"Pictures/a.png": build_picture()["Pictures/a.png"][:60]}
    leave(capture, home_with("moved", build_picture((50, 25, 60, 30))), home_with("cut", cut))
    shown = sorted((card.from_end.files[0] for card in group_runs(capture)[1]), key=lambda file: len(file.pictures))
    assert [[one.box for one in file.pictures] for file in shown] == [[], [None, (0, 0, 0.6, 0.6)]]


def build_database(*statements):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(";".join(statements))
        return connection.serialize()


TABLES = "create table a(x)", "insert into a values (1)", "create table b(y)", "insert into b values (2)"
SEED = {"Documents/d.db": build_database(*TABLES), "Documents/n.txt": "n\n", TODO: "one\n"}


def drop_a_table(home):
    (home / "Documents/d.db").write_bytes(build_database(*TABLES[:2]))


def exceed_size_limit(home):
    os.truncate(home / "Documents/n.txt", 65 << 20)


def link_out(home):
    (home / "Documents/n.txt").unlink()
    (home / "Documents/n.txt").symlink_to(Path("tasks/add-milk/task.json").resolve())


def replace_with_directory(home):
    (home / "Documents/n.txt").unlink()
    home_with(home, {"Documents/n.txt/inner.txt": "inner\n"})


@pytest.mark.parametrize("where", ["own/end", "own/seed", "home"])
@pytest.mark.parametrize("spoil", [drop_a_table, exceed_size_limit, link_out, replace_with_directory])
def test_an_odd_file_is_reported_and_stops_nothing(milk, rea, spoil, where):
    end = SEED | {TODO: "two\n"}
    capture = write_capture(SEED, end, {"kind": "lines_present", "file": TODO, "lines": ["two"]})
    home_with("home", end)
    spoil(Path(where))
    if where != "own/seed":
        leave(capture, "home")
    result = rea("report", capture, "--format=json", "-o", "page.html")
    (task,) = json.loads(result.stdout)["tasks"]
    assert ("d.db" if spoil is drop_a_table else "n.txt") in Path("page.html").read_text()
    if where != "own/seed":
        assert [group["doubt"] for group in task["results"]["groups"]] == ["passed, yet unlike the end"]


def test_a_task_that_drops_a_table_is_reported_and_audited(milk, rea):
    capture = write_capture(SEED, SEED)
    drop_a_table(capture / "end")
    rea("draft", capture, "--force", "--name=drop", "--prompt=Drop the table b.")
    (task,) = json.loads(rea("report", capture, "--format=json").stdout)["tasks"]
    assert (task["problems"], task["audit"]["tried"] > 0) == ([], True)


def test_the_page_goes_through_a_link_and_into_a_pipe(milk, rea):
    Path("link.html").symlink_to("real.html")
    os.mkfifo("pipe")
    read = []
    (reader := threading.Thread(target=lambda: read.append(Path("pipe").read_text()), daemon=True)).start()
    for page in ("link.html", "pipe"):
        assert rea("report", milk, "-o", page).exit_code == 0
    reader.join()
    assert (Path("link.html").is_symlink(), Path("pipe").is_fifo()) == (True, True)
    assert read == [Path("real.html").read_text()]
