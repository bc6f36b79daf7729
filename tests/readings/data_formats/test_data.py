import json
import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_rea.views.limits import Unreadable
from tests.readings.files import read, read_as, readings_for

BOOK = {"title": "C# // /* lore */", "tags": ["clay", "3.10"], "shelf": {"row": 2, "open": False}}
SPELLINGS = {
    "a.json": '// kept\n{"title": "C# // /* lore */", "tags": ["clay", "3.10",],\n'
    '"shelf": {"row": 2, /* too */ "open": false},}',
    "a.yaml": "# kept\ntitle: C# // /* lore */\ntags: [clay, '3.10']\nshelf:\n  row: 2  # too\n  open: False\n",
    "b.yml": '#kept\n"title": >-\n  C#\n  // /* lore */\nshelf: {row: 0x2, # too\n'
    " open: false}\ntags:\n- clay\n- !!str 3.10",
    "a.toml": "# kept\ntitle = '''C# // /* lore */'''\ntags = [\"clay\", '3.10']\n[shelf]\nrow = 2 # too\nopen = false",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_dialect_gives_the_same_data_and_comments(name):
    reading = read(SPELLINGS[name], name)
    assert reading["data"] == BOOK
    assert [comment["text"] for comment in reading["comments"]] == ["kept", "too"]
    assert read(SPELLINGS[name].replace("\n", "\r\n"), name) == reading


def test_a_comment_names_the_entry_that_it_stands_by():
    text = "# one\n# two\n\nport: 1 # three\nnote: | # four\n  # text\nurl: 'a #b'\n# five\n"
    assert read(text, "a.yaml") == {
        "data": {"port": 1, "note": "# text\n", "url": "a #b"},
        "comments": [
            {"text": "one", "above": "port"},
            {"text": "two", "above": "port"},
            {"text": "three", "beside": "port"},
            {"text": "four", "beside": "note"},
            {"text": "five", "above": ""},
        ],
    }


def test_yaml_keeps_codes_and_tags_and_follows_aliases():
    text = "base: &b {mode: 0755, on: no, day: 2026-01-02}\nweb:\n  <<: *b\n  on: !secret key\n---\n- ~\n"
    base = {"mode": "0755", "on": "no", "day": "2026-01-02"}
    assert read(text, "a.yaml")["documents"] == [{"base": base, "web": base | {"on": {"!secret": "key"}}}, [None]]


def test_json_lines_are_a_list_whatever_their_spacing():
    assert read('{"a": 1}\n\n{"b":[2]}\n', "log")["data"] == [{"a": 1}, {"b": [2]}]
    assert read_as("data", "one.jsonl", b'{"a": 1}')["data"] == [{"a": 1}]


def test_preferences_are_by_name():
    text = '// \nuser_pref("a.b", "x \\"y\\" // \\ud83d\\ude00");\nuser_pref(\'n\', -3); pref("t", true);'
    assert read(text, "settings.js")["data"] == {"a.b": 'x "y" // 😀', "n": -3, "t": True}
    assert read("// none\n", "prefs.js")["data"] == {}


def test_plain_json_keeps_its_stored_view_but_can_be_read():
    assert readings_for("a.json", b'{"a": 1}') == readings_for("list.txt", b"[Groceries]\neggs\n") == []
    assert read_as("data", "a.json", b'{"a": 1}') == {"data": {"a": 1}, "comments": []}


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", "a: 1\na: 2", "line 2 repeats the key 'a'"),
        ("a.yaml", "a: [1", "not YAML"),
        ("a.yaml", "%YAML 1.7\n---\na: 1", "not YAML"),
        ("a.yaml", "&a [*a]", "alias"),
        ("a.yaml", LAUGHS, "aliases expand"),
        ("a.yaml", "- " * 500, "nested"),
        pytest.param("a.yaml", "- a\n" * 600_000, "limit of 2 MiB", id="large"),
        ("a.toml", "a = ", "not TOML"),
        ("a.jsonl", "{}\n{", "line 2"),
        ("a.jsonc", "[,]", "not JSON"),
        ("a.jsonc", "{} /* ", "never closed"),
        ("prefs.js", 'user_pref("a", 1);\nrun();', "line 2 is no user_pref"),
    ],
)
def test_damage_is_named(name, text, cause):
    with pytest.raises(Unreadable, match=cause):
        read_as("data", name, text.encode())


@pytest.mark.parametrize("piece", ["/*", '"\\', "// a\n", ", ", "{ ", "'''"])
@pytest.mark.parametrize("name", ["a.json", "a.toml", "prefs.js"])
def test_repetition_takes_linear_time(name, piece):
    start = time.process_time()
    with suppress(Unreadable):
        read_as("data", name, piece.encode() * 30_000)
    assert time.process_time() - start < 2


TEXTS = st.text("ab #/*'\"\\,:]}\n-", max_size=8)
VALUES = st.recursive(
    TEXTS | st.integers() | st.booleans(), lambda v: st.lists(v) | st.dictionaries(TEXTS, v), max_leaves=6
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(VALUES)
def test_no_string_is_taken_for_a_comment(value):
    for name, mark in (("a.jsonc", "//"), ("a.yaml", "#")):
        reading = read(f"{json.dumps([value])} {mark} end", name)
        assert (reading["data"], [comment["text"] for comment in reading["comments"]]) == ([value], ["end"])


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("a: 1\t# c\n", {"a": 1}),
        ("a: x\ty\n", {"a": "x\ty"}),
        ("a:\t[1,\t2]\t\n\t\n\t# c\nb:\n-\tx\n", {"a": [1, 2], "b": ["x"]}),
        ("a: \"x\ty\\\tz\"\nb: 'x\ty'\n", {"a": "x\ty\tz", "b": "x\ty"}),
        ("a: |\t# c\n  x\ty\n  \tz\n", {"a": "x\ty\n\tz\n"}),
    ],
)
def test_yaml_allows_tabs_between_tokens(text, data):
    assert read(text, "a.yaml")["data"] == data


def test_yaml_refuses_tabs_as_indentation():
    with pytest.raises(Unreadable, match="not YAML"):
        read("a:\n\tb: 1\n", "a.yaml")
