"""`--rea-audit`: an item that audits each task, and each sampled variant."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from pytest_rea.captures.discovery import TASK_FILE
from pytest_rea.catalog.cached_verdicts import get_cached_audit
from pytest_rea.errors import Refused
from pytest_rea.plugin.collector import TaskFile
from pytest_rea.plugin.fixtures import get_case_options
from pytest_rea.plugin.summary import UNCONFIRMED_PROPERTY


def create_audit_item(collector: TaskFile, variant: Path | None) -> pytest.Item:
    def test() -> None:
        config, directory = collector.config, variant or collector.directory
        audit = get_cached_audit(directory, get_case_options(config), config.getini("rea_audit_seed"))
        item.user_properties.append(("rea_audit_score", audit.score))
        # A variant has the decisions of its family, which are counted once.
        if variant is None:
            item.user_properties.append((UNCONFIRMED_PROPERTY, len(audit.unconfirmed)))
        if audit.unconfirmed:
            item.add_report_section("call", "rea audit", audit.explain_unconfirmed())
        if audit.score < config.getini("rea_audit_min_score"):
            raise Refused(f"{directory / TASK_FILE}:1: {audit.summary()}\n\n{audit.explain()}")

    item = collector.item("audit", test, variant=variant)
    return item


def items(collector: TaskFile) -> Iterator[pytest.Item]:
    for variant in (None, *collector.list_sampled_variants()):
        yield create_audit_item(collector, variant)
