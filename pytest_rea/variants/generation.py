"""`generate`: runs the rows of any number of families through one pool of threads."""

import logging
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, Protocol

from pytest_rea.captures.discovery import PARAMETERS_FILE, VARIANTS, get_family_directory, is_capture
from pytest_rea.captures.variants import INDEX_FILE, VariantIndex
from pytest_rea.errors import ReaError, Refused
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.case import find_captures
from pytest_rea.variants.building import BuildRequest, BuildResult, build_row
from pytest_rea.variants.family import Family
from pytest_rea.variants.family_run import FamilyRun, VariantResult
from pytest_rea.variants.rows import CsvRow, Row, RowFields, load_row_fields, parse_rows
from pytest_rea.variants.storage import load_record, lock_family, remove_all_variants

# A replay waits for much of its time.
JOBS_PER_CORE = 2

type ProgressCallback = Callable[[VariantResult, int, int], None]


class Builder(Protocol):
    def __call__(self, family: Family, request: BuildRequest, stop: threading.Event) -> BuildResult:
        """Build one row, here or on a cluster."""


class FamilyRows(NamedTuple):
    directory: Path
    rows: list[Row]
    is_from_csv: bool


class ActiveFamily(NamedTuple):
    run: FamilyRun
    futures: list[Future[VariantResult]]
    # Holds the family's lock.
    stack: ExitStack


def describe_error(directory: Path, error: Exception) -> VariantResult:
    return VariantResult(directory, None, "refused" if isinstance(error, Refused) else "unreadable", str(error))


def load_family_rows(directory: Path, supplied_rows: Iterable[RowFields] | None) -> FamilyRows | None:
    """Return the rows of `directory`. If its parameters.csv was removed, remove its variants and return None."""
    if not is_capture(directory):
        raise ReaError(f"{directory}: no capture here")
    all_fields = load_row_fields(directory, supplied_rows)
    is_from_csv = all_fields is None or all(isinstance(fields, CsvRow) for fields in all_fields)
    index = load_record(VariantIndex, directory / VARIANTS / INDEX_FILE)
    if index and is_from_csv and PARAMETERS_FILE not in index.sources:
        raise Refused(f"{directory}: its rows came from code; give --plugin again, or remove {directory / VARIANTS}")
    if all_fields is not None:
        return FamilyRows(directory, parse_rows(directory, all_fields), is_from_csv)
    if index:
        with lock_family(directory):
            remove_all_variants(directory)
        return FamilyRows(directory, [], is_from_csv)
    return None


class Generation:
    """Runs rows in `job_count` threads. Only the families with unfinished rows are kept open and locked."""

    def __init__(
        self,
        build: Builder,
        job_count: int,
        sandbox: Sandbox | None,
        retry_rejected: bool,
        on_progress: ProgressCallback | None,
    ) -> None:
        self.build = build
        self.job_count = job_count
        self.sandbox = sandbox
        self.retry_rejected = retry_rejected
        self.on_progress = on_progress
        self.stop = threading.Event()
        self.free_slots = threading.Semaphore(job_count * 2)
        self.progress_lock = threading.Lock()
        self.finished_count = self.row_count = 0
        self.active_families: deque[ActiveFamily] = deque()
        self.errors: list[BaseException] = []
        self.results: list[VariantResult] = []

    def generate_row(self, run: FamilyRun, row: Row) -> VariantResult:
        try:
            result = run.generate_row(row, partial(self.build, stop=self.stop), self.sandbox, self.retry_rejected)
            with self.progress_lock:
                self.finished_count += 1
                if self.on_progress:
                    self.on_progress(result, self.finished_count, self.row_count)
            return result
        except BaseException as error:
            # It is no row's fault, as where no sandbox can start, so the other rows would meet it too.
            self.errors.append(error)
            self.stop.set()
            raise
        finally:
            self.free_slots.release()

    def raise_first_error(self) -> None:
        if self.errors:
            raise self.errors[0]

    def finish_families(self, waits: bool) -> None:
        while self.active_families and (waits or all(each.done() for each in self.active_families[0].futures)):
            run, futures, stack = self.active_families[0]
            wait(futures, return_when=FIRST_EXCEPTION)
            self.raise_first_error()
            results = [future.result() for future in futures]
            self.active_families.popleft()
            with stack:
                try:
                    self.results += run.finish(results)
                except ReaError as error:
                    self.results.append(describe_error(run.directory, error))

    def start_family(self, family: FamilyRows, executor: ThreadPoolExecutor) -> None:
        with ExitStack() as stack:
            try:
                stack.enter_context(lock_family(family.directory))
                run = FamilyRun(*family)
            except ReaError as error:
                self.results.append(describe_error(family.directory, error))
                self.row_count -= len(family.rows) - 1
                return
            active = ActiveFamily(run, [], stack.pop_all())
        self.active_families.append(active)
        for row in run.rows:
            self.free_slots.acquire()
            self.raise_first_error()
            active.futures.append(executor.submit(self.generate_row, run, row))

    def generate_families(self, families: Sequence[FamilyRows]) -> list[VariantResult]:
        self.row_count = sum(len(family.rows) - 1 for family in families)
        executor = ThreadPoolExecutor(self.job_count)
        try:
            for family in families:
                self.start_family(family, executor)
                self.finish_families(waits=False)
            self.finish_families(waits=True)
        finally:
            self.stop.set()
            executor.shutdown(cancel_futures=True)
            for active in self.active_families:
                active.stack.close()
        return self.results


