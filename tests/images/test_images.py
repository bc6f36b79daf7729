"""Bundles' own Dockerfiles, built with buildah and run by both runners. Too slow for CI: see docs/testing.md."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from pytest_rea import draft
from pytest_rea.bundles import images
from pytest_rea.bundles.export import export
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.tasks.case import open_case
from tests.bundles.support import EXAMPLES, WAIT, call, find_free_port, is_listening, write_files
from tests.families import make_family
from tests.images.base import ensure_base_image
from tests.images.buildah import build, buildah, create_container, inspect_image, remove, run_command
from tests.readings.media.test_pdf import FORM
from tests.readings.media_files import melody

PROJECT = str(Path(__file__).parents[2])
IN_CALC = [
    {"action": "key", "keys": ["Control", "Shift", "F5"]},
    {"action": "type", "text": "$Inventory.B4\n"},
    {"action": "type", "text": "Repair bench\n"},
    {"action": "key", "keys": ["Control", "s"]},
]
# With no steps here, the example's own solution is played.
SOLUTIONS = {"add-milk": [], "calc-xlsx-change-text": IN_CALC}
# The seed's files, and the app.json that says how to open them.
SEED_LAYERS = 2


def build_environment(bundle):
    (context,) = [*bundle.glob("envs/*"), *bundle.glob("environment")]
    return build(context)


def list_layers(bundle):
    return inspect_image(build_environment(bundle))["rootfs"]["diff_ids"]


@pytest.fixture
def get_container():
    made = []

    def make(bundle):
        made.append(create_container(build_environment(bundle)))
        return made[-1]

    yield make
    for container in made:
        remove(container)


def read_output(container, *words):
    return subprocess.run(run_command(container, words, {}), check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("target", ["agent-env", "harbor"])
@pytest.mark.parametrize("pair", [("add-milk", "mousepad-save-as"), ("calc-xlsx-change-text", "calc-ods-insert-row")])
def test_tasks_for_one_application_share_all_layers_but_the_seeds(export_example, pair, target):
    one, other = (list_layers(export_example(name, target=target)) for name in pair)
    assert one[:-SEED_LAYERS] == other[:-SEED_LAYERS]
    assert one[-1] != other[-1]


@pytest.mark.parametrize("target", ["agent-env", "harbor"])
def test_variants_share_all_layers_but_the_last(target, tmp_path):
    family, bundles = make_family(tmp_path / "add-milk"), tmp_path / "bundles"
    subprocess.run([sys.executable, "-m", "pytest_rea", "export", family, bundles, "--target", target], check=True)
    rice, tea = list_layers(bundles / "add-milk-rice"), list_layers(bundles / "add-milk-tea")
    assert rice[:-1] == tea[:-1]
    assert rice[-1] != tea[-1]


def test_an_extra_comes_after_the_shared_layers(export_example, make_capture, get_container, tmp_path):
    plain = list_layers(export_example("add-milk"))
    check = {"kind": "value_equals", "file": "Documents/form.pdf", "reading": "pdf/2", "pointer": "/pages/0/rotation"}
    capture = make_capture(
        end={"Documents/todo.txt": "eggs\n", "Documents/form.pdf": FORM}, checks=[check | {"value": 0}]
    )
    bundle = export(open_case(capture), tmp_path / "with-pdf").directory
    assert list_layers(bundle)[: len(plain) - SEED_LAYERS] == plain[:-SEED_LAYERS]
    assert "pypdfium2" in read_output(get_container(bundle), "/opt/rea/bin/pip", "list")


def test_the_worlds_scripts_have_fonts_and_the_default_is_the_recordings(export_example, get_container):
    container = get_container(export_example("add-milk"))
    script = 'for language; do fc-list ":lang=$language" | grep -q . || echo "no $language"; done; fc-match sans-serif'
    languages = ["am", "ar", "bn", "he", "hi", "ja", "ko", "ta", "th", "und-zsye", "zh-cn", "zh-tw"]
    assert read_output(container, "sh", "-c", script, "sh", *languages) == 'DejaVuSans.ttf: "DejaVu Sans" "Book"\n'


@contextmanager
def start_server(container, user=None):
    """Run the image's server in `container`, and yield its process and its URL."""
    port = find_free_port()
    address = {"MCP_HOST": "127.0.0.1", "MCP_PORT": port}
    with subprocess.Popen(run_command(container, ["/opt/rea/bin/python", "server.py"], address, user)) as server:
        try:
            assert wait_for(lambda: is_listening(port) or server.poll() is not None, 180)
            assert is_listening(port)
            yield server, f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def test_calc_has_its_toolkit_and_is_not_root_where_a_sandbox_ignores_the_images_user(export_example, get_container):
    with start_server(get_container(export_example("calc-xlsx-change-text")), "root") as (server, _):
        descendants = psutil.Process(server.pid).children(recursive=True)
        (calc,) = [process for process in descendants if process.name() == "soffice.bin"]
        assert set(calc.uids()) == {10001}
        assert "libvclplug_gtk3" in Path(f"/proc/{calc.pid}/maps").read_text()


