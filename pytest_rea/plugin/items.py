"""The item that every test of a task is. It takes fixtures, and fails with a message rather than a traceback."""

from pathlib import Path
from typing import Any

import pytest

from pytest_rea.errors import ReaderError, ReaError


class TaskItem(pytest.Function):
    # Whether a broken reader ended the test, which is then reported as an error rather than a failure.
    has_reader_error = False

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        # pytest 9.2 splits the [ID] off a node id that --lf has stored, but not off the name of an item that
        # `parametrize` did not create. The two ids would then be unequal, and --lf would run every item.
        self._id = self._id.parse(self.nodeid)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def runtest(self) -> None:
        try:
            super().runtest()
            return
        except (ReaError, OSError) as error:
            message = str(error)
            self.has_reader_error = isinstance(error, ReaderError)
        # Outside the handler, or pytest would print the message twice, as cause and effect.
        self.fail(message)

    def shorten_paths(self, message: str) -> str:
        # Only the capture's own directory is shortened: run from /root, a pointer into XML starts as a path does.
        directory, start = self.path.parent, self.config.invocation_params.dir
        if (shortened := self.path if directory == start else directory).is_relative_to(start):
            message = message.replace(str(shortened), str(shortened.relative_to(start)))
        # A file name that is not UTF-8 could not be sent from an xdist worker.
        return message.encode(errors="backslashreplace").decode()

    def fail(self, message: str) -> None:
        pytest.fail(self.shorten_paths(message), pytrace=False)


class OrphanItem(TaskItem):
    """A task with no capture. It is an error, and one that lets the other tasks run."""

    def setup(self) -> None:
        self.fail(
            f"{self.path}:1: this task has no capture, so nothing can test it; "
            "put seed/ and end/, or REA's capture.json and content/, beside it"
        )
