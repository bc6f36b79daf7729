"""Each task of a report with its trials, as JSON data and as a section of the page. Both are cached by content."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.captures.discovery import get_family_directory, is_case, is_variant
from pytest_rea.catalog.capture_cache import FamilyCache
from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.errors import ReaderError, ReaError
from pytest_rea.tasks.case import Case
from pytest_rea.trials.execution.schedule import compute_solution_suffix
from pytest_rea.trials.rates import summarize
from pytest_rea.trials.report.blob_checks import BlobChecker
from pytest_rea.trials.report.cards import convert_grouping
from pytest_rea.trials.report.groups import Grouping
from pytest_rea.trials.report.profiles import build_profile, create_empty_profile
from pytest_rea.trials.report.sections import Section, render_section
from pytest_rea.trials.report.series_index import SeriesIndex
from pytest_rea.trials.setups import SCRIPTED_AGENT
from pytest_rea.trials.storage.blob_store import BlobStore
from pytest_rea.trials.storage.pools import expand_pools
from pytest_rea.trials.storage.results import Series


class ComparedTrials(NamedTuple):
    results_json: str
    section: Section


class TaskReport(NamedTuple):
    # The task's object in the JSON report.
    fields: dict[str, Any]
    section: Section


def is_outdated(series: Series, directory: Path, digest: str | None) -> bool:
    if digest is None:
        # Without the task, nothing says whether its trials are out of date.
        return False
    if series.digest != digest or series.setup.agent != SCRIPTED_AGENT:
        return series.digest != digest
    try:
        return not series.directory.name.endswith(digest + compute_solution_suffix(directory))
    except ReaError:
        # The solution that was played could be read, so it was not this one.
        return True


class TaskReporter:
    """Reports on the family or variant `directory`. It opens the task only for a result that is not cached.

    Cached values are JSON text, since pydantic cannot serialize the lone surrogates of a file name that is not UTF-8.
    """

    def __init__(self, directory: Path, cache: FamilyCache, index: SeriesIndex, checker: BlobChecker) -> None:
        self.directory = directory
        self.cache = cache
        self.index = index
        self.checker = checker

    @cached_property
    def case(self) -> Case:
        return self.cache.options.open_case(self.directory)

    def load_profile(self) -> dict[str, Any]:
        """Return the task's profile. That of a task that cannot be read has the error as its problem."""

        def compute() -> str:
            return json.dumps(build_profile(self.case, self.directory, self.cache.options))

        try:
            return dict(json.loads(self.cache.get_or_compute("report-profile", self.directory, str, compute)))
        except ReaderError:
            raise
        except ReaError as error:
            own_series = self.index.find_series(self.directory, None)
            if not own_series and not is_case(self.directory):
                raise
            return create_empty_profile(own_series[0].task if own_series else self.directory.resolve().name, str(error))

    def summarize_series(self, series: Series, profile: dict[str, Any]) -> dict[str, Any]:
        has_same_start = (series.prompt, series.start) == (profile["prompt"], profile["start"])
        outdated = is_outdated(series, self.directory, profile["digest"])
        return summarize(series) | {
            "outdated": outdated,
            "regradable": outdated and has_same_start and series.digest != profile["digest"],
        }

    def build_key(self, fields: dict[str, Any], all_series: Sequence[Series]) -> list[str]:
        """Return what the comparisons depend on besides the capture: the runs, and which of their files are intact."""
        key = [str(Path.cwd()), json.dumps(fields["series"])]
        for series in expand_pools(all_series):
            run_names = [file.name for file in series.list_run_files()]
            key.append(ascii([series.directory.resolve(), series.capture, series.prompt, series.start, run_names]))
        for summary in fields["series"]:
            for run in summary["runs"]:
                key += self.checker.list_damaged(
                    BlobStore(Path(run["folder"]).parent.parent), run["home"], run["actions"]
                )
        return key

    def build_report(self) -> TaskReport:
        profile = self.load_profile()
        all_series = self.index.find_series(self.directory, profile["digest"])
        summaries = [self.summarize_series(series, profile) for series in all_series]
        fields: dict[str, Any] = profile | {
            "capture": str(self.directory),
            "family": str(get_family_directory(self.directory)),
            "results": None,
            "series": sorted(summaries, key=lambda summary: (summary["outdated"], summary["label"])),
        }

        def compare_trials() -> ComparedTrials:
            grouping = Grouping(self.case, expand_pools(all_series))
            results = convert_grouping(grouping)
            return ComparedTrials(json.dumps(results), render_section(fields | {"results": results}, grouping))

        if profile["digest"] is not None:
            key = self.build_key(fields, all_series)
            try:
                compared = self.cache.get_or_compute(
                    "report-section", self.directory, ComparedTrials, compare_trials, key
                )
                return TaskReport(fields | {"results": json.loads(compared.results_json)}, compared.section)
            except ReaderError:
                raise
            except ReaError as error:
                fields["problems"] = [*fields["problems"], str(error)]
        return TaskReport(fields, render_section(fields, None))


def report_family(
    directory: Path, index: SeriesIndex, options: CaseOptions, checker: BlobChecker
) -> Iterator[TaskReport]:
    """Yield the report of `directory`, and then those of its variants that have trials."""
    cache = FamilyCache(directory, options)
    variants = () if is_variant(directory) else index.list_tried_variants(directory)
    for member in (directory, *variants):
        yield TaskReporter(member, cache, index, checker).build_report()