def test_the_applications_account_finds_neither_the_verifier_nor_the_end(export_example, get_container):
    container = get_container(export_example("add-milk"))
    script = 'test -d /tests && ! ls /tests && ! grep -rls "buy milk" /srv /home /tmp && ! ls /srv/rea/verify.py'
    assert subprocess.run(run_command(container, ["sh", "-c", script], {}, "10001")).returncode == 0


def test_an_applications_scripts_find_debians_python_before_the_servers(export_example, get_container):
    container = get_container(export_example("add-milk"))
    write_files(root := Path(buildah("mount", container)), {"usr/bin/python3": "#!/bin/sh\necho debian\n"})
    (root / "usr/bin/python3").chmod(0o755)
    assert read_output(container, "sh", "-c", "python3 --version") == "debian\n"


@pytest.fixture(params=["3.14", "3.15"])
def exporter_python(request, monkeypatch, tmp_path_factory):
    """Make exports behave as on each supported version of Python, and return that version."""
    ensure_base_image(request.param, tmp_path_factory.mktemp("base"))
    monkeypatch.setattr(images, "EXPORTER_PYTHON", tuple(map(int, request.param.split("."))))
    return request.param


def test_the_scripted_agents_image_imports_it(exporter_python, export_example):
    container = create_container(build(export_example("add-milk") / "agents/scripted"))
    script = "import platform, pytest_rea.bundles.scripted_agent; print(platform.python_version())"
    assert read_output(container, "/opt/rea/bin/python", "-c", script).startswith(f"{exporter_python}.")
    remove(container)


ROTATED_FORM = FORM.replace(b"/Rotate 90", b"/Rotate 180")
# The file's path, and its content in the seed, in the end, in a right attempt and in a wrong attempt.
EDITS_BY_EXTRA = {
    "media": ("Documents/tune.wav", melody(1, 3), melody(1, 2), melody(1, 2) + bytes(2), melody(2, 2)),
    "pdf": ("Documents/form.pdf", FORM, ROTATED_FORM, ROTATED_FORM + b"\n", FORM.replace(b"/Rotate 90", b"/Rotate 0")),
}


