"""Opening a capture directory. The built-in formats register through the same hook as a plugin's."""

from pathlib import Path

from pytest_rea.captures.capture import Capture, Recording
from pytest_rea.captures.discovery import (
    CAPTURE_FILE,
    DEFAULT_CHECKPOINTS,
    PLAIN_FORMAT,
    REA_OPERATION,
    is_directory,
    is_variant,
    path_exists,
)
from pytest_rea.captures.json_files import read_json
from pytest_rea.captures.manifest import Manifest
from pytest_rea.captures.plain import PlainRecording
from pytest_rea.captures.variants import VariantRecording
from pytest_rea.errors import ReaError
from pytest_rea.hooks import hookimpl, hooks
from pytest_rea.models import parse_model


@hookimpl(trylast=True)
def rea_read_capture(folder: Path) -> Recording | None:
    if is_variant(folder):
        return VariantRecording(folder)
    file = folder / CAPTURE_FILE
    if not path_exists(file):
        if not any(is_directory(folder / name) for name in DEFAULT_CHECKPOINTS):
            return None
        return PlainRecording(folder, parse_model(Manifest, {"format": PLAIN_FORMAT}, file))
    fields = read_json(file)
    if not isinstance(fields, dict):
        raise ReaError(f"{file}: must hold a JSON object")
    if "operation" not in fields:
        return PlainRecording(folder, parse_model(Manifest, fields, file))
    if fields["operation"] != REA_OPERATION:
        raise ReaError(f"{file}: this is REA's evidence of {fields['operation']!r}, not of {REA_OPERATION!r}")
    from pytest_rea.captures.rea_format import EvidenceRecording
    from pytest_rea.captures.rea_models import Envelope

    return EvidenceRecording(folder, parse_model(Envelope, fields, file))


def load_seed_capture(directory: Path, seed_checkpoint: str | None) -> Capture:
    """Return the capture in `directory`. A plain one needs only its seed, and by default starts a desktop."""
    file = directory / CAPTURE_FILE
    fields = read_json(file) if path_exists(file) else {"format": PLAIN_FORMAT}
    if not isinstance(fields, dict) or fields.get("format") != PLAIN_FORMAT or not directory.is_dir():
        return load_capture(directory, seed_checkpoint)
    manifest = parse_model(Manifest, fields, file)
    seed_name = seed_checkpoint or manifest.checkpoints[0]
    layouts = {name: layout for name, layout in manifest.layouts.items() if name == seed_name}
    is_desktop = manifest.desktop or not (manifest.application and manifest.application.command)
    manifest = manifest.model_copy(update={"checkpoints": [seed_name], "layouts": layouts, "desktop": is_desktop})
    return Capture(directory, PlainRecording(directory, manifest), None, None)


def load_capture(folder: str | Path, seed_checkpoint: str | None = None, end_checkpoint: str | None = None) -> Capture:
    """Open the capture in the directory `folder`, to compare the two named checkpoints.

    Raises:
        ReaError: The directory holds no capture, or the capture is unreadable or invalid.
    """
    directory = Path(folder)
    try:
        if not is_directory(directory):
            raise ReaError(f"{directory}: {'not a' if path_exists(directory) else 'no such'} directory")
        recording = hooks(__name__).rea_read_capture(folder=directory)
    except OSError as error:
        raise ReaError(f"{directory}: the capture cannot be read: {error}") from None
    if recording is None:
        raise ReaError(f"{directory}: no capture here: it needs seed/ and end/, or a {CAPTURE_FILE}")
    return Capture(directory, recording, seed_checkpoint, end_checkpoint)
