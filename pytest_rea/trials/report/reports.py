"""A report on many tasks, collected one family at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.trials.rates import by_setup
from pytest_rea.trials.report.blob_checks import BlobChecker
from pytest_rea.trials.report.data import report_family
from pytest_rea.trials.report.overview import FamilyRow, build_task_row
from pytest_rea.trials.report.page import write_page
from pytest_rea.trials.report.series_index import SeriesIndex

FORMAT = "pytest-rea.report/1"


class Report:
    """Collects the page's rows and sections. Only `keeps_fields` keeps each task's JSON data, with every trace."""

    def __init__(self, index: SeriesIndex, options: CaseOptions, keeps_fields: bool) -> None:
        self.index = index
        self.options = options
        self.keeps_fields = keeps_fields
        self.checker = BlobChecker()
        self.families: list[FamilyRow] = []
        self.tasks: list[dict[str, Any]] = []
        # By series directory, without their runs.
        self.current_summaries: dict[str, dict[str, Any]] = {}

    def add_family(self, directory: Path) -> None:
        rows = []
        for report in report_family(directory, self.index, self.options, self.checker):
            rows.append(build_task_row(report))
            if self.keeps_fields:
                self.tasks.append(report.fields)
            for summary in report.fields["series"]:
                if not summary["outdated"]:
                    self.current_summaries[summary["folder"]] = summary | {"runs": []}
        self.families.append(FamilyRow(directory, rows))

    def rank_setups(self) -> Sequence[dict[str, Any]]:
        return by_setup(list(self.current_summaries.values()))

    def convert_to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "setups": self.rank_setups(), "tasks": self.tasks}

    def write_page(self, file: Path) -> None:
        write_page(self.families, self.rank_setups(), file)
