from tests.bundles.conftest import desktop, export_example, protocol  # noqa: F401
from tests.desktop.conftest import scratch  # noqa: F401
