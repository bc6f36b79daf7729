"""What a run prints and stores, and the fixtures for a user's own tests."""

import os
from xml.etree import ElementTree

from tests.captures.support import MILK, TODO, write_case, write_files

TITLE = {
    "id": "title",
    "kind": "text_equals",
    "file": "Documents/a.xml",
    "pointer": "/root/children/[name=h1]",
    "value": "Hi",
}


def test_a_failure_shows_each_check_and_no_traceback(pytester, run):
    files = {"end/Documents/a.xml": "<a><h2>Hi</h2></a>"}
    write_case(pytester.path / "tasks/milk", MILK | {"lines": ["buy silk"]}, TITLE, files=files)
    result = run("--tb=long")
    result.stdout.fnmatch_lines(
        [
            "*_ add-milk _*",
            "tasks/milk/task.json:5: milk: does not pass on the end",
            "    file      Documents/todo.txt",
            '    expected  the line "buy silk"',
            '    found     no line "buy silk" among 2 lines; the closest is line 2, "buy milk"',
            "tasks/milk/task.json:6: title: does not pass on the end",
            "    file      Documents/a.xml",
            '    expected  the text "Hi" at /root/children/?name=h1?',
            "    found     that ?name=h1? matches no member of /root/children; it holds 1 member: <h2>Hi</h2>",
        ],
        consecutive=True,
    )
    result.stdout.no_fnmatch_line("*.py:*")


def test_only_the_captures_own_path_is_shortened(pytester, run):
    write_case(pytester.path / "milk", MILK | {"lines": [f"{pytester.path}/a"]})
    run().stdout.fnmatch_lines(["milk/task.json:5: *", f'*expected  the line "{pytester.path}/a"'])


def test_a_misgraded_attempt_says_which_way(pytester, run):
    write_case(pytester.path / "milk", files={f"right/a/{TODO}": "Buy milk\n", f"wrong/b/{TODO}": "buy milk\n"})
    result = run()
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.fnmatch_lines(
        [
            "milk/right/a is labelled right, and the task fails it",
            "milk/task.json:5: milk: failed",
            "milk/task.json:4: every check passes on milk/wrong/b, which is labelled wrong*",
        ]
    )


def test_junit(pytester, run):
    write_case(pytester.path / "milk", files={f"right/a/{TODO}": "\x1b[31mbuy milk\n"})
    run("--junitxml=report.xml")
    task, attempt = ElementTree.parse(pytester.path / "report.xml").iter("testcase")
    assert (task.get("classname"), task.get("name"), task.find("failure")) == ("milk.task.json", "add-milk", None)
    properties = {field.get("name"): field.get("value") for field in attempt.iter("property")}
    assert properties == {"rea_task": "add-milk", "rea_kind": "right"}
    assert r"\u001b[31mbuy milk" in attempt.find("failure").text


def test_the_summary_is_the_same_serial_and_parallel(pytester, run):
    not_utf_8 = os.fsdecode(b"caf\xe9")
    write_case(pytester.path / "a", name="good", files={f"right/a/{TODO}": "buy milk\n", f"wrong/a/{TODO}": ""})
    write_case(pytester.path / "b", name="loose", files={f"wrong/{not_utf_8}/{TODO}": "buy milk\n"})
    write_case(pytester.path / "c", name="Bad")
    write_case(pytester.path / "d", files={"rea.toml": 'skip = "later"'})
    summary = [
        "*- rea summary -*",
        "tasks: 2 ok, 1 not ok, 1 skipped",
        "right attempts: 1 ok",
        "wrong attempts: 1 ok, 1 not ok",
        "look at: Bad, loose",
    ]
    for arguments in ([], ["-n", "2"]):
        result = run(*arguments)
        result.assert_outcomes(passed=4, failed=2, skipped=1)
        result.stdout.fnmatch_lines(summary, consecutive=True)


def test_fixtures_open_a_case_and_grade_a_home(pytester, run):
    write_case(pytester.path / "milk")
    write_files(pytester.path, {f"homes/long/{TODO}": "a\n" * 5000 + "buy milk\n"})
    pytester.makepyfile("""
        def test_case(rea_case):
            assert rea_case("milk").validate().failing_on_seed == ["milk"]

        def test_home(rea_grade, monkeypatch, tmp_path):
            monkeypatch.chdir(tmp_path)
            assert rea_grade("milk", "homes/long")
    """)
    run("-k", "test_").assert_outcomes(passed=2)
    cut = run("-k", "test_home", "--rea-view-limits=rea")
    cut.stdout.fnmatch_lines(["E*assert <Grade of add-milk: fails milk>"])


def test_a_run_without_tasks_loads_no_parser(pytester):
    pytester.makepyfile("""
        import sys

        def test_modules():
            assert "pytest_rea.plugin" in sys.modules
            assert not {"lxml", "pydantic", "pydantic_core", "pytest_rea.tasks"} & set(sys.modules)
    """)
    pytester.runpytest_subprocess("-p", "no:hypothesispytest").assert_outcomes(passed=1)
