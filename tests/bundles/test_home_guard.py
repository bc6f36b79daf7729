"""The guard on every visible file of the home gives the same verdicts in `rea grade` and in a bundle."""

import io
import json
import zipfile

import pytest

from pytest_rea import audit_task, draft, open_case
from pytest_rea.bundles.export import export
from pytest_rea.bundles.verifier import load_verifier, verifier_rows
from pytest_rea.grading.host_names import SHIPPED_HOST
from pytest_rea.views.files import FolderFiles
from tests.bundles.support import APPLICATION, HOST, MILK, write_files

TODO, SETTINGS, CV = "Documents/todo.txt", ".config/app/app.ini", "Desktop/cv.txt"
PROMPT = 'Add "buy milk" to my list.'


def build_document(compression):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        archive.writestr("a.txt", "first\n" * 20)
    return buffer.getvalue()


OTHER_FILES = {
    CV: "Ada Lane\n",
    "Desktop/cv.txt~": "Ada\n",
    "notes.txt": "top\n",
    "Music/Live [2020]/set *1.bin": b"\0\1\2",
    "Archive/letters.zip": build_document(zipfile.ZIP_STORED),
    ".cache/app/index": "1",
}
SEED = OTHER_FILES | {TODO: "eggs\n", SETTINGS: "[view]\nwrap=false\n"}
EDITS = {
    "document": ({TODO: "eggs\nbuy milk\n"}, PROMPT, {"documents": [TODO], "state_paths": [".config/app"]}),
    "no manifest": ({TODO: "eggs\nbuy milk\n"}, PROMPT, {}),
    "top of the home": ({"list.txt": "buy milk\n"}, PROMPT, {"documents": ["list.txt"]}),
    "settings": ({SETTINGS: "[view]\nwrap=true\n"}, "Turn on wrap.", {"state_paths": [".config/app"]}),
}
# A value of None deletes the file.
DAMAGE = [
    {CV: None},
    {CV: ""},
    {CV: "Bo Lane\n"},
    {CV: None, "Desktop/old-cv.txt": "Ada Lane\n"},
    {CV: None, ".local/share/Trash/files/cv.txt": "Ada Lane\n"},
    {CV: None, "Desktop/cv.txt.bak": "Ada Lane\n"},
    {"notes.txt": None},
    {"Music/Live [2020]/set *1.bin": b"\0\1"},
    {"Untitled.txt": "stray\n"},
    {"Downloads/copy.txt": "stray\n"},
]
HARMLESS_CHANGES = [
    {},
    {"Desktop/cv.txt~": None},
    {"notes.txt~": "top\n", "Desktop/.~lock.cv.txt#": "ada"},
    {".cache/app/index": None, ".xsession-errors": "warning\n", "Desktop/.directory": "[Dolphin]\n"},
    {"Archive/letters.zip": build_document(zipfile.ZIP_DEFLATED)},
]


def write_capture(directory, seed, end, prompt=PROMPT, **manifest):
    """Write a capture with a drafted task, and return its case."""
    write_files(directory / "seed", seed)
    write_files(directory / "end", end)
    manifest = {"format": "pytest-rea.capture/1", "application": APPLICATION, "host": HOST, **manifest}
    (directory / "capture.json").write_text(json.dumps(manifest))
    (directory / "task.json").write_text(draft(open_case(directory), "edit", prompt).as_json())
    return open_case(directory)


def make_grader(case, directory):
    """Return a function that grades files directly and with an exported verify.py, and requires equal results."""
    bundle = export(case, directory / "bundle").directory
    verifier = load_verifier(bundle / "artifacts" / f"{case.task.name}-check" / "verify.py")
    homes = []

    def grade_files(files):
        homes.append(directory / f"home-{len(homes)}")
        home = write_files(homes[-1], {path: data for path, data in files.items() if data is not None})
        (home / "Templates").mkdir(parents=True)
        grade = case.grade(home)
        rows = verifier_rows(verifier, case, FolderFiles(home), SHIPPED_HOST)
        assert [row["outcome"] for row in rows] == [verdict.outcome for verdict in grade.verdicts.values()]
        assert rows[0]["score"] == grade.score
        return grade

    return grade_files


