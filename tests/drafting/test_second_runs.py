"""A stored second run, as evidence for a draft and as a test of the task."""

import json

import pytest
from click.testing import CliRunner

from pytest_rea import open_case
from pytest_rea.cli import main
from pytest_rea.drafting.run_mismatches import list_mismatches, load_evidence
from pytest_rea.drafting.task import draft, draft_with_account
from pytest_rea.tasks.second_run import FORMAT, RECORD_FILE, compute_solution_digest, load_second_run

STATE, DOCUMENT = ".config/viewer/state.json", "Documents/plan.json"
PROMPT = "Always show the toolbar."
REASON = "it differs between two runs of the same steps"


def write_home(directory, files):
    for path, content in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text(content if isinstance(content, str) else json.dumps(content))
    return directory


def write_capture(directory, seed, end, replayed, typed_text="x", **record_fields):
    """Write a capture whose homes have the given JSON values or texts by path. `replayed` may be None."""
    solution = {"format": "pytest-rea.solution/1", "steps": [{"action": "type", "text": typed_text}]}
    write_home(directory, {"solution.json": solution})
    write_home(directory / "seed", seed)
    write_home(directory / "end", end)
    if replayed is not None:
        record = {"format": FORMAT, "solution_sha256": compute_solution_digest(solution)}
        record |= {"seed_checkpoint": "seed", "end_checkpoint": "end", **record_fields}
        write_home(directory / "replayed", replayed | {RECORD_FILE: record})
    return directory


def write_task(directory, prompt):
    """Draft the task of the capture `directory`, and return the reasons for its exemptions."""
    drafted, summary = draft_with_account(open_case(directory), "task", prompt, portable=False)
    (directory / "task.json").write_text(drafted.as_json())
    return {entry.basis for entry in summary.exempt_entries()}


def passes(directory, files):
    return open_case(directory).grade(write_home(directory / "attempt", files)).passed


def build_state(toolbar, times, **fields):
    log = [{"time": str(time), "type": 0} for time in times]
    return {STATE: {"toolbar": toolbar, "theme": "light", "font": 11, "event_log": log, **fields}}


STATE_SEED = build_state(False, [13412345678901234])
STATE_END = build_state(True, [13412345678901234, 13412345699901299], passwords_total=0, uptime=14_210)
STATE_REPLAYED = build_state(True, [13412345678901234, 13412349911111177], uptime=3077)


def test_what_varies_in_settings_is_exempt_and_the_edit_stays_required(tmp_path):
    write_capture(tmp_path, STATE_SEED, STATE_END, STATE_REPLAYED)
    assert REASON in write_task(tmp_path, PROMPT)
    times = [13412345678901234, 13412377777777777]
    assert passes(tmp_path, build_state(True, times, uptime=9999))
    assert passes(tmp_path, build_state(True, [*times, 13412388888888888], uptime=9999, passwords_total=0))
    assert not passes(tmp_path, build_state(False, times, uptime=9999))
    assert not passes(tmp_path, build_state(True, times, uptime=9999, theme="dark"))


def test_pytest_fails_a_task_that_its_second_run_does_not_pass(tmp_path, pytester):
    write_task(write_capture(tmp_path, STATE_SEED, STATE_END, None), PROMPT)
    pytester.runpytest(tmp_path, "-k", "not draft").assert_outcomes(passed=1)

    write_capture(tmp_path, STATE_SEED, STATE_END, STATE_REPLAYED)
    result = pytester.runpytest(tmp_path, "-k", "not draft")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*solution.json does not solve the task: its second run*"])
    assert CliRunner().invoke(main, ["validate", str(tmp_path)]).exit_code == 1

    write_task(tmp_path, PROMPT)
    pytester.runpytest(tmp_path, "-k", "not draft").assert_outcomes(passed=2)


@pytest.mark.parametrize(
    ("end_fields", "replayed_fields"),
    [
        pytest.param({"toolbar": True}, {}, id="the only edit"),
        pytest.param({"toolbar": True, "theme": "dark"}, {"toolbar": True}, id="one of two edits"),
        pytest.param({"toolbar": True, "font": 14}, {"toolbar": True, "font": 13}, id="a click too few"),
        pytest.param({"toolbar": True, "font": 0}, {"toolbar": True}, id="a zero"),
        pytest.param({"toolbar": True, "muted": False}, {"toolbar": True}, id="a new switch"),
        pytest.param({"toolbar": True}, {"toolbar": True, "theme": "dark"}, id="a stray click"),
        pytest.param({"toolbar": True, "port": 8080}, {"toolbar": True, "port": 8008}, id="a typed number"),
        pytest.param({"colour": 16711680}, {"colour": 65280}, id="a large number that is the only edit"),
        pytest.param({"retries": 0}, {}, id="a new zero that is the only edit"),
    ],
)
def test_a_run_that_misses_a_setting_is_no_evidence(tmp_path, end_fields, replayed_fields):
    seed = {"toolbar": False, "theme": "light", "font": 11}
    homes = [{STATE: seed | fields} for fields in ({}, end_fields, replayed_fields)]
    write_capture(tmp_path, *homes, typed_text="8080\n")
    assert list_mismatches(load_second_run(open_case(tmp_path)))
    assert REASON not in write_task(tmp_path, "Set my preferences.")
    assert "does not solve the task" in load_second_run(open_case(tmp_path)).explain_failure()


