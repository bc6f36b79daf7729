"""Names in a home are UTF-8, as they are in a bundle, whatever the locale of the process that reads them."""

import os


def from_disk(name: str) -> str:
    return name if name.isascii() else os.fsencode(name).decode(errors="surrogateescape")


def on_disk(name: str) -> str:
    return name if name.isascii() else os.fsdecode(name.encode(errors="surrogateescape"))
