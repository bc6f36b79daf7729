"""A newcomer can find a module by its directory and its name."""

from collections import Counter

from tests.examples import ROOT

MAX_MODULES_PER_DIRECTORY = 29
MAX_MODULES_PER_NAME = 3


def list_modules(package):
    return [file for file in (ROOT / package).rglob("*.py") if file.name != "__init__.py"]


def test_no_directory_is_a_long_flat_list():
    counts = Counter(file.parent for file in list_modules("pytest_rea") + list_modules("tests"))
    assert [directory for directory, count in counts.items() if count > MAX_MODULES_PER_DIRECTORY] == []


def test_few_modules_share_a_name():
    counts = Counter(file.name for file in list_modules("pytest_rea"))
    assert [name for name, count in counts.items() if count > MAX_MODULES_PER_NAME] == []
