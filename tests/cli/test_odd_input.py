"""Captures and terminals that are not as we would have them."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main
from tests.captures.support import MILK, TODO, copy_rea_capture, manifest, write_case, write_files
from tests.grading.support import database, zipped

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'1' * 64}\nsize 12\n"
MOUSEPAD = {"title": "Mousepad", "package": "mousepad", "command": ["mousepad"], "window_class": "Mousepad"}


@pytest.fixture
def rea(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("pointers", "command"),
    [
        ([f"seed/{TODO}"], "validate ."),
        ([f"end/{TODO}"], "grade end --capture ."),
        ([f"end/{TODO}"], f"inspect end/{TODO}"),
        ([f"end/{TODO}"], "audit ."),
        ([f"seed/{TODO}", f"end/{TODO}"], "draft . --name a --prompt Edit. -o -"),
        ([f"seed/{TODO}", f"end/{TODO}"], "describe ."),
        (["seed/Documents/photo.png", "end/Documents/photo.png"], "export . out --task task.json"),
        (["solution.json"], "export . out --task task.json"),
        (["task.json"], "validate ."),
        (["capture.json"], "validate ."),
    ],
)
def test_a_git_lfs_pointer_is_named(rea, tmp_path, pointers, command):
    write_case(tmp_path, files={"capture.json": manifest(application=MOUSEPAD)} | dict.fromkeys(pointers, POINTER))
    assert "git lfs pull" in rea(*command.split()).output


def test_a_git_lfs_pointer_in_reas_content_is_named(rea, tmp_path):
    for file in (copy_rea_capture(tmp_path) / "content").iterdir():
        file.write_text(POINTER.replace("\n", "\r\n"))
    assert "git lfs pull" in rea("validate", ".").output


def test_a_text_that_quotes_a_git_lfs_pointer_is_text(rea, tmp_path):
    write_case(tmp_path, files={f"end/{TODO}": POINTER + "buy milk\n"})
    assert rea("validate", ".").exit_code == 0


def test_a_terminal_that_is_not_utf_8_gets_escapes(tmp_path):
    write_case(tmp_path, MILK | {"lines": ["né 牛乳"]})

    def printed(*arguments):
        command = [sys.executable, "-m", "pytest_rea", *arguments]
        done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "latin-1"})
        assert (done.returncode, done.stderr) == (1, b"")
        return done.stdout.decode("latin-1")

    assert r"né \u725b\u4e73" in printed("validate", tmp_path)
    assert "né 牛乳" in str(json.loads(printed("validate", tmp_path, "--format", "json")))


def oversized(path):
    with path.open("wb") as file:
        file.truncate(65 << 20)


ODD_FILES = {
    "nothing": lambda path: None,
    "a text": lambda path: path.write_text("notes\n"),
    "a folder": lambda path: write_files(path, {"inner.txt": "notes\n"}),
    "a pipe": os.mkfifo,
    "too large": oversized,
    "a link out": lambda path: path.symlink_to(__file__),
    "a link to nothing": lambda path: path.symlink_to("nothing"),
    "two tables": lambda path: path.write_bytes(database("CREATE TABLE a (x); CREATE TABLE b (y)")),
    "one table": lambda path: path.write_bytes(database("CREATE TABLE a (x)")),
}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("two tables", "one table"),
        ("a text", "a folder"),
        ("a folder", "a text"),
        ("too large", "too large"),
        ("a link out", "a link out"),
        ("a link to nothing", "a link to nothing"),
        ("a link to nothing", "a text"),
        ("nothing", "a pipe"),
    ],
)
def test_a_task_is_audited_whatever_lies_beside_its_document(rea, tmp_path, before, after):
    write_case(tmp_path)
    ODD_FILES[before](tmp_path / "seed/Documents/other")
    ODD_FILES[after](tmp_path / "end/Documents/other")
    assert "score" in rea("audit", ".").output


def test_a_draft_that_needs_a_name_that_is_not_utf_8_says_so(rea, tmp_path):
    write_case(tmp_path, files={os.fsdecode(b"end/Documents/caf\xe9.txt"): "menu\n"})
    result = rea("draft", ".", "--name", "a", "--prompt", "Save the menu.", "-o", "-")
    assert r"caf\udce9.txt' was added, and a task can name no file whose name is not UTF-8" in result.output
    result = rea("draft", ".", "--name", "a", "--prompt", os.fsdecode(b"Save the caf\xe9 menu."), "-o", "-")
    assert (result.exit_code, "is not Unicode text" in result.output) == (1, True)


def test_an_edit_at_the_deepest_level_of_json_is_drafted_or_refused(rea, tmp_path):
    nested = '{"a":' * 499 + '"WORD"' + "}" * 499
    write_files(tmp_path, {f"{state}/Documents/a.json": nested.replace("WORD", state) for state in ("seed", "end")})
    result = rea("draft", ".", "--name", "a", "--prompt", 'Set it to "end".')
    assert "wrote task.json" in result.output or "nested too deeply to draft" in result.output


def test_an_archive_whose_entry_lost_its_view_is_audited(rea, tmp_path):
    archives = {"seed/Documents/a.zip": zipped({"a": "<a/>"}), "end/Documents/a.zip": zipped({"a": b"\0"})}
    write_case(tmp_path, {"kind": "matches_end", "file": "Documents/a.zip"}, files=archives)
    assert "score" in rea("audit", ".").output


def test_names_in_a_home_are_utf_8_whatever_the_locale(tmp_path):
    file = "Documents/牛.txt"
    files = {f"seed/{file}": "", f"end/{file}": "buy milk\n"}
    capture = write_case(tmp_path / "tâche", MILK | {"file": file}, files=files)
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "pytest_rea", "grade", capture / "end", "--capture", capture]
    done = subprocess.run(command, capture_output=True, env=ascii_locale)
    assert (done.returncode, done.stderr) == (0, b"")
