"""The `agent-env` target."""

from typing import Any

from pytest_rea.bundles.atomic_directory import Contents, prefix_paths
from pytest_rea.bundles.bundle import Bundle
from pytest_rea.bundles.images import get_base_image
from pytest_rea.bundles.rendering import format_json, render
from pytest_rea.bundles.sources import collect_source_files
from pytest_rea.desktop.solution import FILE_NAME
from pytest_rea.tasks.task import Task


def build_task_steps(bundle: Bundle, task: Task) -> list[dict[str, Any]]:
    """Return the steps of `task` that follow the app's deployment."""
    environment = bundle.environment
    # Inline, because an agent without skills ignores these and would fail an add_skills step.
    skill = {"name": environment, "description": bundle.skill_description, "skill_md": bundle.skill()}
    return [
        {"id": "agent", "type": "deploy_agent", "env_ids": [environment], "skills": [skill]},
        {"id": "ask", "type": "prompt_agent", "prompt": task.prompt},
        {
            "id": "check",
            "type": "env_outcome_verifier",
            "env_id": environment,
            "file_artifact_id": f"{task.name}-check",
            "verifier_id": task.name,
            **({"score_aggregator": "weighted_average"} if bundle.partial_credit else {}),
        },
    ]


def build_scripted_agent_files(solution: bytes) -> Contents:
    return {
        "Dockerfile": render("scripted/Dockerfile", base_image=get_base_image()),
        "agent.toml": render("scripted/agent.toml"),
        FILE_NAME: solution,
        **collect_source_files("pytest_rea.bundles.scripted_agent", extra="agent"),
    }


def build_agent_env_files(bundle: Bundle) -> Contents:
    environment, task = bundle.environment, bundle.task
    deploy = {"id": "env", "type": "deploy_env", "env_id": environment}
    files = prefix_paths(f"envs/{environment}", bundle.environment_files()) | {
        f"envs/{environment}/env.toml": render("env.toml", bundle=bundle),
        "tasks/smoke.json": format_json([deploy]) + "\n",
        "README.md": render("README.md", bundle=bundle),
    }
    if task and bundle.verifier:
        files[f"tasks/{task.name}.json"] = format_json([deploy, *build_task_steps(bundle, task)]) + "\n"
        files[f"artifacts/{task.name}-check/verify.py"] = bundle.verifier
        files[f"evals/{environment}.toml"] = f'tasks = ["{task.name}"]\n'
    if bundle.solution:
        files |= prefix_paths("agents/scripted", build_scripted_agent_files(bundle.solution))
    return files
