import re
import shutil
import subprocess
import sys

import pytest

from pytest_rea.bundles.export import export
from pytest_rea.bundles.verifier import prove_verifier
from pytest_rea.errors import Refused
from pytest_rea.tasks.case import open_case
from tests.bundles.support import MILK, read_files, write_files
from tests.families import TODO, make_family

COUNT_EXPORTS = """
import pytest
from pathlib import Path
from pytest_rea.bundles import store

def pytest_configure(config):
    def counted(case, directory, export=store.export, **options):
        with (Path(__file__).parent / "exports.log").open("a") as log:
            print(case.capture.directory.name, file=log)
        return export(case, directory, **options)

    patch = pytest.MonkeyPatch()
    patch.setattr(store, "export", counted)
    config.add_cleanup(patch.undo)
"""
USES_ONE_BUNDLE = """
import pytest

@pytest.mark.parametrize("turn", range(4))
def test_mine(rea_bundles, turn):
    assert list(rea_bundles) == ["add-milk", "unused"] and "unused" in rea_bundles
    assert (rea_bundles["add-milk"] / "tasks/add-milk.json").is_file()
"""


@pytest.fixture
def add_task(pytester, make_capture):
    pytester.makeconftest(COUNT_EXPORTS)
    return lambda folder, **changes: make_capture(pytester.path / folder, **changes)


def list_exported(pytester):
    return sorted((pytester.path / "exports.log").read_text().split())


def list_kept_bundles(pytester):
    return sorted(directory.name for directory in (pytester.path / "kept").glob("*"))


@pytest.mark.parametrize("workers", ["0", "2"])
def test_the_fixture_exports_on_first_use_and_once(pytester, add_task, workers):
    add_task("a")
    add_task("b", name="unused")
    pytester.makepyfile(test_mine=USES_ONE_BUNDLE)
    pytester.runpytest("-n", workers, "-k", "test_mine").assert_outcomes(passed=4)
    assert list_exported(pytester) == ["a"]


def test_keeps_only_the_bundles_of_tasks_that_passed(pytester, add_task, tmp_path):
    good = add_task("good")
    add_task("refused", name="refused", checks=[MILK | {"lines": ["eggs"]}])
    add_task("no-application", name="no-application", manifest={"application": None})
    write_files(add_task("misgrades", name="misgrades") / "wrong/same", {"Documents/todo.txt": "buy milk\n"})
    run = pytester.runpytest("--rea-export", "kept", "-rf", "-k", "not draft")
    failed = re.findall(r"^FAILED \S+::(\S+)", run.stdout.str(), re.MULTILINE)
    assert sorted(failed) == ["misgrades-wrong-same", "no-application-export", "refused", "refused-export"]
    run.stdout.fnmatch_lines(["*names no application*", "kept 1 bundle in *kept"])
    assert list_kept_bundles(pytester) == ["add-milk"]
    assert read_files(pytester.path / "kept/add-milk") == read_files(
        export(open_case(good), tmp_path / "out").directory
    )
    again = pytester.runpytest("--rea-export", "kept")
    assert again.ret == pytest.ExitCode.USAGE_ERROR
    again.stderr.fnmatch_lines(["*never overwritten*"])


def test_a_variant_is_kept_if_its_own_items_and_those_of_its_family_pass(pytester, tmp_path):
    family = make_family(pytester.path / "good")
    write_files(family / "variants/tea/right/unchanged", {TODO: "tea list\n"})
    flawed_family = make_family(pytester.path / "flawed", ["rice"], name="flawed")
    write_files(flawed_family / "right/unchanged", {TODO: "eggs\n"})
    pytester.runpytest("--rea-export", "kept", "-k", "not draft").assert_outcomes(passed=9, failed=2)
    assert list_kept_bundles(pytester) == ["add-milk", "add-milk-rice"]
    bundle = pytester.path / "kept/add-milk-rice"
    assert read_files(bundle) == read_files(export(open_case(family / "variants/rice"), tmp_path / "out").directory)
    assert (bundle / "envs/mousepad/pytest_rea/errors.py").stat().st_nlink == 2


