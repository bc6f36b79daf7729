"""Rules over a scope, addresses, values against values, and alternatives."""

import io

import pytest
from PIL import Image

from pytest_rea.grading.evaluate import evaluate, files_read
from pytest_rea.tasks.task import find_check_errors
from pytest_rea.views.limits import REA
from tests.grading.support import compared, judge, served, state_of, zipped

STOCK = "Item,Stock,Level,Flag\nrice,5,9,low\noats,20,9,\nsalt,1,2,low\n"
ROWS, LOW, FLAGGED = ["2:4"], "[>cells/B/value<{>cells/C/value}]", "[>cells/D/value=low]"


def on_sheet(text, kind, **fields):
    fields |= {"file": "f.csv", "reading": "spreadsheet/3"}
    assert list(find_check_errors({"kind": kind, **fields})) == []
    return judge(text, kind, **fields)


def on_files(files, check, *readings):
    assert list(find_check_errors(check)) == []
    verdict = evaluate(check, state_of(files))
    assert (
        evaluate(check, served(state_of({f: files[f] for f in files_read(check, files) if f in files}), readings))
        == verdict
    )
    return verdict


def test_every_match_meets_the_conditions_and_no_other_does():
    rule = {"scope": ROWS, "matching": LOW, "meets": FLAGGED}
    assert on_sheet(STOCK, "every", **rule, only=True).passed
    missed = on_sheet(STOCK.replace("2,low", "2,"), "every", **rule)
    assert missed.found == "1 exception among 3: Sheet1 row 4 has no cells/D/value"
    too_many = STOCK.replace("20,9,", "20,9,low")
    assert on_sheet(too_many, "every", **rule).passed
    assert "row 3 has cells/D/value" in on_sheet(too_many, "every", **rule, only=True).found


def test_the_empty_cells_of_a_range_count():
    assert on_sheet(STOCK, "every", scope=["B2:C4"], meets="[value>0]").passed
    assert on_sheet(STOCK, "every", scope=["B2:B"], meets="[value>0]").passed
    assert "Sheet1!B5 has no value" in on_sheet(STOCK, "every", scope=["B2:B5"], meets="[value>0]").found
    assert "Sheet1!D3 is null" in on_sheet(STOCK, "every", scope=["D2:D4/value"], meets="[.=low]").found


def test_none_and_count():
    assert on_sheet(STOCK, "none", scope=["B2:B4"], meets="[value<0]").passed
    assert "Sheet1!B3 has value 20" in on_sheet(STOCK, "none", scope=["B2:B4"], meets="[value>10]").found
    assert on_sheet(STOCK, "count", scope=ROWS, matching=LOW, at_least=2, at_most=2).passed
    assert on_sheet(STOCK, "count", scope=ROWS, matching=LOW, equals=3).found == "2 of 3"


@pytest.mark.parametrize("kind", ["every", "none"])
def test_a_rule_does_not_hold_of_nothing_or_of_what_was_not_read(kind):
    assert judge({"a": []}, kind, scope=["/a/*"], meets="[x=1]").found == "nothing in that scope"
    assert judge(None, kind, scope=["/a/*"], meets="[x=1]").found == "no such file"
    assert judge("x\n" * 6000, kind, REA, scope=["/lines/*"], meets="[.=x]").outcome == "undecided"
    archive = zipped({"a.txt": "x\n" * 6000})
    assert judge(archive, kind, REA, scope=["/entries/*/view/lines/*"], meets="[.=x]").outcome == "undecided"


def test_cells_and_ranges_by_address():
    assert on_sheet(STOCK, "value_equals", pointer="Sheet1!B3", value=20).passed
    assert (
        on_sheet(STOCK, "value_equals", pointer="'Sheet1'!A3:D4", value=[["oats", 20, 9, None], ["salt", 1, 2, "low"]])[
            0
        ]
        == "passed"
    )
    assert (
        on_sheet(STOCK, "value_equals", pointer="A3:B", value=[["oats", 20], ["salt", 2]]).found
        == "that Sheet1!B4 is 1, not 2"
    )
    assert on_sheet(STOCK, "value_equals", pointer="D3", value=1).found == "that D3 is empty"
    assert on_sheet(STOCK, "value_absent", pointer="D99").passed
    assert on_sheet(STOCK, "value_absent", pointer="Gone!D99").found == 'no sheet "Gone"; the sheets are "Sheet1"'
    assert on_sheet(STOCK, "sorted", scope=["A2:A4"], by=[{"key": "/value"}]).found.startswith('"rice" at Sheet1!A2')


