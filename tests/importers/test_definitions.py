"""What each part of a definition becomes."""

import json
import subprocess
import tomllib
import uuid

import pytest

from pytest_rea import open_case
from tests.importers.checkouts import (
    GOLD,
    NOTES,
    PROMPT,
    RULE_EVALUATOR,
    SEED,
    build_evaluator,
    build_step,
    build_upload,
    read_json,
)

SEED_URL, GOLD_URL = (f"https://files.example/main/editor/milk/{name}" for name in ("my%20notes.txt", "gold.txt"))


def add_osworld_definition(checkout):
    definition = {
        "id": "milk",
        "instruction": PROMPT,
        "config": [build_step("download", files=[{"url": SEED_URL, "path": NOTES}]), build_step("open", path=NOTES)],
        "evaluator": build_evaluator(expected={"type": "cloud_file", "path": GOLD_URL, "dest": "notes_gold.txt"}),
    }
    checkout.write_file(
        "evaluation_examples/examples/editor/milk.json", b"\xef\xbb\xbf" + json.dumps(definition).encode()
    )
    checkout.write_file("evaluation_examples/test_all.json", '{"editor": ["milk"]}')


def test_a_gold_file_gives_a_valid_task_with_its_provenance(checkout):
    checkout.add_definition(difficulty="L2")
    task = checkout.import_task()
    assert (task.id, task.status, task.problems) == ("milk", "imported", [])
    case = open_case(task.directory)
    assert case.validate().passed
    assert case.task.prompt == PROMPT
    assert case.capture.application.command == ("mousepad", NOTES)
    settings = tomllib.loads((task.directory / "rea.toml").read_text())
    assert settings == {"tags": ["osworld", "text_editor"], "difficulty": "L2"}
    assert read_json(task, "import.json")["source"].endswith("text_editor/milk/task.json")


@pytest.mark.parametrize(
    ("seed_path", "gold_path"),
    [
        (f"cache/milk/{uuid.uuid5(uuid.NAMESPACE_URL, SEED_URL)}_notes.txt", "cache/milk/notes_gold.txt"),
        ("file_cache/editor/milk/my notes.txt", "file_cache/editor/milk/gold.txt"),
    ],
)
def test_urls_resolve_to_the_cache_or_to_a_clone(checkout, seed_path, gold_path):
    add_osworld_definition(checkout)
    checkout.write_file(seed_path, SEED)
    checkout.write_file(gold_path, GOLD)
    task = checkout.import_task()
    assert task.status == "imported"
    assert (task.directory / "end/Desktop/notes.txt").read_text() == GOLD


def test_a_url_does_not_resolve_to_another_tasks_file(checkout):
    add_osworld_definition(checkout)
    checkout.write_file("file_cache/editor/other/my notes.txt", SEED)
    task = checkout.import_task()
    assert (task.status, task.directory) == ("unsupported", None)
    assert f"save it as cache/milk/{uuid.uuid5(uuid.NAMESPACE_URL, SEED_URL)}_notes.txt" in task.problems[0]


@pytest.mark.parametrize("config", [[], [build_upload(), build_step("open", path=NOTES)]])
def test_an_infeasible_task_requires_the_refusal(checkout, config):
    checkout.add_definition(instruction="Make the editor brew coffee.", config=config, evaluator={"func": "infeasible"})
    task = checkout.import_task()
    case = open_case(task.directory)
    assert task.status == "imported"
    assert case.validate().passed
    assert [check["status"] for check in case.task.checks if check["kind"] == "response"] == ["infeasible"]


def test_the_prompt_asks_for_the_save_that_the_grader_would_make(checkout):
    save = build_step("execute", command=["python", "-c", "import pyautogui; pyautogui.hotkey('ctrl', 's')"])
    checkout.add_definition(evaluator=build_evaluator(postconfig=[save]))
    assert read_json(checkout.import_task(), "task.json")["prompt"] == f"{PROMPT}\n\nSave your changes."


