"""`rea calibrate` plays the solution while it makes the re-save."""

import json
import shutil
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main
from pytest_rea.desktop.recording import second_runs

pytestmark = pytest.mark.desktop
EXAMPLE = Path(__file__).parents[2] / "example_tasks" / "add-milk"


@pytest.mark.parametrize(("loses_edit", "expected_threads"), [(False, ["other"]), (True, ["other", "main"])])
def test_background_run_is_repeated_only_if_it_differs(loses_edit, expected_threads, tmp_path, monkeypatch):
    capture = shutil.copytree(EXAMPLE, tmp_path / "capture")
    threads, play_episode = [], second_runs.play_episode

    def record_thread(case, solution, sandbox):
        threads.append("main" if threading.current_thread() is threading.main_thread() else "other")
        is_lost = loses_edit and threads == ["other"]
        return play_episode(case, type(solution)([]) if is_lost else solution, sandbox)

    monkeypatch.setattr(second_runs, "play_episode", record_thread)
    result = CliRunner().invoke(main, ["calibrate", "--replace", str(capture), "--format", "json"])
    [row] = json.loads(result.stdout)
    assert (row["outcome"], row["second_run"], threads) == ("resaved", "matched", expected_threads)
    assert "buy milk" in (capture / "replayed/Documents/todo.txt").read_text()
    assert "buy milk" not in (capture / "resaved/Documents/todo.txt").read_text()
