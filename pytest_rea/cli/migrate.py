"""`rea migrate`."""

from pathlib import Path
from typing import Any

import click

from pytest_rea.cli.options import PATH, capture_options, echo, echo_json, format_option
from pytest_rea.grading.messages.previews import counted
from pytest_rea.tasks.file_migration import migrate


@click.command("migrate")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option("--capture", type=PATH, help="The capture of a task file that is not stored in it.")
@click.option("--dry-run", is_flag=True, help="Validate the migration and list the files, but write nothing.")
@capture_options
@format_option
def command(paths: tuple[Path, ...], dry_run: bool, output_format: str, **options: Any) -> None:
    """Rewrite stored tasks and results in the current formats.

    PATH is a task file, or a directory to search for captures and results. Each migrated task is validated first.
    If one fails, no file is changed.

    \b
    Example:
      rea migrate example_tasks
    """
    migration = migrate(paths, dry_run=dry_run, **options)
    if output_format == "json":
        echo_json({"written": not dry_run, "files": list(map(str, migration.files)), "notes": migration.notes})
        return
    verb = "would write" if dry_run else "wrote"
    for file in migration.files:
        echo(f"{verb} {file}")
    for note in migration.notes:
        echo(f"{click.style('note', fg='yellow')} {note}")
    if not migration.files:
        echo(
            "Nothing to migrate. In a directory, this looks at each task.json and at results; name any other task file."
        )
    elif dry_run:
        echo(f"{counted(len(migration.files), 'file')} would be written. Run this without --dry-run to write them.")
