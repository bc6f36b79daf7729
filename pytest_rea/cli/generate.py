"""`rea generate`."""

import runpy
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from textwrap import indent
from types import SimpleNamespace

import click

from pytest_rea.captures.discovery import PARAMETERS_FILE
from pytest_rea.cli.capture import orderly_interrupts, sandbox_option, tell
from pytest_rea.cli.options import PATH, echo, echo_json, format_option
from pytest_rea.errors import ReaError
from pytest_rea.hooks import plugin_manager
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.variants.errors import REPLAY_DIFFERS
from pytest_rea.variants.family_run import VariantResult
from pytest_rea.variants.generation import generate

EXIT_STATUS = {"accepted": 0, "rejected": 1, "refused": 1, "failed": 2, "unreadable": 2}
HOOK_NAME = "rea_variant_rows"


@contextmanager
def register_rows_hook(file: Path) -> Iterator[None]:
    """Run the Python file `file`, and register its `rea_variant_rows` and no other hook."""
    directory = str(file.resolve().parent)
    sys.path.insert(0, directory)
    plugin = SimpleNamespace()
    try:
        function = runpy.run_path(str(file)).get(HOOK_NAME)
        if not hasattr(function, "pytest_rea_impl"):
            raise ReaError(f"{file}: defines no function {HOOK_NAME} with the decorator @pytest_rea.hookimpl")
        setattr(plugin, HOOK_NAME, function)
        name = plugin_manager().register(plugin, f"pytest_rea.rows:{file}")
        try:
            yield
        finally:
            plugin_manager().unregister(name=name)
    finally:
        sys.path.remove(directory)


def report_progress(result: VariantResult, finished_count: int, row_count: int) -> None:
    if result.replay_count or finished_count == row_count:
        tell(f"[{finished_count}/{row_count}] {result.family.name} {result.id}: {result.status}")


def print_results(results: Sequence[VariantResult]) -> None:
    for result in results:
        if result.id is None:
            echo(f"{result.status} {result.reason}", err=result.status == "unreadable")
        elif result.reason:
            echo(f"{result.status} {result.family} {result.id}\n{indent(result.reason, '  ')}")
    differing_families = {each.family for each in results if str(each.reason).startswith(REPLAY_DIFFERS)}
    for family in sorted(differing_families - {each.family for each in results if each.status == "accepted"}):
        echo(f"No replay of {family} matched. Test its solution on the recording: pytest --rea-replay {family}")
    if not results:
        echo(f"There are no variants. In {PARAMETERS_FILE}, each row after the recording's own values makes one.")
    counts = Counter(result.status for result in results if result.id)
    replay_count = sum(result.replay_count for result in results)
    failures = f", {counts['failed']} failed (run this again)" if counts["failed"] else ""
    echo(f"{counts['accepted']} accepted, {counts['rejected']} rejected{failures}; replays: {replay_count}")


@click.command("generate")
@click.argument("captures", metavar="CAPTURE...", nargs=-1, required=True, type=PATH)
@click.option(
    "--jobs", type=click.IntRange(1), help="Concurrent replays. Default: two per core, or the cluster's threads."
)
@click.option("--scheduler", metavar="ADDRESS", help="Replay on the workers of this Dask scheduler.")
@click.option(
    "--plugin",
    "plugin_files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file, such as conftest.py, whose rea_variant_rows supplies rows. Repeatable.",
)
@click.option("--retry-rejected", is_flag=True, help="Replay the rows that an earlier run rejected.")
@sandbox_option
@format_option
def command(
    captures: tuple[Path, ...],
    jobs: int | None,
    scheduler: str | None,
    plugin_files: tuple[Path, ...],
    retry_rejected: bool,
    sandbox: Sandbox | None,
    output_format: str,
) -> None:
    """Make and verify a variant for each row of parameters.csv.

    The file has a header of names, a first row with the recording's own values, and a row for each variant. Each is
    replayed in the real application, compared with the recorded edit, and stored under variants/. A later run
    replays only what changed. CAPTURE is a capture, or a directory of them.

    \b
    Example:
      rea generate tasks/add-milk
      rea generate tasks --jobs 8 --format json
    """
    with orderly_interrupts(), ExitStack() as stack:
        for file in dict.fromkeys(plugin_files):
            stack.enter_context(register_rows_hook(file))
        results = generate(
            *captures,
            jobs=jobs,
            scheduler=scheduler,
            sandbox=sandbox,
            retry_rejected=retry_rejected,
            on_progress=report_progress,
        )
    if output_format == "json":
        echo_json([result._asdict() | {"family": str(result.family)} for result in results])
    else:
        print_results(results)
    raise SystemExit(max((EXIT_STATUS[result.status] for result in results), default=0))
