import base64
import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_rea.trials.outcomes import classify
from pytest_rea.trials.redaction import Redaction
from pytest_rea.trials.storage.runs import MAX_TEXT_LENGTH, build_run, get_safe_recording
from tests.trials.support import agent_failed, answer, scored, tool_call

KEY = 'sk-a1/b2+c3"d4/e5+f6"g7/h8+i9'


@pytest.mark.parametrize(
    "spelling",
    [KEY, json.dumps(KEY)[1:-1], quote(KEY, safe=""), base64.b64encode(KEY.encode()).decode(), KEY[:15], KEY * 2],
)
def test_the_key_goes_in_each_spelling_and_when_cut_short(spelling):
    assert Redaction(KEY).text(f"{spelling} and <{spelling}>") == "[redacted] and <[redacted]>"


@given(st.text("AB.*(", min_size=1, max_size=30), st.lists(st.text("AB.*( ", max_size=8), min_size=2, max_size=4))
def test_no_key_is_left_wherever_it_stands(key, around):
    assert key not in Redaction(key).text(key.join(around))


def test_other_text_is_left_alone():
    assert Redaction(KEY).text("sk-a1 is short") == Redaction(None).text("sk-a1 is short") == "sk-a1 is short"


def test_every_part_of_a_run_is_redacted():
    key = "sk-0123456789abcdefghij"
    at_the_cut = "x" * (MAX_TEXT_LENGTH - 10) + key
    events = [answer(text=at_the_cut), *tool_call(key, {key: [key]}, key), answer(stop="error", errorMessage=key)]
    for evidence in (scored(False, events, description=key), agent_failed("pi.model_error", key, events)):
        run = build_run(1, classify(evidence, 600), evidence, Redaction(key))
        assert key[:8] not in run.model_dump_json()


def test_a_short_key_spoils_no_category():
    evidence = agent_failed("pi.model_error", "401")
    run = build_run(1, classify(evidence, 600), evidence, Redaction("e"))
    assert (run.status, run.category) == ("failed", "provider")


@pytest.mark.parametrize(("typed", "kept"), [(KEY, None), ("milk", b"screen")])
def test_a_screen_that_shows_the_key_is_dropped(typed, kept):
    evidence = scored(False, tool_call("computer_type", {"text": typed}), screen=b"screen")
    assert get_safe_recording(evidence, Redaction(KEY)) == kept
