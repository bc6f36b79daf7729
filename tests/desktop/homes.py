import os
from contextlib import contextmanager

from pytest_rea.desktop.live_home import LiveHome


@contextmanager
def open_live_home(directory, inner_path=None, **options):
    descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield LiveHome(descriptor, inner_path or os.path.abspath(directory), **options)  # noqa: PTH100
    finally:
        os.close(descriptor)
