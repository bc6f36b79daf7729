"""One evaluator everywhere: the environment, `rea grade` on its saved home, and the bundle's verify.py.

tests/bundles/test_verifier.py compares the last two on every example's recorded homes.
"""

import json
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pytest_rea import export, open_case, open_environment
from pytest_rea.cli import main
from pytest_rea.desktop.maximizing import load_stored_solution
from tests.bundles.support import EXAMPLES, TASKS, running_server, use_tool

pytestmark = pytest.mark.desktop
# Every example starts two applications, so only a sample is run unless REA_AGREE_ALL is set.
NAMES = TASKS if os.environ.get("REA_AGREE_ALL") else ["add-milk"]


def list_verdicts(rows):
    return [(row["id"], row["outcome"], row["description"]) for row in rows]


@pytest.mark.parametrize("name", NAMES)
def test_all_three_agree_before_and_after_the_solution(name, desktop, protocol, missing, tmp_path):
    case = open_case(EXAMPLES / name)
    if not shutil.which(case.capture.application.command[0]):
        missing(f"not installed: {case.capture.application.package}")
    bundle = export(case, tmp_path / "bundle").directory

    def agreed_grade(home):
        grade = environment.grade()
        environment.save_home(home)
        command = ["grade", str(home), "--capture", str(EXAMPLES / name), "--format", "json"]
        (saved,) = json.loads(CliRunner().invoke(main, command).stdout)
        verified = subprocess.run([sys.executable, *bundle.glob("artifacts/*/verify.py"), url], capture_output=True)
        rows = json.loads(verified.stdout)
        assert list_verdicts(grade.rows()) == list_verdicts(saved["checks"]) == list_verdicts(rows)
        assert grade.score == saved["score"] == rows[0]["score"]
        assert grade.passed == saved["passed"] == (verified.returncode == 0)
        return grade

    with (
        running_server(next((bundle / "envs").iterdir()), os.environ) as (_, url),
        open_environment(case) as environment,
    ):
        environment.reset()
        assert not agreed_grade(tmp_path / "untouched").passed
        if solution := load_stored_solution(case):
            use_tool(url, "screenshot")
            for step in solution:
                environment.step({"action": step.action, **step.arguments})
                assert not use_tool(url, step.action, **step.arguments).isError
            assert agreed_grade(tmp_path / "solved").passed
