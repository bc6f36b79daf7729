import ast
import asyncio
import json
import os
import shutil
import subprocess
import sys
import threading
from collections import Counter
from urllib.error import URLError

import pytest

from pytest_rea.bundles import verifier_client
from pytest_rea.bundles.export import export
from pytest_rea.bundles.sources import list_modules, read_source, sort_by_imports
from pytest_rea.bundles.verifier import load_verifier, prove_verifier, verifier_rows, verifier_source
from pytest_rea.tasks.case import open_case
from pytest_rea.views.files import FolderFiles
from tests.bundles.support import EXAMPLES, MILK, TASKS, write_files

# CI takes every example.
TESTED_TASKS = TASKS if os.environ.get("REA_ALL_RECORDINGS") else TASKS[::4]

UNCHANGED = {"id": "guard-rest", "kind": "unchanged", "file": "Documents/todo.txt", "except_lines": ["buy milk"]}
# As agent-env does, this imports verify.py and awaits `verify`, here once for each URL among its arguments.
RUNNER_SCRIPT = """
import asyncio, json, sys
sys.path.insert(0, ".")
from verify import verify
print(json.dumps([asyncio.run(verify(url)) for url in sys.argv[1:]]))
"""


@pytest.fixture(scope="session")
def python311(missing):
    """Return the path of Python 3.11, the oldest interpreter that a runner imports verify.py with."""
    for directory in os.get_exec_path():
        python = shutil.which("python3.11", path=directory)
        # A pyenv shim can exist and fail to run.
        if python and subprocess.run([python, "--version"], capture_output=True).stdout.startswith(b"Python 3.11."):
            return python
    return missing("not installed: python3.11")


@pytest.fixture
def write_verifier(tmp_path):
    def write(capture):
        (tmp_path / "verify.py").write_text(verifier_source(open_case(capture), "mousepad"))
        return tmp_path / "verify.py"

    return write


@pytest.fixture
def verify(write_verifier):
    def run(capture, url):
        names = load_verifier(write_verifier(capture))
        return asyncio.run(names["verify"](f"{url}/mcp"))

    return run


@pytest.mark.parametrize("name", TESTED_TASKS)
def test_agrees_with_the_plugin_on_every_example_and_attempt(name, write_verifier):
    case = open_case(EXAMPLES / name)
    verifier = load_verifier(write_verifier(EXAMPLES / name))
    homes = [case.capture.directory / "seed", case.capture.directory / "end", *(a.home for a in case.capture.attempts)]
    for home in homes:
        rows = verifier_rows(verifier, case, FolderFiles(home), case.capture.host)
        expected = [(id_, v.outcome, v.description) for id_, v in case.grade(home).verdicts.items()]
        assert [(row["id"], row["outcome"], row["description"]) for row in rows] == expected, home


@pytest.mark.parametrize("name", TESTED_TASKS)
def test_python_3_11_imports_it_and_agrees_with_the_plugin(name, python311, write_verifier, stand_in_app, tmp_path):
    case = open_case(EXAMPLES / name)
    capture = case.capture
    write_verifier(EXAMPLES / name)
    homes = [capture.directory / "seed", capture.directory / "end", *(attempt.home for attempt in capture.attempts)]
    urls = [stand_in_app(home, capture.served_paths, host=capture.host) for home in homes]
    command = [python311, "-I", "-S", "-c", RUNNER_SCRIPT, *urls]
    output = subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout
    for home, rows in zip(homes, json.loads(output), strict=True):
        verdicts = case.grade(home).verdicts
        expected = [(check_id, verdict.outcome, verdict.description) for check_id, verdict in verdicts.items()]
        assert [(row["id"], row["outcome"], row["description"]) for row in rows] == expected, home


def test_holds_the_evaluators_source_and_no_name_twice(make_capture, write_verifier):
    def definitions(source):
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)
        return [node for node in ast.parse(source).body if isinstance(node, kinds)]

    held = definitions(write_verifier(make_capture()).read_text())
    modules = sort_by_imports(verifier_client.__name__)
    assert set(modules[:-1]) <= {*list_modules("pytest_rea.grading"), "pytest_rea.writing"}
    assert {ast.dump(node) for module in modules for node in definitions(read_source(module))} < set(
        map(ast.dump, held)
    )
    targets = [getattr(node, "targets", None) or [getattr(node, "target", node)] for node in held]
    names = Counter(getattr(target, "name", None) or ast.unparse(target) for each in targets for target in each)
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("is_oldest_python", [False, True], ids=["current", "3.11"])
def test_runs_on_the_standard_library_alone(
    make_capture, write_verifier, stand_in_app, tmp_path, request, is_oldest_python
):
    python = request.getfixturevalue("python311") if is_oldest_python else sys.executable
    capture = make_capture(checks=[MILK, UNCHANGED])
    command = [python, "-I", "-S", write_verifier(capture), stand_in_app(capture / "end"), tmp_path / "reward"]
    rows = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    assert [(row["id"], row["result"], row["settled"]) for row in rows] == [
        ("milk", True, True),
        ("guard-rest", True, True),
    ]
    assert (tmp_path / "reward").read_text() == "1\n"


