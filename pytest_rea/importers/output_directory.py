"""Assigns each plan a directory, keeps what earlier runs and authors wrote, and writes the rest in parallel."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pytest_rea.captures.digests import hash_file
from pytest_rea.captures.discovery import TASK_FILE, cases_under
from pytest_rea.captures.json_files import read_json
from pytest_rea.captures.names import MAX_NAME_LENGTH
from pytest_rea.errors import ReaError
from pytest_rea.importers.plans import ImportedTask, TaskPlan
from pytest_rea.importers.records import ImportRecord, compute_input_digest, compute_output_digest, read_record
from pytest_rea.tasks.case import open_case
from pytest_rea.tasks.unchecked_tasks import has_no_checks

SUFFIX_LENGTH = 8


class Job(NamedTuple):
    plan: TaskPlan
    directory: Path
    input_digest: str


def run_job(job: Job) -> ImportedTask:
    # A run that has nothing to write does not import the drafting packages.
    from pytest_rea.importers.capture_writer import write_capture

    return write_capture(*job)


def run_jobs(jobs: Sequence[Job], process_count: int) -> Iterator[ImportedTask]:
    """Yield the result of each job as it finishes. Only those that draft a task are worth a process."""
    drafting_jobs = [job for job in jobs if job.plan.has_end]
    if min(process_count, len(drafting_jobs)) < 2:
        yield from map(run_job, jobs)
        return
    executor = ProcessPoolExecutor(min(process_count, len(drafting_jobs)))
    try:
        futures = [executor.submit(run_job, job) for job in drafting_jobs]
        yield from (run_job(job) for job in jobs if not job.plan.has_end)
        yield from (future.result() for future in as_completed(futures))
    except BrokenProcessPool:
        raise ReaError(
            "a worker process ended abruptly; the finished tasks are kept, so run the import again with one job. "
            'A script must call the importer under `if __name__ == "__main__":`'
        ) from None
    finally:
        executor.shutdown(cancel_futures=True)


def is_valid_task(directory: Path) -> bool:
    try:
        return not has_no_checks(directory) and open_case(directory).validate().passed
    except ReaError:
        return False


def report_kept_capture(directory: Path, record: ImportRecord) -> ImportedTask:
    """Return the stored outcome, or `imported` if an author has since given the capture a valid task."""
    if record.status != "imported" and is_valid_task(directory):
        return ImportedTask(record.id, "imported", [], record.source, directory)
    return ImportedTask(record.id, record.status, record.problems, record.source, directory)


class OutputDirectory:
    """The directory of the captures, with the records of the earlier runs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.hash_file = cache(hash_file)
        # By the definition's id and its path, so that an author may move a capture within `path`.
        self.records: dict[tuple[str, str], tuple[Path, ImportRecord]] = {}
        for directory in cases_under(path) if path.is_dir() else ():
            with suppress(ReaError):
                record = read_record(directory)
                self.records.setdefault((record.id, record.source), (directory, record))
        self.used_names = {directory.name for directory, _ in self.records.values()}

    def choose_name(self, plan: TaskPlan) -> str:
        """Return the name of `plan`, with a suffix if another definition has it."""
        name = plan.outline.name
        if name in self.used_names:
            suffix = hashlib.sha256(plan.source.encode()).hexdigest()[:SUFFIX_LENGTH]
            name = f"{name[: MAX_NAME_LENGTH - SUFFIX_LENGTH - 1].rstrip('-')}-{suffix}"
        self.used_names.add(name)
        return name

    def add_earlier_capture(self, result: ImportedTask) -> ImportedTask:
        """Return the unsupported `result` with the capture that an earlier run wrote for it, which is kept."""
        directory, _ = self.records.get((result.id, result.source), (None, None))
        return result._replace(directory=directory)

    def schedule_plan(self, plan: TaskPlan) -> Job | ImportedTask:
        """Return the job that writes `plan`, or the outcome if nothing may or need be written."""
        input_digest = compute_input_digest(plan, self.hash_file)
        directory, record = self.records.get((plan.id, plan.source), (None, None))
        if directory is None or record is None:
            directory = self.path / self.choose_name(plan)
            if os.path.lexists(directory):
                problem = f"{directory} exists and has no valid import.json, so it is not overwritten; move it"
                return ImportedTask(plan.id, "unsupported", [problem], plan.source)
            return Job(replace(plan, outline=replace(plan.outline, name=directory.name)), directory, input_digest)
        if record.input_digest == input_digest:
            return report_kept_capture(directory, record)
        if record.output_digest == compute_output_digest(directory):
            name = read_json(directory / TASK_FILE)["name"]
            return Job(replace(plan, outline=replace(plan.outline, name=name)), directory, input_digest)
        kept = report_kept_capture(directory, record)
        problem = "the definition or its files changed, but the capture was edited and is kept; move it to import again"
        return kept._replace(problems=[problem, *kept.problems])
