import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    # Packed bytes hold the time, and xdist's workers must all collect the same ids.
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def cache_directory(tmp_path_factory):
    """Keep the tests out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REA_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def default_pytest_options():
    """Keep this run's options, such as --rea-strict, out of the pytest processes that tests start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTEST_ADDOPTS", raising=False)
        yield


@pytest.fixture(scope="session")
def missing():
    """Skip for want of something that is not installed. CI installs everything, so there it is a failure."""

    def report(reason):
        (pytest.fail if os.environ.get("REA_REQUIRE_PROGRAMS") else pytest.skip)(reason)

    return report


@pytest.fixture(scope="session")
def require_programs(missing):
    def require(*programs):
        if absent := [program for program in programs if shutil.which(program) is None]:
            missing(f"not installed: {', '.join(absent)}")

    return require
