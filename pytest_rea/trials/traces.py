"""An agent's own event log, read into one shape. Pi's and Claude Code's are understood."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from pytest_rea.models import StoredModel

Event = dict[str, Any]
TOKEN_LIMIT = re.compile(r"output token maximum|prompt is too long|context window", re.IGNORECASE)

Count = Annotated[int, Field(ge=0)]
MessageKind = Literal["say", "error", "retry"]


class Message(StoredModel):
    """Text from the model, an error of its endpoint, or a notice that the agent retried a request."""

    kind: MessageKind
    text: str


class ToolCall(StoredModel):
    """A call of a tool, with its result as `text`."""

    kind: Literal["tool"]
    tool: str
    arguments: Any
    # None if the call never ended.
    failed: bool | None
    text: str


TraceEntry = Annotated[Message | ToolCall, Field(discriminator="kind")]


class TokenCounts(StoredModel):
    """The tokens that a run used. `input` excludes `cached`."""

    input: Count
    cached: Count
    output: Count
    total: Count


@dataclass
class Trace:
    """An agent's messages and tool calls, and the state of its model when the log ended."""

    entries: list[TraceEntry] = field(default_factory=list)
    tokens: TokenCounts | None = None
    cost: float | None = None
    # Whether the last answer of the model was an error, or was cut at the token limit.
    model_failed: bool = False
    truncated: bool = False
    # If the log ends in a wait for the model: when that began, in seconds from the start.
    waiting_since: float | None = None
    # The most seconds that passed between two messages.
    longest_wait: float = 0
    # The index in `entries` of each tool call, by its id.
    call_indexes: dict[str, int] = field(default_factory=dict)

    @property
    def tool_calls(self) -> list[ToolCall]:
        """The entries that are tool calls."""
        return [entry for entry in self.entries if isinstance(entry, ToolCall)]

    def add_message(self, kind: MessageKind, text: str) -> None:
        """Append a message, unless `text` is blank."""
        if text.strip():
            self.entries.append(Message(kind=kind, text=text))

    def add_retry(self, attempt: object, max_attempts: object) -> None:
        """Append a notice that the agent repeats a request to its model."""
        self.add_message("retry", f"The agent asks the model again ({attempt} of {max_attempts}).")

    def start_call(self, call_id: str, name: str, arguments: Any) -> None:
        """Append a call of the tool `name`, without its MCP prefix."""
        tool = name.rpartition("__")[2]
        self.call_indexes[call_id] = len(self.entries)
        self.entries.append(ToolCall(kind="tool", tool=tool, arguments=arguments, failed=None, text=""))

    def finish_call(self, call_id: str, content: Any, failed: Any) -> None:
        """Set the result of the call with `call_id`, if there is one."""
        index = self.call_indexes.get(call_id)
        if index is not None:
            result = {"text": extract_text(content), "failed": bool(failed)}
            self.entries[index] = self.entries[index].model_copy(update=result)

    def count_calls_by_tool(self) -> dict[str, int]:
        """Return the number of calls of each tool."""
        return dict(Counter(call.tool for call in self.tool_calls))


def extract_text(content: Any) -> str:
    """Return the text of `content`. Screenshots are omitted, since the screen recording has them."""
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content or () if "text" in part)


def sum_tokens(usages: list[Event], uncached: str, output: str, cached: Iterable[str]) -> TokenCounts | None:
    """Usage that an endpoint did not report reads 0, and one such answer leaves the total unknown."""
    if not usages or not all(usage.get(uncached) or usage.get(output) for usage in usages):
        return None
    groups = {"input": [uncached], "cached": list(cached), "output": [output]}
    totals = {}
    for group, keys in groups.items():
        totals[group] = sum(int(usage.get(key) or 0) for usage in usages for key in keys)
    return TokenCounts(**totals, total=sum(totals.values()))


