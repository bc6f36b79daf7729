"""`rea label`."""

import os
import shlex
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from pytest_rea.captures.discovery import ATTEMPT_LABELS, VARIANTS, get_family_directory, is_variant
from pytest_rea.captures.variants import load_index
from pytest_rea.cli.options import PATH, capture_options, echo, echo_json, format_option
from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import open_case
from pytest_rea.trials.labels import Labeller
from pytest_rea.trials.storage.blob_store import MissingArtifact
from pytest_rea.trials.storage.results import Series
from pytest_rea.trials.storage.saved_runs import load_saved_run

OUTCOME_MESSAGES = {
    "added": "wrote {}",
    "relabelled": "moved it to {}",
    "already held": "{} holds this result already, so nothing is added",
}


def find_trial_capture(series: Series, moved_capture: Path | None) -> Path:
    """Return the directory of the task that `series` ran. For a variant, `moved_capture` may be its family."""
    directory = moved_capture or Path(os.path.relpath(series.capture))
    if moved_capture and series.capture.parent.name == VARIANTS and load_index(moved_capture):
        directory = moved_capture / VARIANTS / series.capture.name
    if not directory.exists():
        raise ReaError(f"{directory}: no such directory; say where the trial's capture is with --capture")
    return directory


@click.command("label")
@click.argument("run", type=PATH)
@click.argument("label", type=click.Choice(ATTEMPT_LABELS))
@click.option("--name", help="The attempt's name. Default: one made from its files.")
@click.option("--capture", type=PATH, help="The trial's capture, if it has moved.")
@click.option("--force", is_flag=True, help="Keep it even if an attempt, or the recording, left the same result.")
@capture_options
@format_option
def command(
    run: Path, label: str, name: str | None, capture: Path | None, force: bool, output_format: str, **options: Any
) -> None:
    """Keep a trial's files as a right or wrong attempt.

    RUN is a run-N.json in a results directory. `rea report` shows this command beside each result. A
    variant's attempt is stored in its own directory, variants/ID.

    \b
    Example:
      rea label rea-trials/SETUP/TASK/run-1.json wrong --name overwrote-a-price
    """
    saved = load_saved_run(run)
    directory = find_trial_capture(saved.series, capture)
    case = open_case(directory, **options)
    try:
        attempt, outcome, grade = Labeller(case, saved).label(label, name, force)
    except MissingArtifact as error:
        raise ReaError(f"{run} cannot be labelled: {error}") from None
    agrees = grade.passed == attempt.is_right
    if output_format == "json":
        verdict = {"passed": grade.passed, "as_labelled": agrees, "checks": grade.rows()}
        echo_json({"attempt": str(attempt.home), "label": label, "outcome": outcome} | verdict)
        return
    echo(OUTCOME_MESSAGES[outcome].format(attempt.home))
    if saved.series.prompt != case.task.prompt:
        echo("The prompt has changed since this trial ran. The label must hold for today's.")
    if agrees:
        echo(f"The task {'passes' if grade.passed else 'fails'} it, as labelled.")
        return
    echo(f"The task {'passes' if grade.passed else 'fails'} it, so pytest fails until the task is mended.")
    if not grade.passed:
        echo(indent(grade.explain(), "  "))
    family = shlex.quote(str(get_family_directory(directory)))
    if is_variant(directory):
        echo(f"Next: correct the family's task, as with rea decide {family}, and then run rea generate {family}")
    else:
        echo(f"Next: rea draft {family} --update")
