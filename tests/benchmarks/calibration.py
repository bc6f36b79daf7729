"""`rea calibrate` against one episode of the same task: a reset, the solution's steps and a grade."""

import json
import shutil
from pathlib import Path

from measuring import PYTHON, REA, Job

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
EPISODE_SCRIPT = """import json, pathlib, sys, pytest_rea
with pytest_rea.open_environment(sys.argv[1]) as environment:
    environment.reset()
    for step in json.loads(pathlib.Path(sys.argv[2]).read_text())["steps"]:
        environment.step(step)
    print(f"passed={environment.grade().passed}")"""


def press(keys):
    return {"action": "key", "keys": keys}


def type_text(text):
    return {"action": "type", "text": text}


def write_office_capture(bench, name, example, steps):
    """Record `steps` on the seed of the task `example`, draft a task from that, and return its directory."""
    source = json.loads((EXAMPLES / example / "capture.json").read_bytes())
    capture, steps_file = bench.folder / name, bench.folder / f"{name}.json"
    steps_file.write_text(json.dumps({"format": "pytest-rea.solution/1", "steps": steps}))
    options = ["--from", EXAMPLES / example / "seed", "--headless", "--replay", steps_file]
    command = [REA, "capture", capture, *options, "--no-resave", "--no-second-run"]
    bench.run(Job("recording", [*command, "--", *source["application"]["command"]]))
    bench.run(Job("drafting", [REA, "draft", capture, "--name", name, "--prompt", 'Type "Draft" at the start.']))
    return capture


def measure_calibration(bench):
    """rea calibrate, with its second run, against one episode in Mousepad, Calc and Writer"""
    captures = [shutil.copytree(EXAMPLES / "add-milk", bench.folder / "mousepad")]
    for name, example, text in (
        ("calc", "calc-ods-insert-row", "Draft\n"),
        ("writer", "writer-odt-change-date", "Draft "),
    ):
        captures.append(
            write_office_capture(bench, name, example, [press("ctrl+Home"), type_text(text), press("ctrl+s")])
        )
    for capture in captures:
        episode_command = [PYTHON, "-c", EPISODE_SCRIPT, capture, capture / "solution.json"]
        floor, cost = bench.compare(
            Job(f"an episode, {capture.name}", episode_command, lambda output: "passed=True" in output),
            Job("rea calibrate", [REA, "calibrate", "--replace", capture], lambda output: "matched" in output),
            repeats=min(bench.repeats, 3),
        )
        bench.at_most(f"rea calibrate, {capture.name}", cost, floor, wall=2)
