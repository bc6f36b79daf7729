from tests.bundles.conftest import make_capture, protocol, refusing_url  # noqa: F401
from tests.desktop.conftest import capture_command, desktop, scratch  # noqa: F401