def test_addresses_in_comparisons():
    def verdict(attempt, **fields):
        return compared({"f.csv": attempt}, end={"f.csv": STOCK}, file="f.csv", reading="spreadsheet/3", **fields)

    changed = STOCK.replace("20,9", "20,8")
    assert verdict(changed, scope=["A:B"]).passed
    assert verdict(changed, scope=["B2:C4/value"]).found == "1 difference: Sheet1!C3: expected 9, found 8"
    assert verdict(changed, ignore=["C3"]).passed
    assert verdict(changed, near={"C2:C/value": 1}).passed
    assert not verdict(STOCK.replace("salt", "\nsalt"), scope=["B2:B9/value"]).passed


@pytest.mark.parametrize("margin", ["", "title\n\n"])
def test_a_table_is_found_by_its_first_cell(margin):
    text = margin + ",Town,Sum\n,Cork,1.004\n,Bath,2\n\n,note\n"
    table = {"pointer": "*![value~=town]", "value": [["Town", "Sum"], ["Cork", 1], ["Bath", 2]]}
    assert on_sheet(text, "value_equals", **table, tolerance=0.005).passed
    assert not on_sheet(text, "value_equals", **table).passed
    assert on_sheet(text.replace("\n\n,note", "\n,Total,3"), "value_equals", **table, tolerance=1).found.endswith(
        "not 3"
    )
    assert "matches 2 cells" in on_sheet(text + "Town\n", "value_equals", **table).found


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"pointer": "A1", "reading": "document/3"}, "needs a reading with cells"),
        ({"pointer": "B2:A1"}, "from the top left"),
        ({"pointer": "Orders!F"}, "neither a pointer"),
        ({"pointer": "Orders![Total]"}, "needs a selector"),
        ({"pointer": "/a", "let": {"x": {"file": "g", "pointer": "A1"}}}, "needs a reading with cells"),
        ({"pointer": "/a", "let": {"x": {"file": "g"}}}, "exactly one of pointer, sum and all"),
    ],
)
def test_what_is_refused(fields, cause):
    (problem,) = find_check_errors({"kind": "value_absent", "file": "f", "reading": "spreadsheet/3"} | fields)
    assert cause in problem


def test_relative_tolerance():
    assert judge([1010], "value_equals", pointer="/0", value=1000, relative_tolerance=0.01).passed
    assert not judge([1011], "value_equals", pointer="/0", value=1000, relative_tolerance=0.01).passed


def test_one_value_against_others():
    assert on_sheet(
        STOCK + "all,26\n", "value_equals", pointer="B5", value="{all}", let={"all": {"sum": ["B2:B4"]}}
    ).passed
    wrong = on_sheet(STOCK + "all,25\n", "value_equals", pointer="B5", value="{all}", let={"all": {"sum": ["B2:B4"]}})
    assert wrong.found == "25, and {all} is 26.0"
    below = {"scope": ["/picture"], "meets": "[y>={edge}]", "let": {"edge": {"sum": ["/box/y", "/box/height"]}}}
    assert judge({"box": {"y": 5, "height": 10}, "picture": {"y": 15}}, "every", **below).passed
    assert not judge({"box": {"y": 5, "height": 10}, "picture": {"y": 14}}, "every", **below).passed


def test_one_file_against_another():
    other = {"file": "b.tsv", "reading": "spreadsheet/3", "pointer": "A:D"}
    check = {"kind": "value_equals", **other, "file": "a.csv", "value": "{other}", "let": {"other": other}}
    files = {"a.csv": STOCK, "b.tsv": STOCK.replace(",", "\t")}
    assert on_files(files, check, "spreadsheet/3").passed
    assert (
        "Sheet1!B3 is 21, not 20"
        in on_files(files | {"a.csv": STOCK.replace("20", "21")}, check, "spreadsheet/3").found
    )
    assert "no file b.tsv" in on_files({"a.csv": STOCK}, check, "spreadsheet/3").found


def test_one_picture_is_like_another():
    def saved(picture, file_format):
        picture.save(output := io.BytesIO(), file_format)
        return output.getvalue()

    picture = Image.linear_gradient("L").convert("RGB")
    original = {"file": "a.png", "reading": "image/3", "pointer": "/likeness"}
    check = {
        "kind": "value_equals",
        **original,
        "file": "b.jpg",
        "value": "{a}",
        "let": {"a": original},
        "tolerance": 8,
    }
    files = {"a.png": saved(picture, "PNG")}
    assert on_files(files | {"b.jpg": saved(picture, "JPEG")}, check, "image/3").passed
    assert "at a distance of" in on_files(files | {"b.jpg": saved(picture.rotate(180), "JPEG")}, check, "image/3").found


def test_any_of():
    both = [{"kind": "file_present", "file": "b"}, {"kind": "file_absent", "file": "c"}]
    check = {"kind": "any_of", "checks": [{"kind": "lines_present", "file": "a", "lines": ["x"]}, both]}
    assert on_files({"a": "x"}, check).found == "alternative 1"
    assert on_files({"b": ""}, check).found == "alternative 2"
    verdict = on_files({"b": "", "c": ""}, check)
    assert verdict.outcome == "failed"
    assert verdict.found.endswith("2. c: expected no such file; found the file")
    assert evaluate(check, state_of({"a": "y\n" * 6000}, REA)).outcome == "undecided"
    assert "alternative 2: " in next(find_check_errors(check | {"checks": [both, {"kind": "file_present"}]}))
    assert "no any_of of its own" in next(find_check_errors(check | {"checks": [both, check]}))


