"""The steps of a scripted model, and which of them answers a request."""

import json
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

Request = dict[str, Any]


class Unexpected(Exception):
    """A request that the script has no answer for."""


@dataclass(frozen=True, kw_only=True)
class Step:
    # Text that the agent must have added since the model last spoke, or a function that asserts on the request.
    expect: str | Callable[[Request], object] | None = None
    # The input and output tokens to report for this answer.
    tokens: tuple[int, int] | None = None


@dataclass(frozen=True)
class Call(Step):
    """Calls a tool, named without its MCP prefix. `fragment` is the number of characters in each streamed piece."""

    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    fragment: int | None = None


@dataclass(frozen=True)
class Say(Step):
    """Answers in words, which ends a conversation. The next step begins another."""

    text: str


@dataclass(frozen=True)
class Reject(Step):
    """Answers with an HTTP error."""

    status: int
    message: str = "Rejected by the script."


@dataclass(frozen=True)
class Cut(Step):
    """Starts an answer, and drops the connection in the middle of it."""


@dataclass(frozen=True)
class Silence(Step):
    """Starts an answer, and then sends nothing until the agent hangs up."""


def call_id(position: int) -> str:
    return f"call_{position + 1}"


def get_latest_input(request: Request) -> str:
    """Return the text of the messages in `request` that follow the model's last one."""
    texts: list[str] = []
    for message in request["messages"]:
        content = message.get("content") or ""
        if message["role"] == "assistant":
            texts.clear()
        else:
            texts += [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    return "\n".join(texts)


def find_offered_name(request: Request, tool: str) -> str:
    names = [offered["function"]["name"] for offered in request.get("tools", ())]
    for name in names:
        if name == tool or name.endswith(f"__{tool}"):
            return str(name)
    raise Unexpected(f"the agent does not offer the tool {tool}, only {json.dumps(names)}")


def check_request(step: Step, request: Request) -> None:
    if isinstance(step, Call):
        find_offered_name(request, step.tool)
    if callable(step.expect):
        if step.expect(request) is False:
            raise Unexpected("its expect function returned False")
    elif step.expect is not None and step.expect not in (found := get_latest_input(request)):
        raise Unexpected(f"expected {step.expect!r} in {found[-500:]!r}")


class Script:
    """A request's index follows from the call whose result it contains, so conversations can be concurrent."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self.steps = list(steps)
        if strays := [step for step in self.steps if not isinstance(step, Call | Say | Reject | Cut | Silence)]:
            raise TypeError(f"a script is made of Call, Say, Reject, Cut and Silence, not {strays[0]!r}")
        self.used: set[int] = set()
        self.lock = threading.Lock()

    def is_spent_fault(self, position: int) -> bool:
        return position in self.used and not isinstance(self.steps[position], Call | Say)

    def list_start_indexes(self) -> list[int]:
        """Return the indexes at which a conversation may start: 0, and after each text answer or fault."""
        ended = [at for at, step in enumerate(self.steps) if isinstance(step, Say) or self.is_spent_fault(at)]
        return [0, *(position + 1 for position in ended)]

    def find_next_index(self, result_of: str) -> int:
        calls = {call_id(at): at for at in self.used if isinstance(self.steps[at], Call)}
        if result_of not in calls:
            raise Unexpected(f"it carries a result of {result_of!r}, which the script did not call")
        position = calls[result_of] + 1
        while self.is_spent_fault(position):
            position += 1
        return position

    def take(self, request: Request) -> int:
        """Return the index of the step that answers `request`, and mark it as used."""
        results = [message.get("tool_call_id") for message in request["messages"] if message["role"] == "tool"]
        with self.lock:
            for position in [self.find_next_index(results[-1])] if results else self.list_start_indexes():
                if position < len(self.steps) and position not in self.used:
                    self.used.add(position)
                    return position
        raise Unexpected(f"no step is left {f'after {results[-1]}' if results else 'to start a conversation'}")

    def list_unused_steps(self) -> list[str]:
        return [
            f"step {at + 1} was never asked for: {step}" for at, step in enumerate(self.steps) if at not in self.used
        ]
