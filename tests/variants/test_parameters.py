"""Reading parameters.csv, and the refusals of a whole family."""

import pytest

import pytest_rea
from pytest_rea.errors import ReaError
from pytest_rea.variants.rows import load_row_fields, parse_rows
from tests.variants.support import NOTES, generate_one, open_variant, write_family, write_files


def read_rows(directory, content):
    write_files(directory, {"parameters.csv": content})
    return parse_rows(directory, load_row_fields(directory, None))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffname;city\r\nAda;Oslo\r\nZoë;Rome, Italy\r\n;\r\n\r\n",
        'name, city,,\n\nAda, Oslo,,\nZoe\u0308 , "Rome, Italy",,',
        "city\tname\nOslo\tAda\nRome, Italy\tZoë\n".encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_rows(tmp_path, content):
    expected = read_rows(tmp_path, 'name,city\nAda,Oslo\nZoë,"Rome, Italy"\n')
    assert [(row.id, row.values) for row in read_rows(tmp_path, content)] == [(row.id, row.values) for row in expected]
    assert expected[1].id.startswith("rome-italy-zoe-")


def test_ids_differ_where_slugs_do_not(tmp_path):
    ids = [row.id for row in read_rows(tmp_path, "a\nTea\ntea\n../\n茶\n")]
    assert len(set(ids)) == 4
    assert [each.rpartition("-")[0] for each in ids] == ["tea", "tea", "row", "row"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "need a header"),
        ("a,a\n1,2\n", "'a' twice"),
        ("a,b\n1,2\n3\n", r"csv:3: the row has 1 cells"),
        ("a\nx\ny, z\n", "in double quotes"),
        ("a\nx\ny\ny\n", r"csv:4: repeats .*csv:3"),
        ("a,b\nx,y\nz,\n", "b must be one line"),
        ('a\nx\n"y\n', "not valid CSV"),
        (b"a\nx\nZo\xeb\n", "not UTF-8"),
        ("a,seed/b\nx,\ny,../outside\n", "must be in"),
        ("a,seed/b\nx,\ny,absent.txt\n", "not a file"),
        pytest.param("a\n" + "\n".join(map(str, range(10_002))), "at most 10,000", id="too-many"),
    ],
)
def test_an_invalid_file_is_an_error(tmp_path, content, message):
    with pytest.raises(ReaError, match=message):
        read_rows(tmp_path, content)


@pytest.mark.parametrize(
    ("csv", "message"),
    [
        ("a\nbuy cream\nx\n", "occurs nowhere"),
        ("a\nAdd\nx\n", "no check follows it"),
        ("a,b\nbuy milk,milk\nx,y\n", "overlaps"),
        ("a,seed/absent\nbuy milk,\nx,task.json\n", "no file of the seed"),
    ],
)
def test_a_family_is_refused(milk, csv, message):
    write_files(milk, {"parameters.csv": csv})
    result = generate_one(milk)
    assert result.status == "refused"
    assert message in result.reason


def test_a_placeholder_resolves_a_frequent_value(tmp_path, application):
    seed, end = {NOTES: "eggs 6\njam 2\noil 2\n"}, {NOTES: "eggs 2\njam 2\noil 2\n"}
    write_family(tmp_path, "Set eggs to 2.", seed, end, ["2"], "count\n2\n9\n")
    reason = generate_one(tmp_path).reason
    assert "occurs 2 times in the seed" in reason
    assert "jam 2" in reason
    write_files(tmp_path, {"template/prompt.txt": "Make eggs {{count}}."})
    assert "differs from the recording" in generate_one(tmp_path).reason
    write_files(tmp_path, {"template/prompt.txt": "Set eggs to {{count}}."})
    application.edit = lambda *_: {NOTES: "eggs 9\njam 2\noil 2\n"}
    assert open_variant(generate_one(tmp_path)).task.prompt == "Set eggs to 9."
    assert pytest_rea.open_case(tmp_path).task.prompt == "Set eggs to 2."
