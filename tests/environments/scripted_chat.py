"""A model on the loopback interface that answers as OpenAI's chat completions do, from a list of steps a prompt."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def build_reply(request, steps_by_words):
    steps = next(steps for words, steps in steps_by_words.items() if words in json.dumps(request["messages"][:2]))
    turn = sum(message["role"] == "assistant" for message in request["messages"])
    if turn >= len(steps):
        return {"message": {"role": "assistant", "content": "Finished."}, "finish_reason": "stop"}
    function = {"name": "desktop", "arguments": json.dumps(steps[turn])}
    call = {"id": f"call-{turn}", "type": "function", "function": function}
    return {"message": {"role": "assistant", "content": None, "tool_calls": [call]}, "finish_reason": "tool_calls"}


@contextmanager
def scripted_chat(steps_by_words):
    """Gives its URL, and a list of the requests that came."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(request := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            answer = {"id": f"reply-{len(requests)}", "object": "chat.completion", "created": 0, "model": "scripted"}
            answer["choices"] = [{"index": 0, **build_reply(request, steps_by_words)}]
            answer["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
