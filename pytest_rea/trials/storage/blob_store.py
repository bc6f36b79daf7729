"""A content-addressed store of the files that runs produced. Two stores are merged by copying one into the other."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from pytest_rea.errors import ReaError
from pytest_rea.models import SHA256_PATTERN, list_field_errors
from pytest_rea.writing import write_whole

STORE_DIRECTORY = "files"


class MissingArtifact(ReaError):
    """A file that a run produced was not stored, or is damaged."""


def compute_sha256(data: bytes) -> str:
    """Return the hexadecimal SHA-256 of `data`, which is its name in a store."""
    return hashlib.sha256(data).hexdigest()


def parse_artifact[Model: BaseModel](model: type[Model], data: bytes, description: str) -> Model:
    """Parse the JSON `data` as `model`.

    Raises:
        MissingArtifact: `data` is invalid. The message starts with `description`.
    """
    try:
        # pydantic's own parser rejects the lone surrogates of a file name that is not UTF-8.
        return model.model_validate(json.loads(data))
    except ValidationError as error:
        raise MissingArtifact(f"{description} is damaged: {list_field_errors(error)[0].message}") from None
    except ValueError, RecursionError:
        raise MissingArtifact(f"{description} is not valid JSON") from None


class BlobStore:
    """The `files/` directory of a results directory."""

    def __init__(self, results_directory: Path) -> None:
        self.directory = results_directory / STORE_DIRECTORY

    def add_blobs(self, blobs: Mapping[str, bytes]) -> None:
        """Write each of `blobs`, which are keyed by digest, that is missing or damaged in the store."""
        for digest, data in blobs.items():
            try:
                self.read_blob(digest)
            except MissingArtifact:
                self.directory.mkdir(parents=True, exist_ok=True)
                file = self.directory / compute_sha256(data)
                # `write_whole` would follow a symbolic link.
                file.unlink(missing_ok=True)
                write_whole(file, data)

    def read_blob(self, digest: str) -> bytes:
        """Return the content whose SHA-256 is `digest`. Raises `MissingArtifact` if it is missing or damaged."""
        file = self.directory / digest
        if not re.fullmatch(SHA256_PATTERN, digest) or not file.is_file():
            raise MissingArtifact(f"{file} is missing; copy a results directory with its {STORE_DIRECTORY}/")
        data = file.read_bytes()
        if compute_sha256(data) != digest:
            raise MissingArtifact(f"{file} is damaged: its name is not its SHA-256")
        return data
