"""The `blender` and `audacity` readings, on files that Blender 3.4, Blender 5.0 and Audacity 3.2 saved."""

import gzip
import sqlite3
import struct
import tarfile
from compression import zstd
from contextlib import closing, suppress
from functools import cache
from random import Random

import pytest

from pytest_rea.readings.media.audacity.binary_xml import parse_binary_xml
from pytest_rea.readings.media.blender import sdna
from pytest_rea.readings.state import FileViews
from pytest_rea.views.files import MemoryFiles
from tests.readings.files import DATA

BLEND_PATH = "Documents/scene.blend"
PROJECT_PATH = "Documents/song.aup3"
VERSIONS = ("3.4", "5.0")


@cache
def load_fixtures() -> dict[str, bytes]:
    fixtures = {}
    for name in ("blender", "audacity"):
        with tarfile.open(DATA / f"{name}.tar.zst", "r|zst") as archive:
            fixtures |= {member.name: archive.extractfile(member).read() for member in archive}
    return fixtures


def get_fixture(name):
    return load_fixtures()[name]


def read_blend(data):
    return FileViews(MemoryFiles({BLEND_PATH: data}))[BLEND_PATH].readings["blender"]


def read_project(data, sidecars=None):
    return FileViews(MemoryFiles({PROJECT_PATH: data} | (sidecars or {})))[PROJECT_PATH].readings["audacity"]


@cache
def read_fixture(name):
    reading = read_blend(get_fixture(name)) if name.endswith(".blend") else read_project(get_fixture(name))
    assert "error" not in reading
    return reading["view"]


def index_by_name(items):
    return {item["name"]: item for item in items}


def execute_sql(tmp_path, name, statement, *parameters):
    path = tmp_path / name
    path.write_bytes(get_fixture(name))
    with closing(sqlite3.connect(path, autocommit=True)) as database:
        database.execute(statement, parameters)
    return path.read_bytes()


def get_document(tmp_path, name):
    (tmp_path / "source.aup3").write_bytes(get_fixture(name))
    with closing(sqlite3.connect(tmp_path / "source.aup3")) as database:
        return database.execute("SELECT dict, doc FROM project").fetchone()


@pytest.mark.parametrize("version", VERSIONS)
def test_blend_ignores_selection_mode_and_order_of_edits(version):
    assert get_fixture(f"{version}-seed.blend") != get_fixture(f"{version}-resaved.blend")
    assert read_fixture(f"{version}-seed.blend") == read_fixture(f"{version}-resaved.blend")
    assert read_fixture(f"{version}-edited.blend") == read_fixture(f"{version}-repeated.blend")


@pytest.mark.parametrize("version", VERSIONS)
def test_blend_shows_each_edit(version):
    content = read_fixture(f"{version}-edited.blend")
    scene, objects = content["scenes"][0], index_by_name(content["objects"])
    assert (scene["fps"], scene["frame_end"], scene["resolution_x"], scene["engine"]) == (30, 120, 640, "CYCLES")
    assert scene["view_layers"][0]["excluded_collections"] == ["Props"]
    assert index_by_name(content["collections"])["Props"]["objects"] == ["Cube", "Cylinder", "Sphere"]
    cube = objects["Cube"]
    assert (cube["rotation"]["z"], cube["scale"]["x"], cube["hide_render"]) == (45, 2, True)
    assert (cube["materials"], objects["Sphere"]["parent"]) == (["Material"], "Cube")
    subdivision, mirror = cube["modifiers"]
    assert (subdivision["settings"]["levels"], mirror["settings"]["mirror_ob"]) == (2, "Sphere")
    assert [mesh["shading"] for mesh in content["meshes"]] == ["flat", "mixed", "smooth"]
    assert (content["lights"][0]["energy"], content["cameras"][0]["focal_length"]) == (2000, 85)
    [material] = content["materials"]
    nodes = material["nodes"]
    assert nodes["BsdfPrincipled"]["inputs"]["Roughness"] == 0.25
    assert nodes["BsdfPrincipled"]["links"] == {"Base Color": "TexImage: Color", "Normal": "NormalMap: Normal"}
    assert nodes["NormalMap"]["links"] == {"Color": "TexImage 2: Color"}
    assert nodes["TexImage 2"]["image"]["path"] == "/home/user/Documents/normal.jpg"


def test_mesh_digest_depends_only_on_geometry():
    seed, edited = (read_fixture(f"3.4-{name}.blend")["meshes"] for name in ("seed", "edited"))
    is_unchanged = [before["geometry"] == after["geometry"] for before, after in zip(seed, edited, strict=True)]
    assert is_unchanged == [False, True, True]
    assert edited == read_fixture("5.0-edited.blend")["meshes"]


def test_compressed_blend_equals_plain_blend():
    data = get_fixture("3.4-seed.blend")
    # Blender writes several frames, and then a seek table in a skippable frame.
    frames = zstd.compress(data[:1000]) + zstd.compress(data[1000:]) + struct.pack("<II", 0x184D2A5E, 0)
    for compressed in (frames, gzip.compress(data, 1)):
        assert read_blend(compressed)["view"] == read_fixture("3.4-seed.blend")
    assert "zstd stream is damaged" in read_blend(frames[:-100])["error"]


