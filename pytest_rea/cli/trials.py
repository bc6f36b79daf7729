"""`rea trials`."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from pytest_rea.captures.discovery import get_family_directory
from pytest_rea.catalog.trial_counts import DEFAULT_RESULTS
from pytest_rea.cli.capture import orderly_interrupts, tell
from pytest_rea.cli.options import PATH, capture_options, echo_json, format_option
from pytest_rea.cli.selection_options import parse_variant_limit, select_option
from pytest_rea.environments.families import get_variant_id
from pytest_rea.errors import ReaError
from pytest_rea.grading.messages.previews import counted
from pytest_rea.sandbox.bubblewrap import Bubblewrap
from pytest_rea.tasks.case import Case, open_case
from pytest_rea.trials.execution.runner import find_runner
from pytest_rea.trials.execution.schedule import OpenCase, RunOnce, Schedule, list_remaining_trials, plan_series
from pytest_rea.trials.execution.worker import Endpoint, RunRequest, RunResult, run_locally
from pytest_rea.trials.rates import summarize
from pytest_rea.trials.selection import CaseSelector, select_task_directories
from pytest_rea.trials.setups import (
    HOST_SANDBOX,
    KEY_VARIABLE,
    RULES,
    URL_VARIABLE,
    Setup,
    find_access,
    needs_real_model,
)
from pytest_rea.trials.solutions import save_solution
from pytest_rea.trials.storage.formats import MAX_TRIALS
from pytest_rea.trials.storage.results import (
    Series,
    find_setup_directory,
    find_superseded_directories,
    lock_setup_directory,
)
from pytest_rea.trials.terminal_text import one_line, series_lines

FORMAT = "pytest-rea.trials/1"
MAX_JOBS = 4096
DEFAULT_VARIANT_LIMIT = 5


def print_totals(task_count: int, trial_count: int, selector: CaseSelector) -> None:
    tell(f"{counted(task_count, 'task')}, {counted(task_count * trial_count, 'trial')}.")
    if selector.omitted_variant_count:
        tell(
            f"Omitted: {counted(selector.omitted_variant_count, 'variant')} beyond the first "
            f"{selector.variant_limit} of each family. To include more, pass --variants N or --variants all."
        )


def describe_case(case: Case) -> dict[str, str | None]:
    directory = case.capture.directory
    return {
        "task": case.task.name,
        "capture": str(directory),
        "family": str(get_family_directory(directory)),
        "variant": get_variant_id(directory),
        "prompt": case.task.prompt,
        "skip": case.settings.skip,
    }


def print_cases(rows: list[dict[str, str | None]], as_json: bool) -> None:
    if as_json:
        echo_json(rows)
        return
    width = max(len(str(row["task"])) for row in rows)
    for row in rows:
        note = f"skipped: {row['skip']}" if row["skip"] else str(row["prompt"])
        click.echo(f"{row['task']:<{width}}  {row['capture']}  {one_line(note, 80)}")


@contextmanager
def open_executor(scheduler: str | None, jobs: int | None) -> Iterator[tuple[RunOnce, int]]:
    """Yield the function that executes one run, and the number of concurrent runs."""
    if scheduler is None:
        find_runner()
        yield run_locally, jobs or 1
        return
    if find_spec("distributed") is None:
        raise ReaError("--scheduler needs Dask: install pytest-rea with its extra `cluster`")
    from pytest_rea.trials.execution.cluster import Cluster

    with closing(Cluster(scheduler)) as cluster:
        threads = cluster.wait_for_threads(tell)
        yield cluster.run_request, jobs or min(threads, MAX_JOBS)


def run_remaining_trials(
    planned: list[Series],
    endpoint: Endpoint,
    opener: OpenCase,
    retries: int,
    scheduler: str | None,
    jobs: int | None,
    sandbox: Bubblewrap | None,
) -> str | None:
    """Returns why the run was halted, if it was."""
    trials = list_remaining_trials(planned)
    if kept := sum(series.trials for series in planned if not series.not_run) - len(trials):
        tell(f"Trials kept from an earlier run: {kept}. To start over, give other --results.")
    if not trials:
        return None
    setup = planned[0].setup
    with open_executor(scheduler, jobs) as (run_once, at_once):
        if setup.live and setup.sandbox == HOST_SANDBOX:
            where = "each worker's machine" if scheduler else "this machine, as you"
            tell(f"Warning: {HOST_SANDBOX} does not isolate the agent. The model can run commands on {where}.")

        def run_in_sandbox(request: RunRequest, stop: threading.Event) -> RunResult:
            return run_once(request._replace(sandbox=sandbox), stop)

        # Comes with the extras, which --list and `rea report` do without.
        from pytest_rea.trials.execution.progress import ProgressDisplay

        with ProgressDisplay(len(trials)) as display:
            schedule = Schedule(run_in_sandbox, opener, endpoint, display, retries)
            try:
                schedule.run_trials(trials, at_once)
            except KeyboardInterrupt:
                tell(f"{schedule.halt_reason or 'The finished trials are saved'}. Run the same command to go on.")
                raise
    return schedule.halt_reason


@click.command("trials")
@click.argument("captures", metavar="CAPTURE...", nargs=-1, required=True, type=PATH)
@click.option("--list", "only_list", is_flag=True, help="List the tasks, and run nothing.")
@click.option("--case", "patterns", metavar="NAME", multiple=True, help="Only this task. Takes * and ?. Repeatable.")
@click.option(
    "--variants",
    "variant_limit",
    metavar="N|all",
    default=str(DEFAULT_VARIANT_LIMIT),
    show_default=True,
    callback=parse_variant_limit,
    help="Run each task's first N variants too.",
)
@click.option("--trials", type=click.IntRange(1, MAX_TRIALS), default=3, show_default=True, help="Trials of each task.")
@click.option("--agent", default="claude-code", show_default=True, help="An agent-env agent, or `scripted`.")
@click.option("--model", help="The model that the agent runs on.")
@click.option("--sandbox", help="An agent-env sandbox provider, or `rea_host`. Default: agent-env's own.")
@click.option("--no-sandbox", is_flag=True, help="Do not isolate the application under rea_host or in a replay.")
@click.option("--live", is_flag=True, help="Allow a real model, which costs money.")
@click.option(
    "--api-key-env",
    metavar="NAME",
    default=KEY_VARIABLE,
    show_default=True,
    help="The environment variable that holds the API key.",
)
@click.option("--base-url", metavar="URL", envvar=URL_VARIABLE, show_envvar=True, help="The model's endpoint.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 86400),
    default=600,
    show_default=True,
    help="The agent's timeout for one run, in seconds.",
)
@click.option(
    "--max-steps", type=click.IntRange(1, 100_000), help="The step limit of one run. Screenshots are not counted."
)
@click.option(
    "--retries", type=click.IntRange(0, 20), default=2, show_default=True, help="How often to repeat a failed run."
)
@click.option(
    "--jobs", "-j", type=click.IntRange(1, MAX_JOBS), help="Parallel trials. Default: 1, or the cluster's thread count."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@click.option("--results", type=PATH, default=DEFAULT_RESULTS, show_default=True, help="Where trials are saved.")
@click.option("--save-solution", "saving", is_flag=True, help="Keep a passing trial as solution.json, if it replays.")
@select_option
@capture_options
@format_option
def command(
    captures: tuple[Path, ...],
    only_list: bool,
    patterns: tuple[str, ...],
    variant_limit: int | None,
    trials: int,
    agent: str,
    model: str | None,
    sandbox: str | None,
    no_sandbox: bool,
    live: bool,
    api_key_env: str,
    base_url: str | None,
    timeout: int,
    max_steps: int | None,
    retries: int,
    jobs: int | None,
    scheduler: str | None,
    results: Path,
    saving: bool,
    select: str | None,
    output_format: str,
    **options: Any,
) -> None:
    """Measure how often an agent solves each task.

    Each trial is a fresh `agent-env run`. It is saved as it ends, and the same command resumes. Exit status is 0 when
    every trial ran and passed. Each variant is a task of its own, and --variants limits how many are run.

    \b
    Example:
      rea trials tasks --agent scripted --sandbox rea_host
      rea trials tasks --list --split test --variants all
      rea trials tasks --live --agent pi --model MODEL --base-url URL --api-key-env MY_KEY
      rea trials tasks --live --model MODEL --scheduler tcp://127.0.0.1:8786
    """
    opener: OpenCase = partial(open_case, **options)
    families = select_task_directories(captures, select, results)
    selector = CaseSelector(patterns, variant_limit, opener)
    cases = selector.select_cases(families)
    if only_list:
        rows = list(map(describe_case, cases))
        print_cases(rows, output_format == "json")
        print_totals(len(rows), trials, selector)
        return
    setup = Setup(
        agent=agent,
        model=model,
        sandbox=sandbox,
        timeout=timeout,
        live=needs_real_model(agent, base_url),
        max_steps=max_steps,
        rules=RULES,
    )
    if setup.live and not live:
        raise click.UsageError(f"{agent} would call a real model: allow it with --live, or use --agent scripted")
    access = find_access(setup, api_key_env, base_url)
    if setup.live and not model:
        raise click.UsageError("a real agent needs a model: name it with --model")
    application_sandbox = None if no_sandbox else Bubblewrap(hidden_paths=[results.absolute()])
    with orderly_interrupts():
        setup_directory = find_setup_directory(results, setup)
        # Two copies of one task are one series.
        every_copy = [plan_series(case, setup, setup_directory, trials) for case in cases]
        planned = list({series.directory: series for series in every_copy}.values())
        print_totals(len(planned), trials, selector)
        with lock_setup_directory(setup_directory):
            for directory in find_superseded_directories(results, setup):
                tell(f"The trials in {directory} were counted under earlier rules, so they are not resumed.")
            for series in planned:
                # Workers have keys of their own.
                series.not_run = series.not_run or (access.lacking if scheduler is None else None)
                series.save()
            halted = run_remaining_trials(
                planned, Endpoint(api_key_env, base_url), opener, retries, scheduler, jobs, application_sandbox
            )
            summaries = [summarize(series) for series in planned]
        saved = []
        for series in planned:
            if saving and not series.is_skipped:
                saved.append(save_solution(opener(series.capture), series.load_runs(), application_sandbox))
    notes = [note for _, note in saved] + ([halted] if halted else [])
    if output_format == "json":
        echo_json({"format": FORMAT, "series": summaries, "notes": notes})
    else:
        click.echo("\n".join([*(line for summary in summaries for line in series_lines(summary)), *notes]))
        tell(f"Saved in {results}. Next: rea report{'' if results == DEFAULT_RESULTS else f' {results}'}")
    unskipped = [summary for series, summary in zip(planned, summaries, strict=True) if not series.is_skipped]
    all_passed = unskipped and all(summary["successes"] == summary["trials"] for summary in unskipped)
    if halted or not all_passed or not all(has_solution for has_solution, _ in saved):
        raise click.exceptions.Exit(1)
