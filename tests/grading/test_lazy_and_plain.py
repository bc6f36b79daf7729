"""A verifier evaluates plain JSON, and validation evaluates lazy views. They must never disagree."""

import gzip
from collections import Counter
from random import Random

import pytest

from pytest_rea.grading.evaluate import KINDS as ALL_KINDS
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.views.limits import WHOLE
from tests.grading.support import as_bytes, database, served, state_of, zipped

# `response` reads one file of a fixed shape, which the random files never have.
KINDS = [kind for kind in ALL_KINDS if kind != "response"]
WORDS = ["a", "b", "1", "2.50", " ", "é/~"]
SMALL = WHOLE._replace(lines=3, xml_nodes=8, xml_depth=2, rows=2, tables=1, entries=2)
SELECTORS = ["[name=p]", "[@k=a]", "[name=n:q][#1]", "[#-1]", "[>p=a]", "[>text()*=b]", "[**][@k=b]", "[.=a]", "[*]"]


def xml(random, depth=0):
    tag = random.choice(["p", "n:q"])
    attributes = random.choice(["", f' k="{random.choice(WORDS)}"', ' xml:space="preserve"', ' n:k="1" style="a:b"'])
    attributes += ' xmlns:n="urn:n"' * (not depth or random.random() < 0.1)
    leaves = [*WORDS, "<!--c-->", "<![CDATA[b]]>", "\n  "]
    children = [
        xml(random, depth + 1) if depth < 3 and random.random() < 0.5 else random.choice(leaves)
        for _ in range(random.randrange(5))
    ]
    return f"<{tag}{attributes}>{''.join(children)}</{tag}>"


def data(random, depth=0):
    if depth > 2 or (depth and random.random() < 0.4):
        return random.choice([*WORDS, 1, 2.5, True, None])
    members = {key: data(random, depth + 1) for key in random.sample([*WORDS, "name"], random.randrange(4))}
    return members if random.random() < 0.5 else list(members.values())


def text(random):
    return "\n".join(random.choices(WORDS, k=random.randrange(6)))


def keyfile(random):
    return f"[a]\nb={random.choice(WORDS)}\n"


def tables(random):
    cells = ["'a'", "1", "2.5", "NULL", "x'00'", "9007199254740993", "1e999"]
    rows = "".join(f"INSERT INTO a VALUES ({random.choice(cells)}, 1);" for _ in range(random.randrange(4)))
    return database(f"CREATE TABLE a (a, b); {rows}" + "CREATE TABLE b (a);" * random.randrange(2))


def archive(random):
    makers = [xml, xml, data, text, tables, lambda random: b"\0"]
    return zipped({name: random.choice(makers)(random) for name in random.sample("pab", random.randint(1, 3))})


def random_pointer(random, value):
    """Mostly a real path, with what it names, so that checks pass as well as fail."""
    segments = []
    while isinstance(value, dict | list) and value and random.random() < 0.88:
        keys = list(value) if isinstance(value, dict) else list(range(len(value)))
        key = random.choice(keys + [key for key in keys if isinstance(value[key], dict | list)] * 2)
        is_selected = isinstance(value, list) and random.random() < 0.3
        segments.append(random.choice([f"[#{key + 1}]", random.choice(SELECTORS)]) if is_selected else key)
        value = value[key]
    return spell_pointer(segments + random.choice([[], [], [], ["gone"]])), value


def random_check(random, kind, view):
    pointer, found = random_pointer(random, view)
    word, count = random.choice(WORDS), {random.choice(["equals", "at_least", "at_most"]): random.randrange(3)}
    if kind.startswith("line"):
        return {"exact": word, **count} if kind == "line_count" else {"lines": [word]}
    if kind.startswith("row"):
        where = {"a": random.choice(["a", 1, None, {"blob_hex": "00"}])}
        return {"table": random.choice("aab"), "where": where, **(count if kind == "row_count" else {})}
    if kind in ("every", "none", "count"):
        conditions = random.choice(["[#1]", *SELECTORS])
        return {"scope": [f"{pointer}/*"], **(count if kind == "count" else {"meets": conditions})}
    text_value = {"value": found if isinstance(found, str) else word, "normalize_whitespace": random.random() < 0.3}
    fields = {
        "value_equals": random.choice([{"value": found}, {"value": found}, {"value": 2.5, "tolerance": 1.5}]),
        "text_equals": text_value,
        "text_contains": text_value | random.choice([{}, {"text_attribute": "k"}]),
        "member_count": count | random.choice([{}, {"matching": random.choice(SELECTORS)}]),
        "in_order": {"members": ["[#1]", random.choice(["[#2]", *SELECTORS])], "adjacent": random.random() < 0.5},
        "sorted": {"by": [{"key": random.choice(["", "/name"]), "descending": random.random() < 0.5}]},
    }
    return {"pointer": pointer, **fields.get(kind, {})}


@pytest.mark.parametrize("limits", [WHOLE, SMALL], ids=["whole", "cut"])
def test_lazy_and_plain_views_give_the_same_verdict(limits):
    random, seen = Random(2), Counter()
    for _ in range(250):
        maker = random.choice([xml, xml, data, text, keyfile, tables, archive])
        content = as_bytes(maker(random))
        files = {"file": gzip.compress(content) if random.random() < 0.1 else content}
        reading = {xml: "elements", tables: "records/2"}.get(maker) if random.random() < 0.3 else None
        lazy, plain = state_of(files, limits), served(state_of(files, limits), [reading] if reading else [])
        view = plain["file"]["readings"][reading]["view"] if reading else plain["file"]["view"]
        for kind in [*KINDS] * 2:
            check = {"kind": kind, "file": "file", **random_check(random, kind, view)}
            check |= {"reading": reading} if reading and "pointer" in check else {}
            verdict = evaluate(check, lazy)
            assert evaluate(check, plain) == verdict, (content, check)
            seen[kind, verdict.outcome] += 1
    for kind in (kind for kind in KINDS if not kind.startswith("file_")):
        assert seen[kind, "passed"], kind
        assert seen[kind, "failed"], kind
        assert seen[kind, "undecided"] or limits is WHOLE, kind
