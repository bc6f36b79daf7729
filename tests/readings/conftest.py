import json

import pytest

from pytest_rea import draft, open_case
from tests.bundles.support import APPLICATION, HOST, write_files


@pytest.fixture
def drafted(tmp_path):
    def make(prompt, seed, end):
        write_files(tmp_path / "capture/seed", seed)
        write_files(tmp_path / "capture/end", seed | end)
        manifest = {
            "format": "pytest-rea.capture/1",
            "application": APPLICATION,
            "host": HOST,
            "documents": [*seed | end],
        }
        (tmp_path / "capture/capture.json").write_text(json.dumps(manifest))
        (tmp_path / "capture/task.json").write_text(draft(open_case(tmp_path / "capture"), "edit", prompt).as_json())
        return open_case(tmp_path / "capture")

    return make


@pytest.fixture
def passes(tmp_path_factory):
    def grade(case, files):
        home = tmp_path_factory.mktemp("home")
        write_files(home, files)
        return case.grade(home).passed

    return grade
