"""No image is built here. These lint its files, and try what it installs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_rea.bundles import images
from pytest_rea.bundles.extras import EXTRAS_FILE, build_extras_files
from tests.bundles.support import EXAMPLES, call, running_server

pytestmark = pytest.mark.desktop


def run_command(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("target", ["agent-env", "harbor"])
def test_dockerfiles_and_scripts_lint_clean(export_example, require_programs, target):
    require_programs("hadolint", "shellcheck")
    bundle = export_example("add-milk", target=target)
    for linter, pattern in [("hadolint", "Dockerfile"), *[("shellcheck", "*.sh")] * (target == "harbor")]:
        lint = subprocess.run([linter, *bundle.rglob(pattern)], capture_output=True, text=True)
        assert (lint.returncode, lint.stdout + lint.stderr) == (0, "")


def test_its_packages_hold_every_program_that_the_server_starts(export_example, require_programs, desktop, tmp_path):
    require_programs("apt-get", "dpkg")
    dockerfile = (export_example("add-milk") / "envs/mousepad/Dockerfile").read_text().replace("\\\n", "")
    installs = re.findall(r"--no-install-recommends ([^&|;\n]+)", dockerfile)
    packages = [word for install in installs for word in install.split() if "=" not in word]
    (tmp_path / "nothing-installed").touch()
    options = ["-o", f"Dir::State::status={tmp_path / 'nothing-installed'}", "-o", "Dir::Cache::pkgcache="]
    plan = run_command("apt-get", *options, "install", "--simulate", "--no-install-recommends", *packages)
    installed = set(re.findall(r"^Inst (\S+)", plan, re.MULTILINE))
    for program in ("Xvfb", "openbox", "xdotool", "xkbcomp", "dbus-daemon", "dconf", "mousepad"):
        assert run_command("dpkg", "--search", f"/usr/bin/{program}").partition(":")[0] in installed


@pytest.mark.parametrize(("exporter_python", "image_python"), [((3, 14), "3.14"), ((3, 15), "3.15"), ((3, 16), "3.15")])
def test_requirements_resolve_to_wheels_for_the_images_python(
    export_example, require_programs, monkeypatch, tmp_path, exporter_python, image_python
):
    require_programs("uv")
    monkeypatch.setattr(images, "EXPORTER_PYTHON", exporter_python)
    bundle = export_example("add-milk")
    server, agent = bundle / "envs/mousepad", bundle / "agents/scripted"
    for context in (server, agent):
        assert (context / "Dockerfile").read_text().startswith(f"FROM python:{image_python}-slim-bookworm\n")
    (server / EXTRAS_FILE).write_text(build_extras_files({"media", "pdf"})[EXTRAS_FILE])
    # The images have no compiler, and Debian 12 has glibc 2.36.
    command = ["uv", "pip", "compile", "--quiet", "--only-binary=:all:", f"--python-version={image_python}"]
    # xcffib is published only as a source archive, of pure Python.
    command += ["--python-platform=x86_64-manylinux_2_36", "--no-binary=xcffib"]
    resolved = run_command(*command, server / "requirements.txt", server / EXTRAS_FILE, cwd=tmp_path)
    assert {"av", "mcp", "numpy", "pydantic", "pypdfium2"} <= set(re.findall(r"^(\S+)==", resolved, re.MULTILINE))
    assert "a2a-sdk==" in run_command(*command, agent / "requirements.txt", cwd=tmp_path)


def test_server_and_agent_run_on_their_requirements_alone(export_example, desktop, require_programs, offline, tmp_path):
    require_programs("uv")
    bundle = export_example("add-milk")
    environment, agent = bundle / "envs/mousepad", bundle / "agents/scripted"
    for directory in (environment, agent):
        run_command("uv", "venv", "--quiet", "--python", sys.executable, tmp_path / directory.name)
        run_command(
            "uv", "pip", "install", "-q", "--python", tmp_path / directory.name, "-r", directory / "requirements.txt"
        )
    run_command(tmp_path / "scripted/bin/python", "-c", "import pytest_rea.bundles.scripted_agent", cwd=agent)
    python = tmp_path / "mousepad/bin/python"
    modules = [".".join(file.relative_to(environment).with_suffix("").parts) for file in environment.glob("*/**/*.py")]
    # The seed is data, and a bundle installs a reading's extra only for a task that needs it.
    needed = [name for name in modules if not re.search(r"\bseed\b|\.readings\.(?:media|pdf)\.(?!__init__)", name)]
    run_command(python, "-c", f"import {', '.join(needed)}", cwd=environment)
    with running_server(environment, offline, python) as (_, url):
        run_command(
            python, "-m", "pytest_rea.bundles.player", f"{url}/mcp", EXAMPLES / "add-milk/solution.json", cwd=agent
        )
        *_, part = call(url, "data/get")["result"]["parts"]
    assert "buy milk" in part["data"]["state"]["Documents/todo.txt"]["view"]["lines"]
    # No verifier ran, so the server kept this as it stopped.
    assert len(list(Path(offline["REA_RECORDINGS"]).glob("*.webp"))) == 1
