"""Drafts on the formats that no recording has: each case is a prompt, and a home for each state and attempt."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from pytest_rea import draft, export, open_case
from pytest_rea.bundles.verifier import load_verifier, prove_verifier, verifier_rows, verifier_source
from pytest_rea.captures.capture import attempts_in
from pytest_rea.readings.data.settings.defaults import TABLE
from pytest_rea.views.files import FolderFiles
from tests.readings.data_formats.test_bookmarks import roots
from tests.readings.data_formats.test_mail import FROM_LINE, letter
from tests.readings.files import DATA, content
from tests.recordings.score import RECORDINGS, load_prompt, recording_alone, with_task


def on_file(path, **states):
    return {state: {path: data} for state, data in states.items()}


def editor_settings(size, comment="// Large for the projector\n", gap=" "):
    return f'{{\n{comment}"editor.fontSize":{gap}{size},\n"files.autoSave": "off"\n}}\n'


def preferences(page, stamp, spelling=1):
    values = {"app.update.lastUpdateTime": stamp, "browser.startup.homepage": page, "layout.spellcheck": spelling}
    return "".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in values.items())


def bar(*titles, first_id=5):
    links = enumerate(titles, first_id)
    return roots([{"type": "url", "id": str(n), "name": t, "url": f"https://{t.lower()}.example/"} for n, t in links])


def places(script):
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(content(DATA / "places.sqlite.gz"))
        database.executescript(script)
        return database.serialize()


def message(subject, **headers):
    return bytes(letter(AuditedFile=subject, text=f"About {subject}", **headers))


def mbox(*subjects, opened=()):
    return b"".join(FROM_LINE + message(s, Status="RO" if s in opened else "O") + b"\n" for s in subjects)


def maildir(run, inbox, bills, marks="S"):
    """Mail that is filed gets a name of that moment."""
    names = {"Gas bill": 1, "Picnic": 2, "Water bill": 3, "Old bill": 4}
    files = {f"Mail/Inbox/cur/170000000{names[s]}.M1P1.host:2,S": message(s) for s in inbox}
    files["Mail/Bills/cur/1700000004.M1P1.host:2,S"] = message("Old bill")
    return files | {f"Mail/Bills/cur/180000000{run}.R{n}.host:2,{marks}": message(s) for n, s in enumerate(bills)}


RENAME = "update moz_bookmarks set title = 'Coffee' where title = 'Beans';"
BILLS = ["Gas bill", "Water bill"]
CASES = {
    "Set the font size to 18.": on_file(
        "Project/settings.json",
        seed=editor_settings(14),
        end=editor_settings(18),
        right_spaced=editor_settings(18, gap="   "),
        wrong_stripped=editor_settings(18, comment=""),
        wrong_size=editor_settings(16),
    ),
    "Delete the comment in settings.json.": on_file(
        "Project/settings.json",
        seed=editor_settings(14),
        end=editor_settings(14, comment=""),
        right_spaced=editor_settings(14, comment="\n"),
        wrong_size=editor_settings(16, comment=""),
    ),
    "Make https://tides.example/ the home page.": on_file(
        ".mozilla/profile/prefs.js",
        seed=preferences("about:home", 1790000000),
        resaved=preferences("about:home", 1790000100),
        end=preferences("https://tides.example/", 1790000200),
        right_later=preferences("https://tides.example/", 1790000300),
        wrong_page=preferences("https://tide.example/", 1790000300),
        wrong_collateral=preferences("https://tides.example/", 1790000300, spelling=0),
    ),
    'Bookmark https://tides.example/ as "Tides", at the end of the bookmarks bar.': on_file(
        ".config/browser/Default/Bookmarks",
        seed=bar("Kiln", "Beans"),
        end=bar("Kiln", "Beans", "Tides"),
        right_ids=bar("Kiln", "Beans", "Tides", first_id=9),
        wrong_first=bar("Tides", "Kiln", "Beans"),
        wrong_lost=bar("Kiln", "Tides"),
    ),
    'Rename the bookmark Beans to "Coffee".': on_file(
        ".mozilla/profile/places.sqlite",
        seed=places(""),
        end=places(RENAME),
        right_visited=places(RENAME + "insert into moz_historyvisits(place_id) values (1);"),
        wrong_keyword=places(RENAME + "delete from moz_keywords;"),
    ),
    "Clear my history.": on_file(
        ".mozilla/profile/places.sqlite",
        seed=places("insert into moz_historyvisits(place_id) values (1), (2);"),
        end=places(""),
        right_vacuumed=places("vacuum"),
        wrong_partial=places("insert into moz_historyvisits(place_id) values (1);"),
    ),
    "Empty the Trash.": on_file(
        "Mail/Trash", seed=mbox("Offer", "Prize"), end=b"", right_line=b"\n", wrong_partial=mbox("Prize")
    ),
    "Delete the Offer message.": on_file(
        "Mail/Inbox",
        seed=mbox("Offer", "Prize"),
        end=mbox("Prize"),
        right_opened=mbox("Prize", opened=["Prize"]),
        wrong_other=mbox("Offer"),
    ),
    "Mark the Offer message as read.": on_file(
        "Mail/Inbox",
        seed=mbox("Offer", "Prize"),
        end=mbox("Offer", "Prize", opened=["Offer"]),
        wrong_both=mbox("Offer", "Prize", opened=["Offer", "Prize"]),
    ),
    "Add the comment '# checked in May' above the ramp line.": on_file(
        "Documents/kiln.ini",
        seed="[kiln]\npeak=1\nramp=2\n",
        end="[kiln]\npeak=1\n# checked in May\nramp=2\n",
        right_spaced="[kiln]\npeak=1\n\n# checked in May\nramp = 2\n",
        wrong_place="[kiln]\n# checked in May\npeak=1\nramp=2\n",
    ),
    "Set hold to 20.": on_file(
        "Documents/kiln.ini",
        seed="[kiln]\npeak=1\n# minutes\nramp=2\n",
        end="[kiln]\npeak=1\n# minutes\nramp=2\nhold=20\n",
        right_rewritten="[kiln]\n# minutes\nhold=20\nramp=2\npeak=1\n",
        wrong_twice="[kiln]\nhold=5\npeak=1\n# minutes\nramp=2\nhold=20\n",
    ),
    "Move the gas and water bills from Inbox to Bills.": {
        "seed": maildir(0, ["Picnic", *BILLS], []),
        "end": maildir(1, ["Picnic"], BILLS),
        "right_later": maildir(2, ["Picnic"], BILLS[::-1]),
        "wrong_copied": maildir(2, ["Picnic", *BILLS], BILLS),
        "wrong_deleted": maildir(2, ["Picnic"], BILLS[:1]),
        "wrong_twice": maildir(2, ["Picnic"], [*BILLS, "Gas bill"]),
        "wrong_trashed": maildir(2, ["Picnic"], BILLS, marks="ST"),
        "wrong_collateral": maildir(2, [], BILLS),
    },
}


def write_capture(folder, states):
    for state, files in states.items():
        for path, data in files.items():
            file = folder / state.replace("_", "/") / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data.encode() if isinstance(data, str) else data)
    (folder / "capture.json").write_text(json.dumps({"format": "pytest-rea.capture/1"}))


@pytest.mark.parametrize("prompt", CASES)
def test_a_draft_and_its_bundles_verifier_grade_every_attempt_rightly(prompt, tmp_path):
    folder = tmp_path / "capture"
    write_capture(folder, CASES[prompt])
    with recording_alone(folder) as case:
        case = with_task(case, draft(case, "edit", prompt).task)
        assert case.validate().passed
        (tmp_path / "verify.py").write_text(verifier_source(case, "app"))
        verifier = load_verifier(tmp_path / "verify.py")
        for attempt in attempts_in(folder):
            assert not case.misgrading(attempt)
            rows = verifier_rows(verifier, case, FolderFiles(attempt.home), case.capture.host)
            assert all(row["result"] for row in rows) == attempt.is_right, (attempt.name, rows)


def test_a_bundle_reads_dconf_with_the_defaults_that_it_carries(tmp_path):
    recorded = RECORDINGS / "work/settings"
    folder = shutil.copytree(recorded, tmp_path / "capture")
    manifest = json.loads((folder / "capture.json").read_bytes())
    manifest["application"]["window_class"] = "Settings"
    (folder / "capture.json").write_text(json.dumps(manifest))
    drafted = draft(open_case(folder), "edit", load_prompt(folder))
    assert any("no default is known for /org/gnome/control-center/last-panel" in note for note in drafted.notes)
    case = with_task(open_case(folder), drafted.task)
    bundle = export(case, tmp_path / "bundle").directory
    prove_verifier(case, bundle)
    [table] = bundle.glob("envs/*/pytest_rea/readings/data/settings/defaults.json")
    assert table.read_bytes() == TABLE.read_bytes()


def test_a_bundle_reads_markup_in_a_windows_encoding(tmp_path):
    folder = tmp_path / "capture"
    for state, word in (("seed", "noon"), ("end", "two")):
        (folder / state / "Site").mkdir(parents=True)
        (folder / state / "Site/a.html").write_bytes(f"<p>Café crème at {word}<br>".encode("windows-1252"))
    application = {"title": "Mousepad", "package": "mousepad", "command": ["mousepad"], "window_class": "Mousepad"}
    manifest = {"format": "pytest-rea.capture/1", "application": application, "documents": ["Site/a.html"]}
    (folder / "capture.json").write_text(json.dumps(manifest | {"state_paths": []}))
    case = with_task(open_case(folder), draft(open_case(folder), "edit", "Change noon to two.").task)
    assert case.task.checks[0]["reading"] == "html"
    bundle = export(case, tmp_path / "bundle").directory
    prove_verifier(case, bundle)
    [requirements] = bundle.glob("envs/*/requirements.txt")
    pinned = {line.partition("==")[0] for line in requirements.read_text().splitlines()}
    assert pinned >= {"cssselect2", "markdown-it-py", "pysubs2", "python-dateutil", "tinycss2", "turbohtml"}
