"""Rules on which REA 7.1.0 and this package agree, and the wider language that they must not break."""

import gzip
import random

import pytest

from pytest_rea import draft, export
from pytest_rea.captures.names import environment_name
from pytest_rea.captures.scrub import rewrite_file
from pytest_rea.errors import Refused
from pytest_rea.grading.host_names import Host, HostRewriter
from pytest_rea.tasks.case import open_case
from pytest_rea.views.archive import Archive, gunzip
from pytest_rea.views.limits import REA
from tests.captures.support import HOST, MILK, copy_rea_capture, load_with_files, task_text, write_files
from tests.grading.support import entry_of, outcome, zipped


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("value_equals", {"pointer": "/line_count", "value": 1}),
        ("value_absent", {"pointer": "/lines/3"}),
        ("member_count", {"pointer": "/lines", "equals": 1}),
        ("none", {"scope": ["/lines/*"], "meets": "[amount=0]"}),
        ("count", {"scope": ["/lines/*"], "matching": "[amount=0]", "equals": 0}),
    ],
)
def test_malformed_json_passes_no_check_on_a_key_of_the_text_view(kind, fields):
    document = '{"line_count": 1, "lines": [{"amount": 5}]}'
    assert outcome(document, kind, **fields) == "passed"
    assert outcome(document[:-1], kind, **fields) == "failed"
    assert outcome("not JSON at all", kind, **fields) == "failed"


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("sorted", {"pointer": "/lines", "by": [{"key": ""}]}),
        ("none", {"scope": ["/lines/*"], "meets": "[.*=c]"}),
        ("value_equals", {"reading": "text", "pointer": "/lines/1", "value": "b"}),
        ("value_equals", {"pointer": "/entries/0/view/lines/1", "value": "b"}),
    ],
)
def test_the_lines_of_a_text_remain_addressable(kind, fields):
    content = zipped({"a.txt": "a\nb\n"}) if "entries" in fields.get("pointer", "") else "a\nb\n"
    assert outcome(content, kind, **fields) == "passed"


def test_a_key_file_keeps_trailing_whitespace():
    view = entry_of(" [a] \r\n prefix = > \r\nblank= \r\n")["view"]
    assert view == {"groups": {"a": {"prefix": "> ", "blank": ""}}}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_a_byte_order_mark_is_text(encoding):
    assert entry_of("\ufeffé\r\n𝄞\n".encode(encoding))["view"]["lines"] == ["é", "𝄞"]
    assert entry_of("\ufeff[a]\nb=c\n".encode(encoding))["view"] == {"groups": {"a": {"b": "c"}}}
    for data in ("a\n".encode(encoding), "\ufeffa\0".encode(encoding), "\ufeffa".encode(encoding) + b"a"):
        assert entry_of(data)["format"] == "binary"


def test_xml_may_open_with_any_processing_instruction():
    assert entry_of("<?layout compact?><map/>", "a.dat")["view"]["root"]["name"] == "map"
    script = entry_of("<?php\necho 1;\n", "a.php")
    assert (script["format"], script.get("malformed")) == ("text", None)


def test_a_device_name_is_refused_for_new_tasks_only(tmp_path):
    case = open_case(write_files(copy_rea_capture(tmp_path / "capture"), {"task.json": task_text(MILK, name="com0")}))
    assert case.validate().passed
    assert any("REA refuses the task name com0" in line for line in export(case, tmp_path / "bundle").limitations)
    with pytest.raises(Refused, match="the name lpt0 is reserved"):
        draft(case, "lpt0", "Add buy milk.")
    assert environment_name("com0") == "app-com0"


def test_a_scrubbed_container_stays_within_reas_compression_ratio():
    rewriter = HostRewriter([Host(**HOST)])
    text, expected = (b"%s\n" % home + b"a" * 100_000 for home in (b"/home/ada", b"/home/user"))
    assert gunzip(rewrite_file("a", gzip.compress(text, compresslevel=0), rewriter), REA) == expected

    # Scrubbing makes two spellings of one line equal, which lifts the entry over the ratio.
    text = b"".join(random.Random(0).choices([b"studio-7\n", b"localhost\n"], k=20_000))
    assert Archive(zipped({"a": text}), REA).read("a") == text
    assert Archive(rewrite_file("a", zipped({"a": text}), rewriter), REA).read("a") == b"localhost\n" * 20_000


def test_the_seed_has_no_recovery_list(tmp_path):
    path = ".config/Mousepad/registrymodifications.xcu"
    kept = b'<item oor:path="/org.openoffice.Office.Recovery/RecoveryInfo"><prop/></item>\n'
    removed = b'<item oor:path="/org.openoffice.Office.Recovery/RecoveryList"><node>\n<prop/></node></item>\n'
    capture = load_with_files(tmp_path, {f"/home/ada/{path}": removed + kept + removed})
    assert capture.shipped_seed.read(path) == kept


@pytest.mark.parametrize(("expected", "passes_trimmed_value"), [("> ", False), (">", True)])
def test_a_task_validates_with_or_without_the_recorded_trailing_whitespace(tmp_path, expected, passes_trimmed_value):
    check = {"kind": "value_equals", "file": "a.ini", "pointer": "/groups/a/prefix", "value": expected}
    values = {"seed": "#", "end": "> ", "trimmed": ">", "other": ">> "}
    files = {f"{home}/a.ini": f"[a]\nprefix={value}\n" for home, value in values.items()}
    case = open_case(write_files(tmp_path, files | {"task.json": task_text(check)}))
    assert case.validate().passed
    assert case.grade(tmp_path / "trimmed").passed == passes_trimmed_value
    assert not case.grade(tmp_path / "other").passed
