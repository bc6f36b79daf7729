"""The draft as a whole, its notes, and the command."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main
from pytest_rea.describe.description import describe, portable_checks
from pytest_rea.tasks.case import open_case
from tests.describe.drafting import EXAMPLES, checks, draft_of, draft_of_homes, notes, write_capture

REA_CAPTURE = Path(__file__).parents[1] / "data/rea-capture"
DCONF = ".config/dconf/user"
APP = {"application": {"title": "Pad", "command": ["pad"], "window_class": "Pad"}, "documents": ["Documents/a.txt"]}
DOCUMENT = {"Documents/a.txt": "one\n"}


def rea(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_the_envelope_and_its_result(tmp_path):
    write_capture(tmp_path, DOCUMENT, {"Documents/a.txt": "one\ntwo\n"}, **APP)
    output = rea("describe-desktop-application-task", tmp_path, "--format", "json").stdout
    assert rea("describe", tmp_path, "--format", "json").stdout == output
    envelope = json.loads(output)
    assert [envelope[key] for key in ("operation", "predicate_type", "confidence", "authority", "environment")] == [
        "describe_desktop_application_task",
        "rea.desktop-application-task-draft",
        "inferred",
        "analyst-inference",
        None,
    ]
    assert envelope["parameters"] == dict.fromkeys(("capture_evidence_id", "seed_checkpoint", "end_checkpoint"))
    result = envelope["normalized_result"]
    assert list(result) == ["application", "owned_paths", "checkpoints", "files", "task", "guards", "notes"]
    assert result["application"] == {"environment": "pad", "title": "Pad", "window_class": "Pad"}
    assert (result["owned_paths"], result["checkpoints"]) == (["Documents"], {"baseline": "seed", "final": "end"})
    assert result["files"][0]["baseline"] == {
        **{"checkpoint": "seed", "present": True, "format": "text", "view_cut": False, "view_error": None},
        "view": {"lines": ["one"], "line_count": 1, "truncated": False},
    }
    assert result["task"]["name"] == "change"
    assert result["task"]["checks"] == [
        {"id": "check-1", "kind": "lines_present", "file": "Documents/a.txt", "lines": ["two"]}
    ]
    (tmp_path / "task.json").write_text(json.dumps(result["task"]))
    assert "placeholder" in rea("validate", tmp_path).output


def test_other_checkpoints_and_both_refusals(tmp_path):
    write_capture(tmp_path, DOCUMENT, {"Documents/a.txt": "three\n"}, checkpoints=["seed", "middle", "end"])
    shutil.copytree(tmp_path / "seed", tmp_path / "middle")
    (tmp_path / "middle/Documents/a.txt").write_text("two\n")
    assert checks(describe(open_case(tmp_path, end_checkpoint="middle")))[0] == ("lines_present", ["two"])
    assert checks(describe(open_case(tmp_path, seed_checkpoint="middle")))[1] == ("lines_absent", ["two"])
    unknown = rea("describe", tmp_path, "--seed-checkpoint", "noon")
    backwards = rea("describe", tmp_path, "--seed-checkpoint", "end", "--end-checkpoint", "middle")
    assert (unknown.exit_code, backwards.exit_code) == (1, 1)
    assert "noon" in unknown.stderr
    assert "comes before" in backwards.stderr


def test_views_are_cut():
    final = draft_of("[]", json.dumps(["x" * 3000, {str(n): n for n in range(300)}, *range(300)]), "a.json")["files"][
        0
    ]["final"]
    assert (final["view"][0], len(final["view"][1]), len(final["view"]), final["view_cut"]) == (
        "x" * 2000 + "…",
        200,
        200,
        True,
    )


def test_state_is_drafted_only_where_no_document_changed():
    seed, state = DOCUMENT | {".pad/a.json": '{"k": 1}'}, {".pad/a.json": '{"k": 2}'}
    both = draft_of_homes(seed, {"Documents/a.txt": "two\n", "Documents/a.txt~": "one\n"} | state)
    assert [(file["role"], "view" in file["final"]) for file in both["files"]] == [
        ("application_state", False),
        ("document", True),
        ("supporting", False),
    ]
    assert {check["file"] for check in both["task"]["checks"]} == {"Documents/a.txt"}
    assert checks(draft_of_homes(seed, DOCUMENT | state)) == [("value_equals", "/k", 2)]


def test_no_change_also_where_only_the_bytes_differ():
    for draft in (draft_of("<r/>", "<r/>"), draft_of('<r a="1" b="2"/>', "<r b='2' a='1'></r>")):
        assert (draft["files"], list(notes(draft))) == ([], ["no_change"])


def test_unowned_changes_list_five_files_and_services_last():
    others = {".cache/x": "", **{f"Other/{n}": "" for n in range(4)}, ".config/pulse/y": ""}
    note = notes(draft_of_homes(DOCUMENT, DOCUMENT | others, **APP))["unowned_changes"]
    assert [file["role"] for file in note["files"]] == ["unrelated"] * 4 + ["shared_desktop"]
    assert note["more"] == 1


def test_no_document():
    assert list(notes(draft_of_homes({".pad/a": "1"}, {".pad/a": "1"}))) == ["no_change", "no_document"]


@pytest.fixture
def dconf_draft(tmp_path, require_programs):
    require_programs("dconf")

    def compiled(keys):
        (tmp_path / "keys").mkdir(exist_ok=True)
        (tmp_path / "keys/all").write_text(keys)
        subprocess.run(["dconf", "compile", tmp_path / "user", tmp_path / "keys"], check=True)
        return DOCUMENT | {DCONF: (tmp_path / "user").read_bytes()}

    keys = "[org/x/Pad/view]\nwrap={}\n[org/x/other]\nsize={}\n"
    return lambda *end: draft_of_homes(compiled(keys.format("true", 1)), compiled(keys.format(*end)), **APP)


@pytest.mark.desktop
def test_the_applications_dconf_keys_are_uncheckable(dconf_draft):
    [note] = dconf_draft("false", 1)["notes"]
    assert (note["code"], note["files"][0]["file"]) == ("uncheckable_changes", DCONF)
    assert list(notes(dconf_draft("true", 2))) == ["unowned_changes"]


@pytest.mark.desktop
def test_a_damaged_dconf_database_is_unread_and_not_empty(require_programs):
    require_programs("dconf")
    draft = draft_of_homes(DOCUMENT, DOCUMENT | {DCONF: b"GVariant cut short"}, **APP)
    assert list(notes(draft)) == ["unreadable_changes"]


def test_without_dconf_the_change_is_unreadable(monkeypatch):
    monkeypatch.setenv("REA_DCONF_COMMAND", "no-such-dconf")
    database = (EXAMPLES / "add-milk/end" / DCONF).read_bytes()
    [note] = draft_of_homes(DOCUMENT, DOCUMENT | {DCONF: database}, **APP)["notes"]
    assert note["code"] == "unreadable_changes"
    assert all(words in note["error"] for words in ("no-such-dconf", "dconf-cli", "REA_DCONF_COMMAND"))


def rea_capture(folder, edit):
    """REA's own capture, with what its later checkpoints recorded replaced by `edit`."""
    shutil.copytree(REA_CAPTURE, folder / "capture")
    envelope = json.loads((REA_CAPTURE / "capture.json").read_text())
    result = envelope["normalized_result"]
    for checkpoint in result["state"]["checkpoints"]:
        checkpoint["changes"] = []
    edit(result["state"]["checkpoints"][-1], result["host"]["home"])
    (folder / "capture/capture.json").write_text(json.dumps(envelope))
    return describe(open_case(folder / "capture"))


