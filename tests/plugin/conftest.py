import pytest

# Loaded before pytester notes what is, so that in-process runs share these modules instead of importing them anew.
import pytest_rea.plugin.collector  # noqa: F401


@pytest.fixture
def run(pytester):
    """Run pytest without the items that snapshot drafts, which have tests of their own."""
    return lambda *arguments: pytester.runpytest("-m", "not rea(kind='draft')", "-p", "no:hypothesispytest", *arguments)
