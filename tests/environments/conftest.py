from tests.bundles.conftest import make_capture, protocol, refusing_url  # noqa: F401
from tests.desktop.conftest import desktop, scratch  # noqa: F401
