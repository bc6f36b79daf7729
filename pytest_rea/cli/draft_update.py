"""`rea draft --update`, for one task or for many."""

import difflib
import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

import click

from pytest_rea.captures.discovery import TASK_FILE
from pytest_rea.cli.options import echo, echo_json
from pytest_rea.drafting.review.draft_text import list_update_lines
from pytest_rea.drafting.updates import TaskFileWriter, Update, Updater, base_file
from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.messages.previews import counted, made_visible
from pytest_rea.tasks.case import Case, find_captures, list_captures_with_tasks, open_case
from pytest_rea.writing import write_all

FORMAT = "pytest-rea.update/1"
COLOURS = {"+": "green", "-": "red", "@": "cyan"}
EXIT_STATUS_BY_OUTCOME = {"updated": 0, "unchanged": 0, "unwritten": 1, "refused": 1, "unreadable": 2}


class UpdateOptions(NamedTuple):
    # The ids of the checks for which the draft's version replaces the author's.
    take: Sequence[str]
    # Whether to write without asking.
    is_agreed: bool
    as_json: bool


def update_text(update: Update, difference: list[str], file: Path) -> str:
    lines = [click.style(made_visible(line.expandtabs()), fg=COLOURS.get(line[:1])) for line in difference]
    lines += list_update_lines(update)
    if update.is_base_inferred and difference:
        lines.append(f"There is no {base_file(file).name}, so your edits were told from an earlier draft by inference.")
    return "\n".join(lines if difference else [*lines, f"Nothing to change in {file}."])


def update_task(case: Case, file: Path, options: UpdateOptions) -> dict[str, Any]:
    """Update the task in `file`, print the difference unless `options.as_json`, and return the result as JSON data.

    Raises:
        ReaError: The task cannot be read, drafted again or written. Its files are then left as they were.
    """
    writer = TaskFileWriter(case)
    update = Updater(case).update(base_file(file), options.take)
    text, updated = writer.text, writer.render_task(update)
    names = str(file), f"{file} (updated)"
    difference = list(difflib.unified_diff(text.splitlines(), updated.splitlines(), *names, lineterm=""))
    is_agreed = options.is_agreed
    if not options.as_json:
        echo(update_text(update, difference, file))
        is_agreed = is_agreed or (bool(difference) and sys.stdin.isatty() and click.confirm(f"Write {file}?"))
    outcome = "unwritten" if difference else "unchanged"
    if is_agreed and difference:
        writer.write_update(update)
        outcome = "updated"
    elif is_agreed:
        write_all(update.drafted.render_decisions_file(case.capture.directory))
    if difference and not options.as_json:
        echo(f"wrote {file}" if is_agreed else "Nothing is written. Give --yes to write this.")
    return {
        "format": FORMAT,
        "file": str(file),
        "outcome": outcome,
        "written": outcome == "updated",
        "base": "inferred" if update.is_base_inferred else "kept",
        "diff": "\n".join(difference),
        "task": json.loads(updated),
        **{name: getattr(update, name) for name in ("mended", "notes", "conflicts", "misgraded")},
    }


def get_exit_status(result: Mapping[str, Any]) -> int:
    return max(EXIT_STATUS_BY_OUTCOME[result["outcome"]], 1 if result.get("misgraded") else 0)


def try_update(directory: Path, options: UpdateOptions, case_options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the result of updating the task in `directory`. An error becomes a result, so that other tasks go on."""
    file = directory / TASK_FILE
    try:
        return update_task(open_case(directory, **case_options), file, options)
    except (ReaError, OSError, RecursionError, MemoryError) as error:
        outcome = "refused" if isinstance(error, Refused) else "unreadable"
        problem = str(error) if isinstance(error, ReaError | OSError) else "a file is too large or nested too deeply"
    echo(f"{click.style(outcome, fg='red')} {directory}\n{indent(problem, '  ')}", err=True)
    return {"format": FORMAT, "file": str(file), "outcome": outcome, "written": False, "problems": [problem]}


def summarize_results(results: Sequence[Mapping[str, Any]]) -> str:
    """Return a line with the count of each outcome, and a line for each task that needs the author."""
    counts = Counter(result["outcome"] for result in results)
    totals = ", ".join(f"{counts[outcome]} {outcome}" for outcome in EXIT_STATUS_BY_OUTCOME if counts[outcome])
    lines = [f"{counted(len(results), 'task')}: {totals}"]
    for result in results:
        remarks = [result["outcome"]] if "problems" in result else []
        for key, noun in (("conflicts", "conflict"), ("misgraded", "misgraded attempt")):
            if result.get(key):
                remarks.append(counted(len(result[key]), noun))
        if remarks:
            lines.append(f"  {result['file']}: {', '.join(remarks)}")
    return "\n".join(lines)


def update_captures(
    paths: Sequence[Path], output: Path | None, options: UpdateOptions, case_options: Mapping[str, Any]
) -> int:
    """Update the task of each capture at or under `paths`, and return the exit status.

    For one capture that `paths` names itself, an error is raised, the JSON is one object, and `output` may name
    another task file.
    """
    directories = find_captures(paths)
    if len(paths) == 1 and directories in ([paths[0]], [paths[0].parent]):
        file = output or directories[0] / TASK_FILE
        result = update_task(open_case(directories[0], file, **case_options), file, options)
        if options.as_json:
            echo_json(result)
        return get_exit_status(result)
    if output or options.take:
        raise click.UsageError("-o and --take-draft need exactly one capture; name only that capture")
    results = [try_update(directory, options, case_options) for directory in list_captures_with_tasks(paths)]
    if options.as_json:
        echo_json(results)
    else:
        echo(summarize_results(results))
    return max(map(get_exit_status, results))