def test_rows_say_that_the_application_is_gone(make_capture, verify, stand_in_app):
    capture = make_capture()
    (row,) = verify(capture, stand_in_app(capture / "seed", app_alive=False, app_crashed=True))
    assert (row["result"], row["app_alive"], row["app_crashed"]) == (False, False, True)
    assert "buy milk" in row["description"]


def test_the_running_home_is_the_seeds_home(make_capture, verify, stand_in_app, tmp_path):
    def todo(home, more=""):
        return {"Documents/todo.txt": f"see {home}/notes\n{more}"}

    capture = make_capture(seed=todo("/home/ada"), end=todo("/home/ada", "buy milk\n"), checks=[MILK, UNCHANGED])
    home = write_files(tmp_path / "home", todo(tmp_path / "home", "buy milk\n"))
    assert [row["result"] for row in verify(capture, stand_in_app(home))] == [True, True]
    write_files(home, todo("/home/someone", "buy milk\n"))
    assert [row["result"] for row in verify(capture, stand_in_app(home))] == [True, False]


def test_finds_a_file_that_the_application_named(make_capture, verify, stand_in_app, tmp_path):
    check = {"kind": "value_equals", "file": "Documents/*.csv", "any_file": True, "reading": "spreadsheet/3"}
    check |= {"pointer": "/sheets/0/rows/0/label", "value": "Milk"}
    old = {"Documents/a1.csv": "Eggs,6\n"}
    capture = make_capture(seed=old, end=old | {"Documents/b2.csv": "Milk,1\n"}, checks=[check])
    prove_verifier(open_case(capture), export(open_case(capture), tmp_path / "proved").directory)
    home = write_files(tmp_path / "home", old | {"Documents/c3.csv": "Milk,1\n"})
    assert [row["result"] for row in verify(capture, stand_in_app(home))] == [True]
    write_files(home, {"Documents/d4.csv": "Milk,1\n"})
    assert "in 2 files, not one" in verify(capture, stand_in_app(home))[0]["description"]


def test_finds_the_app_among_children(make_capture, verify, stand_in_app):
    children = [{"name": name, "url": f"/svc/{name}/agentenv"} for name in ("other", "mousepad")]
    card = {"name": "gateway", "children_environments": children}
    url = stand_in_app((capture := make_capture()) / "end", card=card, path="/svc/mousepad/agentenv")
    assert verify(capture, url)[0]["result"] is True


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"card": {"name": "other"}}, "does not serve the environment"),
        ({"alter": lambda _: []}, "without a state part"),
    ],
)
def test_raises_rather_than_scoring_another_server(make_capture, verify, stand_in_app, fault, message):
    capture = make_capture()
    with pytest.raises(RuntimeError, match=message):
        verify(capture, stand_in_app(capture / "end", **fault))


def test_raises_when_the_app_cannot_be_reached(make_capture, verify, refusing_url):
    with pytest.raises(URLError):
        verify(make_capture(), refusing_url)


def test_a_file_saved_after_settling_is_graded_and_not_called_settled(make_capture, verify, stand_in_app):
    capture, reads = make_capture(), []

    def save_after_settling(parts):
        reads.append(parts)
        if len(reads) == 1:
            write_files(capture / "seed", {"Documents/todo.txt": "buy milk\n"})
        return parts

    (row,) = verify(capture, stand_in_app(capture / "seed", alter=save_after_settling))
    assert (row["result"], row["settled"]) == (True, False)
    assert [list(parts[-1]["data"]["state"]) for parts in reads] == [[], ["Documents/todo.txt"]]


def test_rows_say_that_the_server_ran_out_of_time_to_wait(make_capture, verify, stand_in_app):
    (row,) = verify(capture := make_capture(), stand_in_app(capture / "end", settled=False))
    assert (row["result"], row["settled"]) == (True, False)


@pytest.mark.parametrize(("home", "reward_file", "status"), [("end", [], 0), ("seed", [], 1), ("seed", ["reward"], 0)])
def test_the_exit_status_is_the_verdict_unless_a_reward_is_written(
    make_capture, write_verifier, stand_in_app, tmp_path, home, reward_file, status
):
    capture = make_capture()
    command = [sys.executable, "-I", "-S", write_verifier(capture), stand_in_app(capture / home)]
    done = subprocess.run([*command, *reward_file], cwd=tmp_path, capture_output=True)
    assert (done.returncode, json.loads(done.stdout)[0]["result"]) == (status, home == "end")


def test_a_lost_recording_costs_no_verdict(make_capture, verify, stand_in_app, monkeypatch, tmp_path):
    monkeypatch.setenv("REA_RECORDINGS", str(tmp_path))
    (row,) = verify(capture := make_capture(), stand_in_app(capture / "end", recording="screen.webp"))
    assert (row["result"], row["recording"]) == (True, None)


def test_a_slow_read_is_cut_at_its_bound(make_capture, stand_in_app):
    release = threading.Event()
    url = stand_in_app(make_capture() / "end", alter=lambda parts: release.wait(60) and parts)
    with pytest.raises(TimeoutError, match="did not answer"):
        verifier_client.read_app(f"{url}/agentenv", {}, 0.05)
    release.set()
