"""The accessibility trees of real applications. Each test clicks at a position that the tree reports."""

import io
import time
from contextlib import contextmanager
from typing import NamedTuple

import openpyxl
import pytest

from pytest_rea.desktop.accessibility.elements import HEADER
from pytest_rea.desktop.accessibility.tree import read_accessibility_tree
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.playback import perform_step
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import Step

pytestmark = pytest.mark.desktop


class Row(NamedTuple):
    tag: str
    name: str
    text: str
    states: str
    description: str
    position: str
    size: str


@pytest.fixture
def start_session(desktop, require_programs):
    @contextmanager
    def start(command, files):
        require_programs("/usr/libexec/at-spi-bus-launcher", command[0])
        with Session(Launch(command, files, maximized=True, accessibility=True)) as session:
            yield session

    return start


def read_rows(session):
    header, *lines = read_accessibility_tree(session).splitlines()
    assert header == HEADER
    return [Row(*line.split("\t")) for line in lines]


def find_row(rows, **fields):
    return next(row for row in rows if fields.items() <= row._asdict().items())


def click_row(session, row):
    x, y, width, height = (int(number) for pair in (row.position, row.size) for number in pair.strip("()").split(","))
    perform_step(session.driver, Step("click", {"x": x + width // 2, "y": y + height // 2}))


def test_gtk_menus_and_dialogs(start_session):
    with start_session(["mousepad", "notes.txt"], {"notes.txt": b"a\tb\nc"}) as session:
        rows = read_rows(session)
        assert find_row(rows, tag="text").text == r"a\tb\nc"
        assert "menu-item" not in {row.tag for row in rows}
        click_row(session, find_row(rows, name="File"))
        click_row(session, find_row(read_rows(session), name="Save As..."))
        rows = read_rows(session)
        assert rows[0].name == "Save As"
        assert find_row(rows, text="notes.txt", states="focused")
        assert r"a\tb\nc" not in {row.text for row in rows}


def test_a_stopped_application_or_bus_does_not_block(start_session, monkeypatch):
    monkeypatch.setattr("pytest_rea.desktop.accessibility.bus.REPLY_TIMEOUT_SECONDS", 0.5)
    with start_session(["mousepad"], {}) as session:
        (editor,) = [process for process in session.processes() if process.name() == "mousepad"]
        editor.suspend()
        start_time = time.monotonic()
        assert [row[:2] for row in read_rows(session)] == [("truncated", "an application is not responding")]
        assert time.monotonic() - start_time < 10
        editor.resume()
        monkeypatch.undo()
        assert find_row(read_rows(session), name="File")

        monkeypatch.setattr("pytest_rea.desktop.accessibility.tree.MAX_TREE_LENGTH", 200)
        assert read_rows(session)[-1][:2] == ("truncated", "the tree exceeds 200 characters")

        (bus,) = [process for process in session.processes() if "accessibility.conf" in " ".join(process.cmdline())]
        bus.kill()
        assert read_rows(session)[-1][:2] == ("truncated", "the accessibility bus is closed")
        editor.suspend()
    assert not editor.is_running()


def test_calc_lists_the_cells_on_screen(start_session):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    workbook.active["C5"] = "pears"
    workbook.active["C900"] = "hidden"
    workbook.save(buffer)
    with start_session(["localc", "fruit.xlsx"], {"fruit.xlsx": buffer.getvalue()}) as session:
        perform_step(session.driver, Step("key", {"keys": ["Escape"]}))
        click_row(session, find_row(read_rows(session), tag="table-cell", text="pears"))
        rows = read_rows(session)
        assert "focused" in find_row(rows, name="C5").states
        assert {"hidden", "truncated"}.isdisjoint(field for row in rows for field in row)


def test_chromium_lists_the_visible_part_of_a_page(start_session):
    controls = "<input type=checkbox aria-label=Agree><select><option>Small<option selected>Large</select>"
    page = controls + "".join(f"<p>line {index}</p>" for index in range(200))
    with start_session(["chromium", "--no-sandbox", "--no-first-run", "a.html"], {"a.html": page.encode()}) as session:
        click_row(session, find_row(read_rows(session), name="Agree", states=""))
        rows = read_rows(session)
        assert "checked" in find_row(rows, name="Agree").states
        assert find_row(rows, tag="combo-box").text == "Large"
        assert [row.text for row in rows if row.text in ("line 0", "line 199")] == ["line 0"]


def test_qt(start_session):
    with start_session(["featherpad", "notes.txt"], {"notes.txt": b"eggs"}) as session:
        rows = read_rows(session)
        assert find_row(rows, text="eggs")
        click_row(session, find_row(rows, tag="push-button", name="New"))
        assert [row.tag for row in read_rows(session)].count("page-tab") == 2
