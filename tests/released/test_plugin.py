import pytest

# Loaded before pytester notes what is, so that in-process runs share these modules instead of importing them anew.
import pytest_rea.plugin.collector  # noqa: F401

INI = """
[pytest]
rea_seed_rule = any
rea_view_limits = rea
rea_seed_checkpoint = seed
rea_end_checkpoint = end
rea_audit_min_score = 0.5
rea_audit_seed = 3
"""
USES_EACH_FIXTURE = """
from pytest_rea.trials.scripted_model import Call, Cut, Reject, Say, Silence

def test_mine(rea_case, rea_grade, rea_bundles, rea_scripted_model):
    assert rea_case("tasks/add-milk").validate().seed_rule == "any"
    assert rea_grade("tasks/add-milk", "tasks/add-milk/seed").verdicts["buy-milk"].outcome == "failed"
    assert (rea_bundles["add-milk"] / "tasks/smoke.json").is_file()
    Call("computer_type", {"text": "a"}, fragment=2, expect="a"), Say("Done."), Reject(500, "Down"), Cut(), Silence()
    model = rea_scripted_model([])
    assert model.requests == [] and {model.url, model.api_key} <= set(model.environment.values())
"""


@pytest.fixture
def run(pytester, stored):
    return lambda *arguments: pytester.runpytest("-p", "no:hypothesispytest", "--strict-config", *arguments)


def test_stored_tasks_attempts_and_snapshots_pass(run):
    result = run("--rea-strict", "-v")
    result.assert_outcomes(passed=9)
    result.stdout.fnmatch_lines(["tasks/every-kind/task.json::every-kind-wrong-dug-nothing PASSED*"])


def test_the_ini_options_the_fixtures_and_the_flags_that_add_items(run, pytester, stored):
    pytester.makeini(INI)
    pytester.makepyfile(test_mine=USES_EACH_FIXTURE)
    run("tasks/add-milk", "test_mine.py", "--rea-audit", "--rea-export", "kept").assert_outcomes(passed=6)
    assert (stored / "kept/add-milk/artifacts/add-milk-check/verify.py").is_file()


def test_the_mark_and_the_flags_that_shape_a_verdict(run):
    flags = ["--rea-seed-rule=any", "--rea-view-limits=rea", "--rea-seed-checkpoint=end", "--rea-end-checkpoint=end"]
    result = run("-m", "rea(task='add-milk', kind='task')", *flags)
    result.assert_outcomes(failed=1, deselected=8)
    result.stdout.fnmatch_lines(["*every check passes on the seed*"])


@pytest.mark.desktop
def test_a_stored_solution_is_replayed(run, require_programs):
    require_programs("Xvfb", "openbox", "xdotool", "dbus-daemon", "dconf", "mousepad")
    run("--rea-replay", "-m", "rea(kind='replay')").assert_outcomes(passed=1, deselected=9)
