"""Local stand-ins for the images `python:VERSION-slim-bookworm`, made without a registry.

Each is a minimal Debian 12 with conda-forge's build of that Python. It fetches packages as this machine does.
"""

import ast
import ssl
import subprocess
import sys
from pathlib import Path

from tests.images.buildah import buildah, run_command

DEBIAN_IMAGE = "localhost/debian-minimal:12"
PYTHON_PREFIX = "/opt/conda-python"
CERTIFICATES = "/etc/machine-certificates.crt"
APT_SETTINGS = ("Acquire::http", "Acquire::https", "Acquire::Check-Valid-Until", "Acquire::Check-Date")
PIP_SETTINGS = ("index-url", "proxy", "trusted-host", "default-timeout")
EXCLUDED_SHARE_DIRECTORIES = ("doc", "info", "locale", "man")
# The packages and the PATH that the official image has beside its interpreter's libraries.
OFFICIAL_PACKAGES = "ca-certificates,netbase,tzdata"
OFFICIAL_PATH = "/usr/local/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def read_output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def list_apt_sources():
    listed = read_output("apt-get", "indextargets", "--format", "deb $(REPO_URI) $(RELEASE) main", "Origin: Debian")
    return sorted(set(listed.splitlines()))


def format_apt_settings():
    settings = read_output("apt-config", "dump", "--no-empty", *APT_SETTINGS)
    return settings + f'Acquire::https::CaInfo "{CERTIFICATES}";\n'


def format_pip_settings():
    """Return a pip.conf with those of this machine's settings that name none of its files."""
    settings = {"cert": CERTIFICATES}
    for line in read_output(Path(sys.base_prefix, "bin/python3"), "-m", "pip", "config", "list").splitlines():
        key, _, value = line.partition("=")
        name = key.rpartition(".")[2]
        if name in PIP_SETTINGS:
            settings[name] = ast.literal_eval(value)
    return "[global]\n" + "".join(f"{name} = {value}\n" for name, value in settings.items())


def has_image(name):
    return name in buildah("images", "--format={{.Name}}:{{.Tag}}").split()


def create_debian_image(temporary_directory):
    archive = temporary_directory / "root.tar"
    options = ["--quiet", "--variant=minbase", f"--include={OFFICIAL_PACKAGES}"]
    options += [f"--dpkgopt=path-exclude=/usr/share/{name}/*/*" for name in EXCLUDED_SHARE_DIRECTORIES]
    read_output("mmdebstrap", *options, "bookworm", archive, *list_apt_sources())
    container = buildah("from", "scratch")
    buildah("add", container, archive, "/")
    settings_files = {"/etc/apt/apt.conf.d/99machine": format_apt_settings(), "/etc/pip.conf": format_pip_settings()}
    for path, text in settings_files.items():
        (temporary_directory / "settings").write_text(text)
        buildah("copy", "--chmod=644", container, temporary_directory / "settings", path)
    buildah("copy", "--chmod=644", container, Path(ssl.get_default_verify_paths().cafile).resolve(), CERTIFICATES)
    buildah("config", f"--env=PATH={OFFICIAL_PATH}", container)
    # Many base images have such an account.
    read_output(*run_command(container, ["useradd", "--uid", "1000", "user"], {}))
    buildah("commit", "--quiet", "--rm", container, DEBIAN_IMAGE)
    archive.unlink()


def ensure_base_image(python_version, temporary_directory):
    """Create the stand-in for `python_version`, such as "3.14", unless the image store has it."""
    name = f"docker.io/library/python:{python_version}-slim-bookworm"
    if has_image(name):
        return
    if not has_image(DEBIAN_IMAGE):
        create_debian_image(temporary_directory)
    prefix = temporary_directory / "python"
    options = ["--yes", "--quiet", "--always-copy", "--prefix", prefix, "--relocate-prefix", PYTHON_PREFIX]
    read_output("micromamba", "create", *options, "--channel", "conda-forge", f"python={python_version}")
    container = buildah("from", "--pull-never", DEBIAN_IMAGE)
    # Outside /usr/local, so that conda-forge's shared libraries do not replace Debian's for the applications.
    buildah("copy", container, prefix, PYTHON_PREFIX)
    for program in ("python", "python3"):
        read_output(
            *run_command(container, ["ln", "-s", f"{PYTHON_PREFIX}/bin/python3", f"/usr/local/bin/{program}"], {})
        )
    buildah("commit", "--quiet", "--rm", container, name)
