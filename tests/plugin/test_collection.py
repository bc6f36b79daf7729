"""Which items a run has, and how they are selected. The plugin comes in through its entry point."""

import pytest

from tests.captures.support import EGGS, MILK, TODO, copy_rea_capture, manifest, task_text, write_case, write_files

ATTEMPTS = {f"right/on top/{TODO}": "buy milk\nbuy eggs\n", f"wrong/unsaved/{TODO}": "buy eggs\n"}
CODE = "raise SystemExit('recorded code was run')"


def outcomes(result):
    reports = result.reprec.getreports("pytest_runtest_logreport")
    return {report.nodeid: report.outcome for report in reports if report.when == "call" or not report.passed}


def names(result):
    return [nodeid.partition("::")[2] for nodeid in outcomes(result)]


def test_a_task_and_each_attempt_are_items(pytester, run):
    write_case(pytester.path / "tasks/milk", files=ATTEMPTS)
    assert outcomes(run()) == {
        "tasks/milk/task.json::add-milk": "passed",
        "tasks/milk/task.json::add-milk-right-on-top": "passed",
        "tasks/milk/task.json::add-milk-wrong-unsaved": "passed",
    }


@pytest.mark.parametrize(
    ("arguments", "selected"),
    [
        (["-k", "wrong"], ["add-milk-wrong-unsaved"]),
        (["-k", "shop"], ["other"]),
        (["-m", "rea(kind='task')"], ["add-milk", "other"]),
        (["-m", "slow and rea(kind='task')", "--strict-markers"], ["other"]),
        (["milk/task.json::add-milk-right-on-top"], ["add-milk-right-on-top"]),
        (["shop/task.json"], ["other"]),
    ],
)
def test_selection(pytester, run, arguments, selected):
    write_case(pytester.path / "milk", files=ATTEMPTS)
    write_case(pytester.path / "shop", name="other", files={"rea.toml": 'marks = ["slow"]'})
    assert names(run(*arguments)) == selected


def test_last_failed(pytester, run):
    write_case(pytester.path / "a", files=ATTEMPTS | {f"wrong/in [brackets]/{TODO}": "buy milk\n"})
    write_case(pytester.path / "b", name="b")
    run().assert_outcomes(passed=4, failed=1)
    assert names(run("--lf")) == ["add-milk-wrong-in-brackets-"]


def test_items_take_fixtures(pytester, run):
    write_case(pytester.path / "milk")
    pytester.makeconftest("""
        import pytest

        @pytest.fixture(autouse=True)
        def announce(request, tmp_path):
            print("set up", request.node.name)
    """)
    run("-s").stdout.fnmatch_lines(["*set up add-milk"])


@pytest.mark.parametrize("folder", ["seed", "end/Documents", "right/a", "wrong/a/tests", "test-middle"])
def test_recorded_files_are_never_imported_or_collected(pytester, run, folder):
    data = {"conftest.py": CODE, "test_x.py": CODE, "__init__.py": CODE, "task.json": task_text(MILK), "a.txt": ">>> 1"}
    files = {f"{folder}/{name}": content for name, content in data.items()}
    files |= {"capture.json": manifest(checkpoints=["seed", "test-middle", "end"]), "test-middle/a": ""}
    write_case(pytester.path / "milk", files=files | {f"right/a/{TODO}": "buy milk\n"})
    result = run("--doctest-modules", "--doctest-glob=*.txt")
    assert result.ret == 0
    assert {nodeid.partition("::")[0] for nodeid in outcomes(result)} == {"milk/task.json"}
    named = run(f"milk/{folder}/test_x.py")
    assert named.ret == pytest.ExitCode.USAGE_ERROR
    named.stderr.fnmatch_lines(["*never imported or collected*milk/task.json"])


def test_a_users_own_test_may_lie_beside_a_task(pytester, run):
    write_case(pytester.path / "milk", files={"test_beside.py": "def test_mine(): assert 1"})
    assert names(run()) == ["add-milk", "test_mine"]


@pytest.mark.parametrize(
    "text", [task_text(MILK), task_text(MILK).encode("utf-16"), task_text(MILK)[:-2]], ids=range(3)
)
def test_a_task_without_a_capture_is_an_error_and_the_rest_run(pytester, run, text):
    write_files(pytester.path, {"alone/task.json": text})
    write_case(pytester.path / "milk")
    result = run()
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["alone/task.json:1: this task has no capture*"])


def test_other_tools_files_are_left_alone(pytester, run):
    files = {
        "a/task.json": {"name": "build", "steps": [{"prompt": "?", "checks": []}]},
        "b/task.json": "not JSON",
        "b/capture.json": {"frames": 3},
        "b/seed.py": "",
        "a/content/test_theirs.py": "def test_theirs(): assert 1",
    }
    write_files(pytester.path, files)
    result = run()
    assert outcomes(result) == {"a/content/test_theirs.py::test_theirs": "passed"}
    result.stdout.no_fnmatch_line("*rea summary*")


def test_a_broken_task_fails_alone(pytester, run):
    broken = {
        "json": {"task.json": "{"},
        "empty": {"task.json": ""},
        "manifest": {"capture.json": "{"},
        "settings": {"rea.toml": "="},
        "checkpoint": {"capture.json": manifest(checkpoints=["seed", "gone"])},
    }
    for name, files in (broken | {"fine": {}}).items():
        write_case(pytester.path / name, files=files)
    result = run()
    failed = [nodeid.partition("/")[0] for nodeid, outcome in outcomes(result).items() if outcome == "failed"]
    assert failed == sorted(broken)
    assert outcomes(result)["fine/task.json::add-milk"] == "passed"
    result.stdout.no_fnmatch_line("*.py:*")


def test_skip_and_xfail_come_from_rea_toml(pytester, run):
    write_case(pytester.path / "a", EGGS, files={"rea.toml": 'skip = "needs a new recording"'})
    write_case(pytester.path / "b", EGGS, files={"rea.toml": 'xfail = "known to be loose"'})
    result = run("-rsx")
    result.assert_outcomes(skipped=1, xfailed=1)
    result.stdout.fnmatch_lines(["SKIPPED*a/task.json*needs a new recording", "XFAIL*known to be loose"])


@pytest.mark.parametrize(
    ("ini", "toml", "flag", "passes"),
    [(None, None, None, False), ("any", None, None, True), ("any", "every", None, False), (None, "every", "any", True)],
)
def test_a_flag_overrides_rea_toml_which_overrides_the_ini(pytester, run, ini, toml, flag, passes):
    write_files(copy_rea_capture(pytester.path / "sample"), {"rea.toml": f'seed_rule = "{toml}"'} if toml else {})
    pytester.makeini(f"[pytest]\nrea_seed_rule = {ini or ''}")
    run(*[f"--rea-seed-rule={flag}"] * bool(flag)).assert_outcomes(passed=passes, failed=not passes)


def test_a_bad_ini_value_is_a_usage_error(run):
    run("-o", "rea_view_limits=some").stderr.fnmatch_lines(["*rea_view_limits must be whole or rea, not 'some'"])
