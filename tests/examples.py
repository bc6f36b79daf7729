"""The example tasks that a test may loop over."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "example_tasks"
# The benchmark-style examples, which are also cases of a set of recordings. Their documents take long to read.
LARGE_EXAMPLES = {link.resolve() for link in ROOT.glob("tests/data/recordings/*/*") if link.is_symlink()}
SMALL_EXAMPLES = sorted(task.parent for task in EXAMPLES.glob("*/task.json") if task.parent not in LARGE_EXAMPLES)