@contextmanager
def open_builder(scheduler: str | None) -> Iterator[tuple[Builder, int]]:
    """Yield the function that builds one row, and the default number of concurrent rows."""
    if scheduler is None:
        yield build_row, JOBS_PER_CORE * (os.process_cpu_count() or 1)
        return
    if find_spec("distributed") is None:
        raise ReaError("--scheduler needs Dask: install pytest-rea with its extra `cluster`")
    from pytest_rea.variants.remote import RemoteBuilder

    with closing(RemoteBuilder(scheduler)) as builder:
        yield builder.build_row, builder.wait_for_threads(logging.getLogger(__name__).warning)


def generate(
    *captures: str | Path,
    rows: Iterable[RowFields] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    sandbox: Sandbox | None = DEFAULT_SANDBOX,
    retry_rejected: bool = False,
    on_progress: ProgressCallback | None = None,
) -> list[VariantResult]:
    """Make and verify a variant for each row of each family's parameters, and store it under its `variants/`.

    Args:
        captures: Families, or directories that contain them.
        rows: Replaces the `parameters.csv` of a single family. Each row maps the columns to their values, and the
            first has the recording's. The value of a `seed/PATH` column may be the file's bytes.
        jobs: The number of concurrent replays. The default is two for each core, or the cluster's threads.
        scheduler: The address of a Dask scheduler, whose workers then replay the rows.
        sandbox: What isolates each replay. None runs the application with your own rights.
        retry_rejected: Whether to replay the rows that an earlier call rejected.
        on_progress: Called from a worker thread with each row's result, the number of finished rows and the total.

    Returns:
        A result for each row, in order, and one for each family that is refused or unreadable.

    Raises:
        ReaError: No capture has parameters, or the sandbox or the cluster cannot be used.
    """
    directories = list(dict.fromkeys(map(get_family_directory, find_captures(captures))))
    if rows is not None and len(directories) != 1:
        raise ReaError(f"rows belong to one family, and captures names {len(directories)}")
    if jobs is not None and jobs < 1:
        raise ReaError(f"jobs must be at least 1, not {jobs}")
    families: list[FamilyRows] = []
    results = []
    for directory in directories:
        try:
            families += filter(None, [load_family_rows(directory, rows)])
        except ReaError as error:
            results.append(describe_error(directory, error))
    if not families and not results:
        raise ReaError(f"no capture in {', '.join(map(str, captures))} has a {PARAMETERS_FILE}; see docs/variants.md")
    with open_builder(scheduler) as (build, default_job_count):
        generation = Generation(build, jobs or default_job_count, sandbox, retry_rejected, on_progress)
        results += generation.generate_families([family for family in families if family.rows])
    indexes = {directory: index for index, directory in enumerate(directories)}
    return sorted(results, key=lambda result: indexes[result.family])
