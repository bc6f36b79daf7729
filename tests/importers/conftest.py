import pytest

from tests.importers.checkouts import CheckoutBuilder


@pytest.fixture
def checkout(tmp_path):
    return CheckoutBuilder(tmp_path)
