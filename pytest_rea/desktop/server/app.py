"""What a bundle gives its server: `app.json`, which says how to start the application, and the seed."""

import io
import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pytest_rea.captures.session_settings import DEFAULT_SESSION_SETTINGS, SessionSettings
from pytest_rea.desktop.action_formats.registry import FORMAT_NAMES, NATIVE_FORMAT
from pytest_rea.desktop.fixed_home import FIXED_HOME_VARIABLE
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.x11.screen import DEFAULT_SCREEN_SIZE, validate_screen_size
from pytest_rea.errors import ReaError
from pytest_rea.models import StoredModel, parse_model, restrict_to
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.views.filesystem_layout import DeclaredLayout
from pytest_rea.views.limits import LIMITS

FORMAT = "pytest-rea.app/1"
APP_FILE = "app.json"
SEED_DIRECTORY = "seed"
SEED_ARCHIVE = "seed.zip"
# A runner omits these names from a build context, so seed files under them are stored in the archive.
DROPPED_NAMES = {".ds_store", "thumbs.db", "desktop.ini", "__pycache__"}


class App(StoredModel):
    """The fields of `app.json` after `format`. An agent may be able to read it, so it has nothing about the task."""

    environment: str
    command: list[str]
    working_directory: str
    package: str
    window_class: str
    owned_paths: list[str]
    # The owned paths that are directories. They are created even if the seed has no file in them.
    owned_folders: list[str]
    view_limits: Annotated[str, restrict_to(LIMITS)]
    # The seed's empty directories and file modes, as `DeclaredLayout` stores them.
    layout: dict[str, Any] = Field(default_factory=dict)
    maximized: bool = True
    write_delays: dict[str, float] = Field(default_factory=dict, exclude_if=lambda delays: not delays)
    screen_size: Annotated[tuple[int, int], BeforeValidator(validate_screen_size)] = Field(
        default=DEFAULT_SCREEN_SIZE, exclude_if=lambda size: size == DEFAULT_SCREEN_SIZE
    )
    settings: SessionSettings = Field(
        DEFAULT_SESSION_SETTINGS, exclude_if=lambda settings: settings == DEFAULT_SESSION_SETTINGS
    )
    action_format: Annotated[str, restrict_to(FORMAT_NAMES)] = Field(
        default=NATIVE_FORMAT, exclude_if=lambda name: name == NATIVE_FORMAT
    )
    accessibility_tree: bool = Field(default=False, exclude_if=lambda is_enabled: not is_enabled)

    def build_launch(self, seed: Mapping[str, bytes], sandbox: Sandbox | None) -> Launch:
        """Return the launch of this application on the files `seed`."""
        fixed_home = os.environ.get(FIXED_HOME_VARIABLE)
        return Launch(
            self.command,
            seed,
            window_class=self.window_class,
            package=self.package,
            working_directory=self.working_directory,
            stated=DeclaredLayout.from_json(self.layout),
            directories=self.owned_folders,
            sandbox=sandbox,
            write_delays=self.write_delays,
            maximized=self.maximized,
            settings=self.settings,
            fixed_home=Path(fixed_home) if fixed_home and sandbox is None else None,
            screen_size=self.screen_size,
            accessibility=self.accessibility_tree,
        )


def build_app_files(app: App, seed: Mapping[str, bytes]) -> dict[str, str | bytes]:
    """Return the contents of `app.json` and of the files that store `seed`, by path in the environment directory."""
    files: dict[str, str | bytes] = {APP_FILE: json.dumps({"format": FORMAT, **app.model_dump()}, indent=2) + "\n"}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, data in seed.items():
            if DROPPED_NAMES.isdisjoint(path.lower().split("/")):
                files[f"{SEED_DIRECTORY}/{path}"] = data
            else:
                archive.writestr(zipfile.ZipInfo(path), data)
    if archive.namelist():
        files[SEED_ARCHIVE] = buffer.getvalue()
    return files


def read_app(directory: Path) -> App:
    """Return the `app.json` of an environment directory. Raises `ReaError` if it is unreadable or invalid."""
    file = directory / APP_FILE
    try:
        fields = json.loads(file.read_bytes())
    except OSError as error:
        raise ReaError(f"{file}: {error.strerror}; export the bundle again") from None
    except (ValueError, RecursionError) as error:
        raise ReaError(f"{file}: not valid JSON: {error}; export the bundle again") from None
    if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
        raise ReaError(f"{file}: its format is not {FORMAT}; export the bundle again")
    return parse_model(App, fields, file)


def read_seed(directory: Path) -> dict[str, bytes]:
    """Return the contents of the seed files of an environment directory, by path under the home."""
    root = directory / SEED_DIRECTORY
    seed = {str(file.relative_to(root)): file.read_bytes() for file in root.rglob("*") if file.is_file()}
    if (directory / SEED_ARCHIVE).exists():
        with zipfile.ZipFile(directory / SEED_ARCHIVE) as archive:
            seed |= {path: archive.read(path) for path in archive.namelist()}
    return seed
