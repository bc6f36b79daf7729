"""The marks that a capture's rea.toml gives to all of its items."""

import re

import pytest

from pytest_rea.tasks.settings import SETTINGS_FILE, Settings


def add_plain_mark(collector: pytest.Collector, name: str, is_label: bool = False) -> None:
    """Add the mark `name`, and register it if necessary.

    A label never becomes a mark that is registered with arguments, such as `skip` or `timeout`, which has an effect.
    """
    declarations = [re.match(rf"{re.escape(name)}\s*([(:]|$)", line) for line in collector.config.getini("markers")]
    delimiters = [declaration[1] for declaration in declarations if declaration]
    if not delimiters:
        collector.config.addinivalue_line("markers", f"{name}: named in a {SETTINGS_FILE}")
    if not (is_label and "(" in delimiters):
        collector.add_marker(name)


def add_marks(collector: pytest.Collector, settings: Settings) -> None:
    for name in settings.marks:
        add_plain_mark(collector, name)
    for tag in settings.tags:
        add_plain_mark(collector, tag, is_label=True)
        collector.add_marker(pytest.mark.rea(tag=tag))
    if settings.split:
        add_plain_mark(collector, settings.split, is_label=True)
        collector.add_marker(pytest.mark.rea(split=settings.split))
    if settings.difficulty is not None:
        collector.add_marker(pytest.mark.rea(difficulty=settings.difficulty))
    if settings.skip:
        collector.add_marker(pytest.mark.skip(reason=settings.skip))
    if settings.xfail:
        # The task's other items may well pass.
        collector.add_marker(pytest.mark.xfail(reason=settings.xfail, strict=False))
