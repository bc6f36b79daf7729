"""`rea import`, later runs of it, and the other commands on what it writes."""

import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pytest_rea import ReaError, open_case, open_environment
from pytest_rea.cli import main
from tests.importers.checkouts import GOLD, NOTES, PROMPT, RULE_EVALUATOR, SEED, build_step, read_json


def run_rea(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def read_tree(directory):
    return {path: (path.read_bytes(), path.stat().st_ino) for path in directory.rglob("*") if path.is_file()}


@pytest.fixture
def mixed_checkout(checkout):
    checkout.add_definition("broken").write_text('{"id": "broken", "instr')
    checkout.add_definition("solved", gold=SEED)
    checkout.add_definition("sound")
    checkout.add_definition("unrecorded", evaluator=RULE_EVALUATOR)
    return checkout


def test_every_definition_is_reported(mixed_checkout):
    arguments = ["import", "osworld", mixed_checkout.source, mixed_checkout.output_directory, "--jobs", 2]
    result = run_rea(*arguments, "--format", "json")
    assert result.exit_code == 0
    assert [(task["id"], task["status"], len(task["problems"])) for task in json.loads(result.stdout)["tasks"]] == [
        ("broken", "unsupported", 1),
        ("solved", "inconsistent", 1),
        ("sound", "imported", 0),
        ("unrecorded", "needs_recording", 0),
    ]
    files = read_tree(mixed_checkout.output_directory)
    counts = "4 definitions: 1 imported, 1 needs_recording, 1 inconsistent, 1 unsupported\n"
    assert run_rea(*arguments).stdout.endswith(counts)
    assert read_tree(mixed_checkout.output_directory) == files


def test_only_a_sound_task_passes_under_pytest(mixed_checkout):
    mixed_checkout.import_tasks()
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    result = subprocess.run(command, cwd=mixed_checkout.output_directory, capture_output=True, text=True, check=False)
    assert result.returncode == 0
    assert "tasks: 1 ok, 1 skipped, 1 xfailed" in result.stdout


def test_only_a_sound_task_is_listed_as_valid(mixed_checkout):
    mixed_checkout.import_tasks()
    tasks = json.loads(run_rea("list", mixed_checkout.output_directory, "--validate", "--format", "json").stdout)[
        "tasks"
    ]
    assert {task["name"]: task["valid"] for task in tasks} == {"solved": False, "sound": True, "unrecorded": False}
    assert "no visible value differs" in run_rea("validate", mixed_checkout.output_directory / "solved").output
    assert {task["application"] for task in tasks} == {"Mousepad"}


@pytest.mark.parametrize("source_name", ["absent", "source/assets", "out"])
def test_a_source_without_definitions_is_bad_input(checkout, tmp_path, source_name):
    checkout.output_directory.mkdir()
    result = run_rea("import", "osworld", tmp_path / source_name, checkout.output_directory)
    assert result.exit_code == 2
    assert source_name in result.stderr


def test_definitions_with_one_id_keep_their_directories(checkout):
    checkout.add_definition(directory_name="b", evaluator=RULE_EVALUATOR)
    first = checkout.import_task()
    checkout.add_definition(directory_name="a", evaluator=RULE_EVALUATOR)
    added, kept = checkout.import_tasks()
    assert kept == first
    assert read_json(added, "task.json")["name"] == added.directory.name != kept.directory.name


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_changed_source_replaces_only_an_unedited_capture(checkout, is_edited):
    checkout.add_definition(gold=None)
    seed_file = checkout.import_task().directory / "seed/Desktop/notes.txt"
    if is_edited:
        seed_file.write_text("buy rice\n")
    checkout.add_definition()
    task = checkout.import_task()
    assert (task.status, seed_file.read_text()) == (
        ("needs_recording", "buy rice\n") if is_edited else ("imported", SEED)
    )
    assert ("the capture was edited and is kept" in "".join(task.problems)) == is_edited


def test_a_directory_of_the_authors_is_not_overwritten(checkout):
    checkout.add_definition()
    (checkout.output_directory / "milk").mkdir(parents=True)
    task = checkout.import_task()
    assert (task.status, list(checkout.output_directory.rglob("*"))) == (
        "unsupported",
        [checkout.output_directory / "milk"],
    )


def test_a_draft_takes_the_imported_prompts_once_there_is_an_end(checkout):
    phases = [{"instruction": "Update my notes.", "trigger": {"type": "agent_asks"}}, {"instruction": PROMPT}]
    checkout.add_definition(phases=phases, evaluator=RULE_EVALUATOR)
    directory = checkout.import_task().directory
    assert f"run rea capture {directory} --as end" in run_rea("draft", directory).stderr
    shutil.copytree(directory / "seed", directory / "end")
    (directory / "end/Desktop/notes.txt").write_text(GOLD)
    assert run_rea("draft", directory).exit_code == 0
    case = open_case(directory)
    assert (case.task.prompt, case.task.follow_up_prompts) == ("Update my notes.", [PROMPT])
    assert checkout.import_task().status == "imported"
    assert "exists already" in run_rea("draft", directory, "--name", "milk", "--prompt", "Other.").stderr
    assert "never overwritten" in run_rea("capture", directory, "--as", "end", "--headless").stderr


@pytest.mark.desktop
def test_a_task_without_a_gold_is_run_recorded_and_drafted(checkout, tmp_path, require_programs):
    require_programs("mousepad", "Xvfb", "bwrap")
    config = [build_step("execute", command=f"echo buy eggs > {NOTES}", shell=True), build_step("open", path=NOTES)]
    phases = [{"instruction": "Update my notes.", "trigger": {"type": "agent_asks"}}, {"instruction": PROMPT}]
    checkout.add_definition(config=config, phases=phases, evaluator=RULE_EVALUATOR)
    directory = checkout.import_task().directory
    with open_environment(directory) as environment:
        assert environment.reset().prompt == "Update my notes."
        assert environment.step({"action": "done", "answer": "How?"}).prompt == PROMPT
        with pytest.raises(ReaError):
            environment.grade()
    steps = [
        {"action": "key", "keys": ["Control", "End"]},
        {"action": "type", "text": "buy milk\n"},
        {"action": "key", "keys": ["Control", "s"]},
    ]
    solution = tmp_path / "solution.json"
    solution.write_text(json.dumps({"format": "pytest-rea.solution/1", "steps": steps}))
    recording = run_rea("capture", directory, "--as", "end", "--replay", solution, "--no-resave", "--format", "json")
    assert json.loads(recording.stdout)["second_run"] == "matched"
    assert (directory / "seed/Desktop/notes.txt").read_text() == SEED
    assert run_rea("draft", directory).exit_code == 0
    assert open_case(directory).validate().passed
