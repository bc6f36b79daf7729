"""The log of an agent's actions, with a screenshot after each, and the step count that a limit applies to."""

import base64
import io
import json
import time
import uuid
from collections.abc import Sequence
from typing import Annotated, Any, Final, Literal

from PIL.Image import Image
from pydantic import Field

from pytest_rea.errors import ReaError
from pytest_rea.models import StoredModel

FORMAT: Final = "pytest-rea.actions/1"
LIMIT_VARIABLE = "REA_MAX_STEPS"
# Beyond these limits, actions are logged without screenshots, and then only counted.
MAX_SCREEN_BYTES = 64 << 20
MAX_ACTIONS = 10_000
MAX_ARGUMENT_BYTES = 100_000
MAX_ANSWER_LENGTH = 1000


class Action(StoredModel):
    """One tool call and its result."""

    step: int
    # Since the application became ready.
    seconds: float
    tool: str
    # As the agent sent them.
    arguments: dict[str, Any]
    answer: str
    failed: bool
    # The pointer's target in screen pixels, whichever coordinate space the agent used.
    point: Annotated[list[int | float], Field(min_length=2, max_length=2)] | None


class LoggedAction(Action):
    """An action with the index, in the log's `screens`, of the screenshot that followed it."""

    screen: int | None


class ActionLogRecord(StoredModel):
    """The log as the server returns and saves it."""

    format: Literal["pytest-rea.actions/1"]
    steps: int
    max_steps: int | None
    out_of_steps: bool
    actions: list[LoggedAction]
    # Each distinct screenshot, as WebP in Base64. The first is the initial screen.
    screens: list[str]


def parse_step_limit(text: str | None) -> int | None:
    """Parse the value of `REA_MAX_STEPS`. An empty value means no limit, and an invalid one raises `ReaError`."""
    if not text:
        return None
    if not (text.isascii() and text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise ReaError(f"{LIMIT_VARIABLE} must be a whole number above 0, not {text[:40]!r}")
    return int(text)


class ActionLog:
    """Records an episode. A step is one call of any tool except the screenshot, whether or not it succeeded."""

    def __init__(self, max_steps: int | None = None) -> None:
        self.name = f"actions-{uuid.uuid4().hex[:12]}.json"
        self.max_steps = max_steps
        self.clear()

    def clear(self) -> None:
        """Start a new episode."""
        self.start_time = time.monotonic()
        self.steps = 0
        # Whether a step beyond the limit was requested. It stays false if the agent stops at the limit by itself.
        self.out_of_steps = False
        self.actions: list[LoggedAction] = []
        self.screen_indexes: dict[str, int] = {}

    def take_step(self) -> bool:
        """Count one step if the limit allows it, and return whether it does."""
        if self.steps == self.max_steps:
            self.out_of_steps = True
        else:
            self.steps += 1
        return not self.out_of_steps

    def keep_screen(self, screen: Image | None) -> int | None:
        """Add a screenshot and return its index, or None if there is none or `MAX_SCREEN_BYTES` is exceeded."""
        if screen is None or sum(map(len, self.screen_indexes)) > MAX_SCREEN_BYTES:
            return None
        buffer = io.BytesIO()
        screen.save(buffer, "WEBP", lossless=True, quality=20, method=1)
        encoded = base64.b64encode(buffer.getvalue()).decode()
        return self.screen_indexes.setdefault(encoded, len(self.screen_indexes))

    def add(
        self,
        tool: str,
        arguments: dict[str, Any],
        answer: str,
        failed: bool,
        point: Sequence[float] | None,
        screen: Image | None,
    ) -> None:
        """Log the current step. `Action` documents the parameters, and `screen` is the screenshot after it."""
        if len(self.actions) >= MAX_ACTIONS:
            return
        if len(json.dumps(arguments)) > MAX_ARGUMENT_BYTES:
            arguments = {}
        action = LoggedAction(
            step=self.steps,
            seconds=round(time.monotonic() - self.start_time, 2),
            tool=tool,
            arguments=arguments,
            answer=answer[:MAX_ANSWER_LENGTH],
            failed=failed,
            point=None if point is None else list(point),
            screen=self.keep_screen(screen),
        )
        self.actions.append(action)

    def counts(self) -> dict[str, Any]:
        """Return the step count, the limit and whether it was exceeded, under their JSON keys."""
        return {"steps": self.steps, "max_steps": self.max_steps, "out_of_steps": self.out_of_steps}

    def as_json(self) -> bytes:
        """Serialize the log as an `ActionLogRecord`."""
        record = ActionLogRecord(
            format=FORMAT, **self.counts(), actions=self.actions, screens=list(self.screen_indexes)
        )
        return json.dumps(record.model_dump()).encode()
