"""The `rea_bundles` fixture, and `--rea-export`: an item that proves each bundle, and keeping those that pass."""

import base64
import hashlib
import json
import shutil
import time
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

import pytest

from pytest_rea.bundles.atomic_directory import SharedSources, write_directory
from pytest_rea.bundles.store import BundleStore, Exportable
from pytest_rea.bundles.verifier import prove_verifier
from pytest_rea.catalog.task_names import read_task_name
from pytest_rea.errors import ReaError
from pytest_rea.plugin.collector import TaskFile, as_item_name
from pytest_rea.plugin.summary import VARIANT_PROPERTY
from pytest_rea.writing import is_vacant

STALE_SECONDS = 7 * 24 * 3600
# The attribute that sends a proven bundle with a report, since a worker may be on another machine.
# A plain name, like the duck typing below, still holds when an in-process run has imported this module a second time.
BUNDLE_PAYLOAD = "rea_bundle_payload"


def get_run_directory(request: pytest.FixtureRequest) -> Path:
    """A directory that this run's workers on one machine share, and no other run."""
    own: Path = request.getfixturevalue("tmp_path_factory").getbasetemp()
    if not hasattr(request.config, "workerinput"):
        return own / "rea-bundles"
    # For a remote worker the parent outlives the run, and pytest clears only its own directories there.
    for earlier in own.parent.glob("rea-bundles-*"):
        with suppress(OSError):
            if time.time() - earlier.stat().st_mtime > STALE_SECONDS:
                shutil.rmtree(earlier)
    return own.parent / f"rea-bundles-{request.config.workerinput['testrunuid']}"


def get_member_key(node_id: str, variant_id: object = None) -> str:
    """Return the key of the task whose file or item has `node_id`, or that of its variant."""
    file_id = node_id.partition("::")[0]
    return f"{file_id}::{variant_id}" if variant_id else file_id


def get_tested_key(item: pytest.Item | pytest.TestReport) -> str:
    """Return the key of the task or the variant that `item` tests."""
    return get_member_key(item.nodeid, dict(item.user_properties).get(VARIANT_PROPERTY))


def bundles(request: pytest.FixtureRequest, files: dict[str, TaskFile]) -> BundleStore:
    """Return the store of the tasks in `files`, by node id, and of their variants."""
    tasks = []
    for node_id, file in sorted(files.items()):
        tasks.append(Exportable(file.task_name, node_id, file.open_case))
        for variant in file.variant_directories:
            name, key = as_item_name(read_task_name(variant)), get_member_key(node_id, variant.name)
            tasks.append(Exportable(name, key, partial(file.open_case, variant)))
    return BundleStore(get_run_directory(request), tasks)


def create_export_item(collector: TaskFile, variant: Path | None) -> pytest.Item:
    def test(request: pytest.FixtureRequest, rea_bundles: BundleStore) -> None:
        name = rea_bundles.names_by_location[get_tested_key(request.node)]
        prove_verifier(collector.open_case(variant), rea_bundles[name])
        vars(request.node)[BUNDLE_PAYLOAD] = name, rea_bundles[name]

    return collector.item("export", test, variant=variant)


def items(collector: TaskFile) -> Iterator[pytest.Item]:
    for variant in (None, *collector.variant_directories):
        yield create_export_item(collector, variant)


class BundlePayload(TypedDict):
    """A proven bundle, which is sent as JSON."""

    name: str
    # The number of items of the bundle's task, and of a variant's family, by key. All of them must pass.
    item_counts: dict[str, int]
    # The digest of each file, by its path in the bundle.
    digests: dict[str, str]
    # In base64 and by digest, each content that this process has not sent before.
    contents: dict[str, str]


class BundleSender:
    """Attaches each proven bundle to its item's report. It runs wherever items do."""

    def __init__(self) -> None:
        self.sent_digests: set[str] = set()

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.item_counts = Counter(map(get_tested_key, session.items))

    def build_payload(self, item: pytest.Item, name: str, bundle: Path) -> BundlePayload:
        item_counts = {key: self.item_counts[key] for key in (get_member_key(item.nodeid), get_tested_key(item))}
        payload = BundlePayload(name=name, item_counts=item_counts, digests={}, contents={})
        for directory, _, file_names in bundle.walk():
            relative_directory = directory.relative_to(bundle)
            for file_name in file_names:
                data = (directory / file_name).read_bytes()
                digest = payload["digests"][str(relative_directory / file_name)] = hashlib.sha256(data).hexdigest()
                if digest not in self.sent_digests:
                    self.sent_digests.add(digest)
                    payload["contents"][digest] = base64.b64encode(data).decode()
        return payload

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if name_and_directory := vars(item).pop(BUNDLE_PAYLOAD, None):
            # JSON also escapes a file name that is not UTF-8.
            vars(report)[BUNDLE_PAYLOAD] = json.dumps(self.build_payload(item, *name_and_directory))
        return report

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # It has been sent by now, and reports are kept to the end of the run.
        vars(report).pop(BUNDLE_PAYLOAD, None)


class BundleCollector:
    """Writes the bundles of the tasks that passed. It runs on the controller alone, which sees every item's report."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        # Has each content by its digest, and the digests of each bundle's files as NAME.json.
        self.spool = TemporaryDirectory(prefix="rea-")
        self.item_counts_by_name: dict[str, dict[str, int]] = {}
        self.finished_counts: Counter[str] = Counter()
        self.failed_keys: set[str] = set()
        self.kept_count = 0
        self.errors: list[str] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        key = get_tested_key(report)
        self.finished_counts[key] += report.when == "teardown"
        if report.failed or (report.skipped and hasattr(report, "wasxfail")):
            self.failed_keys.add(key)
        if text := vars(report).pop(BUNDLE_PAYLOAD, None):
            payload: BundlePayload = json.loads(text)
            for digest, content in payload["contents"].items():
                Path(self.spool.name, digest).write_bytes(base64.b64decode(content))
            Path(self.spool.name, f"{payload['name']}.json").write_text(json.dumps(payload["digests"]))
            self.item_counts_by_name[payload["name"]] = payload["item_counts"]

    def has_passed(self, key: str, item_count: int) -> bool:
        # A run that was stopped early has not shown that the task passes.
        return key not in self.failed_keys and self.finished_counts[key] >= item_count

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        shared_sources = SharedSources()
        for name, item_counts in self.item_counts_by_name.items():
            if not all(starmap(self.has_passed, item_counts.items())):
                continue
            try:
                digests = json.loads(Path(self.spool.name, f"{name}.json").read_bytes())
                contents = {path: Path(self.spool.name, digest).read_bytes() for path, digest in digests.items()}
                write_directory(self.directory / name, contents, shared_sources)
                self.kept_count += 1
            except (ReaError, OSError) as error:
                self.errors.append(f"the bundle of {name} was not kept: {error}")
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.line(f"kept {self.kept_count} bundle{'s' * (self.kept_count != 1)} in {self.directory}")
        for error in self.errors:
            terminalreporter.line(error, red=True)

    def pytest_unconfigure(self) -> None:
        self.spool.cleanup()


def configure(config: pytest.Config) -> None:
    config.pluginmanager.register(BundleSender())
    if not hasattr(config, "workerinput"):
        directory = config.invocation_params.dir / config.getoption("rea_export")
        if not is_vacant(directory):
            raise pytest.UsageError(f"--rea-export: {directory} is not an empty directory, and is never overwritten")
        config.pluginmanager.register(BundleCollector(directory))
