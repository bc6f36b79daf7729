"""The cache, and pytest over many variants."""

import json
from pathlib import Path
from unittest.mock import patch

from many_tasks import project, running, small_task, warm_up
from measuring import REA, Job

from pytest_rea.captures.variants import write_index, write_variant

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
FAMILY_COUNT = 10
VARIANTS_PER_FAMILY = 1000
VARIANT_COUNT = FAMILY_COUNT * VARIANTS_PER_FAMILY
EMPTY_ITEMS = f"""
import pytest


@pytest.mark.parametrize("number", range({VARIANT_COUNT}))
def test_nothing(number):
    pass
"""


# Syncing 50,000 files to disk would take minutes, and is not what is measured.
@patch("os.fsync", lambda descriptor: None)
def write_family(directory):
    small_task(directory, 0)
    variant_ids = [f"row-{number}" for number in range(VARIANTS_PER_FAMILY)]
    (directory / "parameters.csv").write_text("\n".join(["item", "0 eggs", *variant_ids]))
    for variant_id in variant_ids:
        seed, line = f"call {directory.name} {variant_id}\n", f"buy {variant_id}"
        texts = {"seed": seed, "end": f"{seed}{line}\n"}
        checkpoints = {name: {"Documents/todo.txt": text.encode()} for name, text in texts.items()}
        check = {"kind": "lines_present", "file": "Documents/todo.txt", "lines": [line]}
        task = {"name": f"{directory.name}-{variant_id}", "prompt": f"Add {line}.", "checks": [check]}
        own_files = {"task.json": json.dumps(task), "solution.json": json.dumps({"steps": []})}
        write_variant(directory, variant_id, {"item": variant_id}, checkpoints, own_files)
    write_index(directory, variant_ids, {})


def measure_variants(bench):
    """pytest over 10,000 variants against as many empty parametrized items, cold and cached"""
    warm_up(bench)
    families, empty = project(bench, "families"), project(bench, "parametrized")
    (empty / "test_nothing.py").write_text(EMPTY_ITEMS)
    for number in range(FAMILY_COUNT):
        write_family(families / "tasks" / f"family-{number}")
    summary = f"{VARIANT_COUNT + FAMILY_COUNT} passed, {FAMILY_COUNT} skipped"
    [cold] = bench.compare(running("10,000 variants, cold", families, summary), repeats=1)
    floor, cached = bench.compare(
        running("10,000 empty items", empty, f"{VARIANT_COUNT} passed", "-p", "no:rea")._replace(keeps_cache=True),
        running("10,000 variants, cached", families, summary)._replace(keeps_cache=True),
    )
    bench.at_most("variants, cold", cold, floor, wall=1.5)
    bench.at_most("variants, cached", cached, floor, wall=1.5)


def measure_second_run(bench, command, path):
    job = Job(f"rea {command} {path.name}", [REA, command, path])
    # Compiles the bytecode, which is no part of either figure.
    bench.run(job._replace(command=[REA, command, EXAMPLES / "add-milk"]))
    [first] = bench.compare(job, repeats=1)
    cached_job = Job("the same, cached", job.command, lambda output: output == first.output, keeps_cache=True)
    [second] = bench.compare(cached_job)
    bench.at_most(f"second {job.label}", second, first, wall=0.2)


def measure_second_list(bench):
    """a second rea list of the examples against the first"""
    measure_second_run(bench, "list", EXAMPLES)


def measure_second_audit(bench):
    """a second rea audit of a workbook's task, and of the smallest task, against the first"""
    for name in ("calc-sort-league", "add-milk"):
        measure_second_run(bench, "audit", EXAMPLES / name)
