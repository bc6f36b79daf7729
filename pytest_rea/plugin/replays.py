"""`--rea-replay`: an item for each task and each sampled variant that has a solution."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from pytest_rea.desktop.solution import FILE_NAME, load_solution
from pytest_rea.errors import Refused
from pytest_rea.plugin.collector import TaskFile


def create_replay_item(collector: TaskFile, variant: Path | None) -> pytest.Item:
    solution = (variant or collector.directory) / FILE_NAME

    def test(tmp_path: Path) -> None:
        from pytest_rea.desktop.replay import replay
        from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX

        is_isolated = collector.config.getini("rea_sandbox") and not collector.config.getoption("rea_no_sandbox")
        sandbox = DEFAULT_SANDBOX if is_isolated else None
        home, screenshot = tmp_path / "home", tmp_path / "screenshot.png"
        result = replay(collector.open_case(variant), load_solution(solution), keep_failed_home=home, sandbox=sandbox)
        if result.passed:
            return
        lines = [f"{solution} does not solve the task", result.explain()]
        if result.screenshot:
            screenshot.write_bytes(result.screenshot)
            lines.append(f"screenshot: {screenshot}")
        raise Refused("\n".join([*lines, f"home: {home}"]))

    return collector.item("replay", test, variant=variant)


def items(collector: TaskFile) -> Iterator[pytest.Item]:
    for variant in (None, *collector.list_sampled_variants()):
        if ((variant or collector.directory) / FILE_NAME).exists():
            yield create_replay_item(collector, variant)
