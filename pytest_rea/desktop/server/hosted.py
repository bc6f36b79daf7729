"""The application that a server hosts: started from the seed, recorded, and started afresh on request."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

from PIL.Image import Image

from pytest_rea.captures.follow_ups import FollowUp
from pytest_rea.desktop.episodes import Episode
from pytest_rea.desktop.live_home import LiveHome
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.server.actions import ActionLog
from pytest_rea.desktop.server.app import App
from pytest_rea.desktop.server.packing import pack_home
from pytest_rea.desktop.server.recording import ScreenRecording
from pytest_rea.desktop.server.state import OwnedState
from pytest_rea.desktop.services.bundled import NO_SERVICES, BundledServices
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import parse_step
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.sandbox.supervisor import LIMIT_MESSAGE


class HostedApp:
    def __init__(
        self,
        app: App,
        seed: Mapping[str, bytes],
        max_steps: int | None = None,
        sandbox: Sandbox | None = DEFAULT_SANDBOX,
        services: BundledServices = NO_SERVICES,
        follow_ups: Sequence[FollowUp] = (),
    ) -> None:
        self.follow_ups = follow_ups
        self.app = app
        self.launch = services.add_to_launch(app.build_launch(seed, sandbox))
        self.state = OwnedState(app.owned_paths, app.view_limits)
        # Nothing may read the home while a reset takes it away.
        self.lock = threading.Lock()
        self.episode = self.start_episode()
        self.recording = ScreenRecording(self.screen)
        self.recording.thread.start()
        self.log = ActionLog(max_steps)
        self.log.keep_screen(self.screen())
        # Where the action in hand sent the pointer.
        self.point: tuple[int, int] | None = None

    def start_episode(self) -> Episode:
        return Episode(Session(self.launch), self.app.owned_paths, self.follow_ups)

    def reset(self) -> None:
        """Start a new episode on a new display, so that caps lock and the pointer position are reset."""
        with self.lock, closing(self.episode):
            if self.launch.services or self.launch.fixed_home:
                # Without a sandbox, the next episode needs the same ports and the same home.
                self.episode.close()
            self.episode = self.start_episode()
            self.log.clear()
            self.log.keep_screen(self.screen())

    def respond(self, action: str, answer: str) -> str:
        """End the turn with the step `action`, and return the message for the agent. Raises `ReaError` if invalid."""
        step = parse_step({"action": action, "answer": answer})
        with self.lock:
            self.episode.perform(step)
            return self.episode.conversation.describe_outcome()

    def screen(self) -> Image | None:
        try:
            return self.episode.session.driver.screenshot()
        except DesktopError:
            return None

    def log_action(self, tool: str, arguments: dict[str, Any], answer: str, failed: bool) -> None:
        self.log.add(tool, arguments, answer, failed, self.point, self.screen())
        self.point = None

    def home(self) -> LiveHome:
        if not self.episode.session.home.is_dir():
            raise FileNotFoundError("the application's home is gone")
        return self.episode.session.open_home()

    def build_data_parts(self, expected: Any, settle: bool = False) -> list[dict[str, Any]]:
        with self.lock:
            waited = {"settled": self.episode.settling.wait().in_time} if settle else {}
            is_alive = self.episode.session.is_alive()
            stop_reason = self.episode.session.sandbox.get_stop_reason() or ""
            # Exceeding a limit is the agent's doing, so the run counts, unlike one in which the application crashed.
            exceeded_limit = stop_reason if stop_reason.startswith(LIMIT_MESSAGE) else None
            return self.state.parts(
                self.home(),
                expected,
                host=self.episode.host,
                app_alive=is_alive,
                app_crashed=self.episode.crash_monitor.find_crash() is not None,
                exceeded_limit=exceeded_limit,
                recording=self.recording.name,
                actions=self.log.name,
                **self.log.counts(),
                **waited,
            )

    def pack_home(self) -> bytes:
        with self.lock:
            return pack_home(self.home(), self.app.owned_paths, self.episode.host)

    def close(self) -> None:
        self.recording.stop()
        self.episode.close()
