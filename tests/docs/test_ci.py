"""The commands of docs/ci.md."""

import re
import shutil
from xml.etree import ElementTree

import pytest

from tests.docs.pages import ROOT, blocks

TASKS = ["add-milk", "mousepad-insert-item"]
RECIPE, SHARD, SERVER, SEVERAL_MACHINES = blocks("docs/ci.md", "sh")


@pytest.fixture(autouse=True)
def tasks(shell):
    for name in TASKS:
        shutil.copytree(ROOT / "example_tasks" / name, shell.folder / "tasks" / name)


def reported(junit, name):
    return {found.get("value") for found in ElementTree.parse(junit).iterfind(f".//property[@name='{name}']")}


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_recipe_leaves_its_artefacts(shell):
    shell.run(RECIPE)
    out = shell.folder / "out"
    assert reported(out / "junit.xml", "rea_kind") == {"task", "right", "wrong", "draft", "audit", "export"}
    assert names_in(out / "bundles") == TASKS
    assert all(name in (out / "report.html").read_text() for name in TASKS)


def test_the_shards_hold_each_task_once(shell):
    for shard in "12":
        shell.environment |= {"SHARD": shard, "SHARDS": "2"}
        shell.run(SHARD)
    first, second = (reported(shell.folder / f"out/junit-{shard}.xml", "rea_task") for shard in "12")
    assert (first, second) == ({TASKS[0]}, {TASKS[1]})


def test_a_worker_in_another_checkout_sends_back_results_and_bundles(shell, tmp_path_factory):
    remote = shutil.copytree(shell.folder, tmp_path_factory.mktemp("remote") / "checkout")
    # Only the worker has a whole capture, so it cannot be reading this checkout.
    shutil.rmtree(shell.folder / "tasks" / TASKS[0] / "end")
    shell.environment["PYTHONUNBUFFERED"] = "1"
    with shell.start("exec " + SERVER.replace(":8888", ":0"), cwd=remote) as server:
        try:
            port = re.search(r"'127.0.0.1', (\d+)", server.stdout.readline())[1]
            shell.run(SEVERAL_MACHINES.replace(":8888", f":{port}"))
        finally:
            server.kill()
    assert reported(shell.folder / "junit.xml", "rea_task") == set(TASKS)
    assert names_in(shell.folder / "bundles") == TASKS
