"""Turns one definition into a plan, or into the reasons why it is unsupported."""

import json
import re
from pathlib import Path
from typing import Any

from pytest_rea.captures.discovery import TASK_FILE
from pytest_rea.captures.follow_ups import FollowUp
from pytest_rea.captures.json_files import read_json
from pytest_rea.captures.names import MAX_NAME_LENGTH, is_portable
from pytest_rea.errors import ReaError
from pytest_rea.grading.messages.previews import preview
from pytest_rea.importers.osworld import commands, programs
from pytest_rea.importers.osworld.checkout import HOME, Checkout, convert_to_home_path
from pytest_rea.importers.osworld.definitions import Definition, Phase
from pytest_rea.importers.osworld.golds import find_gold_variants, list_result_paths
from pytest_rea.importers.osworld.steps import REMOTE_URL, StepInterpreter
from pytest_rea.importers.plans import ImportedTask, TaskPlan
from pytest_rea.models import parse_model
from pytest_rea.tasks.task import Task
from pytest_rea.tasks.unchecked_tasks import parse_unchecked_task

SAVE_REQUEST = "Save your changes."
# As `after_steps`, it makes a follow-up wait for `done` while the turn before it stays ungraded.
UNREACHED_STEP_COUNT = 100_000
# Every home of OSWorld's image has these.
USER_DIRECTORIES = ["Desktop", "Documents", "Downloads", "Music", "Pictures", "Videos"]
PATH_OUTSIDE_HOME = re.compile(rf"(?!{HOME}/)/[\w./-]+")
SYSTEM_PATH = re.compile(r"(?<![\w/.~])/(?:etc|opt|srv|tmp|var)/[\w./-]*\w")


def make_slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:MAX_NAME_LENGTH].strip("-")


def make_label(text: str) -> str:
    """Return `text` as a tag or a difficulty of rea.toml."""
    return re.sub(r"[^\w.+-]+", "-", text).strip("_.+-")


def make_task_name(task_id: str) -> str:
    candidates = (make_slug(task_id), make_slug(f"task-{task_id}"))
    return next(filter(is_portable, candidates))


def build_outline(task_id: str, definition: Definition, requests_save: bool) -> Task:
    """Return the prompts as a task without checks. As in the benchmark, only the last turn is graded.

    Raises:
        ReaError: There is no prompt, or one is invalid.
    """
    if not definition.phases and not definition.instruction.strip():
        raise ReaError("invalid definition: it has no instruction")
    phases = definition.phases or [Phase(instruction=definition.instruction)]
    prompts = [phase.instruction.strip() for phase in phases]
    if requests_save:
        prompts[-1] += f"\n\n{SAVE_REQUEST}"
    follow_ups = []
    for phase, prompt in zip(phases, prompts[1:], strict=False):
        step_count = phase.trigger.value if phase.trigger.type == "step_count" else None
        follow_ups.append(FollowUp(None, prompt, step_count or UNREACHED_STEP_COUNT))
    return parse_unchecked_task(Task(make_task_name(task_id), prompts[0], [], follow_ups=follow_ups).to_fields())


def list_grader_paths(fields: dict[str, Any], definition: Definition) -> set[str]:
    """Return the paths outside the home that the evaluator names, and that neither a prompt nor a command does."""
    other_steps = [step.parameters for step in definition.config if "files" not in step.parameters]
    other_text = json.dumps([definition.instruction, fields.get("phases"), other_steps])
    paths = PATH_OUTSIDE_HOME.findall(json.dumps(fields.get("evaluator")))
    return {path for path in paths if convert_to_home_path(path) is None and path not in other_text}


def build_plan(checkout: Checkout, file: Path, task_id: str, fields: Any) -> TaskPlan | ImportedTask:
    source = file.relative_to(checkout.root).as_posix()
    definition = parse_model(Definition, fields, "invalid definition")
    evaluator = definition.evaluator
    grader_text = json.dumps(fields.get("evaluator"))
    grader_commands = json.dumps([step.parameters for step in evaluator.postconfig])
    requests_save = bool(commands.SAVE_SHORTCUT.search(grader_commands))
    outline = build_outline(task_id, definition, requests_save)
    steps = StepInterpreter(checkout, task_id, file, list_grader_paths(fields, definition))
    for index, step in enumerate(definition.config):
        steps.apply_step(index, step)
    manifest = steps.build_manifest(definition.related_apps)
    if definition.proxy:
        steps.obstacles.append('needs the internet: the definition has "proxy": true')
    outside_paths = [path for path in list_result_paths(evaluator) if convert_to_home_path(path) is None]
    outside_paths += [path for path in SYSTEM_PATH.findall(outline.join_prompts()) if path in grader_text]
    steps.obstacles += [f"result outside the home: {preview(path)} is not under {HOME}" for path in outside_paths]
    if steps.obstacles:
        return ImportedTask(task_id, "unsupported", list(dict.fromkeys(steps.obstacles)), source)
    uses_browser = any(launch.program is programs.BROWSER for launch in steps.launches)
    if uses_browser and (url := REMOTE_URL.search(grader_text + outline.join_prompts())):
        steps.problems.append(f"may need the internet: the prompt or the grader names {url[0]}")
    if requests_save:
        steps.adjustments.append(f'added "{SAVE_REQUEST}" to the last prompt, since the grader presses Ctrl+S')
    is_infeasible = evaluator.func == ["infeasible"]
    try:
        gold_variants = [] if is_infeasible else find_gold_variants(evaluator, steps)
    except ReaError as error:
        gold_variants = []
        steps.problems.insert(0, str(error))
    category_directory = file.parent.parent if file.name == TASK_FILE else file.parent
    category = make_label(category_directory.name) if category_directory.is_relative_to(checkout.root) else ""
    return TaskPlan(
        id=task_id,
        source=source,
        outline=outline,
        manifest=manifest,
        tags=list(dict.fromkeys(filter(None, ["osworld", category]))),
        difficulty=make_label(str(definition.difficulty or "")) or None,
        seed_files=steps.seed_files,
        seed_directories=USER_DIRECTORIES,
        gold_variants=gold_variants,
        is_infeasible=is_infeasible,
        problems=steps.problems,
        adjustments=steps.adjustments,
    )


def plan_definition(checkout: Checkout, file: Path) -> TaskPlan | ImportedTask:
    """Return the plan for the definition `file`, or its outcome if it is invalid or unsupported."""
    source = file.relative_to(checkout.root).as_posix()
    task_id = file.parent.name if file.name == TASK_FILE else file.stem
    try:
        fields = read_json(checkout.find_file(source, [file]))
        if not isinstance(fields, dict):
            raise ReaError("invalid definition: it must be a JSON object")
        if isinstance(fields.get("id"), str | int) and fields["id"] != "":
            task_id = str(fields["id"])
        return build_plan(checkout, file, task_id, fields)
    except (ReaError, OSError) as error:
        return ImportedTask(task_id, "unsupported", str(error).replace(str(file), source).splitlines(), source)
