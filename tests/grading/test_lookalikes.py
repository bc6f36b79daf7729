"""JSON whose objects have an XML element's keys, as a tree for a chart does, is still JSON."""

import json

import pytest

from pytest_rea.bundles.verifier import load_verifier, verifier_rows, verifier_source
from pytest_rea.grading.host_names import Host
from pytest_rea.tasks.case import open_case
from pytest_rea.views.files import MemoryFiles
from tests.captures.support import write_case
from tests.grading.support import as_bytes, compared, judge, zipped


def team(name, *children, **attributes):
    return {"name": name, "attributes": attributes, "children": list(children)}


TEAMS = {"teams": [team("Sales", "Ann", "Bob", floor=2), team("Legal", 7, {"name": "Cy"}, floor=3)]}
RUN_TOGETHER = {"teams": [team("Sales", "AnnBob", floor=2), TEAMS["teams"][1]]}


@pytest.mark.parametrize(
    ("stored", "fields"),
    [
        (as_bytes, {}),
        (lambda value: json.dumps(value).encode("utf-16"), {}),
        (lambda value: zipped({"teams.json": value}), {}),
        (lambda value: f"// teams\n{json.dumps(value)}", {"reading": "data"}),
    ],
    ids=["json", "utf-16", "in an archive", "with comments"],
)
def test_neighbouring_strings_are_not_one_text(stored, fields):
    assert compared(stored(RUN_TOGETHER), stored(TEAMS), **fields).outcome == "failed"


def test_a_condition_reaches_fields_in_patterns_as_it_does_in_pointers():
    legal = "/teams/[>attributes~1floor#=3]"
    renamed = {"teams": [TEAMS["teams"][0], TEAMS["teams"][1] | {"name": "Law"}]}
    assert judge(renamed, "value_equals", pointer=f"{legal}/name", value="Law").passed
    assert compared(renamed, TEAMS, **{"except": [f"{legal}/name"]}).passed


def test_it_is_shown_as_json():
    assert '{"name":"Legal"' in judge(TEAMS, "value_absent", pointer="/teams/1").found


def test_a_bundles_verifier_agrees(tmp_path):
    file = "Documents/teams.json"
    files = {f"{state}/{file}": TEAMS for state in ("seed", "end")}
    case = open_case(write_case(tmp_path, {"id": "guard", "kind": "unchanged", "file": file}, files=files))
    (tmp_path / "verify.py").write_text(verifier_source(case, "app"))
    verifier = load_verifier(tmp_path / "verify.py")
    for saved, passes in ((TEAMS | {}, True), (RUN_TOGETHER, False)):
        home = MemoryFiles({file: json.dumps(saved, indent=1).encode()})
        assert [row["result"] for row in verifier_rows(verifier, case, home, Host())] == [passes]