def test_a_task_whose_items_did_not_all_run_is_not_kept(pytester, add_task):
    add_task("a")
    pytester.makeconftest("""
        import pytest

        def pytest_collection_modifyitems(items):
            items.sort(key=lambda item: not item.name.endswith("export"))

        def pytest_runtest_setup(item):
            if not item.name.endswith("export"):
                pytest.exit("stopped")
    """)
    pytester.runpytest("--rea-export", "kept").assert_outcomes(passed=1)
    assert list_kept_bundles(pytester) == []


def test_tasks_with_one_name_get_distinct_folders_and_a_clear_error(pytester, add_task):
    add_task("a", prompt="First.")
    add_task("b", prompt="Second.")
    pytester.makepyfile(test_mine="def test_mine(rea_bundles): rea_bundles['add-milk']")
    run = pytester.runpytest("--rea-export", "kept")
    run.stdout.fnmatch_lines(["*2 tasks are named add-milk; ask for add-milk-* (a/task.json) or add-milk-* (b/*"])
    readmes = [(pytester.path / "kept" / name / "README.md").read_text() for name in list_kept_bundles(pytester)]
    assert sorted("First." in readme for readme in readmes) == [False, True]


def test_works_through_a_socket_gateway_that_shares_no_folder(pytester, add_task, tmp_path):
    add_task("a")
    add_task("b", name="unused")
    pytester.makepyfile(test_mine=USES_ONE_BUNDLE)
    pytester.makeini("[pytest]")
    remote = shutil.copytree(pytester.path, tmp_path / "remote")
    script = """if True:
        from execnet import gateway_base
        from execnet.script import socketserver
        socketserver.execmodel = gateway_base.get_execmodel("main_thread_only")
        listener = socketserver.bind_and_listen("127.0.0.1:0", socketserver.execmodel)
        print(listener.getsockname()[1], flush=True)
        socketserver.startserver(listener)
    """
    with subprocess.Popen([sys.executable, "-c", script], cwd=remote, stdout=subprocess.PIPE) as server:
        try:
            gateway = f"socket=127.0.0.1:{int(server.stdout.readline())}//chdir={remote}"
            run = pytester.runpytest("-d", "--tx", gateway, "--rea-export", "kept", "-k", "not draft")
        finally:
            server.kill()
    run.assert_outcomes(passed=8)
    assert sorted((remote / "exports.log").read_text().split()) == ["a", "b"]
    assert not (pytester.path / "exports.log").exists()
    assert list_kept_bundles(pytester) == ["add-milk", "unused"]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("envs/mousepad/seed/Documents/todo.txt", "eggs", "buy milk", "fails no check on the bundle's seed"),
        ("artifacts/add-milk-check/verify.py", "buy milk", "buy tea", "does not pass the end\nmilk: "),
    ],
)
def test_the_export_item_judges_the_bundles_own_files(make_capture, tmp_path, file, old, new, message):
    case = open_case(make_capture())
    bundle = export(case, tmp_path / "out").directory
    prove_verifier(case, bundle)
    (bundle / file).write_text((bundle / file).read_text().replace(old, new))
    with pytest.raises(Refused, match=message):
        prove_verifier(case, bundle)


def test_a_test_that_is_run_again_alone_gets_the_same_bundles(pytester, add_task):
    add_task("tasks/a")
    test = "def test_it(rea_bundles):\n    assert list(rea_bundles) == ['add-milk'] and os.path.exists('fixed')"
    pytester.makepyfile(test_mine=f"import os\n{test}")
    pytester.runpytest("-k", "test_it").assert_outcomes(failed=1)
    (pytester.path / "fixed").touch()
    pytester.runpytest("--lf").assert_outcomes(passed=1)
