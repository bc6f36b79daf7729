"""The pytest plugin's entry point. Every pytest run loads it, so the rest is imported only once a task is found."""

import os
from collections.abc import Callable, Generator, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_rea.captures import discovery

if TYPE_CHECKING:
    from pytest_rea import Case, Grade

# Each shapes a verdict, so it is a flag, an ini option and a key of rea.toml.
VERDICT_OPTIONS = {
    "seed_rule": ("every check must fail on the seed (default), or any one", ("every", "any")),
    "view_limits": ("read files whole (default), or cut them as REA does", ("whole", "rea")),
    "seed_checkpoint": ("the checkpoint that is the seed (default: the first)", None),
    "end_checkpoint": ("the checkpoint that is the end (default: the last that is not a near miss)", None),
}
# Each is a flag and an ini option.
SELECTION_OPTIONS = {
    "select": ("EXPRESSION", 'only the tasks that match, such as: split == "train" and "calc" in tags'),
    "sample_variants": ("N", "how many variants of each family to audit and replay, or all (default: 1)"),
}

# Of a draft's snapshot that shares its directory with a test module's.
ALTERNATE_EXTENSION = "rea"
# The collector of each task that the run came across, by its node id.
TASK_FILES = pytest.StashKey[dict[str, Any]]()


def get_selection_option(config: pytest.Config, name: str) -> str:
    """Return the flag `name` of `SELECTION_OPTIONS`, even if it is empty, or else the ini option."""
    flag = config.getoption(f"rea_{name}")
    return str(config.getini(f"rea_{name}") if flag is None else flag)


def get_variant_sample_size(config: pytest.Config) -> int | None:
    """Return the value of `--rea-sample-variants`, which is None for all."""
    text = get_selection_option(config, "sample_variants") or "1"
    if not (text.isdecimal() or text == "all"):
        raise pytest.UsageError(f"--rea-sample-variants must be a number or all, not {text!r}")
    return None if text == "all" else int(text)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("rea", "tasks for computer-use agents")
    for name, (meaning, choices) in VERDICT_OPTIONS.items():
        group.addoption(f"--rea-{name.replace('_', '-')}", choices=choices, help=meaning)
        parser.addini(f"rea_{name}", meaning)
    for name, (metavar, meaning) in SELECTION_OPTIONS.items():
        group.addoption(f"--rea-{name.replace('_', '-')}", metavar=metavar, help=meaning)
        parser.addini(f"rea_{name}", meaning)
    group.addoption("--rea-strict", action="store_true", help="fail, not skip, a missing snapshot or missing variants")
    group.addoption("--rea-audit", action="store_true", help="grade altered copies of each task's end state")
    parser.addini("rea_audit_min_score", "the lowest audit score that passes, from 0 to 1", "float", 1.0)
    parser.addini("rea_audit_seed", "picks the audit's altered copies", "int", 0)
    group.addoption("--rea-replay", action="store_true", help="play each solution.json in the real application")
    group.addoption("--rea-no-sandbox", action="store_true", help="replay without isolating the application")
    parser.addini("rea_sandbox", "whether replays isolate the application", "bool", True)
    group.addoption("--rea-export", metavar="DIR", help="export each task, and keep the bundles that pass in DIR")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # pytest imports a conftest.py from each path that it is given, and from test*/ under it, before it collects.
    for argument in early_config.known_args_namespace.file_or_dir or ["."]:
        path = early_config.invocation_params.dir / argument.partition("::")[0]
        # This may be the value of an option that is not declared yet, and too long for Path.exists.
        if not os.path.exists(path):  # noqa: PTH110
            continue
        path = path.resolve()
        variant = path.parent if path.name == discovery.TASK_FILE else path
        if discovery.is_variant(variant):
            from pytest_rea.catalog.task_names import read_task_name

            family = discovery.get_family_directory(variant)
            node_id = f"{family / discovery.TASK_FILE}::{read_task_name(family)}[{variant.name}]"
            raise pytest.UsageError(f"{variant} is a variant, which is an item of its family; give: '{node_id}'")
        for conftest_directory in (path, *(conftest.parent for conftest in path.glob("test*/conftest.py"))):
            if directory := discovery.enclosing_data_directory(conftest_directory):
                raise pytest.UsageError(
                    f"{directory} holds a capture's recorded files, which are never imported or collected; "
                    f"give the capture's task instead: {directory.parent / discovery.TASK_FILE}"
                )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "rea(task, kind, tag, split, difficulty): an item of a task for agents")
    for name, (_, choices) in VERDICT_OPTIONS.items():
        if choices and config.getini(f"rea_{name}") not in ("", *choices):
            raise pytest.UsageError(f"rea_{name} must be {' or '.join(choices)}, not {config.getini(f'rea_{name}')!r}")
    ignored = config.getoption("ignore_file_extensions", None) or []
    config.option.ignore_file_extensions = [*ignored, ALTERNATE_EXTENSION]
    get_variant_sample_size(config)
    if get_selection_option(config, "select"):
        from pytest_rea.plugin.filtering import create_catalog

        # Reports an invalid expression before anything is collected.
        create_catalog(config)
    if config.getoption("rea_export"):
        from pytest_rea.plugin import exports

        exports.configure(config)


