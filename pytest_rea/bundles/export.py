"""Exporting one capture. The built-in targets register through the same hook as a plugin's."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.bundles.atomic_directory import Contents, SharedSources, require_vacant, write_directory
from pytest_rea.bundles.bundle import Bundle, Target
from pytest_rea.bundles.export_validation import (
    refuse_plugin_formats,
    refuse_plugin_readings,
    refuse_unseeded,
    require_runnable_application,
)
from pytest_rea.bundles.extras import find_required_extras
from pytest_rea.bundles.seeds import Seed, contains_host_name, gather_seed
from pytest_rea.bundles.sources import FRAMEWORK_VERSION
from pytest_rea.bundles.targets.agent_env import build_agent_env_files
from pytest_rea.bundles.targets.harbor import build_harbor_files
from pytest_rea.bundles.verifier import verifier_source
from pytest_rea.captures.capture import Application
from pytest_rea.captures.discovery import NEAR_MISS_PREFIX
from pytest_rea.captures.names import DISCOURAGED_NAMES, is_portable
from pytest_rea.captures.withheld_files import WithheldFiles
from pytest_rea.desktop.action_formats.registry import validate_format_name
from pytest_rea.desktop.maximizing import depends_on_screen_size, load_stored_solution, window_size
from pytest_rea.desktop.replay import list_owned_directories
from pytest_rea.desktop.seeding import follow_home
from pytest_rea.desktop.server.app import SEED_DIRECTORY, App
from pytest_rea.desktop.solution import Solution, dump_solution, load_solution
from pytest_rea.desktop.write_delays import get_capture_delays, select_task_delays
from pytest_rea.desktop.x11.screen import parse_screen_size
from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.host_names import SHIPPED_HOST, Host
from pytest_rea.hooks import hookimpl, hooks
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.validation import Validation
from pytest_rea.views.filesystem_layout import DeclaredLayout
from pytest_rea.writing import as_bytes

DEFAULT_TARGET = "agent-env"
# agent-env makes its ids from the bundle's absolute path.
RUNNABLE_PATH = re.compile(r"[\w ./~@()+,&-]+")


class ExportResult(NamedTuple):
    """`seed_files`, `unseeded_files` and `withheld_files` are paths under the home, and the others in the bundle."""

    directory: Path
    target: str
    environment: str
    framework_version: str
    checkpoints: dict[str, str]
    paths: list[str]
    seed_files: list[str]
    unseeded_files: list[str]
    scrubbed_files: list[str]
    unscrubbed_files: list[str]
    files: list[str]
    dconf_groups: int
    limitations: list[str]
    # `name`, the number of `checks`, and the ids `failing_on_seed`. With a near miss, also
    # `near_checkpoint` and the ids `failing_on_near`.
    task: dict[str, Any] | None
    # The sign-in files of the seed that the bundle leaves out.
    withheld_files: list[str]


@hookimpl
def rea_export_targets() -> dict[str, Target]:
    return {DEFAULT_TARGET: build_agent_env_files, "harbor": build_harbor_files}


def find_target(name: str) -> Target:
    targets: dict[str, Target] = {}
    for offered in hooks(__name__).rea_export_targets():
        targets |= offered
    if name not in targets:
        raise ReaError(f"there is no export target {name!r}; use one of {', '.join(sorted(targets))}")
    return targets[name]


def build_app(case: Case, application: Application, name: str | None, withheld_files: WithheldFiles) -> App:
    capture = case.capture
    if name is not None and not is_portable(name):
        raise ReaError(f"{name!r} cannot name an environment: use lowercase letters, digits and single hyphens")
    return App(
        environment=name or application.environment,
        command=follow_home(application.command, [capture.host.home], str(SHIPPED_HOST.home)),
        working_directory=application.working_directory,
        package=str(application.package),
        window_class=str(application.window_class),
        owned_paths=list(capture.served_paths),
        owned_folders=list_owned_directories(capture),
        settings=capture.recording.session_settings,
        view_limits=case.limits.name,
        write_delays=get_capture_delays(capture),
        layout=DeclaredLayout.of(withheld_files.get_shipped_layout()).as_json(),
    )


def validate_for_export(case: Case, seed: Seed) -> Validation:
    validation = case.validate("any")
    if not validation.passed:
        raise Refused(validation.explain())
    refuse_unseeded(case, seed)
    refuse_plugin_readings(case)
    refuse_plugin_formats(case)
    return validation


def load_export_solution(case: Case, named: str | Path | None) -> Solution | None:
    return load_solution(Path(named)) if named else load_stored_solution(case)


def list_unscrubbed_files(contents: Contents, host: Host) -> list[str]:
    # The carried source is the same in every bundle, so a word of it that is also a host's name tells nothing.
    own = [name for name in sorted(contents) if not (isinstance(contents[name], str) and "/pytest_rea/" in name)]
    return [
        name
        for name in own
        if contains_host_name(as_bytes(name), host) or contains_host_name(as_bytes(contents[name]), host)
    ]


def export(
    case: Case,
    directory: str | Path,
    *,
    target: str = DEFAULT_TARGET,
    with_task: bool = True,
    solution: str | Path | None = None,
    name: str | None = None,
    partial_credit: bool = False,
    screen_size: tuple[int, int] | str | None = None,
    action_format: str | None = None,
    accessibility_tree: bool = False,
    shared_sources: SharedSources | None = None,
) -> ExportResult:
    """Write the bundle of one task atomically.

    Args:
        case: The task, which may be a variant.
        directory: The destination, which must be a new or empty directory.
        target: The runner: "agent-env", "harbor", or a plugin's.
        with_task: Whether the bundle has the task. Without it, the bundle only starts the application.
        solution: The file that the scripted agent plays. The default is the capture's solution.json.
        name: The environment's name. The default is derived from the application's.
        partial_credit: Whether the reward is the grade's score, rather than 1 or 0.
        screen_size: `(width, height)`. The default is the size that the solution assumes, or 1280 by 800.
        action_format: Adds a tool that takes actions in this format.
        accessibility_tree: Whether to add a tool that returns the accessibility tree.
        shared_sources: Bundles that are given the same object store the server's source once, as hard links.

    Returns:
        What was written, with any warnings in `limitations`.

    Raises:
        Refused: The task does not validate, or a runner cannot run it.
        ReaError: An argument is invalid, or `directory` is not empty.
    """
    directory, capture = Path(directory), case.capture
    make_files = find_target(target)
    require_vacant(directory)
    requested_size = None if screen_size is None else parse_screen_size(screen_size)
    if solution and not with_task:
        raise ReaError("a solution needs a task to solve; name one with --task")
    if partial_credit and not with_task:
        raise ReaError("partial credit needs a task to score; name one with --task")
    application = require_runnable_application(capture)
    withheld_files = case.withheld_files
    if not with_task:
        withheld_files = WithheldFiles(capture, (), case.settings.ship_paths, case.settings.withhold_paths)
    seed = gather_seed(capture, withheld_files)
    app = build_app(case, application, name, withheld_files)
    tool_fields = {"action_format": validate_format_name(action_format), "accessibility_tree": bool(accessibility_tree)}
    app = app.model_copy(update={"screen_size": requested_size or app.screen_size, **tool_fields})
    warnings, summary = [*seed.warnings, *capture.recording.export_warnings], None
    if not capture.recording.is_complete(capture.seed_index):
        warnings.append(f"the checkpoint {capture.seed_checkpoint} was recorded in part, so the seed may lack files")
    if with_task:
        validation, task = validate_for_export(case, seed), case.task
        summary = {"name": task.name, "checks": len(task.checks), "failing_on_seed": validation.failing_on_seed}
        if validation.near_miss is not None:
            summary["near_checkpoint"] = NEAR_MISS_PREFIX + task.name
            summary["failing_on_near"] = validation.failing_on_near
        if task.name in DISCOURAGED_NAMES:
            warnings.append(f"REA refuses the task name {task.name}, which Windows reserves for a device")
        warnings += [f"{check} passes on the seed, and is not a guard" for check in validation.passing_on_seed]
        verifier = verifier_source(case, app.environment, partial_credit)
        steps = load_export_solution(case, solution)
        window = window_size(case, steps)
        warnings += filter(None, [window.warning])
        app = app.model_copy(update={"maximized": window.maximized, "write_delays": select_task_delays(case)})
        if steps and requested_size is None:
            app = app.model_copy(update={"screen_size": steps.screen_size})
        elif steps and requested_size != steps.screen_size and depends_on_screen_size(steps):
            warnings.append(f"the solution assumes a {steps.screen_size} screen, so the bundle has no solution")
            steps = None
        played, extras = dump_solution(steps) if steps else None, find_required_extras(case)
        bundle = Bundle(application, app, seed.files, task, verifier, played, extras, partial_credit)
    else:
        bundle = Bundle(application, app, seed.files, None, None, None)
    bundle = replace(bundle, services=capture.recording.load_services())
    if target == DEFAULT_TARGET and not RUNNABLE_PATH.fullmatch(str(directory.resolve())):
        warnings.append("agent-env runs a bundle only from a path of letters, digits, spaces and ._-~@()+,&; move it")
    contents = make_files(bundle)
    in_bundle = {name.partition(f"/{SEED_DIRECTORY}/")[2]: name for name in contents}
    # A home path that the capture declares is meant to be in the bundle.
    private_host = capture.host._replace(home=None) if capture.host.home == app.settings.home else capture.host
    result = ExportResult(
        directory=directory,
        target=target,
        environment=app.environment,
        framework_version=FRAMEWORK_VERSION,
        checkpoints={"seed": capture.seed_checkpoint, "end": capture.end_checkpoint},
        paths=capture.owned_paths,
        seed_files=list(seed.files),
        unseeded_files=list(seed.unseeded),
        scrubbed_files=[in_bundle.get(path, path) for path in seed.scrubbed],
        unscrubbed_files=list_unscrubbed_files(contents, private_host),
        files=sorted(contents),
        dconf_groups=seed.dconf_groups,
        limitations=warnings,
        task=summary,
        withheld_files=list(seed.withheld),
    )
    write_directory(directory, contents, shared_sources)
    return result