def test_truncated_unsupported_or_oversized_blend_is_unreadable(monkeypatch):
    data = get_fixture("3.4-seed.blend")
    assert "truncated" in read_blend(data[: len(data) // 2])["error"]
    assert "little-endian" in read_blend(b"BLENDER-V304" + data[12:])["error"]
    assert "Blender 2.79" in read_blend(b"BLENDER-v279" + data[12:])["error"]
    monkeypatch.setattr(sdna, "MAX_VALUES", 1000)
    assert "more than 1,000 values" in read_blend(data)["error"]
    monkeypatch.setattr(sdna, "FILE_BYTES", 1000)
    assert "decompressed size" in read_blend(zstd.compress(data))["error"]


def test_cyclic_list_is_unreadable():
    data = get_fixture("3.4-seed.blend")
    collections = [block for block in sdna.BlendFile(data).data_blocks.values() if block.get_id() == "GRCollection"]
    first_address = collections[0].get_member("gobject").get_integer("first")
    last_item = bytes(collections[0].get_list("gobject")[-1].data)
    cyclic = data.replace(last_item, struct.pack("<Q", first_address) + last_item[8:])
    assert "has a cycle" in read_blend(cyclic)["error"]


def test_project_ignores_selection_zoom_and_block_boundaries():
    assert read_fixture("seed.aup3") == read_fixture("resaved.aup3")
    assert read_fixture("cut.aup3") == read_fixture("cut_twice.aup3")
    [clip], [later_clip] = (read_fixture(name)["tracks"][0]["clips"] for name in ("cut.aup3", "cut_later.aup3"))
    assert clip["end"] == later_clip["end"] == 2.5
    assert clip["samples"] != later_clip["samples"]


def test_project_shows_rate_mixer_and_trimmed_clips():
    content = read_fixture("stereo.aup3")
    left, right = content["tracks"]
    assert (content["rate"], left["rate"], left["channel"], right["channel"]) == (22050, 8000, "left", "right")
    assert (left["name"], left["gain"], left["pan"], left["mute"]) == ("Café", -6, 0.5, True)
    assert (left["clips"][0]["start"], left["clips"][0]["end"]) == (0.25, 2)


def test_project_is_read_with_its_wal_and_without_its_autosave(tmp_path):
    path = tmp_path / "song.aup3"
    path.write_bytes(get_fixture("seed.aup3"))
    document = get_document(tmp_path, "labels.aup3")
    with closing(sqlite3.connect(path, autocommit=True)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        for table, label_count in (("autosave", 0), ("project", 3)):
            database.execute(f"INSERT OR REPLACE INTO {table} VALUES (1, ?, ?)", document)
            wal = {f"{PROJECT_PATH}-wal": (tmp_path / "song.aup3-wal").read_bytes()}
            tracks = read_project(path.read_bytes(), wal)["view"]["tracks"]
            assert sum(len(track.get("labels", ())) for track in tracks) == label_count


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("DELETE FROM project", "never been saved"),
        ("DELETE FROM sampleblocks", "damaged"),
        ("UPDATE sampleblocks SET samples = x'00'", "numsamples"),
        ("UPDATE project SET doc = substr(doc, 1, 101)", "truncated"),
        ("UPDATE project SET doc = NULL", "not a blob"),
    ],
)
def test_damaged_project_is_unreadable(tmp_path, statement, message):
    assert message in read_project(execute_sql(tmp_path, "seed.aup3", statement))["error"]


@pytest.mark.parametrize(("sample_count", "is_readable"), [(24_000, True), (1 << 40, False)])
def test_silent_block_is_expanded_within_a_limit(tmp_path, sample_count, is_readable):
    _, document = get_document(tmp_path, "seed.aup3")
    # The block id is the last attribute of a waveblock, so an end tag follows it.
    silent = document.replace(struct.pack("<qB", 1, 2), struct.pack("<qB", -sample_count, 2))
    assert silent != document
    reading = read_project(execute_sql(tmp_path, "seed.aup3", "UPDATE project SET doc = ?", silent))
    assert ("error" not in reading) == is_readable


def test_mutated_binary_xml_raises_only_value_errors(tmp_path):
    data, random = b"".join(get_document(tmp_path, "labels.aup3")), Random(1)
    for _ in range(100):
        mutated = bytearray(data)
        mutated[random.randrange(len(data))] = random.randrange(16)
        with suppress(ValueError, LookupError):
            parse_binary_xml(bytes(mutated))


def test_directory_checks_do_not_use_these_readings():
    files = {BLEND_PATH: get_fixture("3.4-seed.blend"), PROJECT_PATH: get_fixture("seed.aup3")}
    entries = list(FileViews(MemoryFiles(files)).values())
    assert [entry.best_reading for entry in entries] == ["blender", "audacity"]
    assert [entry["best_reading"] for entry in entries] == [None, "records/2"]
    assert [entry["format"] for entry in entries] == ["binary", "sqlite"]


def test_draft_of_labels_allows_another_order_and_a_small_offset(drafted, passes):
    prompt = "Add the labels Intro, Verse and Outro at 0, 1 and 2 s."
    case = drafted(prompt, {PROJECT_PATH: get_fixture("seed.aup3")}, {PROJECT_PATH: get_fixture("labels.aup3")})
    assert passes(case, {PROJECT_PATH: get_fixture("labels_reordered.aup3")})
    assert not passes(case, {PROJECT_PATH: get_fixture("labels_moved.aup3")})


def test_draft_of_blend_passes_a_second_run(drafted, passes):
    seed, end = ({BLEND_PATH: get_fixture(f"3.4-{name}.blend")} for name in ("seed", "edited"))
    case = drafted("Edit the scene.", seed, end)
    repeated = get_fixture("3.4-repeated.blend")
    assert passes(case, {BLEND_PATH: repeated})
    assert not passes(case, {BLEND_PATH: repeated.replace(b"brick.jpg", b"stone.jpg")})