@pytest.mark.parametrize(("edit", "prompt", "manifest"), EDITS.values(), ids=EDITS)
def test_damage_anywhere_fails_and_harmless_changes_pass(tmp_path, edit, prompt, manifest):
    case = write_capture(tmp_path / "capture", SEED, SEED | edit, prompt, layouts={"end": {}}, **manifest)
    grade_files = make_grader(case, tmp_path)
    for changes in HARMLESS_CHANGES:
        grade = grade_files(SEED | edit | changes)
        assert grade.passed, grade.explain()
    for changes in DAMAGE:
        assert grade_files(SEED | edit | changes).score == 0, changes
    assert audit_task(case).survivors == []


def test_the_task_does_not_grow_with_the_home(tmp_path):
    files = {f"directory-{index}/a.txt": "a" for index in range(30)} | {f"{index}.txt": "a" for index in range(30)}
    case = write_capture(tmp_path, files | {TODO: "eggs\n"}, files | {TODO: "eggs\nbuy milk\n"})
    assert len(case.task.checks) == 4
    assert case.task.checks[-1] == {
        "id": "guard-home",
        "kind": "unchanged",
        "folder": "~",
        "ignore": ["/Documents"],
        "ignore_leftovers": True,
    }


def test_what_the_application_writes_elsewhere_may_differ_but_not_be_deleted(tmp_path):
    seed = {TODO: "eggs\n", "app.log": "1\n", "Library/index.db": "1", CV: "Ada\n"}
    end = seed | {TODO: "eggs\nbuy milk\n", "app.log": "2\n", "Output/run-1.txt": "a", "crash-20260101.txt": "b"}
    case = write_capture(tmp_path / "capture", seed, end, documents=[TODO], state_paths=["Library"])
    grade_files = make_grader(case, tmp_path)
    attempt = seed | {TODO: end[TODO], "app.log": "3\n", "Output/run-2.txt": "2", "crash-20270202.txt": "2"}
    assert grade_files(attempt | {"Library/index.db": "2"}).passed
    assert not grade_files(attempt | {"app.log": None}).passed
    assert not grade_files(attempt | {CV: None}).passed


def test_a_move_to_an_unlisted_directory_is_required(tmp_path):
    case = write_capture(tmp_path / "capture", {TODO: "eggs\n"}, {"Archive/todo.txt": "eggs\n"}, documents=[TODO])
    grade_files = make_grader(case, tmp_path)
    assert grade_files({"Archive/todo.txt": "eggs\n"}).passed
    assert not grade_files({}).passed


def test_a_file_that_the_application_names_may_have_another_name_at_the_top(tmp_path):
    case = write_capture(tmp_path / "capture", {CV: "Ada\n"}, {CV: "Ada\n", "0123456789abcdef.note": "buy milk\n"})
    grade_files = make_grader(case, tmp_path)
    attempt = {CV: "Ada\n", "fedcba9876543210.note": "buy milk\n"}
    assert grade_files(attempt).passed
    assert not grade_files(attempt | {"1111111111111111.note": "other\n"}).passed


def test_a_right_attempt_exempts_a_file_elsewhere(tmp_path):
    end = {TODO: "eggs\nbuy milk\n", CV: "Ada\n"}
    write_files(tmp_path / "capture/right/logged", end | {"session.log": "1\n"})
    case = write_capture(tmp_path / "capture", end | {TODO: "eggs\n"}, end, documents=[TODO])
    grade_files = make_grader(case, tmp_path)
    assert grade_files(end | {"session.log": "2\n"}).passed
    assert not grade_files(end | {CV: ""}).passed


def test_the_audit_reports_an_unguarded_file_and_suggests_the_guard(make_capture):
    seed, end = {TODO: "eggs\n", CV: "Ada\n"}, {TODO: "eggs\nbuy milk\n", CV: "Ada\n"}
    case = open_case(make_capture(seed=seed, end=end, manifest={"documents": [TODO]}, checks=[MILK]))
    survivors = [survivor for survivor in audit_task(case).survivors if survivor.file == CV]
    assert len(survivors) == 2
    assert {survivor.check["folder"] for survivor in survivors} == {"~"}


def test_a_check_may_read_any_visible_file_and_no_unlisted_hidden_one(make_capture):
    seed, end = {TODO: "", CV: "", ".apprc": ""}, {TODO: "", CV: "buy milk\n", ".apprc": "buy milk\n"}
    options = {"seed": seed, "end": end, "manifest": {"documents": [TODO]}}
    assert open_case(make_capture("visible", checks=[MILK | {"file": CV}], **options)).validate().passed
    with pytest.raises(Exception, match="list it under state_paths"):
        open_case(make_capture("hidden", checks=[MILK | {"file": ".apprc"}], **options)).validate()
