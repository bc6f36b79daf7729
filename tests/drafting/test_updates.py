import json

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main

FILE = "Documents/s.json"
SEED = {"title": "a", "size": 1, "theme": "x", "count": 2}
END = SEED | {"title": "b"}
GUARD = "guard-rest-of-s"


class Author:
    def __init__(self, folder):
        self.folder, self.file = folder, folder / "task.json"
        self.add("seed", SEED)
        self.add("end", END)
        self.rea("--name=titles", '--prompt=Set the title to "b".')

    def add(self, home, values):
        (self.folder / home / FILE).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / home / FILE).write_text(json.dumps(values))

    def rea(self, *arguments):
        return CliRunner().invoke(main, ["draft", str(self.folder), *arguments], catch_exceptions=False)

    def update(self, *arguments):
        return json.loads(self.rea("--update", "--yes", "--format=json", *arguments).stdout)

    @property
    def checks(self):
        return {check["id"]: check for check in json.loads(self.file.read_text())["checks"]}

    def write(self, checks, **fields):
        self.file.write_text(json.dumps(json.loads(self.file.read_text()) | {"checks": list(checks)} | fields))

    def edit(self, check_id, **fields):
        self.write((self.checks | {check_id: self.checks[check_id] | fields}).values())

    def lose_the_base(self):
        (self.folder / ".task.drafted.json").unlink()


@pytest.fixture
def author(tmp_path):
    return Author(tmp_path)


@pytest.mark.parametrize("base", ["kept", "inferred"])
def test_a_right_attempt_loosens_an_edited_task_and_the_edits_stay(author, base):
    own = {"id": "guard-there", "kind": "file_present", "file": FILE}
    author.edit("title", id="the-title", weight=3)
    author.edit(GUARD, ignore=["/size"])
    author.write([*author.checks.values(), own], name="renamed")
    expected = author.checks | {GUARD: author.checks[GUARD] | {"ignore": ["/size", "/theme"]}}
    author.add("right/themed", END | {"theme": "y"})
    if base == "inferred":
        author.lose_the_base()
    found = author.update()
    assert (found["base"], found["mended"], found["conflicts"]) == (base, ["right/themed"], [])
    assert (author.checks, found["task"]["name"]) == (expected, "renamed")
    assert author.update()["diff"] == ""


def test_the_difference_is_shown_and_nothing_is_written_unasked(author):
    author.add("right/themed", END | {"theme": "y"})
    before = {file: file.read_bytes() for file in author.folder.glob("*.json")}
    result = author.rea("--update")
    assert (result.exit_code, '+        "/theme"' in result.stdout) == (1, True)
    assert {file: file.read_bytes() for file in author.folder.glob("*.json")} == before
    assert author.rea("--update", "--yes").exit_code == 0


def test_an_end_that_was_recorded_again_reaches_the_checks(author):
    author.edit("title", weight=3)
    author.add("end", END | {"title": "c"})
    author.write(author.checks.values(), prompt='Set the title to "c".')
    author.update()
    assert (author.checks["title"]["value"], author.checks["title"]["weight"]) == ("c", 3)


def test_a_handwritten_task_gains_directory_guards_and_the_check_that_a_wrong_attempt_needs(author):
    author.write([{"kind": "value_equals", "file": FILE, "pointer": "/title", "value": "b"}])
    author.lose_the_base()
    author.add("wrong/damaged", END | {"count": 3})
    found = author.update()
    assert (found["mended"], [check.get("id") for check in found["task"]["checks"]]) == (
        ["wrong/damaged"],
        [None, "guard-files-in-documents", "guard-home", GUARD],
    )


@pytest.mark.parametrize(
    ("edit", "attempt", "values"),
    [
        ({"kind": "unchanged", "except": ["/title", "/count"]}, "wrong/damaged", {"count": 3}),
        ({"kind": "value_equals", "pointer": "/theme", "value": "x"}, "right/themed", {"theme": "y"}),
    ],
)
def test_an_edit_that_a_label_contradicts_goes_only_when_the_author_says_so(author, edit, attempt, values):
    author.write((author.checks | {GUARD: {"id": GUARD, "file": FILE} | edit}).values())
    edited = author.checks
    author.add(attempt, END | values)
    result = author.rea("--update", "--yes")
    assert (result.exit_code, f"--take-draft {GUARD}" in result.stdout, author.checks) == (1, True, edited)
    assert author.update("--take-draft", GUARD)["mended"] == [attempt]


def test_a_result_that_would_not_validate_is_not_written(author):
    author.edit("title", value="z")
    author.add("right/themed", END | {"theme": "y"})
    edited = author.file.read_bytes()
    result = author.rea("--update", "--yes")
    assert (result.exit_code, "does not pass on the end" in result.stderr) == (1, True)
    assert author.file.read_bytes() == edited


def test_a_result_that_would_misgrade_another_attempt_is_not_written(author):
    author.add("wrong/both", END | {"theme": "y", "size": 2})
    author.edit(GUARD, ignore=["/size"])
    author.add("right/themed", END | {"theme": "y"})
    edited = author.file.read_bytes()
    result = author.rea("--update", "--yes")
    assert (result.exit_code, "wrong/both passes" in result.stderr, author.file.read_bytes()) == (1, True, edited)


@pytest.mark.parametrize(
    "arguments", [["--update", "--force"], ["--update", "--take-draft=none"], ["--yes"], ["--name=x"]]
)
def test_bad_usage(author, arguments):
    assert author.rea(*arguments).exit_code == 2


def test_a_portable_draft_drops_the_base_of_the_task_that_it_replaces(author):
    author.rea("--name=titles", "--prompt=Retitle it.", "--portable", "--force")
    assert author.update()["base"] == "inferred"
