"""The server's log of actions and its limit of steps, with real Mousepad."""

import base64
import io
import json
import os
import subprocess
import sys

import pytest
from PIL import Image

from pytest_rea.desktop.server.actions import parse_step_limit
from pytest_rea.errors import ReaError
from tests.bundles.support import call, fetch, running_server, use_tool


@pytest.mark.parametrize("text", ["0", "-1", "many", "1.5", "٣", "9" * 5000], ids=lambda text: text[:5])
def test_a_limit_that_is_no_count_is_refused(text):
    with pytest.raises(ReaError, match="REA_MAX_STEPS must be a whole number above 0"):
        parse_step_limit(text)


@pytest.mark.desktop
def test_steps_are_logged_and_counted_and_stop_at_the_limit(desktop, export_example, tmp_path):
    bundle = export_example("add-milk")
    environment = os.environ | {"REA_MAX_STEPS": "4", "REA_RECORDINGS": str(tmp_path / "kept")}
    with running_server(bundle / "envs/mousepad", environment) as (_, url):
        use_tool(url, "screenshot")
        use_tool(url, "click", x=500, y=500, space="norm")
        use_tool(url, "click", x="left", y=1)
        use_tool(url, "key", keys=["Control", "End"])
        use_tool(url, "type", text="buy milk\n")
        assert not use_tool(url, "screenshot").isError
        for refused in use_tool(url, "key", keys=["Control", "s"]), use_tool(url, "screenshot"):
            assert refused.isError
            assert "all 4 steps are used up" in refused.content[0].text

        verify = [sys.executable, bundle / "artifacts/add-milk-check/verify.py", url]
        row = json.loads(subprocess.run(verify, env=environment, capture_output=True).stdout)[0]
        assert (row["result"], row["steps"], row["out_of_steps"]) == (False, 4, True)
        (kept,) = (tmp_path / "kept").glob("actions-*.json")
        assert row["actions"] == str(kept)
        log = json.loads(kept.read_bytes())
        assert [(action["step"], action["tool"], action["failed"], action["point"]) for action in log["actions"]] == [
            (1, "computer_click", False, [640, 400]),
            (2, "computer_click", True, None),
            (3, "computer_key", False, None),
            (4, "computer_type", False, None),
        ]
        *_, before, typed = log["actions"]
        assert (typed["arguments"], typed["answer"]) == ({"text": "buy milk\n"}, "Typed 9 characters")
        assert typed["screen"] > before["screen"]
        assert Image.open(io.BytesIO(base64.b64decode(log["screens"][typed["screen"]]))).size == (1280, 800)

        call(url, "data/reset")
        assert not use_tool(url, "wait", ms=0).isError
        assert json.loads(fetch(f"{url}/agentenv/actions"))["steps"] == 1
