import json

import pytest

from pytest_rea.desktop.server.app import APP_FILE, build_app_files, read_app
from pytest_rea.errors import ReaError

FIELDS = {
    "format": "pytest-rea.app/1",
    "environment": "mousepad",
    "command": ["mousepad", "caf\udce9.txt"],
    "working_directory": "",
    "package": "mousepad",
    "window_class": "Mousepad",
    "owned_paths": ["Documents"],
    "owned_folders": ["Documents"],
    "view_limits": "whole",
    "layout": {"modes": {"Documents/run.sh": "755"}},
    "maximized": False,
}


def test_the_stored_bytes_are_stable(tmp_path):
    text = json.dumps(FIELDS, indent=2) + "\n"
    (tmp_path / APP_FILE).write_text(text)
    app = read_app(tmp_path)
    assert build_app_files(app, {}) == {APP_FILE: text}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("{", "not valid JSON"),
        ("[]", "its format is not pytest-rea.app/1"),
        (json.dumps(FIELDS | {"format": "pytest-rea.app/2"}), "its format is not pytest-rea.app/1"),
        (json.dumps(FIELDS | {"command": "mousepad"}), 'command must be a list; found "mousepad"'),
        (json.dumps(FIELDS | {"view_limits": "none"}), "view_limits must be 'whole' or 'rea'"),
        (json.dumps(FIELDS | {"shell": True}), "shell is an unknown key"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_an_invalid_file_is_reported_with_the_cause(tmp_path, text, cause):
    if text is not None:
        (tmp_path / APP_FILE).write_text(text)
    with pytest.raises(ReaError, match=r"app\.json: ") as raised:
        read_app(tmp_path)
    assert cause in str(raised.value)
