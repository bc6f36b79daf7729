import gzip
import json
import os
import signal
import sqlite3
import subprocess
import sys
import tomllib
import types
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_rea.bundles.export import export
from pytest_rea.bundles.rendering import format_python_json
from pytest_rea.bundles.verifier import load_verifier
from pytest_rea.desktop.seeding import dconf_database, dump_dconf_keys
from pytest_rea.desktop.server.app import read_app, read_seed
from pytest_rea.errors import ReaError, Refused
from pytest_rea.hooks import hookimpl, plugin_manager
from pytest_rea.tasks.case import open_case
from tests.bundles.support import MILK, WAIT, read_files, write_files

REA_CAPTURE = Path(__file__).parents[1] / "data/rea-capture"
AWKWARD = "''' \"\"\" \\ ``` $(date) `date` {{ 1 + 1 }} <b>\n# é \u2028 ]\nRUN true"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "bundles" / "out"


@pytest.fixture
def plugin():
    manager, module = plugin_manager(), types.ModuleType("other_formats")

    def register(**functions):
        vars(module).update({name: hookimpl(function) for name, function in functions.items()})
        manager.register(module)

    yield register
    manager.unregister(module)


def test_writes_the_bundle_and_names_the_task(make_capture, out):
    eggs = MILK | {"id": "eggs", "lines": ["eggs"]}
    result = export(open_case(make_capture(checks=[MILK, eggs])), out)
    assert result.task == {"name": "add-milk", "checks": 2, "failing_on_seed": ["milk"]}
    assert result.limitations == ["eggs passes on the seed, and is not a guard"]
    assert result.files == sorted(read_files(out))
    assert [name for name in result.files if "/pytest_rea/" not in name] == [
        "README.md",
        "artifacts/add-milk-check/verify.py",
        *(f"envs/mousepad/{name}" for name in ("Dockerfile", "SKILL.md", "app.json", "env.toml", "requirements.txt")),
        "envs/mousepad/seed/Documents/todo.txt",
        "envs/mousepad/server.py",
        "evals/mousepad.toml",
        "tasks/add-milk.json",
        "tasks/smoke.json",
    ]
    assert tomllib.loads((out / "evals/mousepad.toml").read_text()) == {"tasks": ["add-milk"]}
    readme = (out / "README.md").read_text()
    assert all(text in readme for text in ("Add milk.", '"buy milk"', "--task add-milk --agent claude-code"))


def test_without_a_task_there_is_only_the_smoke_task(make_capture, out):
    result = export(open_case(make_capture(checks="not read")), out, with_task=False, name="editor")
    assert result.task is None
    assert [name for name in result.files if not name.startswith("envs/editor/")] == ["README.md", "tasks/smoke.json"]


@pytest.mark.parametrize(("target", "reachable"), [("agent-env", "envs"), ("harbor", "environment")])
def test_the_image_holds_neither_checks_nor_end_nor_solution(make_capture, out, target, reachable):
    checks = [MILK | {"id": "zq-check", "lines": ["zq-line"]}]
    capture = make_capture(end={"Documents/todo.txt": "zq-line\nzq-end\n"}, checks=checks, name="zq-task")
    steps = [{"action": "type", "text": "zq-typed"}]
    (capture / "solution.json").write_text(json.dumps({"format": "pytest-rea.solution/1", "steps": steps}))
    export(open_case(capture), out, target=target)
    assert [name for name, data in read_files(out / reachable).items() if b"zq-" in data] == []
    assert [name for name, data in read_files(out).items() if b"zq-end" in data] == []


def test_the_same_input_gives_the_same_bytes(make_capture, tmp_path):
    seed = {"Documents/todo.txt": "eggs\n", "Documents/Thumbs.db": "x", "a.gz": gzip.compress(b"/home/ada/a")}
    guard = {"id": "guard-rest", "kind": "unchanged", "file": "Documents/todo.txt", "except_lines": ["buy milk"]}
    script = "import sys; from pytest_rea.bundles.export import export; from pytest_rea.tasks.case import open_case\n"
    script += "export(open_case(sys.argv[1]), sys.argv[2])"
    for run in "12":
        capture = make_capture(f"capture-{run}", seed=seed, checks=[MILK, guard])
        command = [sys.executable, "-c", script, capture, tmp_path / run]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": run})
    assert read_files(tmp_path / "1") == read_files(tmp_path / "2")


