"""A key that ends in an operator's sign stays a key, even in an attempt that has lost it."""

import pytest

from pytest_rea import open_case
from pytest_rea.bundles.verifier import load_verifier, verifier_rows, verifier_source
from tests.captures.support import write_case

FILE = "Documents/items.json"


def open_renaming_case(directory, key, selector):
    """The edit takes the sign off a key. Read as an operator, the selector would match at the end."""
    check = {"id": "renamed", "kind": "member_count", "file": FILE, "pointer": "", "matching": selector, "equals": 0}
    seed, end = ([{name: value, "in": {name: value}} for value in "159"] for name in (key, key[:-1]))
    return open_case(write_case(directory, check, files={f"seed/{FILE}": seed, f"end/{FILE}": end}))


@pytest.mark.parametrize("sign", "!<>~^$")
@pytest.mark.parametrize("way", ["", ">in/"])
def test_a_recorded_key_is_no_operator(tmp_path, sign, way):
    validation = open_renaming_case(tmp_path, f"n{sign}", f"[{way}n{sign}=5]").validate()
    assert validation, validation.explain()
    assert validation.seed.verdicts["renamed"].found == "1"


def test_the_verifier_knows_the_key_too(tmp_path):
    case = open_renaming_case(tmp_path / "case", "n!", "[n!#=5]")
    (tmp_path / "verify.py").write_text(verifier_source(case, "editor"))
    (row,) = verifier_rows(load_verifier(tmp_path / "verify.py"), case, case.capture.end, case.capture.host)
    assert row["result"]


def test_another_key_leaves_the_operator_alone(tmp_path):
    assert open_renaming_case(tmp_path, "n!", "[n>=5]").grade(tmp_path / "end").verdicts["renamed"].found == "2"
