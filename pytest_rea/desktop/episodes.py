"""One agent's work with an application. A bundle's server, an environment and a replay all go through this."""

import contextlib
import ctypes
import io
from collections.abc import Sequence

from pytest_rea.captures.follow_ups import FollowUp
from pytest_rea.desktop.conversation import Conversation
from pytest_rea.desktop.crashes import CrashMonitor
from pytest_rea.desktop.playback import perform_step, take_screenshot
from pytest_rea.desktop.processes.idle_detection import IdleDetector
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import PASSIVE_ACTIONS, RESPONSE_ACTIONS, Step


def release_free_memory() -> None:
    """Return freed memory to the system. glibc would keep an arena of it for each thread that ran an episode."""
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)


class Episode:
    """It takes over a session that has just started, and closes it. `follow_ups` are the later turns' prompts."""

    def __init__(self, session: Session, owned_paths: Sequence[str], follow_ups: Sequence[FollowUp] = ()) -> None:
        self.session = session
        self.host = session.host
        self.conversation = Conversation(session, owned_paths, follow_ups)
        try:
            self.settling = IdleDetector(session, owned_paths)
            self.crash_monitor = CrashMonitor(session)
        except BaseException:
            session.close()
            raise

    def perform(self, step: Step) -> None:
        """Perform `step`, and wait until the application has processed it, so that a screenshot shows its effect."""
        if self.conversation.final_step:
            return
        if step.action in RESPONSE_ACTIONS:
            if self.conversation.starts_next_turn(step):
                self.settling.wait()
            self.conversation.respond(step)
            return
        # A dead display is reported by the observation.
        with contextlib.suppress(DesktopError):
            if self.session.readiness.wait_for_deferred_timers():
                self.settling.at_rest = self.settling.measure_activity()
        # On a busy machine an application may get to its input late, so the input lasts until then.
        with contextlib.nullcontext() if step.action in PASSIVE_ACTIONS else self.settling.input():
            try:
                perform_step(self.session.driver, step)
            except DesktopError:
                # The display may be dead, which the observation reports.
                if not self.session.display.has_exited() and not self.crash_monitor.find_crash():
                    raise

    def get_end_reason(self) -> str | None:
        """Return why the episode accepts no more input, or None if it still does."""
        if final_step := self.conversation.final_step:
            return f"the episode ended with {final_step.action}"
        return None if self.session.is_alive() else self.session.get_end_reason()

    def png(self, step: Step | None = None) -> bytes:
        """Return the screenshot that follows `step`, as a PNG."""
        picture = io.BytesIO()
        take_screenshot(self.session.driver, step).save(picture, "PNG", compress_level=1)
        return picture.getvalue()

    def close(self) -> None:
        self.session.close()
        release_free_memory()
