"""A plugin that uses each of pytest-rea's hooks."""

import json
import tomllib

from pytest_rea import Application, FolderFiles, Reading, Recording, Traits, hookimpl


@hookimpl
def rea_file_view(source):
    if not source.name.endswith(".toml"):
        return None
    try:
        data = tomllib.loads(source.data.decode())
    except ValueError as error:
        return {"format": "json", "view": None, "error": f"not TOML: {error}"}
    # A view is plain JSON, so dates become text.
    return {"format": "json", "view": json.loads(json.dumps(data, default=str))}


def entries(file):
    return {"entries": [{"name": line.strip()} for line in file.data.decode().splitlines()]}


@hookimpl
def rea_readings():
    traits = Traits(unordered=["/entries/*"])
    return [Reading("tags", lambda file: file.name.endswith(".tags"), entries, traits)]


class BeforeAndAfter(Recording):
    application = Application("Mousepad", "mousepad", ("mousepad",), package="mousepad", window_class="Mousepad")

    def __init__(self, folder):
        self.checkpoints = [(name, FolderFiles(folder / name)) for name in ("before", "after")]

    @property
    def roles(self):
        return {path: "document" for _, files in self.checkpoints for path in files.paths()}

    @property
    def owned_paths(self):
        return sorted(self.roles)


@hookimpl
def rea_read_capture(folder):
    if (folder / "before").is_dir() and (folder / "after").is_dir():
        return BeforeAndAfter(folder)
    return None


@hookimpl
def rea_noise(change):
    return "sync" if change.name == "shelf_etag" else None


def flat(bundle):
    files = {f"image/{path}": content for path, content in bundle.environment_files().items()}
    if bundle.task:
        files |= {"prompt.txt": bundle.task.prompt, "verify.py": bundle.verifier}
    return files


@hookimpl
def rea_export_targets():
    return {"flat": flat}
