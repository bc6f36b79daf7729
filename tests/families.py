"""Builds a family from the example add-milk, without a desktop."""

import shutil

from pytest_rea import open_case
from pytest_rea.captures.variants import write_index, write_variant
from tests.examples import ROOT

TODO = "Documents/todo.txt"


def make_family(directory, items=("rice", "tea"), name="add-milk", settings=None):
    """Return a family whose variant ITEM asks for `buy ITEM`, on a seed that starts with the line `ITEM list`."""
    ignored = shutil.ignore_patterns("variants", "right", "wrong", "__snapshots__")
    family = shutil.copytree(ROOT / "example_tasks/add-milk", directory, ignore=ignored)
    (family / "parameters.csv").write_text("\n".join(["item", "milk", *items, ""]))
    task = (family / "task.json").read_text().replace('"add-milk"', f'"{name}"')
    (family / "task.json").write_text(task)
    if settings:
        (family / "rea.toml").write_text(settings)
    recording = open_case(family).capture.recording
    recorded = {**dict(recording.checkpoints), "resaved": recording.open_resaved(family)}
    for item in items:
        checkpoints = {}
        for checkpoint, files in recorded.items():
            contents = checkpoints[checkpoint] = {path: files.read(path) for path in files.paths()}
            contents[TODO] = f"{item} list\n".encode() + contents[TODO].replace(b"milk", item.encode())
        own_files = {
            "task.json": task.replace("buy milk", f"buy {item}").replace(f'"{name}"', f'"{name}-{item}"'),
            "solution.json": (family / "solution.json").read_text().replace("milk", item),
        }
        write_variant(family, item, {"item": item}, checkpoints, own_files)
    write_index(family, items, {})
    return family


def make_stale(family):
    (family / "seed" / TODO).write_text("another list\n")
