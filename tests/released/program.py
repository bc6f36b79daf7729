"""A user's program and plugin, which uses each public name and hook. It runs in a copy of `data/`."""

import json
import tomllib
from pathlib import Path

import pytest_rea as rea

SHELF = "Books/shelf.toml"


@rea.hookimpl
def rea_file_view(source):
    assert isinstance(source, rea.Source)
    if not source.name.endswith(".toml"):
        return None
    return {"format": "json", "view": tomllib.loads(source.data.decode())}


class BeforeAndAfter(rea.Recording):
    application = rea.Application("Mousepad", "mousepad", ("mousepad",), package="mousepad", window_class="Mousepad")
    host = rea.Host("/home/ada", "ada", "studio-7")
    roles = property(lambda self: {SHELF: "document"})
    owned_paths = property(lambda self: [SHELF])

    def __init__(self, folder):
        self.checkpoints = [(name, rea.FolderFiles(folder / name)) for name in ("before", "after")]


@rea.hookimpl
def rea_read_capture(folder):
    return BeforeAndAfter(folder) if (folder / "before").is_dir() else None


@rea.hookimpl
def rea_noise(change):
    assert isinstance(change, rea.Change)
    return "sync" if (change.file, change.name) == (SHELF, "binding") else None


def flat(bundle):
    assert isinstance(bundle, rea.Bundle)
    assert "Dockerfile" in bundle.environment_files()
    parts = {"prompt.txt": bundle.task.prompt, "verify.py": bundle.verifier, "solution.json": bundle.solution}
    about = f"{bundle.environment} {bundle.application.package}"
    return parts | {"about.txt": about, "SKILL.md": bundle.skill(), **bundle.seed}


@rea.hookimpl
def rea_export_targets():
    return {"flat": flat}


def error_of(function, *arguments):
    try:
        function(*arguments)
    except rea.ReaError as error:
        return type(error)
    return None


def use_the_functions():
    case = rea.open_case("tasks/add-milk", seed_checkpoint="seed", end_checkpoint="end", seed_rule="any")
    assert isinstance(case, rea.Case)
    assert (case.task.name, case.capture.directory.name) == ("add-milk", "add-milk")
    validation = case.validate()
    assert isinstance(validation, rea.Validation)
    assert (validation.passed, validation.explain(), validation.passing_on_seed) == (True, "", [])
    assert validation.failing_on_seed == ["buy-milk", "place-of-buy-milk"]

    right, wrong = rea.grade(["tasks/add-milk/end", "tasks/add-milk/wrong/silk"], "tasks/add-milk/task.json")
    assert isinstance(right, rea.Grade)
    assert (bool(right), bool(wrong), case.grade("tasks/add-milk/end").passed) == (True, False, True)
    verdict = wrong.verdicts["buy-milk"]
    assert isinstance(verdict, rea.Verdict)
    outcome, file, expected, found = verdict
    assert (outcome, file, verdict.passed) == ("failed", "Documents/todo.txt", False)
    assert "buy milk" in expected
    assert found in wrong.explain()

    todo = "tasks/add-milk/end/Documents/todo.txt"
    assert rea.inspect(todo, "/lines/2", view_limits="rea") == "buy milk"
    assert (error_of(rea.inspect, todo, "/lines/9"), error_of(rea.open_case, "nowhere")) == (rea.Refused, rea.ReaError)
    assert "buy milk" in json.dumps(rea.describe(case))
    assert rea.draft(case, "milk", "Add milk.", portable=True).task["name"] == "milk"
    audit = rea.audit_task(case, seed=3)
    assert (audit.score, audit.survivors, audit.seed, audit.tried > 0) == (1, [], 3, True)

    exported = rea.export(case, "flat", target="flat", name="notes")
    assert (exported.directory / "about.txt").read_text() == "notes mousepad"
    assert (exported.directory / "Documents/todo.txt").read_text() == "buy eggs\ncall mum\n"


def use_the_formats():
    homes = {"before": ("Ann", "qa"), "after": ("Bob", "zx"), "right": ("Bob", "mm"), "wrong": ("Cy", "zx")}
    for home, (reader, binding) in homes.items():
        file = Path("lend", home, SHELF)
        file.parent.mkdir(parents=True)
        file.write_text(f'reader = "{reader}"\nbinding = "{binding}"\ntitle = "Emma"\n')
    Path("lend/right").rename("right")
    Path("lend/wrong").rename("wrong")
    Path("lend/task.json").write_text(rea.draft(rea.open_case("lend"), "lend", 'Lend it to "Bob".').as_json())
    assert [grade.passed for grade in rea.grade(["right", "wrong"], capture="lend")] == [True, False]


if __name__ == "__main__":
    use_the_functions()
    use_the_formats()
