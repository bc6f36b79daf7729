"""A Harbor environment without Docker, run by Harbor's own Python. Bubblewrap supplies the image's paths."""

import asyncio
import os
import shlex
import shutil
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

IMAGE_DIRECTORIES = ("srv/rea", "opt/rea", "logs", "tests", "solution")


class HostEnvironment(BaseEnvironment):
    @staticmethod
    def type():
        return "rea-host"

    @property
    def capabilities(self):
        return EnvironmentCapabilities()

    def _validate_definition(self):
        assert (self.environment_dir / "Dockerfile").is_file()

    def inside(self, path):
        return self.root / str(path).lstrip("/")

    async def start(self, force_build):
        self.root = Path(tempfile.mkdtemp(prefix="rea-harbor-"))
        for directory in (*IMAGE_DIRECTORIES, "opt/rea/bin", "logs/agent", "logs/verifier", "logs/artifacts", "tmp"):
            self.inside(directory).mkdir(parents=True, exist_ok=True)
        await self.upload_dir(self.environment_dir, "/srv/rea")
        python = self.inside("/opt/rea/bin/python")
        python.write_text(f'#!/bin/sh\nexec {shlex.quote(os.environ["IMAGE_PYTHON"])} "$@"\n')
        python.chmod(0o755)

    async def stop(self, delete):
        with suppress(OSError):
            os.kill(int(self.inside("tmp/rea-server/pid").read_text()), signal.SIGTERM)
        shutil.rmtree(self.root, ignore_errors=True)

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self.inside(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self.inside(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copy(self.inside(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self.inside(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        replaced = {directory.partition("/")[0] for directory in IMAGE_DIRECTORIES}
        shared = [path for path in Path("/").iterdir() if path.name not in replaced]
        shared += [path for parent in ("/opt", "/srv") for path in Path(parent).glob("*")]
        binds = [("--dev-bind", path, path) for path in shared if path.is_dir()]
        binds += [("--bind", self.inside(directory), f"/{directory}") for directory in IMAGE_DIRECTORIES]
        process = await asyncio.create_subprocess_exec(
            *("bwrap", *(word for bind in binds for word in bind), "--chdir", cwd or "/srv/rea", "bash", "-c", command),
            env=os.environ | (env or {}) | {"TMPDIR": str(self.inside("tmp"))},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        stdout, stderr = await process.communicate()
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=process.returncode)
