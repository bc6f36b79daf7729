import json
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image

from pytest_rea.desktop.solution import Step, write_solution

ADD_MILK = Path(__file__).parents[2] / "example_tasks/add-milk"


@pytest.fixture
def copy_task(pytester):
    def copy(name, **application):
        directory = shutil.copytree(ADD_MILK, pytester.path / name)
        manifest = json.loads((directory / "capture.json").read_text())
        manifest["application"] |= application
        (directory / "capture.json").write_text(json.dumps(manifest))
        return directory

    return copy


def test_only_the_flag_and_a_solution_make_an_item(pytester, copy_task):
    copy_task("solved")
    (copy_task("unsolved") / "solution.json").unlink()

    def replays(*flags):
        return [item.nodeid for item in pytester.inline_genitems(*flags)[0] if item.name.endswith("-replay")]

    assert replays() == []
    assert replays("--rea-replay") == ["solved/task.json::add-milk-replay"]


def test_a_replay_that_cannot_start_fails_with_the_cause(pytester, copy_task):
    (copy_task("damaged") / "solution.json").write_text("{")
    copy_task("nameless", command=[])
    copy_task("uninstalled", command=["no-such-editor"], package="its-package")

    result = pytester.runpytest("--rea-replay", "-m", "rea(kind='replay')")

    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(
        ["damaged/solution.json: not JSON*", "*no application.command*", "*apt-get install its-package"]
    )


@pytest.mark.desktop
def test_replays_run_side_by_side_and_a_failure_keeps_its_evidence(desktop, scratch, pytester, copy_task):
    copy_task("solved")
    write_solution(copy_task("unsaved") / "solution.json", [Step("type", {"text": "buy milk\n"})])
    crashing = copy_task("crashing", command=["sh", "-c", "mousepad Documents/todo.txt; kill -SEGV $$"])
    keys = [Step("key", {"keys": ["Control", key]}) for key in "sq"]
    write_solution(crashing / "solution.json", [Step("type", {"text": "buy milk\n"}), *keys])

    result = pytester.runpytest_subprocess("--rea-replay", "-m", "rea(kind='replay')", "-n", "2", timeout=300)

    result.assert_outcomes(passed=1, failed=2)
    output = result.stdout.str()
    assert "sh was killed by signal 11" in output
    failure = r"unsaved/solution.json does not solve.*?task.json:\d+: milk: failed.*?screenshot: (\S+)\nhome: (\S+)"
    screenshot, home = re.search(failure, output, re.DOTALL).groups()
    with Image.open(screenshot) as image:
        assert image.size == (1280, 800)
        assert len(image.getcolors(1 << 20)) > 10
    assert Path(home, "Documents/todo.txt").read_bytes() == (ADD_MILK / "seed/Documents/todo.txt").read_bytes()
    scratch.assert_tidy()
