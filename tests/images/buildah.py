"""Building and starting images with buildah, which needs no engine. Harbor's Python imports this too."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

STORE_VARIABLE = "REA_IMAGE_STORE"


def build_command(*arguments):
    """In a store of its own. `STORAGE_DRIVER=vfs` works on any file system, and copies the image for each layer."""
    store = Path(os.environ[STORE_VARIABLE])
    places = ["--root", store / "layers", "--runroot", store / "run"]
    driver = os.environ.get("STORAGE_DRIVER", "overlay")
    return [str(word) for word in ("buildah", *places, "--storage-driver", driver, *arguments)]


def buildah(*arguments):
    done = subprocess.run(build_command(*arguments), stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"buildah {arguments[0]} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout.strip()


def build(context):
    """Returns the image's id. Layers that were built before are used again."""
    return buildah("build", "--layers", "--isolation", "chroot", "--pull-never", "--quiet", context).splitlines()[-1]


def inspect_image(image):
    return json.loads(buildah("inspect", "--type", "image", image))["OCIv1"]


def create_container(image):
    container = buildah("from", "--pull-never", image)
    # It stays mounted, so that its processes can be known by their root.
    buildah("mount", container)
    return container


def remove(container):
    """Ends the container's processes first, as an engine would."""
    root = Path(buildah("mount", container))
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "root").samefile(root):
                os.kill(int(process.name), signal.SIGKILL)
    buildah("rm", container)


def run_command(container, words, variables, user=None):
    """The container has its own files and accounts, and this machine's network."""
    options = [f"--env={name}={value}" for name, value in variables.items()]
    options += [] if user is None else [f"--user={user}"]
    return build_command("run", "--isolation", "chroot", *options, container, "--", *words)
