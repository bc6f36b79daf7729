"""The `harbor` target."""

from pytest_rea.bundles.atomic_directory import Contents, prefix_paths
from pytest_rea.bundles.bundle import Bundle
from pytest_rea.bundles.rendering import render
from pytest_rea.bundles.sources import collect_source_files
from pytest_rea.desktop.solution import FILE_NAME
from pytest_rea.errors import ReaError


def build_harbor_files(bundle: Bundle) -> Contents:
    if not (bundle.task and bundle.verifier):
        raise ReaError("Harbor has no bundle without a task; name one with --task")
    files = prefix_paths("environment", bundle.environment_files(shared_with_agent=True)) | {
        "environment/up.sh": render("harbor/up.sh"),
        "instruction.md": render("harbor/instruction.md", bundle=bundle),
        "task.toml": render("harbor/task.toml", bundle=bundle),
        "tests/test.sh": render("harbor/test.sh"),
        "tests/verify.py": bundle.verifier,
        "README.md": render("harbor/README.md", bundle=bundle),
    }
    if bundle.solution:
        player = collect_source_files("pytest_rea.bundles.player", extra="computer")
        files |= prefix_paths("solution", {**player, "solve.sh": render("harbor/solve.sh"), FILE_NAME: bundle.solution})
        # It runs on the image's Python, which has these already.
        del files["solution/requirements.txt"]
    return files
