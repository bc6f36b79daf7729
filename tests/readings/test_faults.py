"""A broken reader or library is an error that names the reader. A damaged file is an undecided check."""

import json
import os
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

from pytest_rea import ReaderError, Reading, hookimpl, inspect
from pytest_rea.desktop.server.state import OwnedState
from pytest_rea.hooks import plugin_manager
from pytest_rea.readings import get_readings
from pytest_rea.readings.self_tests import PDF_SAMPLE, SELF_TESTS, run_self_test
from pytest_rea.views.files import FolderFiles
from tests.bundles.support import APPLICATION, HOST, write_files
from tests.readings.files import DATA, xlsx, zipped
from tests.readings.media_files import encoded, guard, melody, scene

OLD_AV = """
def open(file, mode):
    pass
class FFmpegError(Exception):
    pass
class Packet:
    pass
"""
AV_MODULES = {
    "av/container.py": "InputContainer = None",
    "av/stream.py": "Disposition = Stream = None",
    "av/subtitles/subtitle.py": "AssSubtitle = None",
    "av/video/reformatter.py": "VideoReformatter = None",
}
# The seed and the end of each file.
FLAT_TEXT = (
    '<document mimetype="application/vnd.oasis.opendocument.text"><body><text><p>{}</p></text></body></document>'
)
FILES = {
    "a.fodt": (FLAT_TEXT.format("A"), FLAT_TEXT.format("B")),
    "a.wav": (melody(1, 0.5), melody(2, 0.5)),
    "a.pdf": (PDF_SAMPLE, PDF_SAMPLE.replace(b"72 72", b"72 144")),
    "a.png": (encoded(scene(1)), encoded(scene(2))),
    "a.csv": ("1,=A1*2\n", "2,=A1*2\n"),
    "a.yaml": ("a: 1\n", "a: 2\n"),
    "a.ics": tuple(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:{text}\nEND:VEVENT\nEND:VCALENDAR\n" for text in "ab"),
    # Calc stored every result, so only the conditional formats need the calculator.
    "a.xlsx": (xlsx(""), (DATA / "workbooks/orders-resaved.xlsx").read_bytes()),
}


def stub_av(source):
    return AV_MODULES | {"av/__init__.py": OLD_AV + source}


def patch_library(source):
    """Return the files that run `source` at the start of every Python process."""
    return {"sitecustomize.py": source}


@pytest.fixture
def make_capture(tmp_path):
    def make(name, reading=None):
        path = f"Documents/{name}"
        seed, end = FILES[name]
        manifest = {"format": "pytest-rea.capture/1", "application": APPLICATION, "host": HOST, "documents": [path]}
        files = {f"seed/{path}": seed, f"end/{path}": end, "capture.json": json.dumps(manifest)}
        if reading:
            check = {"id": "all", "kind": "matches_end", "file": path, "reading": reading}
            files["task.json"] = json.dumps({"name": "edit", "prompt": "Edit it.", "checks": [check]})
        return write_files(tmp_path / "capture", files)

    return make


@pytest.fixture
def run_module(tmp_path):
    """Return a function that runs a Python module with `library_files` first on PYTHONPATH."""

    def run(library_files, module, *arguments):
        environment = os.environ | {"PYTHONPATH": str(write_files(tmp_path / "libraries", library_files))}
        command = [sys.executable, "-m", module, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


@pytest.fixture
def run_draft(run_module):
    arguments = ("draft", "capture", "--name", "edit", "--prompt", "Edit it.")
    return lambda library_files: run_module(library_files, "pytest_rea", *arguments)


BROKEN_LIBRARIES = {
    "removed argument": ("a.wav", "media/2", stub_av(""), "TypeError: open() got an unexpected keyword argument"),
    "rejected option": (
        "a.wav",
        "media/2",
        stub_av("def open(*arguments, **options): raise ValueError('unknown option')"),
        "ValueError: unknown option",
    ),
    "removed submodule": ("a.wav", "media/2", {"av/__init__.py": ""}, "No module named 'av.container'"),
    "missing shared object": (
        "a.pdf",
        "pdf/2",
        {"pypdfium2.py": "import ctypes; ctypes.CDLL('libabsent.so')"},
        "OSError: libabsent.so",
    ),
    "crash on any file": ("a.pdf", "pdf/2", {"pypdfium2.py": "import os; os.kill(os.getpid(), 9)"}, "SIGKILL"),
    "exit on import": ("a.pdf", "pdf/2", {"pypdfium2.py": "raise SystemExit('no licence')"}, "status 1: no licence"),
    "output on stdout": ("a.pdf", "pdf/2", {"pypdfium2.py": "print('banner')"}, "banner"),
    "calculator": ("a.csv", "spreadsheet/3", patch_library("import ironcalc; del ironcalc.create"), "AttributeError"),
    "conditional formats": (
        "a.xlsx",
        "spreadsheet/3",
        patch_library(
            "import ironcalc, sys\nif 'calculator' in ' '.join(sys.orig_argv): ironcalc.create = lambda *_: int('x')"
        ),
        "ValueError",
    ),
    "pillow signature": (
        "a.png",
        "image/3",
        patch_library("from PIL import Image; Image.open = lambda file: None"),
        "unexpected keyword argument 'formats'",
    ),
    "pillow codec": (
        "a.png",
        "image/3",
        patch_library("from PIL import Image; del Image.core.zip_decoder"),
        "decoder zip not available",
    ),
    "lxml": (
        "a.fodt",
        "document/3",
        patch_library("from lxml import etree; etree.fromstring = lambda *_, **__: int('x')"),
        "ValueError",
    ),
    "yaml": (
        "a.yaml",
        "data",
        patch_library("from ruamel.yaml import YAML; YAML.parse = lambda *_: {}['scanner']"),
        "KeyError: 'scanner'",
    ),
    "icalendar": (
        "a.ics",
        "organizer/3",
        patch_library("from icalendar import Timezone; Timezone.to_tz = lambda self: None"),
        "unexpected keyword argument 'lookup_tzid'",
    ),
}


@pytest.mark.parametrize(("name", "reading", "library", "cause"), BROKEN_LIBRARIES.values(), ids=BROKEN_LIBRARIES)
def test_a_broken_library_stops_a_draft(make_capture, run_draft, name, reading, library, cause):
    capture = make_capture(name)
    result = run_draft(library)
    assert result.returncode == 2
    assert result.stderr.startswith(f"rea: Documents/{name}: the {reading} reader failed: ")
    assert cause in result.stderr
    assert not (capture / "task.json").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ("validate", "capture"),
        ("audit", "capture"),
        ("report", "capture"),
        ("export", "capture", "bundle", "--task", "capture/task.json"),
        ("grade", "capture/seed", "--capture", "capture"),
        ("inspect", "capture/end/Documents/a.wav", "--reading", "media/2"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_broken_library_stops_each_command(make_capture, run_module, arguments):
    make_capture("a.wav", "media/2")
    result = run_module(stub_av(""), "pytest_rea", *arguments)
    assert result.returncode == 2
    assert "a.wav: the media/2 reader failed: TypeError" in result.stdout + result.stderr


def test_a_broken_library_is_an_error_under_pytest(make_capture, run_module):
    make_capture("a.wav", "media/2")
    result = run_module(stub_av(""), "pytest", "capture")
    assert "tasks: 1 error" in result.stdout
    assert "Documents/a.wav: the media/2 reader failed: TypeError" in result.stdout


@pytest.mark.parametrize(("name", "library", "extra"), [("a.wav", "av", "media"), ("a.pdf", "pypdfium2", "pdf")])
def test_a_missing_extra_stops_a_draft(make_capture, run_draft, name, library, extra):
    capture = make_capture(name)
    result = run_draft(patch_library(f"import sys; sys.modules[{library!r}] = None"))
    assert result.returncode == 2
    assert f"pip install 'pytest-rea[{extra}]'" in result.stderr
    assert not (capture / "task.json").exists()


def test_a_draft_says_when_a_damaged_file_lost_its_reading(make_capture, run_draft):
    capture = make_capture("a.xlsx")
    write_files(capture, {"seed/Documents/a.xlsx": xlsx('<row r="1"><c r="A1"><v>x</v></c></row>')})
    result = run_draft(patch_library(""))
    summary = result.stdout + result.stderr
    assert "without its spreadsheet/3 reading, which fails on the seed: it is damaged" in " ".join(summary.split())


def test_a_crash_on_one_file_is_a_property_of_that_file(tmp_path, monkeypatch):
    crash = (
        "import os, pypdfium2\n"
        "original = pypdfium2.PdfDocument\n"
        "pypdfium2.PdfDocument = lambda data: os.kill(os.getpid(), 9) if b'crash' in data else original(data)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(write_files(tmp_path, patch_library(crash))))
    verdict = guard("pdf/2", PDF_SAMPLE, PDF_SAMPLE + b"% crash")
    assert verdict.outcome == "undecided"
    assert "SIGKILL" in verdict.found


@pytest.mark.parametrize("reading", SELF_TESTS)
def test_each_self_test_passes_and_belongs_to_a_reading(reading):
    assert reading in get_readings()
    assert run_self_test(reading) is None


def raise_error(error, file):
    raise error


@pytest.fixture
def grade_with_plugin(monkeypatch):
    """Return a function that grades a changed file in a plugin's reading, which has the given functions."""

    def grade(suits=lambda file: True, read=lambda file: file.data.decode()):
        monkeypatch.setitem(get_readings(), "tags", Reading("tags", suits, read))
        return guard("tags", b"a", b"b", "Notes/a.tags")

    return grade


def test_a_value_error_from_a_plugin_means_a_damaged_file(grade_with_plugin):
    verdict = grade_with_plugin(read=partial(raise_error, ValueError("no header")))
    assert verdict.outcome == "undecided"
    assert "no header" in verdict.found


@pytest.mark.parametrize(
    ("function", "error"), [("read", KeyError("k")), ("read", TypeError("k")), ("suits", KeyError("k"))]
)
def test_any_other_exception_from_a_plugin_is_a_fault(grade_with_plugin, function, error):
    with pytest.raises(ReaderError, match=f"^Notes/a.tags: the tags reader failed: {type(error).__name__}"):
        grade_with_plugin(**{function: partial(raise_error, error)})


class BrokenViewPlugin:
    @hookimpl
    def rea_file_view(self, source):
        if source.name.endswith(".tags"):
            raise KeyError("header")


@pytest.mark.parametrize(
    ("name", "content"), [("a.tags", "a"), ("a.zip", zipped({"a.tags": "a"}))], ids=["file", "entry"]
)
def test_an_exception_from_a_plugins_view_is_a_fault(tmp_path, request, name, content):
    plugin = BrokenViewPlugin()
    plugin_manager().register(plugin)
    request.addfinalizer(partial(plugin_manager().unregister, plugin))
    with pytest.raises(ReaderError, match=r"^a\.tags: the stored view reader failed: KeyError: 'header'"):
        inspect(write_files(tmp_path, {name: content}) / name)


def test_a_broken_library_fails_data_get(tmp_path, monkeypatch, missing):
    if find_spec("agentenv_protocol") is None:
        missing("not installed: the extra `runner`")
    from pytest_rea.desktop.server.computer import SERVER_ERROR, answer_data_get

    monkeypatch.setenv("PYTHONPATH", str(write_files(tmp_path / "libraries", stub_av(""))))
    # No other test reads these bytes, so the subprocess's response is not cached.
    home = FolderFiles(write_files(tmp_path / "home", {"Documents/a.wav": melody(18, 0.1)}))
    state = OwnedState(["Documents"], "whole")
    application = SimpleNamespace(build_data_parts=lambda files, settle: state.parts(home, files))
    response = json.loads(answer_data_get(application, {"params": {"files": {"Documents/a.wav": ["media/2"]}}}))
    assert response["error"]["code"] == SERVER_ERROR
    assert response["error"]["message"].startswith("Documents/a.wav: the media/2 reader failed: TypeError")
