"""The selection language, and seeds that occur in two splits."""

import pytest

from pytest_rea import ReaError, Refused, list_tasks, select_captures
from tests.captures.support import TODO, manifest, write_files
from tests.catalog.support import add_variant, run_rea, run_rea_json, write_family, write_task

TRAIN, TEST = 'split = "train"\n', 'split = "test"\n'


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    root = tmp_path_factory.mktemp("tasks")
    write_family(root / "a", settings=TRAIN + 'tags = ["calc", "sort"]\ndifficulty = 3', application="LibreOffice Calc")
    decisions = {"format": "pytest-rea.decisions/1", "tasks": {"b": {"unanswered": ["order"]}}}
    settings = b"\xef\xbb\xbf" + b'split = "test"\r\ntags = ["calc"]\r\ndifficulty = "hard"\r\n'
    write_task(root / "b", settings, application="Mousepad", files={"decisions.json": decisions})
    write_task(root / "c", files={f"end/{TODO}": "buy silk\n"})
    return root


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (None, "abc"),
        (" ", "abc"),
        ('split == "train" and "calc" in tags', "a"),
        ('split != "train"', "bc"),
        ("split is None", "c"),
        ('split in ["train", "test"]\nand "sort" not in tags', "b"),
        ('"cal" in tags or name == "c"', "c"),
        ("not tags", "c"),
        ("2 < difficulty <= 3", "a"),
        ('difficulty == "hard"', "b"),
        ('application == "mousepad"', "b"),
        ('application in ["editor"]', "ab"),
        ('"calc" in application', "a"),
        ("not valid", "c"),
        ("valid == true and unanswered == 0", "a"),
        ("variants >= 2", "a"),
    ],
)
def test_expressions(tasks, expression, expected):
    assert "".join(directory.name for directory in select_captures([tasks], expression)) == expected


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("valid or solverate < 1", "solverate is not a field; did you mean solve_rate?"),
        ("split == train", 'put text in quotes, as in "train"'),
        ('split = "train"', "invalid syntax"),
        ('split == "train" or "test"', "'test' is not a condition"),
        ('tags == "calc"', "a list cannot be compared"),
        ('tags in ["calc"]', "tags cannot be in"),
        ('difficulty > "easy"', "'easy' is not a number"),
        ('variants == "2"', "variants is a number, and '2' is text"),
        ('name.startswith("a")', "is not a condition"),
        ("len(tags) > 1", "len(tags) is not supported"),
        ("settings", "settings is not a field"),
        pytest.param("not " * 20_000 + "valid", "nested too deeply", id="deep"),
        pytest.param("valid or " * 20_000, "more than 100,000 characters", id="long"),
        ('split == "trian"', "no task matches"),
        ("solve_rate < 0.5", "there are no trials here"),
    ],
)
def test_an_invalid_expression_names_its_cause(tasks, expression, message, monkeypatch):
    monkeypatch.chdir(tasks)
    with pytest.raises(ReaError) as caught:
        select_captures([tasks], expression)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--tag=calc", "--tag=sort"], "a"),
        (["--split=train", "--split=test"], "ab"),
        (["--difficulty=3", "--difficulty=hard"], "ab"),
        (["--application=calc", "--application=pad", "--split=test"], "b"),
        (["--select", "not valid or variants", "--tag=calc"], "a"),
        (['--tag=it\'s "odd"'], ""),
    ],
)
def test_flags(tasks, flags, expected):
    assert "".join(task["name"] for task in run_rea_json("list", tasks, *flags)["tasks"]) == expected


@pytest.mark.parametrize("line", ['tags = "calc"', 'tags = ["two words"]', "difficulty = true", 'split = ""'])
def test_invalid_metadata_is_never_selected_or_dropped_silently(tmp_path, line):
    write_task(tmp_path / "a", line)
    with pytest.raises(ReaError, match=rf"a/rea\.toml: {line.split()[0]}"):
        select_captures([tmp_path], 'split == "train"')


def test_a_leak_names_both_tasks_and_files_whatever_the_filter(tmp_path):
    write_task(tmp_path / "a", TRAIN, seed="same\n")
    write_task(tmp_path / "b", TEST, files={"seed/copy.txt": "same\n"})
    write_task(tmp_path / "c", TRAIN)
    expected = f'{TODO} of {tmp_path}/a (split "train") has the same content as copy.txt of {tmp_path}/b (split "test")'
    for function in (select_captures, list_tasks):
        with pytest.raises(Refused) as caught:
            function([tmp_path], 'name == "c"')
        assert expected in str(caught.value)
    for command in ("list", "validate", "audit"):
        result = run_rea(command, tmp_path, "--split=train")
        assert result.exit_code == 1
        assert expected in result.stderr


def test_a_variant_can_leak_after_a_clean_run(tmp_path):
    family = write_family(tmp_path / "a", settings=TRAIN)
    write_task(tmp_path / "b", TEST, seed="same\n")
    assert len(select_captures([tmp_path])) == 2
    add_variant(family, "rice", seed="same\n")
    with pytest.raises(Refused, match="a/variants/rice"):
        select_captures([tmp_path])


def test_a_document_leaks_into_a_seed_that_merely_contains_it(tmp_path):
    files = {"capture.json": manifest(documents=[TODO]), "seed/other.txt": "list of b\n"}
    write_task(tmp_path / "a", TRAIN, files=files)
    write_task(tmp_path / "b", TEST)
    with pytest.raises(Refused, match=r"other\.txt"):
        select_captures([tmp_path])


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        (TRAIN, {"seed": "same\n"}),
        ("", {"seed": "same\n"}),
        (TEST + 'shared_paths = ["Documents"]', {"seed": "same\n"}),
        (TEST, {"seed": ""}),
        (TEST, {"seed": "\n"}),
        (TEST, {"files": {"seed/.config/editor.ini": "theme=dark"}}),
        (TEST, {"files": {"capture.json": manifest(documents=[TODO]), "seed/logo.svg": "<svg/>"}}),
    ],
)
def test_what_is_no_leak(tmp_path, settings, arguments):
    write_task(tmp_path / "a", TRAIN, **arguments)
    write_task(tmp_path / "b", settings, **arguments)
    write_task(tmp_path / "c", TEST)
    write_files(tmp_path / "untasked", {"seed/a.txt": "a", "end/a.txt": "b"})
    assert [directory.name for directory in select_captures([tmp_path, tmp_path / "b/../a"])] == ["a", "b", "c"]
