"""Opening a case with a pytest run's flags and ini options."""

from pathlib import Path

import pytest

from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.plugin import VERDICT_OPTIONS
from pytest_rea.tasks.case import Case


def get_case_options(config: pytest.Config, task: str | Path | None = None) -> CaseOptions:
    flags = {name: config.getoption(f"rea_{name}") for name in VERDICT_OPTIONS}
    ini = {name: value for name in VERDICT_OPTIONS if (value := config.getini(f"rea_{name}"))}
    return CaseOptions(config.rootpath / task if task else None, **flags, defaults=ini)


def open_configured_case(config: pytest.Config, directory: str | Path, task: str | Path | None = None) -> Case:
    return get_case_options(config, task).open_case(config.rootpath / directory)
