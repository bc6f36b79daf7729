"""Families and stored trials, written without a desktop."""

import json

from click.testing import CliRunner

from pytest_rea.captures.variants import write_index, write_variant
from pytest_rea.cli import main
from tests.captures.support import MILK, TODO, manifest, task_text, write_case


def run_rea(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def run_rea_json(*arguments):
    return json.loads(run_rea(*arguments, "--format", "json").stdout)


def write_task(directory, settings="", seed=None, application=None, files=()):
    """Write a valid task that is named after `directory`. By default its seed is unlike any other."""
    seed = f"list of {directory.name}\n" if seed is None else seed
    contents = {"rea.toml": settings, f"seed/{TODO}": seed, f"end/{TODO}": f"{seed}buy milk\n"}
    if application:
        contents["capture.json"] = manifest(application={"title": application, "command": ["editor"]})
    return write_case(directory, name=directory.name, files=contents | dict(files))


def add_variant(family, item, seed=None, expected_item=None):
    """Write the variant that buys `item`. With another `expected_item`, its check fails on its end."""
    seed = seed or f"list of {family.name} for {item}\n"
    checkpoints = {"seed": {TODO: seed.encode()}, "end": {TODO: f"{seed}buy {item}\n".encode()}}
    task = task_text(MILK | {"lines": [f"buy {expected_item or item}"]}, name=f"{family.name}-{item}")
    return write_variant(family, item, {"item": item}, checkpoints, {"task.json": task})


def write_family(directory, items=("tea", "rice"), rejected=(), **task_arguments):
    write_task(directory, **task_arguments)
    (directory / "parameters.csv").write_text("\n".join(["item", "milk", *items, *rejected, ""]))
    for item in items:
        add_variant(directory, item)
    write_index(directory, items, dict.fromkeys(rejected, "the seed is already solved"))
    return directory
