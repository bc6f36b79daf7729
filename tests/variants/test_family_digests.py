"""A family's digest leaves out its variants, or contrasting them would take quadratic time."""

import shutil

from pytest_rea.captures.digests import compute_capture_digest
from tests.examples import EXAMPLES


def test_variants_are_not_hashed_before_their_index_is_written(tmp_path):
    family = shutil.copytree(EXAMPLES / "mousepad-largest-claim", tmp_path / "family")
    expected_digest = compute_capture_digest(family)
    (family / "variants/index.json").unlink()
    assert compute_capture_digest(family) == expected_digest
