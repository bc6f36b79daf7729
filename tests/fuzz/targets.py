"""Each target takes any bytes. It may raise nothing, and checks what must hold of whatever it gets back."""

import json
import shutil
from contextlib import suppress

from pytest_rea.captures.scrub import rewrite_file
from pytest_rea.desktop.solution import dump_solution, parse_solution
from pytest_rea.errors import ReaError
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.host_names import Host, HostRewriter
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.verdicts import Failure
from pytest_rea.tasks.case import open_case
from pytest_rea.tasks.task import find_check_errors
from pytest_rea.views.text import keyfile_view, split_lines
from tests.captures.support import EXAMPLES, HOST, MILK, REA_CAPTURE, TODO, manifest, task_text, write_case, write_files
from tests.grading.support import as_bytes, database, entry_of, served, state_of, zipped

XML = '<!DOCTYPE a><a xmlns:n="u" k="1"><p n:k="/home/ada">x<b>2</b><![CDATA[c]]></p><p style="a:b"/></a>'
DATA = {"a": [{"k": "1", "in": {"b": [2, None]}}, "x", []], "[*]": {}}
FILES = {"xml": XML, "json": DATA, "zip": zipped({"a.xml": XML, "b": DATA, "c": b"\0"})}
FILES["db"] = database("PRAGMA page_size = 512; CREATE TABLE t (a PRIMARY KEY, b); INSERT INTO t VALUES (1, x'00')")
FILES["a.csv"] = "Item,Count,Total\nTea,2,=B2*2\nJam,1,=SUM(B2:B3)\n"
LAZY, PLAIN = state_of(FILES), served(state_of(FILES))
POINTERS = [
    "/root/children/[name=p][@n:k*=~1home]/children/0",
    "/root/[**][>b=2][#-1]/attributes",
    "/entries/[name=a.xml]/view/root/children/[>text()=x2c]",
    "/a/[>in~1b~1*#=2]/k",
    "/[*][#1]/[.=x]",
    "/tables/t/rows/0/1",
    "[name=p][#2]",
]
SHEET = {"file": "Documents/a.csv", "reading": "spreadsheet/3"}
CHECKS = [
    MILK,
    {"kind": "line_count", "file": TODO, "contains": "buy", "at_least": 2},
    {"kind": "value_equals", "file": "Documents/xml", "pointer": "/root/attributes/k", "value": 1, "tolerance": 0.5},
    {"kind": "text_contains", "file": "Documents/xml", "pointer": "/root", "value": "{k}", "let": {"k": "/root/name"}},
    {"kind": "in_order", "file": "Documents/json", "pointer": "/a", "members": ["[k=1]", "[.=x]"], "adjacent": True},
    {"kind": "member_count", "file": "Documents/db", "reading": "records/2", "pointer": "/tables/t", "equals": 1},
    {"kind": "row_present", "file": "Documents/db", "table": "t", "where": {"a": 1}},
    {"kind": "unchanged", "file": "Documents/xml", "except": ["/root/children/[name=p]"], "ignore": ["/**/k"]},
    {"kind": "any_of", "weight": 2, "checks": [MILK, [{"kind": "file_mode", "file": TODO, "mode": "u+x,go-w"}]]},
    {"kind": "matches_end", "folder": "Documents", "except": ["/*.csv"], "ignore_leftovers": True},
    {"kind": "sorted", **SHEET, "scope": ["Sheet1!2:3"], "by": [{"key": "/cells/B/value", "descending": True}]},
    {"kind": "every", **SHEET, "scope": ["B2:B"], "meets": "[value<={sum}]", "let": {"sum": {"sum": ["B2:B3"]}}},
    {"kind": "value_equals", **SHEET, "pointer": "A1:B2", "value": [["item"]], "loose": ["case"]},
]
PATTERNS = ["/**/*k*", "/root/**/[name=p][@k!=1]/**", "Sheet1!B2:C/formula", "'Sheet1'!A1", "*!2:3", "*![value~=item]"]


def pointer(data, folder):
    text = data.decode(errors="replace")
    with suppress(Failure):
        segments = parse_pointer(text)
        assert parse_pointer(spell_pointer(segments)) == segments
        # An address, and the tilde of a loose condition, have a second spelling.
        assert spell_pointer(segments) == text or "~=" in text or not text.startswith("/")
    kinds = [
        {"kind": "value_absent", "pointer": text},
        {"kind": "value_equals", "pointer": text, "value": 2, "tolerance": 0},
        {"kind": "text_equals", "pointer": text, "value": "x"},
        {"kind": "member_count", "pointer": text, "matching": "[**][#1]", "equals": 1},
        {"kind": "in_order", "pointer": "/root/children", "members": [text, "[#2]"], "adjacent": True},
    ]
    for check in ({"file": file, **fields} for file in FILES for fields in kinds):
        assert evaluate(check, LAZY) == evaluate(check, PLAIN)


