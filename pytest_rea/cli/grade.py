from pathlib import Path
from textwrap import indent
from typing import Any

import click

from pytest_rea.cli.options import (
    PATH,
    capture_options,
    disable_garbage_collection,
    echo,
    echo_json,
    format_option,
    left_to_exit,
    task_option,
)
from pytest_rea.tasks.home_grading import each_grade
from pytest_rea.tasks.hosts import parse_host


@click.command("grade")
@click.argument("homes", metavar="HOME...", nargs=-1, required=True)
@task_option
@click.option("--capture", type=PATH, help="The capture that checks compare with. Default: the task's directory.")
@click.option(
    "--host",
    metavar="USER@HOST[:/HOME]",
    callback=lambda _context, _option, text: None if text is None else parse_host(text),
    help="The host on which the homes were used. Default: the one that a saved home records.",
)
@capture_options
@format_option
def command(
    homes: tuple[str, ...], task: Path | None, capture: Path | None, output_format: str, **options: Any
) -> None:
    """Grade home directories, such as those that agents left.

    \b
    Example:
      rea grade example_tasks/add-milk/end --task example_tasks/add-milk/task.json
    """
    if len(homes) == 1:
        disable_garbage_collection()
    grading = left_to_exit(each_grade(homes, task, capture, **options))
    grades = [(home, next(grading)) for home in homes]
    if output_format == "json":
        echo_json(
            [
                {"home": home, "passed": result.passed, "score": result.score, "checks": result.rows()}
                for home, result in grades
            ]
        )
    else:
        for home, result in grades:
            echo(f"{click.style('passed', fg='green') if result else click.style('failed', fg='red')} {home}")
            if not result:
                echo(indent(result.explain(), "  "))
            if 0 < result.score < 1:
                echo(f"  score {result.score:g}")
    raise SystemExit(0 if all(result for _, result in grades) else 1)
