"""What `data/get` says of a home. It needs none of the runner's packages."""

import base64
import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from pytest_rea.captures.roles import is_home_path, is_served
from pytest_rea.errors import ReaError
from pytest_rea.grading.evidence_paths import EVIDENCE_DIRECTORY
from pytest_rea.readings import get_readings
from pytest_rea.readings.options import is_valid_reading_key
from pytest_rea.readings.state import FileViews, serialize_entry
from pytest_rea.views.files import Files, layout_in
from pytest_rea.views.formats import SIDECARS
from pytest_rea.views.limits import LIMITS, Unreadable
from pytest_rea.views.setup_changes import hide_setup_changes

DATA_OBJECTS = "urn:agentenv:data-objects/v1"


class Snapshot:
    """Keeps each file as it was first read, so that a view and its digest come from the same bytes."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.kept: dict[str, bytes | None] = {}

    def paths(self) -> list[str]:
        return self.files.paths()

    def read(self, path: str) -> bytes | None:
        if path not in self.kept:
            self.kept[path] = self.files.read(path)
        return self.kept[path]

    def digest(self, path: str) -> str | None:
        try:
            data = self.kept[path] if path in self.kept else self.files.read(path)
        except Unreadable as error:
            return str(error)
        return None if data is None else hashlib.sha256(data).hexdigest()


class OwnedState:
    """The answers of `data/get` for the files under `owned_paths`, in which `~` stands for every visible path."""

    def __init__(self, owned_paths: Iterable[str], view_limits: str) -> None:
        self.owned_paths = list(owned_paths)
        self.limits = LIMITS[view_limits]
        # For each path, the last entry served and the digests and readings that it was made from.
        self.cached: dict[str, tuple[object, dict[str, Any] | None]] = {}

    def is_owned(self, path: str) -> bool:
        return is_home_path(path) and is_served(path, self.owned_paths)

    def entry(self, snapshot: Snapshot, path: str, readings: list[str] | None) -> dict[str, Any] | None:
        sources = [path + suffix for suffix in ("", *SIDECARS)]
        for source in sources:
            with suppress(Unreadable):
                snapshot.read(source)
        key = (list(map(snapshot.digest, sources)), readings)
        if path not in self.cached or self.cached[path][0] != key:
            file = FileViews(snapshot, self.limits).get(path)
            if file is None:
                return None
            self.cached[path] = (
                key,
                serialize_entry(file, file.readings.list_suitable() if readings is None else readings),
            )
        return self.cached[path][1]

    def validate_request(self, expected: Any) -> dict[str, list[str] | None]:
        if not isinstance(expected, Mapping):
            raise ReaError("files must map each path to a list of readings")
        for path, readings in expected.items():
            if not self.is_owned(path):
                raise ReaError(f"{path!r} is outside the paths that this app owns: {self.owned_paths}")
            if not isinstance(readings, list) or not all(map(is_valid_reading_key, readings)):
                raise ReaError(f"{path!r}: the readings must be a list from {', '.join(get_readings())}")
        return dict(expected)

    def parts(self, files: Files, expected: Any = None, **changes: Any) -> list[dict[str, Any]]:
        """Return the entries in `expected` or, without it, the entry and the bytes of every owned file."""
        files = hide_setup_changes(files)
        snapshot = Snapshot(files)
        owned = [path for path in files.paths() if self.is_owned(path)]
        request = dict.fromkeys(owned) if expected is None else self.validate_request(expected)
        state = {path: entry for path in request if (entry := self.entry(snapshot, path, request[path]))}
        watched = owned + [root + suffix for root in self.owned_paths for suffix in SIDECARS]
        digests = {path: digest for path in watched if (digest := snapshot.digest(path))}
        parts: list[dict[str, Any]] = [
            {
                "kind": "file",
                "file": {"name": path.rpartition("/")[2], "bytes": base64.b64encode(data).decode()},
                "metadata": {DATA_OBJECTS: {"path": path}},
            }
            for path in (state if expected is None else ())
            if (data := snapshot.kept.get(path)) is not None
        ]
        layout = layout_in(files).within([*self.owned_paths, EVIDENCE_DIRECTORY])
        return [*parts, {"kind": "data", "data": {"state": state, "digests": digests, "layout": layout, **changes}}]
