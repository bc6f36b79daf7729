"""Every command in the docs runs, in its page's order, or is listed here with the reason."""

import re
import shlex

import click
import pytest

from pytest_rea.cli import COMMANDS, main
from tests.docs.pages import PAGES, ROOT, all_blocks, blocks, commands

RUN_BY_ANOTHER_TEST = {
    "README.md": ".ci/run",
    "docs/tutorial.md": "test_first_task.py",
    "docs/recording.md": "test_first_task.py",
    "docs/environments.md": "tests/environments/test_adapters.py",
    "docs/ci.md": "test_ci.py",
    "docs/testing.md": "they are this suite and .ci/run",
    "docs/figures.md": "they are the benchmarks, which CI does not run",
}
NOT_RUN = {
    r"^sudo apt-get install ": "installs programs, as .ci/install-desktop does",
    r"^rea capture tasks/enter-invoice ": "needs a person; tests/desktop/test_applications.py records a desktop",
    r"^agent-env run |^harbor run ": "needs a runner; tests/bundles runs both, with no model",
    r"^rea trials .*--agent scripted": "needs a runner; tests/trials/test_runner.py runs it",
    r"^dask ": "serves until it is stopped; tests/trials/test_cluster.py runs it",
    r"^rea trials .*--live": "needs a paid model",
    r"^rea report (?!example_tasks)": "needs the results of trials; tests/trials/test_report.py runs it",
    r"^rea (label|regrade) ": "needs the results of trials; tests/trials/test_loop.py runs both",
    r"\bmy-capture\b": "stands for the reader's own capture",
}


def runnable(lines):
    return [line for line in lines if not any(re.search(pattern, line) for pattern in NOT_RUN)]


def help_examples(name):
    command = main.get_command(click.Context(main), name) if name else main
    return [line.strip() for line in command.help.partition("Example:")[2].strip().splitlines()]


@pytest.mark.parametrize("page", [page for page in PAGES if page not in RUN_BY_ANOTHER_TEST and commands(page)])
def test_a_pages_commands_succeed(page, shell):
    shell.add_examples("\n".join(commands(page)))
    for command in runnable(commands(page)):
        shell.run(command)


@pytest.mark.parametrize("session", [block for _, block in all_blocks("console") if runnable([block])])
def test_the_output_shown_is_real(session, shell):
    shell.add_examples(session)
    command, _, shown = session.removeprefix("$ ").partition("\n")
    assert shell.run(command, status=None) == shown


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_help_has_an_example(name, shell):
    examples = help_examples(name)
    assert examples
    assert all(example.startswith(f"rea {name}") for example in examples)
    assert examples[0] in shell.run(f"rea {name} --help")
    shell.add_examples("\n".join(examples))
    for example in examples:
        if "example_tasks" in example:
            shell.run(example)


def test_even_commands_that_are_not_run_have_real_options():
    written = [line for page in PAGES for line in commands(page)]
    written += [example for name in COMMANDS for example in help_examples(name)]
    for _, name, *arguments in (shlex.split(line, comments=True) for line in written if line.startswith("rea ")):
        command = main.get_command(click.Context(main), name)
        command.make_parser(click.Context(command)).parse_args(arguments)


def test_the_readmes_install_commands_are_those_of_ci():
    """.ci/run runs the second as it stands, which does all that the first does."""
    examples, tests = commands("README.md")[:2]
    assert examples.replace("-e .", "-e '.[test]'").replace("example_tasks", "-n auto") == tests
    assert "\"pip install -e '.[test]'\" README.md" in (ROOT / ".ci/run").read_text()


def test_the_plugin_pages_failure_is_real(shell):
    shell.add_examples("", "tasks")
    task = shell.folder / "tasks/add-milk/task.json"
    task.write_text(task.read_text().replace('"lines": ["buy milk"]', '"lines": ["buy silk"]'))
    assert blocks("docs/plugin.md", "text")[0] in shell.run("pytest tasks/add-milk/task.json::add-milk", status=1)


def test_the_python_tests_pass(shell):
    """Those with a scripted model need a runner and Pi: tests/trials/test_pi.py has their like."""
    tests = [block for _, block in all_blocks("python") if "def test_" in block and "rea_scripted_model" not in block]
    shell.add_examples("")
    (shell.folder / "test_docs.py").write_text("\n".join(tests))
    assert re.search(rf"\b{len(tests)} passed", shell.run("pytest -k test_docs"))
