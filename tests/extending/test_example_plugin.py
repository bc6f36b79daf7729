"""The example plugin, found through its entry point by fresh processes."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

PLUGIN = Path(__file__).with_name("rea_example")
SHELF = 'shelf_etag = "{etag}"\n\n[book]\ntitle = "Emma"\nreader = "{reader}"\n'


@pytest.fixture
def run(tmp_path):
    """The plugin is installed as an editable install would be: its metadata and its folder are on the path."""
    project = tomllib.loads((PLUGIN / "pyproject.toml").read_text())["project"]
    metadata = tmp_path / "site/rea_example-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    [(group, entries)] = project["entry-points"].items()
    (metadata / "entry_points.txt").write_text("\n".join([f"[{group}]", *map(" = ".join, entries.items())]))
    environment = os.environ | {"PYTHONPATH": f"{metadata.parent}{os.pathsep}{PLUGIN}", "PYTEST_ADDOPTS": ""}

    def run(program, *arguments, status=0, **variables):
        command = [Path(sys.executable).with_name(program), *arguments]
        result = subprocess.run(command, cwd=tmp_path, env=environment | variables, capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout + result.stderr

    return run


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def test_a_task_on_the_plugins_formats_is_drafted_and_proved_but_not_exported(run, tmp_path):
    homes = {
        "before": SHELF.format(etag="qa", reader="Ann"),
        "after": SHELF.format(etag="zx", reader="Bob"),
        "right/other-etag": SHELF.format(etag="mm", reader="Bob"),
        "wrong/other-reader": SHELF.format(etag="zx", reader="Cy"),
        "wrong/damaged": SHELF.format(etag="zx", reader="Bob") + "[",
    }
    write(tmp_path / "lend", {f"{home}/Books/shelf.toml": text for home, text in homes.items()})
    # Were the plugin's checkpoints not known to be data, pytest would import this.
    write(tmp_path / "lend", {f"{home}/test_recorded.py": "raise SystemError" for home in homes})

    run("rea", "draft", "lend", "--name", "lend", "--prompt", "Lend Emma to Bob.")
    check = json.loads((tmp_path / "lend/task.json").read_text())["checks"][0]
    assert (check["pointer"], check["value"]) == ("/book/reader", "Bob")
    assert "4 passed" in run("pytest", "lend")
    refusal = run("rea", "export", "lend", "out", "--task", "lend/task.json", status=1)
    assert "shelf.toml is read by the plugin example" in refusal
    assert "no capture here" in run("rea", "validate", "lend", status=2, REA_DISABLE_PLUGINS="1")


def test_a_draft_goes_by_the_readings_traits(run, tmp_path):
    homes = {"before": "a\nb\n", "after": "a\nb\nc\n", "right/shuffled": "c\n b\na\n", "wrong/lost": "a\nc\n"}
    write(tmp_path / "tag", {f"{home}/Books/emma.tags": text for home, text in homes.items()})
    run("rea", "draft", "tag", "--name", "tag", "--prompt", "Tag it c.")
    guard = json.loads((tmp_path / "tag/task.json").read_text())["checks"][1]
    assert (guard["reading"], guard["unordered"]) == ("tags", ["/entries/*"])
    assert "tags reading is a plugin's" in run("rea", "export", "tag", "out", "--task", "tag/task.json", status=1)


def test_the_noise_rule_keeps_a_value_out_of_the_draft(run, tmp_path):
    ends = {"seed": {"shelf_etag": "qa", "reader": "Ann"}, "end": {"shelf_etag": "zx", "reader": "Bob"}}
    write(tmp_path / "lend", {f"{name}/Books/shelf.json": json.dumps(value) for name, value in ends.items()})

    def checked(**variables):
        run("rea", "draft", "lend", "--name=lend", "--prompt=Lend it.", "--portable", "--force", **variables)
        return {check["pointer"] for check in json.loads((tmp_path / "lend/task.json").read_text())["checks"]}

    assert checked() == {"/reader"}
    assert checked(REA_DISABLE_PLUGINS="1") == {"/reader", "/shelf_etag"}


def test_the_export_target_writes_its_files(run, tmp_path):
    check = {"kind": "lines_present", "file": "todo.txt", "lines": ["milk"]}
    task = json.dumps({"name": "milk", "prompt": "Add milk.", "checks": [check]})
    write(tmp_path / "milk", {"before/todo.txt": "eggs\n", "after/todo.txt": "eggs\nmilk\n", "task.json": task})
    run("rea", "export", "milk", "out", "--task", "milk/task.json", "--target", "flat")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["image", "prompt.txt", "verify.py"]
    assert (tmp_path / "out/prompt.txt").read_text() == "Add milk."
    assert (tmp_path / "out/image/seed/todo.txt").read_text() == "eggs\n"
