"""The cache never changes a verdict."""

import importlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pytest_rea import ReaError, cache
from pytest_rea.catalog import cached_verdicts
from pytest_rea.catalog.cached_verdicts import get_cached_audit, get_cached_validation
from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.grading import evaluate
from pytest_rea.hooks import plugin_manager
from pytest_rea.readings import subprocess_reader
from pytest_rea.views.limits import Unreadable
from tests.captures.support import EGGS, MILK, TODO, task_text, write_case, write_files
from tests.catalog.support import run_rea, write_family

ATTEMPT = f"right/first/{TODO}"


@pytest.fixture(autouse=True)
def cache_root(tmp_path, monkeypatch):
    monkeypatch.setenv("REA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def capture(tmp_path):
    return write_case(tmp_path / "milk", files={ATTEMPT: "buy milk\n"})


@pytest.fixture
def computations(monkeypatch):
    """The directories that were validated without the cache."""
    directories, summarize = [], cached_verdicts.summarize_validation

    def record(directory, *arguments):
        directories.append(directory)
        return summarize(directory, *arguments)

    monkeypatch.setattr(cached_verdicts, "summarize_validation", record)
    return directories


def list_problems(directory, **options):
    return get_cached_validation(directory, CaseOptions(**options), with_attempts=True).problems


def replace_keeping_times(file, old, new):
    status = file.stat()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_second_validation_is_not_computed(capture, computations):
    assert get_cached_validation(capture) == get_cached_validation(capture)
    assert computations == [capture]


@pytest.mark.parametrize("output_format", ["text", "json"])
def test_a_cached_audit_prints_the_same(capture, output_format, monkeypatch):
    first = run_rea("audit", capture, "--format", output_format)
    monkeypatch.delattr("pytest_rea.fixes.audits.audit")
    second = run_rea("audit", capture, "--format", output_format)
    assert (second.exit_code, second.stdout) == (1, first.stdout)
    with pytest.raises(ImportError):
        get_cached_audit(capture, seed=1)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("task.json", "buy milk", "buy silk"), (f"seed/{TODO}", "eggs", "milk"), (f"end/{TODO}", "milk", "silk"),
     (ATTEMPT, "milk", "silk")],
)  # fmt: skip
def test_an_edit_with_the_same_size_and_time_invalidates(capture, path, old, new):
    assert not list_problems(capture)
    replace_keeping_times(capture / path, old, new)
    assert list_problems(capture)


def test_an_empty_attempt_directory_invalidates(capture):
    assert not list_problems(capture)
    (capture / "right/empty").mkdir()
    assert list_problems(capture)


def test_a_mode_invalidates(capture, computations):
    list_problems(capture)
    (capture / ATTEMPT).chmod(0o600)
    list_problems(capture)
    assert len(computations) == 2


@pytest.mark.parametrize("path", ["end", "right/first"])
def test_an_edit_behind_a_linked_directory_invalidates(capture, tmp_path, path):
    (capture / path).rename(tmp_path / "elsewhere")
    (capture / path).symlink_to(tmp_path / "elsewhere")
    assert not list_problems(capture)
    replace_keeping_times(tmp_path / "elsewhere" / TODO, "milk", "silk")
    assert list_problems(capture)


def test_settings_and_options_invalidate(tmp_path):
    capture = write_case(tmp_path / "milk", MILK, EGGS)
    assert list_problems(capture)
    assert not list_problems(capture, seed_rule="any")
    assert not list_problems(capture, defaults={"seed_rule": "any"})
    write_files(capture, {"rea.toml": 'seed_rule = "any"'})
    assert not list_problems(capture)


def test_a_task_file_outside_the_capture_invalidates(capture, tmp_path):
    task = write_files(tmp_path, {"other.json": task_text(MILK)}) / "other.json"
    assert not list_problems(capture, task=task)
    task.write_text(task_text(EGGS))
    assert list_problems(capture, task=task)


@pytest.mark.parametrize("pattern", ["variants/_objects/*", f"seed/{TODO}", "variants/tea/variant.json", "rea.toml"])
def test_a_variant_depends_on_its_objects_and_its_family(tmp_path, pattern):
    family = write_family(tmp_path / "shop", ["tea"])
    assert not list_problems(family / "variants/tea")
    for file in family.glob(pattern):
        file.write_text("damaged")
    with pytest.raises(ReaError):
        list_problems(family / "variants/tea")


