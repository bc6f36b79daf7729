"""`rea calibrate`."""

from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, NamedTuple

import click

from pytest_rea.captures.load import load_capture
from pytest_rea.cli.capture import orderly_interrupts, sandbox_option, tell
from pytest_rea.cli.options import PATH, echo, echo_json, format_option
from pytest_rea.desktop.recording.completion import SECOND_RUN_SUMMARIES, SecondRunOutcome
from pytest_rea.desktop.recording.resaves import Resave, by_hand, has_resave
from pytest_rea.desktop.recording.second_runs import (
    Playback,
    explain_mismatches,
    make_second_run,
    needs_second_run,
    play_in_background,
)
from pytest_rea.desktop.solution import FILE_NAME
from pytest_rea.errors import ReaError, Refused
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.case import find_captures, open_case

EXIT_STATUS = {"refused": 1, "unreadable": 2, "differed": 1, "failed": 2}


class Calibration(NamedTuple):
    capture: str
    outcome: Literal["resaved", "skipped", "refused", "unreadable"]
    files: list[str]
    message: str
    # What became of replayed/, for a capture that has a solution.
    second_run: SecondRunOutcome = "skipped"
    second_run_message: str = ""


def calibrate(directory: Path, launch: list[str], replace: bool, sandbox: Sandbox | None) -> Calibration:
    name = str(directory)
    try:
        capture = load_capture(directory)
        if has_resave(capture) and not replace:
            return Calibration(name, "skipped", [], "it has a resaved/ already. --replace makes it again")
        if not launch and not (capture.application and capture.application.command):
            raise ReaError("capture.json has no application.command; give the application's command after --")
        files = Resave(capture, launch, tell, sandbox).make()
    except Refused as refusal:
        return Calibration(name, "refused", [], f"{refusal}. {by_hand(directory, launch)}")
    except (ReaError, OSError) as error:
        return Calibration(name, "unreadable", [], str(error).removeprefix(f"{directory}: "))
    if not files:
        return Calibration(name, "skipped", [], "the application shows no document and wrote no settings")
    return Calibration(name, "resaved", files, ", ".join(files))


def add_second_run(
    calibration: Calibration, replace: bool, sandbox: Sandbox | None, background_run: Future[Playback] | None
) -> Calibration:
    """Make the capture's replayed/ if it needs one, and return `calibration` with the outcome."""
    directory = Path(calibration.capture)
    try:
        if not (directory / FILE_NAME).exists() or not needs_second_run(case := open_case(directory), replace):
            return calibration
        mismatches = make_second_run(case, sandbox, tell, background_run=background_run)
    except (ReaError, OSError) as error:
        return calibration._replace(second_run="failed", second_run_message=f"there is no second run: {error}")
    if mismatches:
        return calibration._replace(second_run="differed", second_run_message=explain_mismatches(directory, mismatches))
    return calibration._replace(
        second_run="matched", second_run_message=f"the second run {SECOND_RUN_SUMMARIES['matched']}"
    )


def calibrate_with_second_run(
    directory: Path, launch: list[str], replace: bool, sandbox: Sandbox | None
) -> Calibration:
    """Make resaved/ and replayed/. Both mostly wait for an application, so they run concurrently if isolated."""
    with ExitStack() as stack:
        background_run = None
        # `calibrate` and `add_second_run` report these errors.
        with suppress(ReaError, OSError):
            if sandbox and (directory / FILE_NAME).exists():
                case = open_case(directory)
                if (replace or not has_resave(case.capture)) and needs_second_run(case, replace):
                    background_run = stack.enter_context(play_in_background(case, sandbox))
        calibration = calibrate(directory, launch, replace, sandbox)
        if calibration.outcome == "unreadable":
            return calibration
        return add_second_run(calibration, replace, sandbox, background_run)


class CalibrateCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click takes one list of arguments, and here are two."""
        split = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:split])
        ctx.params["launch"] = args[split + 1 :]
        return rest


@click.command("calibrate", cls=CalibrateCommand)
@click.argument("captures", metavar="CAPTURE... [-- COMMAND...]", nargs=-1, required=True, type=PATH)
@click.option("--replace", is_flag=True, help="Make resaved/ and replayed/ again where they exist.")
@click.option("--no-second-run", is_flag=True, help="Do not play the solution to make replayed/.")
@sandbox_option
@format_option
def command(
    captures: tuple[Path, ...],
    launch: list[str],
    replace: bool,
    no_second_run: bool,
    sandbox: Sandbox | None,
    output_format: str,
) -> None:
    """Record a capture's re-save and second run.

    resaved/ is the seed, saved with no edit, and replayed/ is what solution.json leaves in a new episode. With them, a
    draft can tell the edit from what saving does and from what varies between runs.
    CAPTURE is a capture, or a directory of them. COMMAND replaces the recorded one, and is given the edited document
    unless it names a file.

    \b
    Example:
      rea calibrate tasks/add-milk
      rea calibrate benchmark/* -- libreoffice --calc
    """
    results = []
    with orderly_interrupts():
        for directory in find_captures(captures):
            run_calibration = calibrate if no_second_run else calibrate_with_second_run
            result = run_calibration(directory, launch, replace, sandbox)
            results.append(result)
            if output_format == "text":
                echo(f"{result.outcome} {result.capture}: {result.message}", err=result.outcome == "unreadable")
            if output_format == "text" and result.second_run != "skipped":
                message = f"{result.second_run} {result.capture}: {result.second_run_message}"
                echo(message, err=result.second_run == "failed")
    if output_format == "json":
        echo_json([result._asdict() for result in results])
    outcomes = [outcome for result in results for outcome in (result.outcome, result.second_run)]
    raise SystemExit(max(EXIT_STATUS.get(outcome, 0) for outcome in outcomes))
