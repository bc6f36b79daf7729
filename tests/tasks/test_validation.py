import pytest

import pytest_rea
from pytest_rea import ReaError, Refused, open_case
from tests.captures.support import EGGS, HOST, MILK, TODO, manifest, write_case, write_files

GUARD = EGGS | {"id": "guard-eggs"}
XML = "Documents/a.xml"
FILES = {
    "capture.json": manifest(host=HOST, documents=[TODO]),
    f"seed/{XML}": "<a><textbox/></a>",
    f"end/{XML}": "<a><textbox>2026-01-02</textbox></a>",
}
LONG = "filler\n" * 5000


def in_xml(kind="value_equals", **fields):
    return {"id": "it", "kind": kind, "file": XML, "pointer": "/root/name", **fields}


def problems(folder, *checks, files=(), **options):
    validation = open_case(write_case(folder, *checks, files=files), **options).validate()
    assert validation.passed == (not validation.problems)
    return [problem.removeprefix(f"{folder}/").partition("\n")[0] for problem in validation.problems]


@pytest.mark.parametrize(
    ("checks", "under_every", "under_any"),
    [
        ([MILK, GUARD], None, None),
        ([MILK, EGGS], "task.json:6: eggs: passes on the seed", None),
        ([EGGS], "task.json:5: eggs: passes on the seed", "task.json:4: every check passes on the seed"),
        ([GUARD], "task.json:4: every check passes on the seed", "task.json:4: every check passes on the seed"),
        ([MILK | {"id": "guard-milk"}], "task.json:5: guard-milk: is a guard, so it must pass on the seed", None),
        ([MILK | {"lines": ["jam"]}], *["task.json:5: milk: does not pass on the end"] * 2),
    ],
)
def test_seed_rules(tmp_path, checks, under_every, under_any):
    for seed_rule, expected in (("every", under_every), ("any", under_any)):
        found = problems(tmp_path, *checks, seed_rule=seed_rule)
        assert [problem[: len(expected or "")] for problem in found] == ([expected] if expected else [])


@pytest.mark.parametrize("seed_rule", ["every", "any"])
def test_an_undecided_failure_on_the_seed_does_not_count(tmp_path, seed_rule):
    files = {f"seed/{TODO}": LONG + "buy milk\n"}
    [problem] = problems(tmp_path, files=files, seed_rule=seed_rule, view_limits="rea")
    assert problem.startswith("task.json:5: milk: is undecided on the seed")


def test_one_decided_failure_is_enough_under_any(tmp_path):
    files = {f"seed/{TODO}": LONG + "more\n", "end/Documents/new": ""}
    checks = [MILK, {"kind": "file_present", "file": "Documents/new"}]
    assert problems(tmp_path, *checks, files=files, seed_rule="any", view_limits="rea") == []
    assert len(problems(tmp_path, *checks, files=files, view_limits="rea")) == 1


def test_the_seed_is_checked_as_it_ships(tmp_path):
    lock = "Documents/.~lock.todo.txt#"
    files = FILES | {f"seed/{lock}": "", f"seed/{TODO}": "/home/ada/a\n", f"end/{TODO}": "/home/user/a\n"}
    checks = [{"kind": "file_absent", "file": lock}, MILK | {"lines": ["/home/user/a"]}]
    assert open_case(write_case(tmp_path, *checks, files=files)).validate().passing_on_seed == ["check-1", "milk"]


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ({"kind": "file_present", "file": ".config/a"}, "outside the owned paths (Documents)"),
        (in_xml(file=TODO, value="a"), "is text at the seed"),
        (in_xml(file="Documents/broken.xml", value="a"), "is text at the end (not well-formed XML"),
        (in_xml(pointer="", value="a"), "the empty pointer"),
        (in_xml(value="file:///home/ada/a"), "value names the captured home /home/ada"),
        (in_xml(value={"a": ["ada@studio-7"]}), "value names the capture's host studio-7"),
        (in_xml(value="studio-7.local"), "value names the capture's host"),
        (in_xml("value_absent", pointer="/root/children/[@href=~1home~1ada~1a]"), "pointer names the captured home"),
        (MILK | {"lines": ["see /home/ada"]}, "lines names the captured home"),
        (in_xml(value=" 2026-11-05T09:20:31.5+01:00"), "looks like a date and time"),
        (in_xml("text_equals", value="Thu Nov  5 09:20:31 2026"), "looks like a date and time"),
        ({"kind": "row_present", "file": XML, "table": "t", "where": {"a": "2026-11-05 09:20"}}, "a date and time"),
    ],
)
def test_refusals_name_their_check(tmp_path, check, cause):
    case = open_case(write_case(tmp_path, check | {"id": "it"}, files=FILES | {"end/Documents/broken.xml": "<a>"}))
    with pytest.raises(Refused) as raised:
        case.validate()
    assert str(raised.value).startswith(f"{tmp_path}/task.json:5: it: ")
    assert cause in str(raised.value)


