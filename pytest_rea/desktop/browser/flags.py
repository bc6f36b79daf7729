"""The flags that Chromium gets, whether the session, a launcher, a default handler or a terminal starts it."""

import os
from collections.abc import Sequence

# Chromium appends the value to its command line.
FLAGS_VARIABLE = "CHROME_EXTRA_FLAGS"
FLAGS = (
    *("--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen"),
    *("--password-store=basic", "--hide-crash-restore-bubble"),
    # Hides the bars that warn of unsupported flags and missing API keys.
    "--test-type",
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    *("--disable-gpu", "--disable-smooth-scrolling"),
)
RESOLVER_FLAG = "--host-resolver-rules"
LOOPBACK_PATTERNS = ("localhost", "*.localhost", "127.*", "::1")
# Only the Dockerfile of a bundle sets it.
IMAGE_VARIABLE = "REA_ACCOUNT"


def build_browser_variables(command: Sequence[str], loopback_names: Sequence[str], is_confined: bool) -> dict[str, str]:
    """Return the environment variables that configure Chromium in a session.

    Args:
        command: The application's command line. Resolver rules in it replace the default ones.
        loopback_names: The host names of the services. No other name resolves, so that the browser behaves the same
            with and without a network.
        is_confined: Whether the session has a sandbox, in which no process is root.
    """
    flags = list(FLAGS)
    if not any(RESOLVER_FLAG in argument for argument in command):
        rules = [f"MAP {name} 127.0.0.1" for name in loopback_names]
        rules += ["MAP * ~NOTFOUND", *(f"EXCLUDE {pattern}" for pattern in LOOPBACK_PATTERNS)]
        # Chromium removes quotes only from the ends of a flag.
        flags.append(f'"{RESOLVER_FLAG}={",".join(rules)}"')
    # Chromium's own sandbox refuses root, and needs user namespaces, which container engines forbid.
    if not is_confined and (os.geteuid() == 0 or IMAGE_VARIABLE in os.environ):
        flags.append("--no-sandbox")
    return {FLAGS_VARIABLE: " ".join(flags)}
