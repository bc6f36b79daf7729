import os
import shutil
import sysconfig
import tempfile
from pathlib import Path

import pytest

from tests.bundles.conftest import agent_env, export_example, make_capture, offline, refusing_url, short_folder
from tests.images.base import ensure_base_image
from tests.images.buildah import STORE_VARIABLE, buildah

__all__ = ["agent_env", "export_example", "make_capture", "offline", "refusing_url", "short_folder"]

REQUIRED_PROGRAMS = ("buildah", "mmdebstrap", "micromamba", "harbor")


@pytest.fixture(scope="session", autouse=True)
def store(tmp_path_factory):
    """A store that the caller names keeps its layers for the next run. Any other is removed."""
    if absent := [program for program in REQUIRED_PROGRAMS if shutil.which(program) is None]:
        pytest.exit(f"not installed: {', '.join(absent)}", 2)
    if os.geteuid():
        pytest.exit("run this as root: the containers have accounts of their own", 2)
    with tempfile.TemporaryDirectory(prefix="rea-images-") as scratch, pytest.MonkeyPatch.context() as patch:
        patch.setenv(STORE_VARIABLE, str(Path(os.environ.get(STORE_VARIABLE, scratch)).absolute()))
        Path(scratch).chmod(0o755)
        ensure_base_image(sysconfig.get_python_version(), tmp_path_factory.mktemp("base"))
        yield
        buildah("rm", "--all")