def build_plan(*new_items, old_code="a1b2c3d4e5"):
    items = [{"title": "Dig", "code": old_code, "due": "2027-03-01T09:00:00"}, *new_items]
    return {DOCUMENT: {"items": items}}


def build_item(code, title="Sow", due="2027-04-01T09:00:00"):
    return {"title": title, "code": code, "due": due}


def test_a_generated_value_is_exempt_only_in_the_new_record(tmp_path):
    write_capture(tmp_path, build_plan(), build_plan(build_item("k3x9w2q7zz")), build_plan(build_item("p8m1t4r6yy")))
    assert REASON in write_task(tmp_path, 'Add "Sow", due on 1 April 2027 at 9:00.')
    assert passes(tmp_path, build_plan(build_item("b5n5v5c5xx")))
    assert not passes(tmp_path, build_plan(build_item("b5n5v5c5xx", title="Saw")))
    assert not passes(tmp_path, build_plan(build_item("b5n5v5c5xx", due="2027-04-02T09:00:00")))
    assert not passes(tmp_path, build_plan(build_item("b5n5v5c5xx"), old_code="z9y8x7w6v5"))


def test_the_audit_accepts_what_varies_unless_the_run_differed(tmp_path):
    homes = [{STATE: {"toolbar": False}}, *({STATE: {"toolbar": True, "load": load}} for load in (14_210, 3077))]
    write_task(write_capture(tmp_path, *homes), PROMPT)
    assert CliRunner().invoke(main, ["audit", str(tmp_path)]).exit_code == 0
    write_capture(tmp_path, *homes, differs=True)
    assert CliRunner().invoke(main, ["audit", str(tmp_path)]).exit_code == 1


def test_a_value_that_the_prompt_states_stays_required(tmp_path):
    write_capture(tmp_path, build_plan(), build_plan(build_item("k3x9w2q7zz")), build_plan(build_item("p8m1t4r6yy")))
    write_task(tmp_path, 'Add "Sow" with the code k3x9w2q7zz.')
    assert not passes(tmp_path, build_plan(build_item("b5n5v5c5xx")))


@pytest.mark.parametrize(
    "replayed",
    [
        pytest.param(build_plan(), id="not saved"),
        pytest.param(build_plan(build_item("k3x9w2q7zz", title="Sw")), id="a lost key"),
        pytest.param(build_plan(build_item("k3x9w2q7z")), id="a lost key in a typed code"),
        pytest.param(build_plan(build_item("k3x9w2q7zz", due="2027-04-08T09:00:00")), id="another day"),
        pytest.param(build_plan(build_item("k3x9w2q7zz")) | {"Documents/Untitled.txt": "Sow"}, id="another file"),
        pytest.param({}, id="a lost file"),
    ],
)
def test_a_run_that_differs_in_a_document_is_no_evidence(tmp_path, replayed):
    write_capture(tmp_path, build_plan(), build_plan(build_item("k3x9w2q7zz")), replayed, "Sow\tk3x9w2q7zz")
    assert list_mismatches(load_second_run(open_case(tmp_path)))


def test_a_time_in_a_line_of_text_is_exempt(tmp_path):
    def build_log(line):
        return {"Documents/log.txt": f"Visitors\n{line}\n"}

    seed = {"Documents/log.txt": "Visitors\n"}
    write_capture(tmp_path, seed, build_log("Ada\nticket 7c1e9b42d0"), build_log("Ada\nticket 0f3a5d88c1"), "Ada\n")
    write_task(tmp_path, 'Sign in "Ada".')
    assert passes(tmp_path, build_log("Ada\nticket 91b2c3d4e5"))
    assert not passes(tmp_path, build_log("Ida\nticket 91b2c3d4e5"))


def test_a_run_of_another_solution_is_no_evidence(tmp_path):
    write_capture(tmp_path, STATE_SEED, STATE_END, STATE_REPLAYED)
    write_task(tmp_path, PROMPT)
    solution = tmp_path / "solution.json"
    solution.write_text(json.dumps(json.loads(solution.read_text()), indent=4))
    assert load_evidence(open_case(tmp_path))

    solution.write_text(solution.read_text().replace('"x"', '"y"'))
    assert load_evidence(open_case(tmp_path)) is None
    assert any("the draft does not use it" in note for note in draft(open_case(tmp_path), "task", PROMPT).notes)
    assert "replay it with: rea calibrate" in load_second_run(open_case(tmp_path)).explain_failure()


def test_a_run_that_was_cut_short_fails_the_task(tmp_path):
    write_capture(tmp_path, STATE_SEED, STATE_END, STATE_END, error="viewer was killed by signal 11")
    write_task(tmp_path, PROMPT)
    assert load_evidence(open_case(tmp_path)) is None
    assert "killed by signal 11" in load_second_run(open_case(tmp_path)).explain_failure()


def test_a_damaged_record_is_explained(tmp_path):
    write_capture(tmp_path, STATE_SEED, STATE_END, STATE_REPLAYED, solution_sha256=7)
    result = CliRunner().invoke(main, ["draft", str(tmp_path), "--name", "task", "--prompt", PROMPT])
    assert result.exit_code == 2
    assert "solution_sha256" in result.output
    assert "rea calibrate" in result.output