def test_reports_what_was_scrubbed_and_what_was_not(make_capture, out, tmp_path):
    seed = {"Documents/todo.txt": "eggs\n", "recent.txt": "ada@studio-7:/home/ada/x\n", "Documents/todo.txt.lock": "1"}
    capture = make_capture(seed=seed, application={"command": ["mousepad", "--file=/home/ada/Documents/todo.txt"]})
    with closing(sqlite3.connect(capture / "seed/recent.db")) as database:
        database.executescript("create table recent as select '/home/ada/x'")
    (capture / "seed/Documents/outside").symlink_to(write_files(tmp_path, {"private": "x"}) / "private")
    result = export(open_case(capture), out)
    assert result.seed_files == ["Documents/todo.txt", "recent.db", "recent.txt"]
    assert result.scrubbed_files == ["envs/mousepad/seed/recent.txt"]
    assert result.unscrubbed_files == ["envs/mousepad/seed/recent.db"]
    assert result.unseeded_files == ["Documents/outside"]
    assert (out / "envs/mousepad/seed/recent.txt").read_text() == "user@localhost:/home/user/x\n"
    assert read_app(out / "envs/mousepad").command == ["mousepad", "--file=/home/user/Documents/todo.txt"]


def test_names_that_a_build_context_drops_travel_in_an_archive(make_capture, out):
    seed = {"Documents/todo.txt": b"eggs\n", "Documents/Thumbs.db": b"t", "Documents/__pycache__/a.pyc": b"a"}
    export(open_case(make_capture(seed=seed)), out)
    assert list(read_files(out / "envs/mousepad/seed")) == ["Documents/todo.txt"]
    assert read_seed(out / "envs/mousepad") == seed


def test_exports_a_capture_in_reas_format(out):
    result = export(open_case(REA_CAPTURE), out)
    assert result.task["failing_on_seed"]
    assert "Documents/todo.txt" in result.seed_files
    assert result.unscrubbed_files == []


@pytest.mark.desktop
def test_ships_only_the_applications_keys_of_a_shared_dconf_database(make_capture, out, require_programs, monkeypatch):
    require_programs("dconf")
    keys = "[org/xfce/mousepad/state]\nfolder='/home/ada/Documents'\n\n[org/other/mail]\naddress='private'\n"
    case = open_case(make_capture(seed={"Documents/todo.txt": "eggs\n", ".config/dconf/user": dconf_database(keys)}))
    # As in REA's format, where the database is the whole desktop's.
    monkeypatch.setattr(case.capture.recording, "ships", lambda path, _: path.startswith("Documents/"))
    assert export(case, out).dconf_groups == 1
    shipped = dump_dconf_keys(read_seed(out / "envs/mousepad")[".config/dconf/user"])
    assert shipped == "[org/xfce/mousepad/state]\nfolder='/home/user/Documents'\n"


@pytest.mark.parametrize("target", ["agent-env", "harbor"])
def test_users_text_stays_text(make_capture, out, target):
    prompt, file, line = f"Do {AWKWARD * 2000}.", 'Documents/it\'s "a" $(b) `c`.txt', AWKWARD.replace("\n", "")
    checks = [MILK | {"id": "'''\\", "file": file, "lines": [line]}]
    application = {"title": AWKWARD, "command": ["mousepad", AWKWARD], "window_class": AWKWARD}
    capture = make_capture(seed={file: "a"}, end={file: line}, application=application, prompt=prompt, checks=checks)
    export(open_case(capture), out, target=target)
    assert len(prompt) > 100_000
    assert load_verifier(next(out.rglob("verify.py")))["TASK"]["checks"] == checks
    assert read_app(next(out.rglob("app.json")).parent).command == ["mousepad", AWKWARD]
    assert f"\n````text\n{prompt}\n````\n" in (out / "README.md").read_text()
    assert (out / "README.md").read_text().split("\n")[0].endswith(r"{{ 1 + 1 }} \<b\> \# é \] RUN true")
    assert [
        file for kind in ("Dockerfile", "*.sh", "*.toml") for file in out.rglob(kind) if "$(date)" in file.read_text()
    ] == []
    if target == "harbor":
        assert (out / "instruction.md").read_text().startswith(prompt)
    else:
        assert json.loads((out / "tasks/add-milk.json").read_text())[2]["prompt"] == prompt


