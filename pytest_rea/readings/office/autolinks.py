"""Recognizes the links that autocorrect makes of typed web and email addresses."""

import re

from pytest_rea.readings.normalization import Json

# The keys that a link has when nothing but a link style formats it.
AUTOLINK_KEYS = frozenset({"text", "link", "underline", "colour", "occurrence", "offset"})
IMPLIED_SCHEMES = ("", "http://", "https://", "mailto:")
SCHEME_AND_HOST = re.compile(r"(?:\w+://)?[^/]*")


def normalize_address(address: str) -> str:
    """Return `address` with its host in lower case and without a final slash. LibreOffice changes both."""
    return SCHEME_AND_HOST.sub(lambda match: match[0].lower(), address, count=1).removesuffix("/")


def is_autolink(phrase: Json) -> bool:
    """Return whether `phrase` is a link to the address that is its text, with no formatting but that of a link."""
    if not phrase.get("link") or not phrase.keys() <= AUTOLINK_KEYS:
        return False
    target = normalize_address(phrase["link"])
    return any(normalize_address(scheme + phrase["text"]) == target for scheme in IMPLIED_SCHEMES)