@pytest.mark.parametrize("extra", EDITS_BY_EXTRA)
def test_an_image_with_an_extra_grades_its_files(exporter_python, extra, make_capture, get_container, tmp_path):
    """The right attempt has other bytes than the end, so only the extra's reader can pass it."""
    path, seed, end, right, wrong = EDITS_BY_EXTRA[extra]
    document = {"Documents/todo.txt": "eggs\n"}
    capture = make_capture(seed=document | {path: seed}, end=document | {path: end}, manifest={"documents": [path]})
    (capture / "task.json").unlink()
    (capture / "task.json").write_text(draft(open_case(capture), "edit", "Edit the file.").as_json())
    bundle = export(open_case(capture), tmp_path / "bundle", target="harbor").directory
    container = get_container(bundle)
    buildah("copy", "--chmod=644", container, bundle / "tests/verify.py", "/srv/verify.py")
    assert read_output(container, "/opt/rea/bin/python", "--version").startswith(f"Python {exporter_python}.")
    rewards = []
    with start_server(container) as (_, url):
        (part,) = call(url, "data/get", files={})["result"]["parts"]
        home = Path(buildah("mount", container) + part["data"]["host"][0])
        for content in (seed, right, wrong):
            (home / path).write_bytes(content)
            rows = json.loads(read_output(container, "/opt/rea/bin/python", "-I", "/srv/verify.py", url, "/tmp/reward"))
            assert "undecided" not in {row["outcome"] for row in rows}, rows
            rewards.append(read_output(container, "cat", "/tmp/reward"))
    assert rewards == ["0\n", "1\n", "0\n"]


@pytest.fixture(params=["solution", "idle"])
def agent(request):
    return request.param


@pytest.fixture
def buildah_sandbox(offline, tmp_path):
    """Adds agent-env's provider `buildah` to the variables that the runners get."""
    provider = '[sandbox.providers]\nbuildah = "tests.images.agent_env_sandbox:BuildahProvider"\n'
    write_files(tmp_path, {"config.toml": provider})
    offline |= {"AGENT_ENV_CONFIG": str(tmp_path / "config.toml"), "PYTHONPATH": PROJECT}


def build_ahead(bundle):
    """The runner is kept off the network, so its own build must find the packages' layers made."""
    build_environment(bundle)
    build(bundle / "agents/scripted")


def test_a_limit_of_steps_reaches_the_container(export_example, buildah_sandbox, offline, tmp_path):
    build_ahead(export_example("add-milk"))
    command = [sys.executable, "-m", "pytest_rea", "trials", EXAMPLES / "add-milk", "--agent=scripted", "--trials=1"]
    command += ["--sandbox=buildah", "--max-steps=2", "--format=json"]
    done = subprocess.run(command, env=offline, cwd=tmp_path, stdout=subprocess.PIPE)
    (run,) = json.loads(done.stdout)["series"][0]["runs"]
    assert (run["status"], run["steps"], run["ran_out_of"]) == ("missed", 2, "steps")
    assert all(run[kept] for kept in ("home", "actions", "screen"))


@pytest.mark.parametrize("name", SOLUTIONS)
def test_agent_env_passes_the_solution_and_fails_an_idle_agent(export_example, agent_env, buildah_sandbox, name, agent):
    bundle = export_example(name, *(SOLUTIONS[name] if agent == "solution" else [WAIT]))
    build_ahead(bundle)
    output = agent_env("run", bundle, "--agent", "scripted", "--sandbox", "buildah").stdout.read()
    expected = "passed" if agent == "solution" else "scored below 1"
    assert re.search(rf"^Tasks:\n  \S+ v1: {expected} ", output, re.MULTILINE), output
    assert "Tore down 2 sandboxes" in output


@pytest.mark.parametrize("name", SOLUTIONS)
def test_harbor_passes_the_solution_and_fails_an_idle_agent(export_example, offline, tmp_path, name, agent):
    task, jobs = export_example(name, *SOLUTIONS[name], target="harbor"), tmp_path / "jobs"
    build_environment(task)
    command = ["harbor", "run", "--path", task, "--agent", "oracle" if agent == "solution" else "nop"]
    command += ["-e", "tests.images.harbor_environment:BuildahEnvironment", "--n-attempts", "1", "--jobs-dir", jobs]
    variables = {"PYTHONPATH": PROJECT, "MCP_PORT": str(find_free_port()), "HOME": str(tmp_path)}
    subprocess.run(command, env=offline | variables, cwd=tmp_path, check=True)
    (trial,) = jobs.glob("*/*/result.json")
    result = json.loads(trial.read_text())
    assert result["exception_info"] is None
    assert result["verifier_result"]["rewards"] == {"reward": int(agent == "solution")}
    assert list(trial.parent.glob("verifier/*.webp"))
