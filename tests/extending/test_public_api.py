import ast
import importlib
import pkgutil
from pathlib import Path

import pytest_rea

ROOT = Path(__file__).parents[2]


def test_every_name_loads_and_no_subpackage_can_replace_it():
    for module in pkgutil.iter_modules(pytest_rea.__path__):
        if module.ispkg:
            importlib.import_module(f"pytest_rea.{module.name}")
    assert all(callable(getattr(pytest_rea, name)) for name in pytest_rea.__all__)


def test_type_checkers_see_the_same_names():
    tree = ast.parse(Path(pytest_rea.__file__).read_text())
    typed = next(node for node in tree.body if isinstance(node, ast.If))
    namespace = {}
    exec(compile(ast.Module(typed.body, []), "typed", "exec"), namespace)
    seen = {name: value for name, value in namespace.items() if not name.startswith("_")}
    assert seen == {name: getattr(pytest_rea, name) for name in pytest_rea.__all__}


def test_a_task_goes_from_its_capture_to_a_bundle(tmp_path):
    folder = ROOT / "example_tasks/add-milk"
    case = pytest_rea.open_case(folder)
    assert "buy milk" in str(pytest_rea.describe(case))
    (tmp_path / "task.json").write_text(pytest_rea.draft(case, "milk", 'Add "buy milk".').as_json())
    case = pytest_rea.open_case(folder, tmp_path / "task.json")
    assert case.validate().failing_on_seed == ["buy-milk"]
    assert pytest_rea.audit_task(case).score == 1
    assert (pytest_rea.export(case, tmp_path / "out").directory / "tasks/milk.json").is_file()
