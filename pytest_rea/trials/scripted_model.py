"""A model that follows a script: an OpenAI-compatible streaming endpoint on the loopback interface."""

import json
import re
import secrets
import select
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from pytest_rea.trials.script import (
    Call,
    Cut,
    Reject,
    Request,
    Say,
    Script,
    Silence,
    Step,
    Unexpected,
    call_id,
    check_request,
    find_offered_name,
)

__all__ = ["Call", "Cut", "Reject", "Say", "ScriptedModel", "Silence", "scripted_models"]

# A loopback address alone could be a proxy to a real model. No such proxy serves this path.
BASE_PATH = "/rea-scripted/v1"
SCRIPTED_URL = re.compile(rf"http://127\.0\.0\.1:\d+{BASE_PATH}/?")
POLL_SECONDS = 0.05


def iterate_deltas(step: Call | Say, position: int, request: Request) -> Iterator[dict[str, Any]]:
    if isinstance(step, Say):
        yield {"content": step.text}
        return
    function = {"name": find_offered_name(request, step.tool), "arguments": ""}
    yield {"tool_calls": [{"index": 0, "id": call_id(position), "type": "function", "function": function}]}
    arguments = json.dumps(dict(step.arguments))
    size = step.fragment or len(arguments)
    for start in range(0, len(arguments), size):
        yield {"tool_calls": [{"index": 0, "function": {"arguments": arguments[start : start + size]}}]}


def get_usage(step: Step) -> dict[str, int] | None:
    names = ("prompt_tokens", "completion_tokens", "total_tokens")
    return dict(zip(names, (*step.tokens, sum(step.tokens)), strict=True)) if step.tokens else None


class Exchange(BaseHTTPRequestHandler):
    # With chunked bodies, a client can tell a dropped connection from a finished answer.
    protocol_version = "HTTP/1.1"
    server: Endpoint

    def answer(self) -> None:
        model, self.close_connection = self.server.model, True
        where = "a request"
        try:
            request = self.read_request()
            model.requests.append(request)
            position = model.script.take(request)
            where = f"the request for step {position + 1}"
            check_request(model.script.steps[position], request)
        # Whatever a test's own expect function raises, pytest.fail included, has to reach the test's thread.
        except BaseException as error:
            problem = f"{where} was not expected: {error if isinstance(error, Unexpected) else repr(error)}"
            model.problems.append(problem)
            # The details stay here: an agent retries an error that happens to hold a word such as "timeout".
            self.reject(400, "The script did not expect this request.")
        else:
            with suppress(ConnectionError):
                self.play(model.script.steps[position], position, request)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def read_request(self) -> Request:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if (self.command, self.path) != ("POST", f"{BASE_PATH}/chat/completions"):
            raise Unexpected(f"{self.command} {self.path} is not served")
        if self.headers.get("Authorization") != f"Bearer {self.server.model.api_key}":
            raise Unexpected("it does not carry this model's api_key")
        request: Request = json.loads(body)
        if request.get("stream") is not True or not request.get("messages"):
            raise Unexpected('it needs messages and "stream": true')
        return request

    def reject(self, status: int, message: str) -> None:
        body = json.dumps({"error": {"message": message, "type": "scripted"}}).encode()
        self.begin(status, {"Content-Type": "application/json", "Content-Length": str(len(body))})
        self.wfile.write(body)

    def begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()

    def send_chunk(self, text: str) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

    def play(self, step: Step, position: int, request: Request) -> None:
        if isinstance(step, Reject):
            self.reject(step.status, step.message)
            return

        def send(delta: dict[str, Any], finish_reason: str | None = None, **more: Any) -> None:
            names = {"id": f"scripted-{position + 1}", "object": "chat.completion.chunk", "model": request.get("model")}
            choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
            self.send_chunk(f"data: {json.dumps(names | {'created': 0, 'choices': [choice]} | more)}\n\n")

        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        send({"role": "assistant"})
        if isinstance(step, Call | Say):
            for delta in iterate_deltas(step, position, request):
                send(delta)
            send({}, "tool_calls" if isinstance(step, Call) else "stop", usage=get_usage(step))
            self.send_chunk("data: [DONE]\n\n")
            self.send_chunk("")
        elif isinstance(step, Silence):
            while not (self.server.closing.is_set() or select.select([self.connection], [], [], POLL_SECONDS)[0]):
                pass

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Endpoint(ThreadingHTTPServer):
    def __init__(self, model: ScriptedModel) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.model = model
        self.closing = threading.Event()


class ScriptedModel:
    """Point an agent at `url` with `api_key`, or give it `environment`. `requests` holds the bodies that came."""

    def __init__(self, steps: Iterable[Step], api_key: str | None = None) -> None:
        self.script = Script(steps)
        self.api_key = api_key or f"scripted-{secrets.token_hex(16)}"
        self.requests: list[Request] = []
        self.problems: list[str] = []
        self.endpoint = Endpoint(self)
        self.url = f"http://127.0.0.1:{self.endpoint.server_port}{BASE_PATH}"
        self.environment = {"LITELLM_BASE_URL": self.url, "LITELLM_API_KEY": self.api_key}
        threading.Thread(target=self.endpoint.serve_forever, args=(POLL_SECONDS,), daemon=True).start()

    def close(self) -> list[str]:
        """Stop serving, and return every way in which the script was not followed."""
        self.endpoint.closing.set()
        self.endpoint.shutdown()
        self.endpoint.server_close()
        return self.problems + self.script.list_unused_steps()


def scripted_models() -> Iterator[Callable[..., ScriptedModel]]:
    """Implement the `rea_scripted_model` fixture."""
    __tracebackhide__ = True
    models: list[ScriptedModel] = []

    def start(steps: Iterable[Step], api_key: str | None = None) -> ScriptedModel:
        models.append(ScriptedModel(steps, api_key))
        return models[-1]

    yield start
    if problems := [problem for model in models for problem in model.close()]:
        raise AssertionError("\n  ".join(["the scripted model was not followed:", *problems]))
