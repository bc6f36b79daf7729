import random
import subprocess
from pathlib import Path

import pytest

from pytest_rea.desktop.seeding import dconf_database
from pytest_rea.readings.data.settings.defaults import defaults_in
from pytest_rea.views.limits import Unreadable
from tests.readings.files import read, read_as

CASE = Path(__file__).parents[2] / "data/recordings/work/settings"
SCHEMA = """<schemalist><schema id="a.b" path="/a/b/">
<key name="size" type="u"><range min="1" max="9"/><default>3</default></key>
<key name="pairs" type="a(ss)"><default>[('x', 'y')]</default></key>
</schema><schema id="anywhere"><key name="size" type="u"><default>3</default></key></schema></schemalist>"""


def database_of(state):
    return (CASE / state / ".config/dconf/user").read_bytes()


def test_an_unset_key_has_its_default():
    desktop = read(database_of("seed"))["org"]["gnome"]["desktop"]
    assert desktop["interface"]["clock-show-weekday"] is False
    assert desktop["session"]["idle-delay"] == 180
    assert desktop["input-sources"]["sources"] == [["xkb", "gb"], ["xkb", "pt"]]
    assert read(database_of("end")) == read(database_of("right/reset-to-default"))
    assert read(database_of("end")) == read(database_of("right/toggled-back"))


def test_keys_whose_default_is_unknown_are_listed():
    assert read(database_of("seed"))["unknown_defaults"] == ["/org/gnome/control-center/last-panel"]


def test_a_damaged_database_is_refused_or_read_and_never_crashes():
    chance, refused = random.Random(1), 0
    for _ in range(150):
        data = bytearray(database_of("seed"))
        for _ in range(4):
            data[chance.randrange(8, len(data))] = chance.randrange(256)
        try:
            read_as("settings", "user", bytes(data))
        except Unreadable:
            refused += 1
    assert refused > 30
    with pytest.raises(Unreadable, match="damaged"):
        read_as("settings", "user", b"GVariant cut")


@pytest.mark.desktop
def test_values_of_every_type_read_as_dconf_wrote_them(require_programs):
    require_programs("dconf")
    long = "é" * 200
    values = {
        "(byte 1, 'a', int64 -2, ['b', ''], 0.5)": [1, "a", -2, ["b", ""], 0.5],
        "[(int16 1, true), (2, false)]": [[1, True], [2, False]],
        f"{{'k': <uint32 7>, 'l': <['{long}']>}}": {"k": 7, "l": [long]},
        "(@mi 4, @ms 'x', @ms nothing, @as [], ())": [4, "x", None, [], []],
        "uint32 7": "uint32 7",
        "7": 7,
    }
    keys = "".join(f"k{number}={text}\n" for number, text in enumerate(values))
    reading = read(dconf_database(f"[app]\n{keys}[app/k5]\ninner=1\n[org/gnome/desktop/session]\nidle-delay=600\n"))
    assert list(reading["app"].values()) == [*list(values.values())[:-1], {"": 7, "inner": 1}]
    # Written without its uint32, it has no effect.
    assert reading["org"]["gnome"]["desktop"]["session"]["idle-delay"] == 300


@pytest.mark.desktop
def test_the_table_is_made_from_compiled_schemas(require_programs, tmp_path):
    require_programs("glib-compile-schemas")
    (tmp_path / "a.gschema.xml").write_text(SCHEMA)
    (tmp_path / "a.gschema.override").write_text("[a.b]\nsize=5\n")
    subprocess.run(["glib-compile-schemas", tmp_path], check=True)
    assert defaults_in((tmp_path / "gschemas.compiled").read_bytes()) == {
        "/a/b/size": ("u", 5),
        "/a/b/pairs": ("a(ss)", [["x", "y"]]),
    }
