"""Values are replaced simultaneously, as whole tokens, and stay text in every format."""

import datetime
import io
import json
import sqlite3
import subprocess
import zipfile

import pytest

from pytest_rea.desktop.solution import Solution, Step
from pytest_rea.variants.errors import RowRejected
from pytest_rea.variants.expectation.views import list_leaves, read_content
from pytest_rea.variants.substitution.checks import CheckSubstitution
from pytest_rea.variants.substitution.file_contents import substitute_file
from pytest_rea.variants.substitution.sessions import substitute_shell_command, substitute_solution
from pytest_rea.variants.substitution.tokens import Substitution
from tests.examples import EXAMPLES
from tests.variants.support import build_workbook, read_rows

AWKWARD = r"""<b> & "it's" \1 $(x), a/b~"""


@pytest.mark.parametrize(
    ("replacements", "text", "expected"),
    [
        ({"cat": "dog", "dog": "cat"}, "cat, dog", "dog, cat"),
        ({"cat": "dog"}, "cats scatter cat_1.txt", "cats scatter dog_1.txt"),
        ({"12": "5"}, "12. 112 12.5 0.12 A12 2027-12-01 9:12", "5. 112 12.5 0.12 A12 2027-12-01 9:12"),
        ({"a.c": r"\g<0>"}, "abc a.c", r"abc \g<0>"),
        ({"牛乳": "卵"}, "明日牛乳を買う", "明日卵を買う"),
        ({"May": "June", "3 May": "4 July"}, "3 May, in May", "4 July, in June"),
    ],
)
def test_text(replacements, text, expected):
    assert Substitution(replacements).substitute_text(text) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"name": "for Jigsaw", "count": 1}'),
        ("a.xml", '<list><Jigsaw title="for Jigsaw"/></list>'),
        ("a.xml", "<list><p>for Jig<b>saw</b></p></list>"),
        ("a.csv", "item,count\r\nfor Jigsaw,1\r\n"),
        ("a.txt", "for Jigsaw\n"),
    ],
)
def test_a_value_stays_text(name, text):
    data = substitute_file(name, text.encode(), Substitution({"Jigsaw": AWKWARD}))
    assert f"for {AWKWARD}" in list_leaves(read_content(name, data))
    assert data.count(b"<Jigsaw") == text.count("<Jigsaw")


def test_a_value_split_over_runs_is_replaced_and_markup_is_not():
    stream = io.BytesIO()
    runs = '<w:r><w:t>A Jig</w:t></w:r><w:r><w:rPr><w:rStyle w:val="Jigsaw"/></w:rPr><w:t>saw here</w:t></w:r>'
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/document.xml", f'<w:document xmlns:w="w"><w:p>{runs}</w:p></w:document>')
    data = substitute_file("a.docx", stream.getvalue(), Substitution({"Jigsaw": "R&D"}))
    document = zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml").decode()
    assert "<w:t>A R&amp;D</w:t>" in document
    assert '"Jigsaw"/></w:rPr><w:t xml:space="preserve"> here<' in document


def test_number_and_date_cells_keep_their_types():
    data = build_workbook([["Saw", 7.5, datetime.date(2027, 3, 1), "{{count}}", '=IF(A1="Saw",B1,0)']])
    replacements = {"Saw": 'a "b"', "7.50": "9", "2027-03-01": "2027-12-24", "{{count}}": "4"}
    rows = read_rows(substitute_file("a.xlsx", data, Substitution(replacements)))
    assert rows == [['a "b"', 9, datetime.datetime(2027, 12, 24), 4, '=IF(A1="a ""b""",B1,0)']]
    with pytest.raises(RowRejected, match="not a number"):
        substitute_file("a.xlsx", data, Substitution({"7.5": "=1+1"}))


def test_a_formula_in_ods_follows_a_substituted_number():
    data = (EXAMPLES / "calc-ods-insert-row/seed/Documents/choir-tour.ods").read_bytes()
    content = read_content("a.ods", substitute_file("a.ods", data, Substitution({"1480": "1500.5"})))
    cells = content["sheets"][0]["rows"][1]["cells"]
    assert (cells["D"]["value"], cells["D"]["text"], cells["E"]["value"]) == (1500.5, "1500.50", 1500.5)


def test_a_database_keeps_its_keys():
    connection = sqlite3.connect(":memory:")
    connection.executescript("CREATE TABLE t (id INTEGER PRIMARY KEY, a, b); INSERT INTO t VALUES (3, 'Saw', 3);")
    connection.deserialize(substitute_file("a.db", connection.serialize(), Substitution({"Saw": AWKWARD, "3": "8"})))
    assert connection.execute("SELECT * FROM t").fetchall() == [(3, AWKWARD, 8)]
    connection.close()


@pytest.mark.parametrize("command", ["printf %s Saw", "printf %s 'Saw'", 'printf %s "Saw"'])
def test_a_setup_command_takes_a_value_as_text(command):
    command = substitute_shell_command(command, Substitution({"Saw": AWKWARD}))
    assert subprocess.run(["sh", "-c", command], capture_output=True, text=True, check=True).stdout == AWKWARD


def test_a_value_that_cannot_be_quoted_is_rejected():
    with pytest.raises(RowRejected, match="cannot be quoted"):
        substitute_shell_command("cat <<END\nSaw\nEND", Substitution({"Saw": AWKWARD}))


def test_typed_text_may_span_steps_but_not_a_key():
    wait, key = Step("wait", {"ms": 5}), Step("key", {"keys": ["Tab"]})
    first, second = Step("type", {"text": "buy m"}), Step("type", {"text": "ilk"})
    solution = Solution([first, wait, second, key, first, key, second, Step("done", {"answer": "milk"})])
    expected = [Step("type", {"text": "buy tea"}), wait, key, first, key, second, Step("done", {"answer": "tea"})]
    assert substitute_solution(solution, Substitution({"milk": "tea"})) == expected


def test_a_check_keeps_its_syntax():
    check = {"id": "A", "kind": "value_equals", "pointer": "/rows/[label=A]/cells/A/value", "value": 2, "weight": 2}
    check |= {"scope": ["A!A2"], "meets": "[row#=2][value#=2]"}
    result = CheckSubstitution(Substitution({"A": "x/y's", "2": "3.5"}), {}).substitute_check(check)
    changes = {"pointer": "/rows/[label=x~1y's]/cells/A/value", "value": 3.5, "scope": ["'x/y''s'!A2"]}
    assert json.dumps(result) == json.dumps(check | changes | {"meets": "[row#=2][value#=3.5]"})
