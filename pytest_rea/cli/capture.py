"""`rea capture`."""

import posixpath
import re
import shlex
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from pytest_rea.captures.discovery import RESAVED
from pytest_rea.captures.load import load_capture, load_seed_capture
from pytest_rea.captures.roles import is_home_path
from pytest_rea.captures.session_settings import DEFAULT_SESSION_SETTINGS, LAUNCHER_PROGRAM, SessionSettings
from pytest_rea.cli.options import echo_json, format_option
from pytest_rea.cli.session_options import add_session_options
from pytest_rea.desktop.maximizing import depends_on_screen_size
from pytest_rea.desktop.recording.completion import (
    SECOND_RUN_SUMMARIES,
    CaptureResult,
    SecondRunOutcome,
    complete_capture,
)
from pytest_rea.desktop.recording.end_recording import END, record_end, require_no_end
from pytest_rea.desktop.recording.initial_state import start_from_capture, start_from_directory
from pytest_rea.desktop.recording.open_recordings import RecordedCapture
from pytest_rea.desktop.recording.recorder import Recorder, match_episode_window
from pytest_rea.desktop.recording.resaves import Resave, has_resave
from pytest_rea.desktop.recording.service_files import add_services_file
from pytest_rea.desktop.recording.session_fields import apply_settings
from pytest_rea.desktop.recording.turns import build_response_step, split_final_response
from pytest_rea.desktop.solution import FILE_NAME, Step, load_solution
from pytest_rea.desktop.x11.screen import parse_screen_size
from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.host_names import Host
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.case import open_case
from pytest_rea.tasks.second_run import format_calibrate_command
from pytest_rea.tasks.unchecked_tasks import explain_missing_end, has_no_checks, needs_recording

INTERRUPTED = 130


def choose_sandbox(_context: click.Context, _option: click.Parameter, is_opted_out: bool) -> Sandbox | None:
    return None if is_opted_out else DEFAULT_SANDBOX


sandbox_option = click.option(
    "--no-sandbox",
    "sandbox",
    is_flag=True,
    callback=choose_sandbox,
    help="Run the application as you, with access to your files and the task's.",
)


def tell(message: str) -> None:
    click.echo(message, err=True)