def test_phases_become_turns_of_which_the_last_is_graded(checkout):
    phases = [
        {"instruction": "Update my notes.", "trigger": {"type": "agent_asks"}},
        {"instruction": 'Add the line "buy oat milk today".', "trigger": {"type": "step_count", "value": 3}},
        {"instruction": 'Make that "buy milk".', "trigger": {"type": "agent_done"}},
    ]
    checkout.add_definition(phases=phases)
    task = checkout.import_task()
    assert (task.status, task.problems) == ("imported", [])
    assert [follow_up["after_steps"] for follow_up in read_json(task, "task.json")["follow_ups"]] == [100_000, 3]


def test_an_alternative_gold_is_a_right_attempt(checkout):
    expected = [{"type": "cache_file", "path": name} for name in ("gold.txt", "other.txt")]
    checkout.add_definition(instruction='Add "buy milk".', evaluator=build_evaluator(conj="or", expected=expected))
    checkout.write_file("cache/milk/other.txt", "buy milk\nbuy eggs\n")
    task = checkout.import_task()
    assert task.status == "imported"
    assert open_case(task.directory).grade(task.directory / "right/gold-2").passed


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"evaluator": RULE_EVALUATOR}, None),
        ({"gold": None}, 'missing file: "gold.txt"'),
        ({"gold": "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 9\n"}, "LFS"),
        ({"gold": SEED, "evaluator": build_evaluator(path="/home/user/new.txt")}, "is an input"),
        ({"evaluator": build_evaluator(path="/home/user/notes.pdf")}, "cannot take the place"),
        ({"config": [build_upload(), build_step("execute", command=["touch", NOTES])]}, "its seed is unknown"),
        (
            {
                "evaluator": build_evaluator(
                    result=[{"type": "vm_file", "path": NOTES}, {"type": "bookmarks"}],
                    expected=[{"type": "cache_file", "path": "gold.txt"}, {"type": "rule"}],
                )
            },
            'also reads "bookmarks"',
        ),
    ],
)
def test_a_task_without_a_usable_gold_needs_a_recording(checkout, fields, problem):
    checkout.add_definition(**fields)
    task = checkout.import_task()
    assert task.status == "needs_recording"
    assert problem in task.problems[0] if problem else task.problems == []
    assert not (task.directory / "end").exists()
    assert read_json(task, "task.json") == {"name": "milk", "prompt": PROMPT, "checks": []}


def test_a_browser_gets_its_tabs_and_none_of_the_graders_plumbing(checkout):
    config = [
        build_step("execute", command=["python", "-c", "import yaml"]),
        build_step("launch", command=["google-chrome", "--remote-debugging-port=1337"]),
        build_step("launch", command=["socat", "tcp-listen:9222,fork", "tcp:localhost:1337"]),
        build_step("chrome_open_tabs", urls_to_open=["file:///home/user/a.html"]),
        build_step("execute", command=["bash", "-c", "DISPLAY=:1 xdotool key Escape"]),
        build_step("sleep", seconds=2),
    ]
    checkout.add_definition(config=config, evaluator=RULE_EVALUATOR, related_apps=["chrome"])
    manifest = read_json(checkout.import_task(), "capture.json")
    assert manifest["application"]["command"] == ["chromium", "file:///home/user/a.html"]
    assert manifest["setup"] == [["python3", "-c", "import yaml"]]
    assert manifest["packages"] == ["python3", "python3-yaml"]
    assert "desktop" not in manifest


def test_several_applications_share_a_desktop(checkout):
    config = [build_upload(), build_step("open", path=NOTES), build_step("launch", command="/usr/bin/soffice --calc")]
    checkout.add_definition(config=config)
    manifest = read_json(checkout.import_task(), "capture.json")
    assert manifest["application"]["package"] == "libreoffice-calc"
    assert (manifest["desktop"], manifest["packages"], manifest["setup"]) == (
        True,
        ["mousepad"],
        [f"mousepad {NOTES} &"],
    )


