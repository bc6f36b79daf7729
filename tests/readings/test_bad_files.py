import io
import json
import random
import re
import zipfile

import pytest

from pytest_rea.views.limits import Unreadable
from tests.readings.files import DATA, content, read_as, readings_for, zipped

SAMPLES = pytest.mark.parametrize("path", sorted((DATA / "first").iterdir()), ids=lambda path: path.name)
VALUE = re.compile(rb'(?<==")[^"]*(?=")|(?<=\n)[-\d.]+(?=\r?\n)')


def spoiled(data, chance):
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        return zipped({name: spoiled(archive.read(name), chance) for name in archive.namelist()})
    odd = [b"", b"-1", b"x", b"nan", b"999999999999"]
    return VALUE.sub(lambda match: chance.choice(odd) if chance.random() < 0.005 else match[0], data)


@pytest.mark.parametrize("data", [b"", b"notes", b"<svg", b"PK\x03\x04", zipped({"a": "b"})])
def test_other_files_have_no_reading(data):
    assert readings_for("a.xlsx", data) == []
    with pytest.raises(Unreadable):
        read_as("spreadsheet/3", "a.xlsx", data)


def test_the_wrong_reading_names_the_right_one():
    with pytest.raises(Unreadable, match="it has the document/3 reading, not the spreadsheet/3 reading"):
        read_as("spreadsheet/3", "rules.xlsx", content(DATA / "first/rules.docx"))


@SAMPLES
def test_a_file_cut_short_is_unreadable(path):
    data = content(path)
    with pytest.raises(Unreadable):
        read_as(readings_for(path.name, data)[0], path.name, data[: len(data) // 2])


@SAMPLES
def test_odd_values_give_plain_json_or_a_message(path):
    data, chance = content(path), random.Random(0)
    for name in readings_for(path.name, data) * 4:
        try:
            outcome = read_as(name, path.name, spoiled(data, chance))
        except Unreadable as error:
            outcome = str(error)
        assert outcome
        assert json.loads(json.dumps(outcome, allow_nan=False)) == outcome