def home_paths(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    paths = [posixpath.normpath(value.removeprefix(f"{Path.home()}/").removeprefix("~/")) for value in values]
    for path in paths:
        if not is_home_path(path):
            raise click.BadParameter(f"{path!r} is not a path under the home, such as .config/geany")
    return paths


def host_alias(_context: click.Context, _option: click.Parameter, value: str | None) -> Host | None:
    if value is None:
        return None
    if not (match := re.fullmatch(r"(\w[\w.-]*)@(\w[\w.-]*)", value, re.ASCII)):
        raise click.BadParameter("give USER@HOST, such as ada@studio-7")
    return Host(f"/home/{match[1]}", match[1], match[2])


@contextmanager
def orderly_interrupts() -> Iterator[None]:
    """A closed terminal or a `kill` ends the recording as Ctrl-C does. A second one cannot spoil the tidying up."""
    numbers = [n for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) != signal.SIG_IGN]

    def interrupt(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    previous = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    except KeyboardInterrupt:
        tell("Interrupted.")
        raise click.exceptions.Exit(INTERRUPTED) from None
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def finish_capture(
    out: Path, sandbox: Sandbox | None, recorded: RecordedCapture, no_resave: bool, no_second_run: bool
) -> CaptureResult:
    """Add the re-save and the second run to the capture `out`."""
    try:
        return complete_capture(out, recorded, sandbox, tell, not no_resave, not no_second_run)
    except KeyboardInterrupt:
        tell(f"The recording in {out} is whole. To add what it still lacks, run: {format_calibrate_command(out)}")
        raise


def record_resave(
    out: Path, launch: tuple[str, ...], headless: bool, steps: list[Step] | None, sandbox: Sandbox | None
) -> list[str]:
    capture = load_capture(out)
    if has_resave(capture):
        raise ReaError(f"{out / RESAVED} already exists, and is never overwritten. Remove it first")
    resave = Resave(capture, launch, tell, sandbox)
    if not (files := Recorder(resave.start, tell, headless, steps).record_resave(resave)):
        raise Refused("the application wrote no document and no settings; save each document before you type stop")
    return files


def summary(out: Path, manifest: dict[str, Any], resaved: list[str], second_run: SecondRunOutcome) -> str:
    application = manifest.get("application", {"title": "Desktop", "package": LAUNCHER_PROGRAM})
    package = (
        f"{application['package']} {application.get('version', '')}".strip()
        if application["package"]
        else "no known package"
    )
    return (
        f"Recorded {out}\n"
        f"  application  {application['title']} ({package})\n"
        f"  packages     {', '.join(manifest.get('packages', ())) or 'no others'}\n"
        f"  documents    {', '.join(manifest['documents']) or 'none'}\n"
        f"  state paths  {', '.join(manifest['state_paths']) or 'none'}\n"
        f"  re-saved     {', '.join(resaved) or 'nothing'}\n"
        f"  solution     {out / FILE_NAME if (out / FILE_NAME).exists() else 'none'}\n"
        f"  second run   {SECOND_RUN_SUMMARIES[second_run]}\n"
        f"Next: rea draft {shlex.quote(str(out))}{'' if has_no_checks(out) else ' --name NAME --prompt PROMPT'}"
    )


class CaptureCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With OUT left out, click would take the program for it."""
        after_dashes = args[args.index("--") + 1 :] if "--" in args else []
        rest = super().parse_args(ctx, args)
        if len(ctx.params.get("launch") or ()) < len(after_dashes) and not ctx.resilient_parsing:
            raise click.UsageError("give the directory to record into, before --", ctx)
        return rest


@click.command("capture", cls=CaptureCommand)
@click.argument("out", type=click.Path(path_type=Path, file_okay=False))
@click.argument("launch", metavar="[-- COMMAND...]", nargs=-1)
@click.option(
    "--from",
    "source",
    metavar="HOME",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    help="Start from a copy of this directory, not from an empty home.",
)
@click.option(
    "--as",
    "attempt",
    metavar="right/NAME|wrong/NAME|resaved|end",
    help="Record an attempt, the re-save, or a missing end, from the seed of OUT.",
)
@click.option("--answer", metavar="TEXT", help="The right answer, if the task is a question.")
@click.option("--infeasible", is_flag=True, help="The right response is to decline. --answer may give the reason.")
@click.option("--no-resave", is_flag=True, help="Do not open the seed again to make resaved/.")
@click.option("--no-second-run", is_flag=True, help="Do not play the solution in a new episode to make replayed/.")
@click.option("--headless", is_flag=True, help="Show no window. Drive the printed display with xdotool.")
@click.option(
    "--replay",
    "solution",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Play this solution.json in place of a person. Implies --headless.",
)
@click.option(
    "--document", "documents", metavar="PATH", multiple=True, callback=home_paths, help="One more document. Repeatable."
)
@click.option(
    "--state-path",
    "state_paths",
    metavar="PATH",
    multiple=True,
    callback=home_paths,
    help="One more file or directory where the application keeps its state. Repeatable.",
)
@click.option(
    "--host", "alias", metavar="USER@HOST", callback=host_alias, help="The user and host names to record with."
)
@click.option(
    "--services",
    "services_file",
    metavar="FILE",
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    help="Run the services that this JSON file declares, such as a fixture site, and copy them into the capture.",
)
@add_session_options
@click.option("--screen-size", "size_text", metavar="WxH", help="Default: the solution's, or 1280x800.")
@sandbox_option
@format_option
def command(
    settings: SessionSettings,
    out: Path,
    launch: tuple[str, ...],
    source: Path | None,
    attempt: str | None,
    answer: str | None,
    infeasible: bool,
    no_resave: bool,
    no_second_run: bool,
    headless: bool,
    solution: Path | None,
    documents: list[str],
    state_paths: list[str],
    alias: Host | None,
    services_file: Path | None,
    size_text: str | None,
    sandbox: Sandbox | None,
    output_format: str,
) -> None:
    """Record an edit or an attempt in a real application.

    COMMAND starts in a scratch home, so name files by their path under the home. Make the edit, save it, and type
    `stop` here or close the application. `checkpoint NAME` keeps the files on the way, and `done` ends a turn that
    another follows. Your input is kept as solution.json. The seed is then opened again and saved with no edit, as
    resaved/, and the solution is played in a new episode, as replayed/. With --as, COMMAND defaults to the recorded
    one. Otherwise, without COMMAND, there is a desktop with a launcher.

    \b
    Example:
      rea capture tasks/add-milk --from my-files -- mousepad Documents/todo.txt
      rea capture tasks/enter-invoice --from my-files
      rea capture tasks/add-milk --as wrong/not-saved
    """
    if attempt is not None and (source or documents or state_paths or alias):
        raise click.UsageError("--as starts from the capture in OUT: drop --from, --document, --state-path and --host")
    if attempt is not None and attempt.rstrip("/") != END and needs_recording(out):
        raise ReaError(explain_missing_end(out))
    if attempt is not None and services_file:
        raise click.UsageError("--as runs the services of the capture in OUT: drop --services")
    if attempt is not None and settings != DEFAULT_SESSION_SETTINGS:
        raise click.UsageError("--as takes the desktop, packages, home and setup from capture.json: drop those options")
    if attempt is None and not launch:
        launch, settings = (LAUNCHER_PROGRAM,), settings.model_copy(update={"desktop": True})
    if answer is not None and not answer.strip():
        raise click.UsageError("--answer is empty; give the answer, or omit the option")
    steps = load_solution(solution) if solution else None
    requested_size = None if size_text is None else parse_screen_size(size_text)
    if steps and requested_size:
        if requested_size != steps.screen_size and depends_on_screen_size(steps):
            raise click.UsageError(f"the steps of {solution} assume a {steps.screen_size} screen: drop --screen-size")
        steps.screen_size = requested_size
    response = build_response_step(answer, infeasible) if answer or infeasible else None
    if steps:
        steps, response = split_final_response(steps, response)
    with orderly_interrupts():
        if attempt is not None and attempt.rstrip("/") == RESAVED:
            files = record_resave(out, launch, headless, steps, sandbox)
            result: dict[str, Any] = {RESAVED: files}
            text = f"Recorded {out / RESAVED}: {', '.join(files)}"
        elif attempt is not None and attempt.rstrip("/") == END:
            require_no_end(out)
            start = start_from_capture(load_seed_capture(out, None), launch, tell, sandbox)
            start = start._replace(maximized=True, screen_size=requested_size or start.screen_size)
            recorded = record_end(Recorder(start, tell, headless, steps, response), out)
            resaved, second_run, _ = finish_capture(out, sandbox, recorded, no_resave, no_second_run)
            result = recorded.manifest | {"second_run": second_run}
            text = summary(out, recorded.manifest, resaved, second_run)
        elif attempt is not None:
            case = open_case(out)
            start = start_from_capture(case.capture, launch, tell, sandbox)
            if not steps:
                start = match_episode_window(start, case)
                start = start._replace(screen_size=requested_size or start.screen_size)
            directory = Recorder(start, tell, headless, steps, response).record_attempt(
                case.capture, attempt, case.list_follow_ups()
            )
            result, text = {"attempt": str(directory)}, f"Recorded {directory}"
        else:
            start = add_services_file(start_from_directory(launch, source, tell, sandbox), services_file, source)
            start = start._replace(screen_size=requested_size or start.screen_size)
            recorder = Recorder(apply_settings(start, settings), tell, headless, steps, response)
            recorded = recorder.record_capture(out, alias, documents, state_paths)
            resaved, second_run, _ = finish_capture(out, sandbox, recorded, no_resave, no_second_run)
            result = recorded.manifest | {"second_run": second_run}
            text = summary(out, recorded.manifest, resaved, second_run)
    if output_format == "json":
        echo_json({"capture": str(out), **result})
    else:
        click.echo(text)
