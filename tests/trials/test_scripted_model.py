import http.client
import json
from urllib.parse import urlsplit

import pytest

from pytest_rea.trials.scripted_model import Call, Cut, Reject, Say, ScriptedModel, Silence

PROMPT = {"role": "user", "content": [{"type": "text", "text": "Add milk."}]}
TOOLS = [{"type": "function", "function": {"name": "mcp__mousepad__computer_type"}}]
TYPE = Call("computer_type", {"text": "milk"})


def build_follow_up(call_id, text="Typed"):
    return [PROMPT, {"role": "assistant", "content": None}, {"role": "tool", "tool_call_id": call_id, "content": text}]


def ask(model, messages=(PROMPT,), key=None, path="/chat/completions", **fields):
    url = urlsplit(model.url)
    connection = http.client.HTTPConnection(url.hostname, url.port, timeout=60)
    body = json.dumps({"model": "m", "stream": True, "messages": messages, "tools": TOOLS} | fields)
    connection.request("POST", url.path + path, body, {"Authorization": f"Bearer {key or model.api_key}"})
    return connection.getresponse()


def list_deltas(response):
    *chunks, done = [line.removeprefix("data: ") for line in response.read().decode().splitlines() if line]
    assert done == "[DONE]"
    return [json.loads(chunk)["choices"][0]["delta"] for chunk in chunks]


def list_calls(response):
    return [delta["tool_calls"][0] for delta in list_deltas(response) if "tool_calls" in delta]


def join_content(response):
    return "".join(delta.get("content", "") for delta in list_deltas(response))


def test_arguments_come_in_fragments_under_the_name_that_the_agent_offered(rea_scripted_model):
    model = rea_scripted_model([Call("computer_type", {"text": "lait é"}, fragment=3), Say("Done", expect="Typed")])
    first, *rest = list_calls(ask(model))
    assert first["function"]["name"] == "mcp__mousepad__computer_type"
    pieces = [call["function"]["arguments"] for call in rest]
    assert (json.loads("".join(pieces)), max(map(len, pieces))) == ({"text": "lait é"}, 3)
    assert join_content(ask(model, build_follow_up(first["id"]))) == "Done"
    assert len(model.requests) == 2


def test_conversations_may_interleave(rea_scripted_model):
    model = rea_scripted_model([TYPE, Say("first"), TYPE, Say("second")])
    one, other = (list_calls(ask(model))[0]["id"] for _ in range(2))
    assert [join_content(ask(model, build_follow_up(call_id))) for call_id in (other, one)] == ["second", "first"]


def test_the_step_after_a_fault_answers_the_retry(rea_scripted_model):
    model = rea_scripted_model([Reject(429, "slow down"), TYPE, Cut(), Say("Done")])
    rejected = ask(model)
    assert (rejected.status, json.load(rejected)["error"]["message"]) == (429, "slow down")
    result = build_follow_up(list_calls(ask(model))[0]["id"])
    with ask(model, result) as cut, pytest.raises(http.client.IncompleteRead):
        cut.read()
    assert join_content(ask(model, result)) == "Done"


def test_a_silent_stream_ends_with_the_model():
    model = ScriptedModel([Silence()])
    with ask(model) as response:
        assert b'"assistant"' in response.readline()
        assert model.close() == []
        with pytest.raises(http.client.IncompleteRead):
            response.read()


@pytest.mark.parametrize(
    ("steps", "request_fields", "problem"),
    [
        ([], {}, "no step is left"),
        ([TYPE], {"key": "another"}, "api_key"),
        ([TYPE], {"path": "/responses"}, "is not served"),
        ([TYPE], {"stream": False}, '"stream": true'),
        ([TYPE], {"tools": []}, "does not offer the tool computer_type"),
        ([TYPE], {"messages": build_follow_up("call_9")}, "did not call"),
        ([TYPE], {"messages": ["not a message"]}, "TypeError"),
        ([Say("", expect="Add eggs.")], {}, "expected 'Add eggs.' in 'Add milk.'"),
        ([Say("", expect=lambda request: request["model"] == "other")], {}, "returned False"),
        ([Say("", expect=lambda request: pytest.fail("not this one"))], {}, "not this one"),
    ],
)
def test_a_request_that_is_not_expected_is_refused_and_reported(steps, request_fields, problem):
    model = ScriptedModel(steps)
    with ask(model, **request_fields) as response:
        assert response.status == 400
    assert problem in model.close()[0]


def test_the_fixture_fails_a_test_that_leaves_a_step_over(pytester):
    pytester.makepyfile(
        """
        from pytest_rea.trials.scripted_model import Say

        def test_nothing_asks(rea_scripted_model):
            rea_scripted_model([Say("Hello")])
        """
    )
    result = pytester.runpytest()
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["*step 1 was never asked for*Hello*"])