@given(st.lists(st.text(st.sampled_from("'\"\\\n\0é\ud800u"))))
def test_any_text_survives_as_a_python_literal(value):
    assert eval(format_python_json(value, 2), {"json": json}) == value


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"checks": [MILK | {"lines": ["eggs"]}]}, "every check passes on the seed"),
        ({"checks": [MILK | {"lines": ["tea"]}]}, "milk: does not pass on the end"),
        ({"name": "smoke"}, "smoke"),
        ({"manifest": {"application": None}}, "names no application"),
        ({"application": {"window_class": None}}, "no window class"),
        ({"application": {"package": None}}, "names no package"),
        *(({"application": {"package": name}}, "no name that apt") for name in ("a b", "a\nRUN b", "-y", "xvfb-")),
        ({"application": {"version": "1; true"}}, "no Debian version"),
    ],
)
def test_a_refusal_writes_nothing(make_capture, out, change, message):
    with pytest.raises(Refused, match=message):
        export(open_case(make_capture(**change)), out)
    assert not out.parent.exists()


def test_a_solution_with_a_shell_step_is_an_error(make_capture, out):
    solution = {"format": "pytest-rea.solution/1", "steps": [WAIT, {"action": "shell", "command": "true"}]}
    capture = write_files(make_capture(), {"solution.json": json.dumps(solution)})
    with pytest.raises(ReaError, match=r"solution\.json: step 2"):
        export(open_case(capture), out)


def test_fills_an_empty_folder_and_never_another(make_capture, out):
    case = open_case(make_capture())
    out.mkdir(parents=True)
    export(case, out)
    before = read_files(out)
    for taken in (out, out / "README.md"):
        with pytest.raises(ReaError, match="never overwritten"):
            export(case, taken, target="harbor")
    assert read_files(out) == before


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_export_stopped_midway_leaves_no_bundle(make_capture, out, ending):
    script = f"""if True:
        import os, signal, sys
        from pytest_rea.bundles.export import export
        from pytest_rea.tasks.case import open_case
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def stop(event, arguments):
            if event == "open" and str(arguments[0]).endswith("smoke.json"):
                os.kill(os.getpid(), {ending.value})
        sys.addaudithook(stop)
        export(open_case(sys.argv[1]), sys.argv[2])
    """
    capture = make_capture()
    assert subprocess.run([sys.executable, "-c", script, capture, out], capture_output=True).returncode == -ending
    assert not out.exists()
    assert len(list(out.parent.iterdir())) == (ending == signal.SIGKILL)
    export(open_case(capture), out)
    assert list(out.parent.iterdir()) == [out]


def test_a_plugin_adds_a_target(make_capture, out, plugin):
    def flat(bundle):
        return {"prompt.txt": bundle.task.prompt, "verify.py": bundle.verifier, **bundle.seed}

    plugin(rea_export_targets=lambda: {"flat": flat, "astray": lambda bundle: {"a": "", "../b": ""}})
    case = open_case(make_capture())
    with pytest.raises(ReaError, match="cannot hold the path"):
        export(case, out, target="astray")
    assert list(out.parent.iterdir()) == []
    with pytest.raises(ReaError, match="use one of agent-env, astray, flat, harbor"):
        export(case, out, target="other")
    assert export(case, out, target="flat").files == ["Documents/todo.txt", "prompt.txt", "verify.py"]


def test_refuses_only_a_task_that_needs_a_plugins_format(make_capture, out, plugin):
    def read_tally(source):
        return {"format": "json", "view": {"count": len(source.data)}} if source.name.endswith(".tally") else None

    plugin(rea_file_view=read_tally)
    files = {"seed": {"Documents/a.tally": "|"}, "end": {"Documents/a.tally": "||", "Documents/todo.txt": "buy milk"}}
    check = {"kind": "value_equals", "file": "Documents/a.tally", "pointer": "/count", "value": 2}
    with pytest.raises(Refused, match=r"a\.tally is read by the plugin other_formats, which a bundle cannot ship"):
        export(open_case(make_capture(**files, checks=[check])), out)
    assert export(open_case(make_capture(**files)), out).task["name"] == "add-milk"