def test_reas_own_capture_names_where_each_version_was_recorded():
    draft = describe(open_case(REA_CAPTURE))
    assert draft["checkpoints"] == {"baseline": "baseline", "final": "exit"}
    [todo] = [file for file in draft["files"] if file["file"] == "Documents/todo.txt"]
    recorded = json.loads((REA_CAPTURE / "capture.json").read_text())["normalized_result"]["state"]["checkpoints"]
    saves = [at["name"] for at in recorded if any(change["path"].endswith("/todo.txt") for change in at["changes"])]
    assert (todo["baseline"]["checkpoint"], todo["final"]["checkpoint"]) == ("baseline", saves[-1])
    assert checks(draft) == [("file_absent",), ("lines_present", ["buy milk"])]


def test_an_incomplete_checkpoint_is_never_no_change(tmp_path):
    assert list(notes(rea_capture(tmp_path / "whole", lambda *_: None))) == ["no_change"]
    assert list(notes(rea_capture(tmp_path, lambda last, _: last.update(truncated=True)))) == ["unreadable_changes"]


def test_a_dconf_database_without_kept_bytes_is_unread(tmp_path):
    def edit(last, home):
        after = {"type": "file", "size": 9, "mode": 420, "mtime_ns": "1", "sha256": None}
        flags = {"in_state_directory": False, "opened_by_application": False}
        last["changes"] = [{"path": f"{home}/{DCONF}", "kind": "created", "before": None, "after": after, **flags}]

    assert "did not keep" in notes(rea_capture(tmp_path, edit))["unreadable_changes"]["error"]


def test_people_get_changes_then_checks_then_notes_with_noise_folded(tmp_path):
    page = '<r><zoom v="{0}"/><title>{1}</title><g/><g/>{2}</r>'
    write_capture(tmp_path, {"D/a.xml": page.format(1, "Old", "")}, {"D/a.xml": page.format(2, "New\x9b", "<g/>")})
    output = rea("describe", tmp_path).stdout
    parts = ['"Old" -> "New\\u009b"', "1 view_state", "Suggested checks", "check-1", "Notes", "by_position: D/a.xml"]
    assert [output.index(part) for part in parts] == sorted(map(output.index, parts))
    assert "zoom" not in output
    assert "zoom" in rea("describe", tmp_path, "--show-noise").stdout


def test_portable_checks_fit_a_task_that_validates(tmp_path):
    def home(letter):
        return {f"D/{n}.txt": f"first line\n{letter}{n}\n" for n in range(14)}

    drafted, _ = portable_checks(open_case(write_capture(tmp_path, home("a"), home("b"))))
    assert [check["id"] for check in drafted[27:]] == ["check-28", "guard-1", "guard-2", "guard-3", "guard-4"]
    (tmp_path / "task.json").write_text(json.dumps({"name": "edit", "prompt": "Edit.", "checks": drafted}))
    assert open_case(tmp_path).validate().passed