def read_pi(events: list[Event]) -> Trace:
    trace = Trace()
    usages: list[Event] = []
    started = latest = datetime.fromisoformat(events[0]["timestamp"]).timestamp()
    waiting = False
    for event in events:
        kind, message = event["type"], event.get("message") or {}
        stamped = message.get("timestamp", 0) / 1000
        # The first interval is the agent's start-up.
        if usages:
            trace.longest_wait = max(trace.longest_wait, stamped - latest)
        latest = max(latest, stamped)
        if kind == "turn_start":
            waiting = True
        elif kind == "tool_execution_start":
            trace.start_call(event["toolCallId"], event["toolName"], event.get("args"))
        elif kind == "tool_execution_end":
            trace.finish_call(event["toolCallId"], (event.get("result") or {}).get("content"), event.get("isError"))
        elif kind == "auto_retry_start":
            trace.add_retry(event["attempt"], event["maxAttempts"])
        elif kind == "message_end" and message["role"] == "assistant":
            waiting = False
            trace.model_failed, trace.truncated = (message.get("stopReason") == end for end in ("error", "length"))
            trace.add_message("say", extract_text(message.get("content")))
            trace.add_message("error", message.get("errorMessage") or "")
            if not trace.model_failed:
                usages.append(message.get("usage") or {})
    trace.waiting_since = latest - started if waiting else None
    trace.tokens = sum_tokens(usages, "input", "output", ("cacheRead", "cacheWrite"))
    trace.cost = sum(usage.get("cost", {}).get("total") or 0 for usage in usages) or None
    return trace


def record_claude_code_error(trace: Trace, event: Event) -> None:
    """Update the model error of `trace` from `event`. A truncated log has no result event that states it."""
    if event.get("subtype") == "api_retry":
        trace.model_failed, trace.truncated = True, False
        trace.add_message("error", f"{event.get('error_status') or 'no answer'}: {event.get('error')}")
        trace.add_retry(event.get("attempt"), event.get("max_retries"))
        return
    if event["type"] == "assistant":
        message = event.get("message") or {}
        words, stop_reason = extract_text(message.get("content")), message.get("stop_reason")
        is_error = from_endpoint = bool(event.get("error"))
    elif event["type"] == "result":
        words, stop_reason = str(event.get("result")), event.get("stop_reason")
        is_error = bool(event.get("is_error"))
        from_endpoint = bool(trace.model_failed or event.get("api_error_status") or "api error" in words.lower())
    else:
        return
    # Claude Code words a token limit as an error of the API, though the endpoint did its job.
    was_at_limit = event["type"] == "result" and trace.truncated
    is_at_limit = is_error and bool(
        was_at_limit or event.get("error") == "max_output_tokens" or TOKEN_LIMIT.search(words)
    )
    trace.truncated = is_at_limit or stop_reason in ("max_tokens", "model_context_window_exceeded")
    trace.model_failed = is_error and from_endpoint and not trace.truncated


def read_claude_code(events: list[Event]) -> Trace:
    trace = Trace()
    for event in events:
        content = (event.get("message") or {}).get("content") if event["type"] in ("assistant", "user") else None
        for block in content if isinstance(content, list) else ():
            if block["type"] == "text" and event["type"] == "assistant":
                trace.add_message("say", block["text"])
            elif block["type"] == "tool_use":
                trace.start_call(block["id"], block["name"], block.get("input"))
            elif block["type"] == "tool_result":
                trace.finish_call(block["tool_use_id"], block.get("content"), block.get("is_error"))
        record_claude_code_error(trace, event)
        if event["type"] == "result":
            cached = ("cache_read_input_tokens", "cache_creation_input_tokens")
            trace.tokens = sum_tokens([event.get("usage") or {}], "input_tokens", "output_tokens", cached)
            trace.cost = event.get("total_cost_usd") or None
    return trace


# By the type of the first event.
READERS: dict[str, Callable[[list[Event]], Trace]] = {"session": read_pi, "system": read_claude_code}


def read_trace(events: Any) -> Trace | None:
    """Parse `events`, or return None for an unknown format. That never affects a verdict."""
    try:
        return READERS[events[0]["type"]](events)
    except LookupError, TypeError, ValueError, AttributeError, OverflowError:
        return None
