"""Imports every definition of a checkout."""

import os
from collections.abc import Callable
from pathlib import Path

from pytest_rea.errors import ReaError
from pytest_rea.importers.osworld.checkout import EXAMPLES_DIRECTORY, Checkout
from pytest_rea.importers.osworld.planning import plan_definition
from pytest_rea.importers.output_directory import Job, OutputDirectory, run_jobs
from pytest_rea.importers.plans import ImportedTask, TaskPlan


def import_osworld(
    source: str | Path,
    output_directory: str | Path,
    *,
    jobs: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> list[ImportedTask]:
    """Convert the task definitions of an OSWorld or DeskCraft checkout to captures.

    No grader or command of the benchmark runs, and nothing is downloaded. A capture from an earlier run is replaced
    only if its definition has changed and nobody has edited the capture.

    Args:
        source: The checkout's root directory.
        output_directory: Gets one directory for each task that is not unsupported.
        jobs: The number of worker processes. The default is one for each core.
        on_progress: Is called with the number of captures that are finished and the number to be written.

    Returns:
        The outcome of each definition, in the order of their paths.

    Raises:
        ReaError: `source` has no definitions, or `output_directory` is not a directory or contains `source`.
    """
    source, output_directory = Path(source), Path(output_directory)
    if jobs is not None and jobs < 1:
        raise ReaError(f"jobs must be at least 1, not {jobs}")
    if not source.is_dir():
        raise ReaError(f"{source}: no such directory; give the benchmark's checkout")
    if output_directory.exists() and not output_directory.is_dir():
        raise ReaError(f"{output_directory}: not a directory")
    if source.resolve().is_relative_to(output_directory.resolve()):
        raise ReaError(f"{output_directory} contains the checkout {source}; give another output directory")
    checkout = Checkout(source, output_directory)
    definition_files = checkout.list_definition_files()
    if not definition_files:
        raise ReaError(f"{source}: no task definitions; give the directory that has {EXAMPLES_DIRECTORY}/")
    output_directory.mkdir(parents=True, exist_ok=True)
    output = OutputDirectory(output_directory)
    results: dict[str, ImportedTask] = {}
    pending_jobs = []
    for file in definition_files:
        plan = plan_definition(checkout, file)
        outcome = output.schedule_plan(plan) if isinstance(plan, TaskPlan) else output.add_earlier_capture(plan)
        if isinstance(outcome, Job):
            pending_jobs.append(outcome)
        else:
            results[outcome.source] = outcome
    for count, result in enumerate(run_jobs(pending_jobs, jobs or os.process_cpu_count() or 1), 1):
        results[result.source] = output.add_earlier_capture(result) if result.directory is None else result
        if on_progress:
            on_progress(count, len(pending_jobs))
    return [results[name] for name in sorted(results)]