@pytest.hookimpl(tryfirst=True)
def pytest_ignore_collect(collection_path: Path) -> bool | None:
    case = collection_path.parent
    is_data = (
        collection_path.is_dir() and discovery.is_case(case) and discovery.is_data_directory(case, collection_path.name)
    )
    return is_data or None


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if (
        (path / discovery.TASK_FILE).exists()
        or (path / discovery.CAPTURE_FILE).exists()
        or not discovery.is_capture(path)
    ):
        return None
    from pytest_rea.plugin.collector import BareCapture

    return BareCapture.from_parent(parent, path=path)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    snapshots = file_path.parent / parent.config.getoption("snapshot_dirname", discovery.SNAPSHOTS)
    if file_path.suffix == ".py" and (snapshots / "draft.ambr").exists():
        # This module may be all that runs, and its syrupy session would still find the capture's draft.
        from pytest_rea.plugin.snapshots import keep_out_of_syrupys_session

        keep_out_of_syrupys_session(parent.config)
    if file_path.name not in (discovery.TASK_FILE, discovery.CAPTURE_FILE):
        return None
    directory = file_path.parent
    if (
        file_path.name == discovery.CAPTURE_FILE and (directory / discovery.TASK_FILE).is_file()
    ) or not discovery.is_case(directory):
        return None
    from pytest_rea.plugin.collector import TaskFile

    return TaskFile.from_parent(parent, path=file_path)


def pytest_collectstart(collector: pytest.Collector) -> None:
    # Not from the items: -k and --lf drop a task's own, and a test may still want its bundle.
    if getattr(collector, "has_task", False):
        collector.session.stash.setdefault(TASK_FILES, {})[collector.nodeid] = collector


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> Generator[None]:
    if get_selection_option(session.config, "select"):
        from pytest_rea.plugin.filtering import deselect_items

        deselect_items(session.config, items)
    yield
    collectors = [collector for collector in session.stash.get(TASK_FILES, {}).values() if collector.split]
    if len({collector.split for collector in collectors}) > 1:
        from pytest_rea.plugin.filtering import create_leak_items

        # Added after -k, -m and --rea-select have applied, so that none of them hides a leak.
        items += create_leak_items(session.config, collectors)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "call" and report.failed and getattr(item, "has_reader_error", False):
        # The terminal, JUnit and xdist all take a failure in the setup phase for an error.
        report.when = "setup"
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    from pytest_rea.plugin.summary import write_summary

    write_summary(terminalreporter)


@pytest.fixture(scope="session")
def rea_case(pytestconfig: pytest.Config) -> Callable[..., Case]:
    """`rea_case(directory)` opens a capture and its task with this run's options. Paths start at the rootdir."""
    from pytest_rea.plugin.fixtures import open_configured_case

    return lambda directory, task=None: open_configured_case(pytestconfig, directory, task)


@pytest.fixture(scope="session")
def rea_grade(rea_case: Callable[..., Case], pytestconfig: pytest.Config) -> Callable[..., Grade]:
    """`rea_grade(directory, home)` grades a home directory with a capture's task. Paths start at the rootdir."""
    last: Case | None = None

    def grade(directory: str | Path, home: str | Path) -> Grade:
        nonlocal last
        # Opened anew, since a test may have changed its files.
        case = rea_case(directory)
        if last:
            case.take_over_views(last)
        last = case
        return case.grade(pytestconfig.rootpath / home)

    return grade


@pytest.fixture(scope="session")
def rea_bundles(request: pytest.FixtureRequest) -> Mapping[str, Path]:
    """Each collected task's name, with the directory of its bundle, which is exported when it is first asked for."""
    from pytest_rea.plugin import exports

    return exports.bundles(request, request.session.stash.get(TASK_FILES, {}))


@pytest.fixture
def rea_scripted_model() -> Iterator[Callable[..., Any]]:
    """`rea_scripted_model(steps)` starts a model on loopback that answers from a script and checks each request."""
    from pytest_rea.trials.scripted_model import scripted_models

    yield from scripted_models()