def test_an_edit_during_validation_is_not_stored(capture, monkeypatch):
    summarize = cached_verdicts.summarize_validation

    def edit_and_summarize(*arguments):
        replace_keeping_times(capture / ATTEMPT, "milk", "silk")
        return summarize(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(cached_verdicts, "summarize_validation", edit_and_summarize)
        assert list_problems(capture)
    replace_keeping_times(capture / ATTEMPT, "silk", "milk")
    assert not list_problems(capture)


def test_any_module_of_a_plugin_invalidates(capture, computations, tmp_path, monkeypatch):
    write_files(tmp_path, {"cached_plugin/__init__.py": "", "cached_plugin/rules.py": "LIMIT = 1"})
    monkeypatch.syspath_prepend(tmp_path)
    list_problems(capture)
    plugin_manager().register(importlib.import_module("cached_plugin"))
    try:
        for source in ("LIMIT = 1", "LIMIT = 1", "LIMIT = 2"):
            (tmp_path / "cached_plugin/rules.py").write_text(source)
            # As in a new process.
            cache.compute_plugin_digest.cache_clear()
            list_problems(capture)
    finally:
        plugin_manager().unregister(sys.modules.pop("cached_plugin"))
    assert len(computations) == 3


def test_a_plugin_object_turns_the_cache_off(capture, cache_root):
    plugin = object()
    plugin_manager().register(plugin)
    try:
        assert not list_problems(capture)
    finally:
        plugin_manager().unregister(plugin)
    assert not cache_root.exists()


@pytest.mark.parametrize("path", ["pytest_rea/grading/rules.py", "library-2.0.dist-info/METADATA"])
def test_the_package_and_its_libraries_invalidate(capture, computations, tmp_path, monkeypatch, path):
    installation = write_files(tmp_path / "site", {"pytest_rea/grading/rules.py": "LIMIT = 1"})
    monkeypatch.syspath_prepend(installation)
    monkeypatch.setattr(cache, "__file__", str(installation / "pytest_rea/cache.py"))
    monkeypatch.setattr(cache, "compute_installation_digest", cache.compute_installation_digest.__wrapped__)
    list_problems(capture)
    list_problems(capture)
    write_files(installation, {path: "Name: library"})
    importlib.invalidate_caches()
    list_problems(capture)
    assert len(computations) == 2


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b'"problems":[]', b'"problems":["x"]')],
)
def test_a_damaged_entry_is_replaced(capture, cache_root, computations, damage):
    list_problems(capture)
    [entry] = cache_root.glob("*/*")
    entry.write_bytes(damage(entry.read_bytes()))
    assert list_problems(capture) == list_problems(capture) == []
    assert len(computations) == 2


def test_a_deleted_or_unwritable_cache_is_harmless(capture, cache_root):
    expected = get_cached_validation(capture)
    shutil.rmtree(cache_root)
    assert get_cached_validation(capture) == expected
    shutil.rmtree(cache_root)
    cache_root.write_text("not a directory")
    assert get_cached_validation(capture) == expected


def test_the_cache_can_be_turned_off(capture, cache_root, monkeypatch):
    monkeypatch.setenv("REA_DISABLE_CACHE", "1")
    assert not list_problems(capture)
    assert not cache_root.exists()


def test_exhausted_memory_is_not_cached(capture, monkeypatch):
    def exhaust_memory(*arguments):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(evaluate, "run_check", exhaust_memory)
        assert "not enough memory" in list_problems(capture)[0]
    assert not list_problems(capture)


def test_a_timeout_of_a_reader_is_not_cached(monkeypatch, cache_root):
    def time_out(*arguments):
        raise subprocess.TimeoutExpired("reader", 1)

    def read_pdf():
        with pytest.raises(Unreadable):
            subprocess_reader.read_in_subprocess("media.pdf.document", b"%PDF-")
        return "undecided"

    monkeypatch.setattr(subprocess_reader, "run_subprocess", time_out)
    assert cache.get_or_compute("test", ["pdf"], str, read_pdf) == "undecided"
    assert not cache_root.exists()


def test_a_result_that_serialization_would_alter_is_not_cached():
    for _ in range(2):
        assert cache.get_or_compute("test", [], dict, lambda: {1: (2, 3)}) == {1: (2, 3)}


def test_concurrent_writers_and_eviction_keep_results_right_and_the_size_bounded(cache_root, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 16 * cache.BLOCK_BYTES)
    write_files(cache_root, {"test/notes.txt": "a file of the user"})

    def get_text(number):
        return cache.get_or_compute("test", [str(number // 4)], str, lambda: f"{number // 4} " * 200)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(get_text, range(200))) == [f"{number // 4} " * 200 for number in range(200)]
    get_text(1000)
    assert len(list(cache_root.glob(f"test/*{cache.ENTRY_SUFFIX}"))) == 16
    assert Path(cache_root, "test/notes.txt").exists()
