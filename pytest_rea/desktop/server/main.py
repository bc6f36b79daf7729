"""Runs the server of one environment directory until it is told to stop."""

import ctypes
import os
import signal
import sys
from contextlib import closing, suppress
from pathlib import Path

import uvicorn

from pytest_rea.desktop.server.actions import LIMIT_VARIABLE, parse_step_limit
from pytest_rea.desktop.server.app import read_app, read_seed
from pytest_rea.desktop.server.computer import build_web_application
from pytest_rea.desktop.server.follow_ups import read_follow_ups
from pytest_rea.desktop.server.hosted import HostedApp
from pytest_rea.desktop.server.packing import PACKED_HOME
from pytest_rea.desktop.server.port_reservation import reserve_port
from pytest_rea.desktop.services.bundled import NO_SERVICES, BundledServices, switch_account
from pytest_rea.desktop.services.peer_filter import filter_peers
from pytest_rea.errors import ReaError
from pytest_rea.sandbox.bubblewrap import Bubblewrap
from pytest_rea.sandbox.protocol import Sandbox, is_opted_out
from pytest_rea.writing import write_whole

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 18765
# Only the Dockerfile of a bundle sets it.
IMAGE_VARIABLE = "REA_ACCOUNT"
PR_SET_DUMPABLE = 4


def choose_listening_host() -> str:
    """Return the address to bind. Runners always request every interface, which only the bundle's image allows."""
    return os.environ.get("MCP_HOST", "0.0.0.0") if os.environ.get("REA_IN_CONTAINER") else LOOPBACK


def keep(hosted: HostedApp) -> None:
    """Save the screen recording and the action log, so that they survive a run that fails before its verifier."""
    if directory := os.environ.get("REA_RECORDINGS"):
        Path(directory).mkdir(parents=True, exist_ok=True)
        write_whole(Path(directory) / hosted.recording.name, hosted.recording.webp())
        write_whole(Path(directory) / hosted.log.name, hosted.log.as_json())


def keep_home(hosted: HostedApp) -> None:
    """Likewise its files, unless the verifier has fetched them as they were graded."""
    if (directory := os.environ.get("REA_HOMES")) and not Path(directory, PACKED_HOME).exists():
        with suppress(OSError):
            Path(directory).mkdir(parents=True, exist_ok=True)
            write_whole(Path(directory, PACKED_HOME), hosted.pack_home())


def choose_sandbox(directory: Path) -> Sandbox | None:
    """Return the sandbox for the server of the environment `directory`. In its image, the container is the sandbox."""
    if IMAGE_VARIABLE in os.environ or is_opted_out():
        return None
    return Bubblewrap(hidden_paths=[directory])


def drop_privileges(account_name: str) -> None:
    """Continue as `account_name`, whose other processes can neither read nor write this process's memory."""
    switch_account(account_name)
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, ctypes.c_ulong(0))


def serve(directory: Path, services: BundledServices = NO_SERVICES) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # The image has no plugins, so a server outside it must not read files with this machine's.
    os.environ["REA_DISABLE_PLUGINS"] = "1"
    # An agent may share this process's account, and so could write to its cache directory.
    os.environ["REA_DISABLE_CACHE"] = "1"
    if IMAGE_VARIABLE in os.environ and os.geteuid() != 0:
        sys.exit(f"this image must start as root, not as user {os.geteuid()}. Its server then drops that privilege")
    try:
        # In an image, only root can read them.
        follow_ups = read_follow_ups(directory)
        host, port = choose_listening_host(), int(os.environ.get("MCP_PORT", DEFAULT_PORT))
        sockets = None
        if account_name := os.environ.get(IMAGE_VARIABLE):
            sockets = [reserve_port(host, port)]
            drop_privileges(account_name)
        app = read_app(directory)
        max_steps = parse_step_limit(os.environ.get(LIMIT_VARIABLE))
        os.environ.setdefault("ENVIRONMENT_NAME", app.environment)
        sandbox = choose_sandbox(directory)
        with closing(HostedApp(app, read_seed(directory), max_steps, sandbox, services, follow_ups)) as hosted:
            application = build_web_application(hosted)
            config = uvicorn.Config(
                filter_peers(application) if account_name else application,
                # A forwarding header must not replace the client's port.
                proxy_headers=False,
                host=host,
                port=port,
                log_level="warning",
                timeout_graceful_shutdown=2,
            )
            try:
                with suppress(KeyboardInterrupt):
                    uvicorn.Server(config).run(sockets)
            finally:
                keep(hosted)
                keep_home(hosted)
    except ReaError as error:
        sys.exit(str(error))
