from pathlib import Path
from typing import Any

import click

from pytest_rea.captures.discovery import TASK_FILE
from pytest_rea.cli.draft_update import UpdateOptions, update_captures
from pytest_rea.cli.options import (
    PATH,
    capture_options,
    disable_garbage_collection,
    echo_json,
    format_option,
    left_to_exit,
)
from pytest_rea.drafting.review.decision_text import convert_to_json
from pytest_rea.drafting.review.draft_text import account_text, portable_text
from pytest_rea.drafting.task import draft_turns, draft_with_summaries
from pytest_rea.drafting.updates import write_draft
from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import open_case
from pytest_rea.tasks.task import Task
from pytest_rea.tasks.unchecked_tasks import explain_missing_end, load_unchecked_task, needs_recording


@click.command("draft")
@click.argument("captures", metavar="CAPTURE...", nargs=-1, required=True, type=PATH)
@click.option("--name", help="The task's name: lowercase letters, digits and hyphens.")
@click.option("--prompt", help="The user's request, from which answers are suggested.")
@click.option("--follow-up", "follow_ups", metavar="PROMPT", multiple=True, help="The next turn's request. Repeatable.")
@click.option(
    "--after-steps",
    metavar="N",
    multiple=True,
    type=click.IntRange(min=0),
    help="The follow-up interrupts after N steps; 0 waits for done. Repeatable, in the order of --follow-up.",
)
@click.option("-o", "--output", type=PATH, help="Where to write the task, or - for stdout. Default: CAPTURE/task.json.")
@click.option("--portable", is_flag=True, help="Write only checks that REA accepts too.")
@click.option("--force", is_flag=True, help="Overwrite the output if it exists.")
@click.option("--update", is_flag=True, help="Merge a new draft into the task, keeping your edits. Shows it first.")
@click.option(
    "--take-draft", "take", metavar="ID", multiple=True, help="With --update: replace your version of this check."
)
@click.option("--yes", "-y", is_flag=True, help="With --update: write without asking.")
@capture_options
@format_option
def command(
    captures: tuple[Path, ...],
    name: str | None,
    prompt: str | None,
    follow_ups: tuple[str, ...],
    after_steps: tuple[int, ...],
    output: Path | None,
    portable: bool,
    force: bool,
    update: bool,
    take: tuple[str, ...],
    yes: bool,
    output_format: str,
    **options: Any,
) -> None:
    """Write a task's checks from a recorded edit.

    If its task.json has no checks yet, that gives the name and the prompts. With --update, CAPTURE may also be
    several captures or a directory of them.

    \b
    Example:
      rea draft my-capture --name add-milk --prompt 'Add "buy milk" to my list and save it.'
      rea draft my-capture --update
      rea draft tasks --update --yes
    """
    if update:
        if name or prompt or follow_ups or after_steps or portable or force or str(output) == "-":
            raise click.UsageError(
                "--update reads the task's name and prompt, and takes no --portable, --force or -o -"
            )
        update_options = UpdateOptions(take, yes, output_format == "json")
        raise click.exceptions.Exit(update_captures(captures, output, update_options, options))
    if len(captures) > 1:
        raise click.UsageError("a draft is made from one capture; only --update takes several")
    (capture,) = captures
    if take or yes:
        raise click.UsageError("--take-draft and --yes need --update; add it, or remove them")
    if needs_recording(capture):
        raise ReaError(explain_missing_end(capture))
    # A task that has no checks yet supplies the name and the prompts, and may be overwritten.
    outline = load_unchecked_task(capture)
    if outline:
        name, prompt = name or outline.name, prompt or outline.prompt
    if name is None or prompt is None:
        raise click.UsageError(f"Missing option '--{'name' if name is None else 'prompt'}'.")
    disable_garbage_collection()
    case = left_to_exit(open_case(capture, **options))
    output = output or capture / TASK_FILE
    to_stdout = str(output) == "-"
    if output.is_file() and not force and not to_stdout and not (outline and output == capture / TASK_FILE):
        raise ReaError(
            f"{output} exists already; give --update to keep your edits, --force to overwrite it, or -o FILE"
        )
    if outline and outline.follow_ups and not follow_ups:
        if portable:
            raise click.UsageError(f"{outline.file} has follow-ups, and a portable task has one turn")
        drafted, accounts = draft_turns(case, Task(name, prompt, [], follow_ups=outline.follow_ups))
    else:
        drafted, accounts = draft_with_summaries(case, name, prompt, portable, follow_ups, after_steps)
    if to_stdout:
        echo_json(drafted.task)
    else:
        write_draft(drafted, capture, output, portable)
    if output_format == "json" and not to_stdout:
        classification: dict[str, list[Any]] = {}
        for account in accounts:
            classification.setdefault("ledger", []).extend(entry._asdict() for entry in account.entries())
            classification.setdefault("contradictions", []).extend(each._asdict() for each in account.contradictions)
        decisions = [convert_to_json(choice) for choice in drafted.choices]
        fields = {"file": str(output), "task": drafted.task, "notes": drafted.notes, "decisions": decisions}
        echo_json(fields | classification)
        return
    if not to_stdout:
        click.echo(f"wrote {output}")
    for turn, account in enumerate(accounts, 1):
        heading = f"Turn {turn}\n" if len(accounts) > 1 else ""
        click.echo(heading + account_text(account), err=to_stdout)
    if portable:
        click.echo(portable_text(drafted, to_stdout), err=to_stdout)
