"""A Harbor environment that builds the task's image, and runs each command in one container of it."""

import asyncio
import os
import shutil
from asyncio.subprocess import DEVNULL, PIPE
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

from tests.images.buildah import build, buildah, create_container, inspect_image, remove, run_command


class BuildahEnvironment(BaseEnvironment):
    @staticmethod
    def type():
        return "buildah"

    @property
    def capabilities(self):
        return EnvironmentCapabilities()

    def _validate_definition(self):
        assert (self.environment_dir / "Dockerfile").is_file()

    def inside(self, path):
        return self.root / str(path).lstrip("/")

    async def start(self, force_build):
        image = build(self.environment_dir)
        self.config, self.container = inspect_image(image)["config"], create_container(image)
        self.root = Path(buildah("mount", self.container))
        # As under Docker, Harbor's container only sleeps, and each command joins it.
        sleeping = run_command(self.container, ["sh", "-c", "echo $$; exec sleep infinity"], {})
        self.sleeper = await asyncio.create_subprocess_exec(*sleeping, stdin=DEVNULL, stdout=PIPE)
        self.pid = int(await self.sleeper.stdout.readline())
        await self.exec("install -d -m 777 /logs/agent /logs/verifier /logs/artifacts", user="root")

    async def stop(self, delete):
        remove(self.container)
        await self.sleeper.wait()

    async def upload_file(self, source_path, target_path):
        buildah("copy", self.container, source_path, target_path)

    async def upload_dir(self, source_dir, target_dir):
        buildah("copy", self.container, source_dir, target_dir)

    async def download_file(self, source_path, target_path):
        shutil.copy(self.inside(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self.inside(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        variables = (env or {}) | {"MCP_PORT": os.environ["MCP_PORT"]}
        joining = ["nsenter", f"--target={self.pid}", "--mount", "--uts", "--root", "--wd"]
        joining += ["chroot", f"--userspec={self._resolve_user(user) or self.config['User']}", "/"]
        joining += ["env", "-i", f"--chdir={cwd or self.config['WorkingDir']}", *self.config["Env"]]
        joining += [f"{name}={value}" for name, value in variables.items()]
        words = ["timeout", str(timeout_sec or 0), "bash", "-c", command]
        process = await asyncio.create_subprocess_exec(*joining, *words, stdin=DEVNULL, stdout=PIPE, stderr=PIPE)
        stdout, stderr = await process.communicate()
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=process.returncode)
