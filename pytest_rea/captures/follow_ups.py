"""The prompts of a task after its first. A bundle's server imports this module, but not `tasks/`."""

from typing import Any, NamedTuple


class FollowUp(NamedTuple):
    """A later prompt. In a task, it has either `checkpoint` or `after_steps`."""

    # The capture's checkpoint at which the previous turn ends and this one starts.
    checkpoint: str | None
    prompt: str
    # The number of steps after which `prompt` interrupts the previous turn, which is then graded with this one.
    after_steps: int | None = None

    def to_fields(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}
