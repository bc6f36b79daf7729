"""The `seed` argument of `reset`, which selects one of a task's variants."""

from collections import deque
from collections.abc import Sequence
from numbers import Integral
from statistics import mode

from pytest_rea.errors import ReaError

STRIDE_HISTORY_LENGTH = 8


def validate_seed(seed: object, name: str = "seed") -> int | None:
    """Return `seed` as an `int` or None. NumPy's integers are accepted, and any other value raises `ReaError`."""
    if seed is None:
        return None
    if isinstance(seed, bool) or not isinstance(seed, Integral) or int(seed) < 0:
        raise ReaError(f"{name} must be None or an integer of at least 0, not {seed!r}")
    return int(seed)


def expand_seeds(seed: int | Sequence[int | None] | None, count: int) -> list[int | None]:
    """Return `count` seeds: those of a list, or consecutive ones from an integer. Raises `ReaError` if invalid."""
    if isinstance(seed, list | tuple):
        if len(seed) != count:
            raise ReaError(f"seed must have one entry for each of the {count} episodes, not {len(seed)}")
        return [validate_seed(entry) for entry in seed]
    first_seed = validate_seed(seed)
    if first_seed is None:
        return [None] * count
    return list(range(first_seed, first_seed + count))


class SeedPredictor:
    """Predicts the next seed from the most frequent of the recent strides, which is 1 until there are any.

    A loop that repeats each seed for a group of rollouts is therefore mispredicted only once per group.
    """

    def __init__(self) -> None:
        self._last_seed: int | None = None
        self._strides: deque[int] = deque(maxlen=STRIDE_HISTORY_LENGTH)

    def record_seed(self, seed: int | None) -> None:
        if seed is not None and self._last_seed is not None:
            # `mode` returns the first of equally frequent values, so the latest stride wins a tie.
            self._strides.appendleft(seed - self._last_seed)
        self._last_seed = seed

    def predict_seed(self) -> int | None:
        """Return the likely next seed, which may be negative. It is None after a reset without a seed."""
        if self._last_seed is None:
            return None
        return self._last_seed + mode(self._strides or [1])
