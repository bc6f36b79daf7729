from typing import Annotated

import pytest

from pytest_rea.errors import ReaError
from pytest_rea.models import OMITTED, HomePath, NonEmptyText, StoredModel, parse_model, require, restrict_to


class Sample(StoredModel):
    name: NonEmptyText
    paths: list[HomePath] = OMITTED
    sizes: dict[HomePath, int] = OMITTED
    side: Annotated[str, restrict_to(("left", "right"))] = OMITTED
    even: Annotated[int, require(lambda number: number % 2 == 0, "must be even")] = OMITTED


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": 5}, "name must be a valid string; found 5"),
        ({"name": "\ud800"}, r'name is not Unicode text; encode it in UTF-8; found "\ud800"'),
        ({"paths": None}, "paths must be a list; found null"),
        ({"paths": ["a", "a/"]}, "paths[1] must be a path under the home"),
        ({"sizes": {"../a": 1}}, "sizes has a key that must be a path under the home"),
        ({"sizes": {"a": True}}, "sizes.a must be a valid integer; found true"),
        ({"side": "up"}, "side must be 'left' or 'right'; found \"up\""),
        ({"even": 3}, "even must be even"),
        ({"a\nb": 1}, r'"a\nb" is an unknown key'),
        ({"colour": "red"}, "colour is an unknown key"),
    ],
)
def test_an_error_names_the_file_and_the_field(fields, message):
    with pytest.raises(ReaError) as raised:
        parse_model(Sample, {"name": "a"} | fields, "sample.json")
    assert str(raised.value).startswith(f"sample.json: {message}")


def test_each_invalid_field_has_its_own_line():
    with pytest.raises(ReaError, match=r"^sample.json: name is required\nsample.json: even must be even$"):
        parse_model(Sample, {"even": 1}, "sample.json")


@pytest.mark.parametrize("path", ["a", ".a/..b/...", "a/\n", "a/.\n"])
def test_a_home_path_may_contain_dots_and_line_breaks(path):
    assert parse_model(Sample, {"name": "a", "paths": [path]}, "sample.json").paths == [path]