@pytest.mark.parametrize("host", [HOST, {"home": "/root", "user": "root", "hostname": "box"}])
def test_what_only_resembles_a_refusal_is_taken(tmp_path, host):
    line = "2026-11-05 09:20"
    checks = [
        in_xml("text_equals", pointer="/root/children/[name=textbox]", value="2026-01-02"),
        MILK | {"lines": [line]},
    ]
    files = FILES | {"capture.json": manifest(host=host, documents=[TODO]), f"end/{TODO}": line}
    assert problems(tmp_path, *checks, files=files) == []


def test_every_problem_of_a_file_is_reported_at_once(tmp_path):
    checks = [MILK | {"file": ".elsewhere"}, EGGS | {"lines": [], "colour": 1}]
    case = open_case(write_case(tmp_path, *checks, files=FILES, name="Bad", prompt="REPLACE: the request"))
    with pytest.raises(Refused) as raised:
        case.validate()
    assert [line.split(":")[1] for line in str(raised.value).splitlines()] == ["2", "3", "5", "6", "6"]


def test_options_override_rea_toml_which_overrides_defaults(tmp_path):
    write_case(tmp_path, files={"rea.toml": '\ufeffseed_rule = "any"\r\nend_checkpoint = "seed"\r\n'})
    case = open_case(tmp_path, end_checkpoint="end", defaults={"seed_rule": "every", "view_limits": "rea"})
    assert (case.settings.seed_rule, case.limits.name, case.capture.end_checkpoint) == ("any", "rea", "end")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seed_rule = any", "not valid TOML"),
        ('seed_rule = "all"', "seed_rule must be 'every' or 'any'; found \"all\""),
        ('seed-rule = "any"', "seed-rule is an unknown key"),
        ("skip = true", "skip must be the reason"),
        ("skip = 2026-01-02", "skip must be the reason"),
        ('marks = "slow"', "marks must be a list"),
        ('marks = ["skip"]', "must be a plain mark name"),
        ('skip = "a"'.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_rea_toml_names_the_cause(tmp_path, text, cause):
    with pytest.raises(ReaError, match=r"rea\.toml") as raised:
        open_case(write_case(tmp_path, files={"rea.toml": text}))
    assert cause in str(raised.value)


def test_the_python_api(tmp_path):
    folder = write_case(tmp_path / "case", MILK, GUARD)
    home = write_files(tmp_path / "home", {TODO: "buy milk\n"})
    good, bad = pytest_rea.grade([folder / "end", home], capture=folder)
    assert (bool(good), bool(bad), repr(bad)) == (True, False, "<Grade of add-milk: fails guard-eggs>")
    assert [verdict.outcome for verdict in bad.verdicts.values()] == ["passed", "failed"]
    assert pytest_rea.inspect(home / TODO, "/lines/0") == "buy milk"


def test_the_python_api_refuses_misuse(tmp_path):
    folder = write_case(tmp_path)
    with pytest.raises(TypeError, match="list of homes"):
        pytest_rea.grade(str(folder / "end"), capture=folder)
    with pytest.raises(ReaError, match="every or any"):
        open_case(folder).validate("all")
    with pytest.raises(ReaError, match="whole or rea"):
        pytest_rea.inspect(folder / "task.json", view_limits="none")
