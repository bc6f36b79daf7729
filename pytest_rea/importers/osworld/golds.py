"""Finds the gold files of a definition: what the evaluator compares the agent's files with."""

import filecmp
import posixpath
from itertools import zip_longest
from pathlib import Path

from pytest_rea.errors import ReaError
from pytest_rea.grading.messages.previews import preview
from pytest_rea.importers.osworld import commands
from pytest_rea.importers.osworld.checkout import CACHE_DIRECTORY, convert_to_home_path
from pytest_rea.importers.osworld.definitions import Evaluator, Getter
from pytest_rea.importers.osworld.steps import StepInterpreter
from pytest_rea.importers.plans import HomeFiles

RESULT_TYPE = "vm_file"
GOLD_TYPES = ("cloud_file", "cache_file", "local_file")


def list_result_paths(evaluator: Evaluator) -> list[str]:
    """Return the files of the benchmark's machine that `evaluator` grades."""
    results = [result for result in evaluator.result if result and result.type == RESULT_TYPE]
    return [path for result in results for path in result.select_compared(result.path)]


def locate_golds(expected: Getter, steps: StepInterpreter) -> list[tuple[str, Path]]:
    """Return the name and the local copy of each file of `expected`. Raises `ReaError` if one has no copy."""
    checkout, paths = steps.checkout, expected.select_compared(expected.path)
    if expected.type == "cloud_file":
        names = expected.select_compared(expected.dest) or [posixpath.basename(url) for url in paths]
        return [
            (name, checkout.find_download(url, name, steps.task_id, steps.definition_file))
            for url, name in zip(paths, names, strict=False)
        ]
    parents = (checkout.root / CACHE_DIRECTORY / steps.task_id, steps.definition_file.parent, checkout.root)
    return [(path, checkout.find_file(path, [parent / path for parent in parents])) for path in paths]


def pair_golds(result: Getter | None, expected: Getter, steps: StepInterpreter) -> HomeFiles:
    """Return the files of `expected` by the path of their `result`. Raises `ReaError` unless they can be the end."""
    golds = locate_golds(expected, steps)
    paths = result.select_compared(result.path) if result and result.type == RESULT_TYPE else []
    if len(paths) != len(golds) or not golds:
        raise ReaError("unusable gold: it is not compared with a file of the home")
    files = {}
    for path, (name, file) in zip(paths, golds, strict=True):
        home_path = convert_to_home_path(path)
        if home_path is None or posixpath.splitext(path)[1].lower() != posixpath.splitext(name)[1].lower():
            raise ReaError(f"unusable gold: {preview(name)} cannot take the place of {preview(path)}")
        later_commands = steps.setup[steps.upload_indexes.get(home_path, 0) :]
        if any(posixpath.basename(path) in commands.get_script(command) for command in later_commands):
            raise ReaError(f"unusable gold: a setup command may write {preview(path)}, so its seed is unknown")
        inputs = [] if home_path in steps.seed_files else steps.seed_files.values()
        if any(filecmp.cmp(file, each, shallow=False) for each in inputs):
            raise ReaError(f"unusable gold: {preview(name)} is an input, which the grader may use as a reference")
        files[home_path] = file
    return files


def find_gold_variants(evaluator: Evaluator, steps: StepInterpreter) -> list[HomeFiles]:
    """Return each right result of the task as its gold files, or [] if `evaluator` names none.

    Raises:
        ReaError: A gold file is missing, or the golds do not show all of the result that `evaluator` grades.
    """
    # A single result is shared by all of the expected values.
    results = evaluator.result * len(evaluator.expected) if len(evaluator.result) == 1 else evaluator.result
    variants = [
        pair_golds(result, expected, steps)
        for result, expected in zip_longest(results, evaluator.expected)
        if expected and expected.type in GOLD_TYPES
    ]
    if evaluator.conj == "or" or not variants:
        return [variant for index, variant in enumerate(variants) if variant not in variants[:index]]
    merged: HomeFiles = {}
    for path, file in (item for variant in variants for item in variant.items()):
        if not filecmp.cmp(merged.setdefault(path, file), file, shallow=False):
            raise ReaError(f"unusable gold: {preview(path)} is compared with two different files")
    uncovered = [result.type for result in evaluator.result if result and result.type != RESULT_TYPE]
    uncovered += [path for path in list_result_paths(evaluator) if convert_to_home_path(path) not in merged]
    if uncovered:
        raise ReaError(f"unusable gold: the grader also reads {preview(uncovered[0])}, which has no gold")
    return [merged]
