"""The screen during a run, as an animated WebP that any browser plays."""

import io
import struct
import threading
import time
import uuid
from collections.abc import Callable
from typing import NamedTuple

from PIL import Image, ImageChops

FRAME_SECONDS = 0.5
# A still screen is shown for no longer than this.
MAX_FRAME_SECONDS = 2.0
# Each time that the recording grows by this much, frames are taken half as often.
BYTES_PER_HALVING = 4 << 20
ANIMATED, OVERWRITES = 0x02, 0x02


class Patch(NamedTuple):
    """The part of the screen that changed."""

    seen: float
    box: tuple[int, int, int, int]
    bitstream: bytes


def build_chunk(kind: bytes, payload: bytes) -> bytes:
    return kind + struct.pack("<I", len(payload)) + payload + b"\0" * (len(payload) % 2)


def pack_triples(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


class ScreenRecording:
    """Patches are encoded as they come. Pillow's animation writer would hold every frame, decoded, to the end."""

    def __init__(self, grab: Callable[[], Image.Image | None]) -> None:
        self.name = f"screen-{uuid.uuid4().hex[:12]}.webp"
        self.grab = grab
        self.screen: Image.Image | None = None
        self.patches: list[Patch] = []
        self.size = 0
        self.lock = threading.Lock()
        self.stopped = threading.Event()
        self.thread = threading.Thread(target=self.record, daemon=True)

    def record(self) -> None:
        self.take_frame()
        while not self.stopped.wait(FRAME_SECONDS * 2 ** (self.size // BYTES_PER_HALVING)):
            self.take_frame()

    def stop(self) -> None:
        self.stopped.set()
        self.thread.join()

    def take_frame(self) -> None:
        with self.lock:
            # A display that is gone ends the pictures, not the recording.
            if (grabbed := self.grab()) is None:
                return
            screen = grabbed.convert("RGB")
            changed = ImageChops.difference(screen, self.screen).getbbox() if self.screen else (0, 0, *screen.size)
            self.screen = screen
            if changed:
                # WebP places a frame at even coordinates.
                box = (changed[0] & ~1, changed[1] & ~1, changed[2], changed[3])
                still = io.BytesIO()
                screen.crop(box).save(still, "WEBP", lossless=True, quality=20, method=1)
                self.patches.append(Patch(time.monotonic(), box, still.getvalue()[len(b"RIFFsizeWEBP") :]))
                self.size += still.tell()

    def webp(self) -> bytes:
        """Return the recording so far as an animated WebP, whose last frame is the current screen."""
        self.take_frame()
        patches = list(self.patches)
        width, height = self.screen.size if self.screen else (1, 1)
        chunks = [
            build_chunk(b"VP8X", struct.pack("<I", ANIMATED) + pack_triples(width - 1, height - 1)),
            build_chunk(b"ANIM", bytes(6)),
        ]
        for patch, until in zip(patches, [*(later.seen for later in patches[1:]), float("inf")], strict=False):
            left, top, right, bottom = patch.box
            milliseconds = round(1000 * min(until - patch.seen, MAX_FRAME_SECONDS))
            frame_header = pack_triples(left // 2, top // 2, right - left - 1, bottom - top - 1, milliseconds)
            chunks.append(build_chunk(b"ANMF", frame_header + bytes([OVERWRITES]) + patch.bitstream))
        return build_chunk(b"RIFF", b"WEBP" + b"".join(chunks))
