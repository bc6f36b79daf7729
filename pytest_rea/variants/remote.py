"""Building rows on a Dask cluster. A request contains its family's files, so no shared disk is needed."""

import hashlib
import io
import tarfile
import threading
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import WeakKeyDictionary

from pytest_rea.captures.discovery import SNAPSHOTS, VARIANTS
from pytest_rea.dask_client import DaskClient, WorkerFailure
from pytest_rea.errors import ReaError
from pytest_rea.variants.building import BuildRequest, BuildResult, build_row
from pytest_rea.variants.family import Family

MAX_CACHED_FAMILIES = 4
UNPACKING_LOCK = threading.Lock()


@dataclass(frozen=True)
class PackedFamily:
    """The tar archive of a family's directory, and its first row."""

    name: str
    archive: bytes = field(repr=False)
    recorded_values: tuple[tuple[str, str], ...]


@cache
def compute_source_digest() -> str:
    """Return a digest of this package's modules, any of which may affect a variant."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def pack_family(family: Family) -> PackedFamily:
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz", compresslevel=1, dereference=True) as archive:
        for entry in sorted(family.directory.iterdir()):
            if entry.name not in (VARIANTS, SNAPSHOTS, ".git"):
                archive.add(entry, entry.name)
    return PackedFamily(family.directory.resolve().name, stream.getvalue(), tuple(family.recorded_values.items()))


@lru_cache(MAX_CACHED_FAMILIES)
def unpack_family(packed: PackedFamily) -> tuple[Family, TemporaryDirectory[str]]:
    """Return the family, and its temporary directory, which is removed once nothing refers to it."""
    scratch = TemporaryDirectory(prefix="rea-")
    directory = Path(scratch.name, packed.name)
    with tarfile.open(fileobj=io.BytesIO(packed.archive)) as archive:
        archive.extractall(directory, filter="data")
    return Family(directory, dict(packed.recorded_values)), scratch


def build_on_worker(packed: PackedFamily, request: BuildRequest, digest: str, stop: threading.Event) -> BuildResult:
    if digest != compute_source_digest():
        raise ReaError("it has another version of pytest-rea; install the same one on every machine")
    with UNPACKING_LOCK:
        family, _scratch = unpack_family(packed)
    return build_row(family, request, stop)


class RemoteBuilder(DaskClient):
    def __init__(self, address: str) -> None:
        super().__init__(address)
        self.packed_families: WeakKeyDictionary[Family, PackedFamily] = WeakKeyDictionary()

    def build_row(self, family: Family, request: BuildRequest, stop: threading.Event) -> BuildResult:
        with family.lock:
            if family not in self.packed_families:
                self.packed_families[family] = pack_family(family)
        function = partial(build_on_worker, self.packed_families[family], request, compute_source_digest())
        try:
            outcome = self.call("variant", function, stop)
        except WorkerFailure as failure:
            return BuildResult(reason=str(failure), is_fault=True)
        if outcome is None:
            raise ReaError("the generation was cancelled")
        return outcome[0]
