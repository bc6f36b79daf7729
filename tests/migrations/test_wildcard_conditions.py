import json

import pytest

from pytest_rea import open_case


def write_home(directory, beta_count, alpha_count=1):
    items = [{"notes": ["Alpha is first"], "count": alpha_count}, {"notes": ["Beta is second"], "count": beta_count}]
    (directory / "Documents").mkdir(parents=True)
    (directory / "Documents/a.json").write_text(json.dumps({"items": items}))
    return directory


@pytest.mark.parametrize("text", ["Beta is", "Beta is second"])
def test_a_wildcard_condition_keeps_the_meaning_that_fits_the_recording(tmp_path, text):
    write_home(tmp_path / "seed", 1)
    write_home(tmp_path / "end", 2)
    check = {"kind": "value_equals", "file": "Documents/a.json", "pointer": f"/items/[>notes~1**={text}]/count"}
    (tmp_path / "task.json").write_text(json.dumps({"name": "a", "prompt": "Set 2.", "checks": [check | {"value": 2}]}))
    case = open_case(tmp_path)
    assert case.validate().passed
    assert not case.grade(write_home(tmp_path / "other", 1, alpha_count=2)).passed
    assert ("***=" in case.task.checks[0]["pointer"]) == (text == "Beta is")
