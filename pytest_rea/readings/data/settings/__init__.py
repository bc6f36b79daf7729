"""The `settings` reading: a dconf database, in which a key's path is its pointer.

A key that is not set has its default, from a table of Debian 12's GNOME and GTK schemas. The default of any other key
is unknown, so storing that default differs from resetting the key. `unknown_defaults` lists such keys that are set.

Limits: 2,000,000 values.
"""

from importlib import import_module

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.formats import DCONF_MAGIC

UNKNOWN = "no default is known for {}, so a reset key differs from one that is set to its default"
TRAITS = Traits(derived=("/unknown_defaults",), caveats={"/unknown_defaults/*": UNKNOWN}, is_all_content=False)


def read(file: OpenFile) -> object:
    return import_module(f"{__name__}.keys").read(file.data)


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("settings", lambda file: file.data.startswith(DCONF_MAGIC), read, TRAITS)]