def test_equals_in_a_rule_takes_numbers_and_booleans_too():
    assert not on_sheet(STOCK, "none", scope=["B2:B4"], meets="[value=5]").passed
    members = [{"on": True}, {"on": "true"}, {"on": 1}]
    assert judge(members, "count", scope=["/*"], matching="[on=true]", equals=2).passed
    assert judge(members, "member_count", pointer="", matching="[on=true]", equals=1).passed


@pytest.mark.parametrize(
    ("name", "text", "pattern"),
    [
        ("f.json", '{"items": [1', "/items/*"),
        ("f.xml", "<a><b/>", "/root/children/*"),
        ("f.xml", "<a><b/>", "/**/[name=b]"),
    ],
)
def test_a_damaged_file_does_not_count_as_empty(name, text, pattern):
    assert "reads as text" in judge(text, "count", file=name, scope=[pattern], equals=0).found


def test_a_lost_sheet_does_not_count_as_empty():
    assert on_sheet(STOCK, "count", scope=["Sheet1!7:9"], equals=0).passed
    assert on_sheet(STOCK, "count", scope=["Orders!7:9"], equals=0).found.startswith('no sheet "Orders"')


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"meets": "[due<1.3.2026]"}, "give a number, a date"),
        ({"meets": "[n>{limit}]", "let": {"most": "/most"}}, "from let"),
        ({"meets": "[n > 5]"}, "spaces around >"),
        ({"scope": ["/rows/[n>=many]"]}, "give a number, a date"),
        ({"scope": ["/rows/[>cells/B/value>3]"]}, 'write it as "~1"'),
    ],
)
def test_a_rule_that_could_match_nothing_is_refused(fields, cause):
    (problem,) = find_check_errors({"kind": "none", "file": "f", "scope": ["/*"], "meets": "[n>5]"} | fields)
    assert cause in problem


@pytest.mark.parametrize(
    ("attempt", "fields", "passes"),
    [
        (STOCK.replace("rice", "corn"), {"except": ["A2"]}, True),
        (STOCK.replace("rice", "corn"), {"except": ["B2"]}, False),
        (STOCK.replace("rice", "RICE"), {"loose": {"A2": ["case"]}}, True),
        (STOCK + "\ntea,1\n", {"ignore": ["A5:B9"]}, True),
        (STOCK + "\ntea,1\n", {"except": ["A6", "B6"]}, True),
        (STOCK + "\ntea,1,2\n", {"ignore": ["A5:B9"]}, False),
        (STOCK.replace("oats,20,9,", ""), {"ignore": ["A3:C3"]}, True),
        (STOCK.replace("oats,20,9,", ""), {"ignore": ["A3:B3"]}, False),
        (STOCK.replace("oats,20,9,\n", ""), {"ignore": ["A3:C3"]}, False),
        (STOCK + ",,note\n", {"scope": ["B2:B/value"], "end": {"f.csv": STOCK}}, True),
        (STOCK + ",3\n", {"scope": ["B2:B/value"], "end": {"f.csv": STOCK}}, False),
    ],
)
def test_an_address_covers_its_rows_label_and_listing(attempt, fields, passes):
    verdict = compared({"f.csv": attempt}, {"f.csv": STOCK}, file="f.csv", reading="spreadsheet/3", **fields)
    assert verdict.passed == passes, verdict.found


def test_a_shortfall_shows_only_what_is_in_scope():
    end = {"a": {"value": 1, "formula": "=1"}}
    assert compared({}, end=end, scope=["/a/value"]).found == '1 difference: /a: expected {"value":1}, found nothing'


@pytest.mark.parametrize(
    "check",
    [
        {"kind": "every", "scope": ["/*"], "meets": "[.>0]"},
        {"kind": "sorted", "pointer": "", "by": [{"key": ""}]},
    ],
)
def test_a_rule_in_a_file_that_the_application_names(check):
    check |= {"file": "d/*.json", "any_file": True}
    assert on_files({"d/a.json": [1, 0], "d/b.json": [1, 2]}, check).found == "that in d/b.json"
    assert not on_files({"d/a.json": [1, 0]}, check).passed


@pytest.mark.parametrize("address", ["Sheet1!B2", "'Sheet1'!B2", "*!B2", "B2", "B2/value"])
def test_the_spellings_of_an_address(address):
    assert on_sheet(STOCK, "value_equals", pointer=address, value=5).passed
    assert not on_sheet(STOCK, "value_equals", pointer=address, value=9).passed