def test_a_command_before_an_upload_does_not_affect_the_file(checkout):
    reset = build_step("execute", command="rm -rf Desktop", shell=True)
    checkout.add_definition(config=[reset, build_upload(path="/home/user/Desktop/it's $x.txt")], gold=None)
    task = checkout.import_task()
    home = task.directory / "seed"
    for command in read_json(task, "capture.json")["setup"]:
        subprocess.run(["bash", "-c", command], cwd=home, check=True)
    assert sorted(path.name for path in home.rglob("*")) == ["Desktop", "it's $x.txt"]


def test_no_command_runs(checkout, tmp_path):
    touch = build_step("execute", command=["touch", str(tmp_path / "marker")])
    checkout.add_definition(config=[build_upload(), touch], evaluator=build_evaluator(postconfig=[touch]))
    assert checkout.import_task().status == "imported"
    assert not (tmp_path / "marker").exists()


def test_a_graders_script_is_not_seeded(checkout):
    evaluator = {"func": "check", "result": {"type": "vm_command_line", "command": "python /tmp/check.py"}}
    checkout.add_definition(config=[build_upload(), build_upload("missing.py", "/tmp/check.py")], evaluator=evaluator)
    assert checkout.import_task().status == "needs_recording"


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"config": [build_upload("assets/absent.txt")]}, "missing file"),
        ({"config": [build_upload("../secret.txt")]}, "file outside the checkout"),
        ({"config": [build_upload("assets/link.txt")]}, "file outside the checkout"),
        ({"config": [build_upload("a\0b")]}, "file outside the checkout"),
        ({"config": [build_upload(path="/home/user/../../escaped.txt")]}, "file outside the home"),
        ({"config": [build_upload(path="/home/user/.rea/response.json")]}, "file outside the home"),
        ({"config": [build_upload(path="C:\\Users\\a.txt")]}, "file outside the home"),
        ({"config": [build_upload(), build_upload(path=f"{NOTES}/a.txt")]}, "no valid task can be made"),
        ({"config": [build_step("open", path=NOTES)]}, "missing file"),
        ({"config": [build_step("launch", command=["code"])]}, "no Debian package"),
        ({"config": [build_step("launch", command="gimp 'a")]}, "invalid command"),
        ({"config": [build_step("launch")]}, "invalid definition"),
        ({"config": [build_step("execute", command="echo x | sudo -S true", shell=True)]}, "needs root access"),
        ({"config": [build_step("chrome_open_tabs", urls_to_open=["https://example.com"])]}, "needs the internet"),
        ({"config": [build_step("googledrive")]}, "unsupported step"),
        ({"config": 7}, "invalid definition"),
        ({"instruction": " "}, "invalid definition"),
        ({"evaluator": build_evaluator(path="/etc/hosts")}, "result outside the home"),
    ],
)
def test_an_unsupported_task_has_a_cause_and_no_files(checkout, tmp_path, fields, problem):
    (tmp_path / "secret.txt").write_text("secret")
    (checkout.source / "assets/link.txt").symlink_to(tmp_path / "secret.txt")
    checkout.add_definition(**fields)
    task = checkout.import_task()
    assert (task.status, task.problems[0].partition(": ")[0]) == ("unsupported", problem)
    assert list(checkout.output_directory.iterdir()) == []


@pytest.mark.parametrize(("task_id", "name"), [("../../Up", "up"), ("42", "task-42"), ("任务", "task")])
def test_any_id_gives_a_directory_in_the_output(checkout, task_id, name):
    checkout.add_definition(task_id, directory_name="a", evaluator=RULE_EVALUATOR)
    task = checkout.import_task()
    assert (task.id, task.directory) == (task_id, checkout.output_directory / name)


def test_office_documents_open_in_one_process(checkout):
    paths = ["/home/user/a.xlsx", "/home/user/b.docx"]
    config = [build_step("execute", command=["touch", *paths]), *(build_step("open", path=path) for path in paths)]
    checkout.add_definition(config=config, evaluator=RULE_EVALUATOR)
    manifest = read_json(checkout.import_task(), "capture.json")
    assert manifest["application"]["command"] == ["libreoffice", *paths]
    assert (manifest["application"]["package"], manifest["packages"]) == ("libreoffice-writer", ["libreoffice-calc"])
