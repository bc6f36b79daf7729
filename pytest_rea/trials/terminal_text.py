"""Runs and series as lines for a terminal."""

import textwrap
from collections.abc import Iterator
from typing import Any

from pytest_rea.grading.messages.previews import made_visible
from pytest_rea.trials.storage.formats import Run


def one_line(text: str, width: int = 300) -> str:
    """Return `text` as one line within `width`, without the terminal control codes that it may contain."""
    line = made_visible(" ".join(text.split()))
    return line if len(line) <= width else f"{line[:width]}…"


def format_percent(share: float | None) -> str:
    return "unknown" if share is None else f"{share:.0%}"


def run_line(run: Run) -> str:
    category = f" ({run.category})" if run.category else ""
    seconds = f" in {run.seconds:g} s" if run.seconds is not None else ""
    return f"{run.status}{category}{seconds}{': ' if run.reason else ''}{one_line(run.reason)}"


def series_lines(summary: dict[str, Any]) -> Iterator[str]:
    """Yield the lines for `summary`, a result of `rates.summarize`."""
    if summary["counted"]:
        low, high = map(format_percent, summary["interval"])
        yield f"{summary['task']}: {summary['successes']} of {summary['counted']} passed (95% interval {low} to {high})"
    else:
        yield f"{summary['task']}: no trial counted"
    if summary["mean_score"] and summary["mean_score"] > round(summary["solve_rate"], 4):
        yield f"  mean score {summary['mean_score']:g}"
    for allowance in ("time", "steps"):
        if ran_out := summary[f"out_of_{allowance}"]:
            yield f"  {ran_out} of {summary['counted']} ran out of {allowance}"
    for check in summary["checks"]:
        if check["passed"] < check["of"]:
            yield f"  {one_line(check['id'])} failed in {check['of'] - check['passed']} of {check['of']}"
    if uncounted := [run for run in summary["runs"] if not run["counted"]]:
        categories = ", ".join(sorted({str(run["category"]) for run in uncounted}))
        yield f"  runs that failed and are not counted: {len(uncounted)} ({categories})"
    if summary["failed"]:
        reason = one_line(uncounted[-1]["reason"])
        yield f"  {summary['failed']} of {summary['trials']} trials have no verdict: {reason}"
    if summary["not_run"]:
        reason = "\n".join(map(one_line, summary["not_run_reason"].splitlines()))
        yield f"  {summary['not_run']} of {summary['trials']} trials not run: {textwrap.indent(reason, '    ').strip()}"
