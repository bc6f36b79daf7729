"""The section of the page for one task."""

import base64
import gzip
from typing import Any, NamedTuple

from pytest_rea.trials.report.cards import build_cards
from pytest_rea.trials.report.displays.files import MAX_FILES_READ, build_display
from pytest_rea.trials.report.groups import Grouping
from pytest_rea.trials.report.screens import RunScreens, list_run_screens, load_steps
from pytest_rea.trials.report.templating import compute_anchor, get_environment
from pytest_rea.writing import as_bytes


class Section(NamedTuple):
    # The HTML, compressed with gzip and encoded in Base64.
    compressed_html: str
    html_size: int
    screens: list[RunScreens]

    def decompress(self) -> str:
        return gzip.decompress(base64.b64decode(self.compressed_html)).decode()


def list_current_runs(task: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return each run of `task` by its id, with its setup's label. A regraded run has its current record."""
    all_series = sorted(task["series"], key=lambda series: not series["outdated"])
    return {run["id"]: run | {"label": series["label"]} for series in all_series for run in series["runs"]}


def render_section(task: dict[str, Any], grouping: Grouping | None) -> Section:
    """Render `task`, an object of the JSON report. `grouping` is None if its files cannot be compared."""
    recording = None
    if grouping:
        comparer = grouping.comparer
        changes = comparer.between(comparer.case.seed, comparer.case.end)
        recording = build_display(comparer.describe_new_files(changes, MAX_FILES_READ))
    groups = task["results"]["groups"] if task["results"] else []
    runs = list_current_runs(task)
    logs = {run_id: load_steps(run) for run_id, run in runs.items()}
    template = get_environment().get_template("task.html.jinja")
    html = template.render(
        task=task,
        anchor=compute_anchor(task["capture"]),
        recording=recording,
        groups=groups,
        cards=list(build_cards(grouping)) if grouping else [],
        group_indexes={run["id"]: index for index, group in enumerate(groups) for run in group["runs"]},
        runs=runs,
        logs=logs,
    )
    doubtful_ids = {group["runs"][0]["id"] for group in groups if group["doubt"]}
    screens = [list_run_screens(run, logs[run_id], run_id in doubtful_ids) for run_id, run in runs.items()]
    data = as_bytes(html)
    return Section(base64.b64encode(gzip.compress(data, 6, mtime=0)).decode(), len(data), screens)
