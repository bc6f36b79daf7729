"""Seeded edits of each format. `draft_of` asserts what must hold of any draft."""

import copy
import json
import random

import pytest
from lxml import etree

from pytest_rea.grading.values import json_equal
from tests.describe.drafting import archive, database, draft_of

WORDS = [
    "",
    " ",
    "1",
    "2",
    "3",
    "1.50",
    "1.5",
    "milk",
    "buy eggs ",
    "a/b~c",
    "x][y",
    "é海",
    "\n  ",
    "2026-11-05T09:20:31",
]
NAMES = ["id", "name", "Row", "Col", "label", "x", "ItemID", "selected", "key", "task-id", "a/b=", "#", ""]
TAGS = ["p", "span", "task", "task", "row", "cdate", "year", "month", "zoom"]


def element(rng, depth):
    made = etree.Element(
        rng.choice(TAGS), {name: rng.choice(WORDS) for name in rng.sample(NAMES[:10], rng.randrange(4))}
    )
    made.text = rng.choice([None, None, *WORDS[: rng.choice([1, 20])]])
    for number in range(rng.randrange(5) if depth else 0):
        made.append(child := element(rng, depth - 1))
        child.tail = rng.choice(WORDS) if rng.random() < 0.1 else None
        if made.tag == "row":
            child.tag = "task"
            child.set("id", str(number + 1))
    return made


def xml_edit(rng):
    root = element(rng, 3)
    before = etree.tostring(root)
    for _ in range(rng.randint(1, 3)):
        node = rng.choice(list(root.iter()))
        match rng.randrange(6):
            case 0:
                node.text = rng.choice(WORDS)
            case 1:
                node.set(rng.choice(NAMES[:10]), rng.choice(WORDS))
            case 2:
                node.insert(rng.randint(0, len(node)), rng.choice([element(rng, 1), *map(copy.deepcopy, node[:1])]))
            case 3:
                del node[:1]
            case 4:
                node[:] = rng.sample(list(node), len(node))
            case 5:
                node.attrib.clear()
        for number, child in enumerate(node if node.tag == "row" else (), 1):
            child.set("id", str(number))
    return before, etree.tostring(root)


def value(rng, depth):
    kind = rng.randrange(3) if depth else 2
    if kind == 0:
        return [value(rng, depth - 1) for _ in range(rng.randrange(5))]
    if kind == 1:
        return {name: value(rng, rng.randrange(depth)) for name in rng.sample(NAMES, rng.randrange(5))}
    return rng.choice([*WORDS, None, True, 1, 1.0, 0, 2.5])


def edited_value(rng, held):
    if not isinstance(held, list | dict) or not held or rng.random() < 0.1:
        return value(rng, 2)
    held, key = copy.copy(held), rng.choice(list(held) if isinstance(held, dict) else range(len(held)))
    match rng.randrange(5):
        case 0:
            del held[key]
        case 1 if isinstance(held, list):
            held.insert(key, value(rng, 2))
        case 2 if isinstance(held, list):
            rng.shuffle(held)
        case _:
            held[key] = edited_value(rng, held[key])
    return held


def json_edit(rng):
    before = {"list": [value(rng, 2) for _ in range(4)], "other": value(rng, 3)}
    return json.dumps(before), json.dumps(edited_value(rng, edited_value(rng, before)))


def text_edit(rng):
    lines = [rng.choice(["", "- ", "[ ] "]) + rng.choice(WORDS) for _ in range(12)]
    before = "\n".join(["Title", *lines])
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(lines))
        lines[at : at + rng.randrange(2)] = rng.sample(WORDS, rng.randrange(3))
    return before, "\n".join(["Title", *lines])


def sqlite_edit(rng):
    def cell():
        return rng.choice(["null", "1", "1.0", "2.5", "x'00'", "9007199254740993", *(f"'{word}'" for word in WORDS)])

    def insert():
        return f"insert or replace into t values ({rng.randrange(9)}, {cell()}, {cell()});"

    key = rng.choice(["", ", primary key (k)", ", primary key (a, k)"])
    seed = f"create table t(k, a, b{key});" + "".join(insert() for _ in range(6))
    edits = [insert(), f"delete from t where k = {rng.randrange(9)};", f"update t set b = {cell()} where k < 3;"]
    return database(seed), database(seed + "".join(rng.sample(edits, rng.randint(1, 3))))


def archive_edit(rng):
    return [
        archive({"a.xml": markup, "b.json": data}) for markup, data in zip(xml_edit(rng), json_edit(rng), strict=True)
    ]


EDITS = {"a.xml": xml_edit, "a.json": json_edit, "a.txt": text_edit, "a.db": sqlite_edit, "a.zip": archive_edit}
SEEDS = range(60)


@pytest.mark.parametrize("name", EDITS)
def test_generated_edits_have_sound_drafts(name):
    with_checks = 0
    for seed in SEEDS:
        before, after = EDITS[name](random.Random(seed))
        draft = draft_of(before, after, name)
        with_checks += bool(draft["task"]["checks"])
        if name == "a.json":
            assert bool(draft["files"]) != json_equal(json.loads(before), json.loads(after)), seed
    assert with_checks > len(SEEDS) / 3
