"""How a video's display matrix rotates and flips its frames."""

import struct
from typing import Any, NamedTuple

import av
import numpy as np
from numpy.typing import NDArray


class Orientation(NamedTuple):
    """The steps from a stored frame to the one that is shown, in their order."""

    is_transposed: bool = False
    flips_x: bool = False
    flips_y: bool = False

    def apply(self, planes: NDArray[Any]) -> NDArray[Any]:
        """Return `planes`, whose last two axes are y and x, as they are shown."""
        if self.is_transposed:
            planes = np.swapaxes(planes, -1, -2)
        if self.flips_x:
            planes = np.flip(planes, -1)
        return np.flip(planes, -2) if self.flips_y else planes


def read_orientation(frame: av.VideoFrame) -> Orientation:
    """Return the orientation of `frame`, to the nearest quarter turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Orientation()
    # The matrix takes the point (x, y) to (a x + c y, b x + d y).
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    if abs(b) > abs(a):
        return Orientation(True, c < 0, b < 0)
    return Orientation(False, a < 0, d < 0)
