"""agent-env's `rea_host` sandbox: each image's CMD runs as a process of this machine.

A bundle's server puts its application in bubblewrap. The agent's own process is not isolated.
"""

import asyncio
import io
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import tempfile
import uuid
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from agent_env.config import get_config
from agent_env.providers.sandbox_providers.sandbox import Sandbox
from agent_env.providers.sandbox_providers.sandbox_provider import Accepts, SandboxNotFoundError, SandboxProvider

from pytest_rea.sandbox.bubblewrap import HIDDEN_PATHS_VARIABLE, collect_paths
from pytest_rea.sandbox.protocol import is_opted_out

LOOPBACK = "127.0.0.1"
START_SECONDS = 180
STOP_SECONDS = 20
INHERITED = re.compile(
    r"PATH|LANG|LC_\w+|TZ|TMPDIR|SSL_CERT_\w+|(?i:(https?|all|no)_proxy)|REA_(MAX_STEPS|NO_SANDBOX|SANDBOX_\w+)"
)
# Only this process holds the command's standard input open, so the group is stopped even when agent-env is killed.
STOP_WITH_PARENT = 'exec 3<&0; (read -r _ <&3; kill 0) & exec "$@" </dev/null 3<&-'

# Teardown builds a new provider, so neither can belong to one.
IMAGES: dict[str, Any] = {}
RUNNING: dict[str, HostSandbox] = {}


def parse_image_command(dockerfile: str) -> list[str]:
    commands = re.findall(r"^CMD\s+(\[.*\])\s*$", dockerfile, re.MULTILINE)
    if not commands:
        raise RuntimeError('rea_host runs only a Dockerfile that ends in CMD ["program", ...]')
    program, *arguments = json.loads(commands[-1])
    return [sys.executable if Path(program).name in ("python", "python3") else program, *arguments]


def unpack_context(image: Any, directory: Path) -> list[str]:
    """Unpack the build context of `image` into `directory`, and return the image's command."""
    url = image.build_context_object_url
    if not url:
        raise RuntimeError(f"rea_host cannot run {image.image_name}: it has no build context")
    with tarfile.open(fileobj=io.BytesIO(get_config().get_object_store_at(url).get(url))) as archive:
        archive.extractall(directory, filter="data")
    return parse_image_command((directory / (image.dockerfile_path or "Dockerfile")).read_text(encoding="utf-8"))


def list_hidden_paths() -> list[str]:
    """Return the paths to hide from an application. agent-env names the bundle only on its own command line."""
    directories = filter(os.path.isdir, sys.argv[1:])
    return [str(path) for path in collect_paths(directories, HIDDEN_PATHS_VARIABLE)]


def warn_if_unconfined(context: Path) -> None:
    """Warn if the server in the build context `context` has no sandbox. A bundle carries its own server."""
    package = context / "pytest_rea"
    if (package / "desktop/server").is_dir() and not (package / "sandbox").is_dir() and not is_opted_out():
        warnings.warn("this bundle's server runs its application without a sandbox; export it again", stacklevel=2)


def is_listening(port: int) -> bool:
    with socket.socket() as mutation:
        return mutation.connect_ex((LOOPBACK, port)) == 0


class HostSandbox(Sandbox):
    type = "rea_host"
    mode = "container"
    vnc_url = None
    platform = None

    def __init__(self) -> None:
        self.sandbox_id = f"rea-host-{uuid.uuid4().hex[:12]}"
        self.directory = Path(tempfile.mkdtemp(prefix="rea-host-"))
        self.tunnel_urls: dict[int, str] = {}
        self.process: subprocess.Popen[bytes] | None = None
        RUNNING[self.sandbox_id] = self

    def build_command(self, image: Any, context: Path, variables: dict[str, str]) -> list[str]:
        """Return the command that runs `image`. It must pass on `variables` if it does not inherit the environment."""
        return unpack_context(image, context)

    async def start(self, image: Any, image_port: int, variables: dict[str, str]) -> None:
        context, home, log = self.directory / "context", self.directory / "home", self.directory / "log"
        home.mkdir()
        # Bound but not listening: the server can take the port, and nobody else is handed it meanwhile.
        with socket.socket() as reserved, log.open("wb") as output:
            reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            reserved.bind((LOOPBACK, 0))
            port = reserved.getsockname()[1]
            inherited = {name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)}
            address = {"MCP_HOST": LOOPBACK, "MCP_PORT": str(port), "A2A_HOST": LOOPBACK, "A2A_PORT": str(port)}
            for name in ("REA_RECORDINGS", "REA_HOMES"):
                if directory := os.environ.get(name):
                    inherited[name] = str(Path(directory).absolute())
            inherited[HIDDEN_PATHS_VARIABLE] = os.pathsep.join(list_hidden_paths())
            command = await asyncio.to_thread(self.build_command, image, context, variables | address)
            warn_if_unconfined(context)
            self.process = subprocess.Popen(
                ["sh", "-c", STOP_WITH_PARENT, "sh", *command],
                cwd=context,
                env=inherited | variables | address | {"HOME": str(home)},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            deadline = asyncio.get_running_loop().time() + START_SECONDS
            while not is_listening(port):
                if self.process.poll() is not None or asyncio.get_running_loop().time() > deadline:
                    said = log.read_text(errors="replace")[-2000:].strip()
                    raise RuntimeError(f"{' '.join(command)} did not start listening: {said}")
                await asyncio.sleep(0.1)
        self.tunnel_urls = {image_port: f"http://{LOOPBACK}:{port}"}

    def stop(self) -> None:
        if self.process:
            for stopping in (signal.SIGTERM, signal.SIGKILL):
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(self.process.pid, stopping)
                    self.process.wait(STOP_SECONDS)
            self.process.communicate()
        shutil.rmtree(self.directory, ignore_errors=True)

    async def terminate(self) -> None:
        if RUNNING.pop(self.sandbox_id, None):
            await asyncio.to_thread(self.stop)


class HostProvider(SandboxProvider):
    CONTAINER_ACCEPTS = Accepts.NAME_OR_CONTEXT
    sandbox_class = HostSandbox

    async def prepare_image(self, image: Any, *, attribution: Any = None) -> None:
        IMAGES[image.image_name] = image

    async def create_sandbox(self, *, image_name: str, port: int, env: dict[str, str], **_: Any) -> HostSandbox:
        sandbox = self.sandbox_class()
        try:
            await sandbox.start(IMAGES[image_name], port, env)
        except BaseException:
            await sandbox.terminate()
            raise
        return sandbox

    async def get_sandbox(self, sandbox_id: str) -> HostSandbox:
        if sandbox_id not in RUNNING:
            raise SandboxNotFoundError(sandbox_id)
        return RUNNING[sandbox_id]