def pattern(data, folder):
    text = data.decode(errors="replace")
    kinds = [
        {"kind": "count", "scope": [text], "at_least": 1},
        {"kind": "every", "scope": ["/**"], "meets": text.rpartition("/")[2] or "[.=]"},
        {"kind": "value_absent", "pointer": text},
        {"kind": "unchanged", "except": [text]},
    ]
    for where in ({"file": "xml"}, SHEET | {"file": "a.csv"}):
        for check in (where | fields for fields in kinds):
            if not any(find_check_errors(check)):
                verdict = evaluate(check, LAZY, Baseline(LAZY))
                assert verdict.passed or check["kind"] != "unchanged"


def keyfile(data, folder):
    if view := keyfile_view(split_lines(data.decode(errors="replace"))):
        lines = []
        for group, entries in view["groups"].items():
            lines += [f"[{group}]"] * bool(group) + [f"{key} = {value}" for key, value in entries.items()]
        assert keyfile_view(lines) == view


def view(data, folder):
    scrubbed = rewrite_file("file", data, HostRewriter([Host(**HOST)]))
    assert entry_of(scrubbed)["format"] == entry_of(data)["format"] or scrubbed != data


def validate(folder):
    try:
        case = open_case(folder)
        assert case.capture.roles.keys() >= set(case.capture.shipped_seed.paths())
        validation = case.validate()
        json.dumps([validation.explain(), validation.end.rows()], ensure_ascii=False).encode()
    except ReaError as error:
        message = str(error)
    else:
        return
    assert str(folder) in message


def task(data, folder):
    if not (folder / "seed").exists():
        write_case(folder, files={f"{at}/Documents/{name}": FILES[name] for name in FILES for at in ("seed", "end")})
    validate(write_files(folder, {"task.json": data}))


def capture(data, folder):
    if not (folder / "seed").exists():
        shutil.copytree(REA_CAPTURE / "content", write_case(folder) / "content")
    validate(write_files(folder, {"capture.json": data}))


def solution(data, folder):
    try:
        steps = parse_solution(data)
    except ReaError:
        return
    assert parse_solution(dump_solution(steps)) == steps


STEPS = [
    {"action": "click", "x": 1, "y": 2, "button": "right", "modifiers": ["ctrl"]},
    {"action": "drag", "path": [[0, 0], [5, 5]]},
    {"action": "type", "text": "é\n"},
    {"action": "key", "keys": ["ctrl", "s"], "repeat": 2},
]
# Each target, with sound inputs to start from.
TARGETS = {
    pointer: POINTERS,
    pattern: PATTERNS,
    keyfile: ["top=1\n# note\n[a b]\r\nkey = x=y\n[c]\n"],
    view: [*FILES.values(), "[a]\nb=ada@studio-7\n", XML.encode("utf-16")],
    task: [task_text(check) for check in CHECKS],
    capture: [
        json.loads((REA_CAPTURE / "capture.json").read_bytes()),
        json.loads((EXAMPLES / "add-milk/capture.json").read_bytes()),
        manifest(checkpoints=["seed", "more", "end"], empty_checkpoints=["more"]),
    ],
    solution: [{"format": "pytest-rea.solution/1", "steps": STEPS}],
}
SAMPLES = {target: list(map(as_bytes, samples)) for target, samples in TARGETS.items()}
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1.5,
    2**70,
    "",
    "/",
    "..",
    "a\0",
    "\ud800",
    "[",
    "[**]",
    "/**",
    "x" * 300,
    [],
    [[]],
    {},
]


def reshaped(data, random):
    """JSON with one value replaced or removed. Changing bytes seldom gets past the JSON parser."""
    holder = [json.loads(data)]
    places, pending = [], [holder]
    while pending:
        container = pending.pop()
        for key in container if isinstance(container, dict) else range(len(container)):
            places.append((container, key))
            pending += [container[key]] * isinstance(container[key], dict | list)
    (container, key), (donor, donated) = random.choice(places), random.choice(places)
    if container is not holder and random.random() < 0.2:
        del container[key]
    else:
        container[key] = json.loads(json.dumps(random.choice([donor[donated], random.choice(ODD_VALUES)])))
    return json.dumps(holder[0]).encode()
