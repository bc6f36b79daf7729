import pytest

from pytest_rea.views.limits import Unreadable
from tests.readings.files import read, read_as, readings_for

SHOP = "BEGIN:VTODO\nUID:{}\nDTSTAMP:2026010{}T100000Z\nSUMMARY:Shop\nEND:VTODO\n"
PAGE = "BEGIN:VTODO\nSUMMARY:Café page\\, new\nRELATED-TO;RELTYPE=PARENT:{}\nEND:VTODO\n"


def calendar(*items):
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(items)}END:VCALENDAR\n".encode()


def test_order_ids_stamps_and_folding_do_not_show():
    first = calendar(SHOP.format("a", 1), PAGE.format("a"))
    second = calendar(PAGE.format("b"), SHOP.format("b", 2)).replace(b"\xc3", b"\xc3\n ").replace(b"\n", b"\r\n")
    items = [{"type": "VTODO", "summary": "Café page, new", "related-to": "Shop"}, {"type": "VTODO", "summary": "Shop"}]
    assert readings_for("a.ics", first) == ["organizer/3"]
    assert read_as("organizer/3", "a.ics", first) == read_as("organizer/3", "a.ics", second) == {"items": items}


def test_a_contact_keeps_its_kinds_of_number():
    card = b"BEGIN:VCARD\nFN:Ann\nitem1.TEL;TYPE=CELL:1\nEMAIL:b@x\nEMAIL:a@x\nEND:VCARD\n"
    assert read_as("organizer/3", "a.vcf", card)["items"] == [
        {
            "type": "VCARD",
            "fn": "Ann",
            "tel": [{"value": "1", "type": "cell"}],
            "email": [{"value": "a@x"}, {"value": "b@x"}],
        }
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (calendar(SHOP)[:-14], "cut short"),
        (calendar("END:VTODO\n"), "out of place"),
        (calendar("BEGIN:X\n" * 50), "out of place"),
        (calendar("words\n"), "no NAME:VALUE"),
        (calendar() + b"X:\xff\n", "another encoding than UTF-8"),
    ],
)
def test_damage_is_named(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_as("organizer/3", "a.ics", data)


def event(lines, zones=""):
    return read(calendar(zones, f"BEGIN:VEVENT\n{lines}\nEND:VEVENT\n"))["items"][0]


def contact(lines):
    return read(f"BEGIN:VCARD\n{lines}\nEND:VCARD\n")["items"][0]


def own_zone(offset, rule="FREQ=YEARLY;BYMONTH=1"):
    part = f"DTSTART:19700101T000000\nRRULE:{rule}\nTZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}"
    return f"BEGIN:VTIMEZONE\nTZID:Ours\nBEGIN:STANDARD\n{part}\nEND:STANDARD\nEND:VTIMEZONE\n"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("DTSTART:20260409T133000Z", "DTSTART;TZID=Europe/London:20260409T143000"),
        ("DTSTART:20260409T133000Z", 'DTSTART;TZID="W. Europe Standard Time":20260409T153000'),
        ("DTSTART:20260409T133000\nDURATION:PT90M", "DTSTART:20260409T133000\nDTEND:20260409T150000"),
        ("DTSTART;VALUE=DATE:20260409\nDURATION:P1D", "DTSTART:20260409\nDTEND:20260410"),
        ("RRULE:FREQ=WEEKLY;BYDAY=MO,TU", "RRULE:BYDAY=TU,MO;INTERVAL=1;FREQ=WEEKLY"),
        ("CATEGORIES:a,b", "CATEGORIES:b\nCATEGORIES:a"),
        ("TRIGGER:-PT1H", "TRIGGER;VALUE=DURATION;RELATED=START:-PT3600S"),
        ("ATTENDEE;CN=Ann:mailto:a@x", 'ATTENDEE;RSVP=FALSE;CN="Ann":MAILTO:a@x\nCLASS:public\nLOCATION:'),
    ],
)
def test_two_spellings_of_an_event_read_equal(one, other):
    assert event(one) == event(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CATEGORIES:a,b", "CATEGORIES:a\\,b"),
        ("DTSTART:20260409T133000Z", "DTSTART:20260409T133000"),
        ("DTSTART;TZID=Nowhere:20260409T133000", "DTSTART:20260409T133000"),
        ("DTSTART:20260409T133000Z\nRRULE:FREQ=DAILY", "DTSTART;TZID=Europe/London:20260409T143000\nRRULE:FREQ=DAILY"),
        ("ATTENDEE;CN=Ann:a@x", "ATTENDEE;CN=ann:a@x"),
        ("COMPLETED:20260409T133000Z", ""),
        ("DTSTART:soon", "DTSTART:later"),
    ],
)
def test_events_that_differ_read_apart(one, other):
    assert event(one) != event(other)


def test_a_files_own_zone_holds_for_that_file_alone():
    start = "DTSTART;TZID=Ours:20260409T120000"
    assert event(start, own_zone("+0100"))["dtstart"] == "2026-04-09T11:00:00Z"
    assert event(start, own_zone("+0300"))["dtstart"] == "2026-04-09T09:00:00Z"
    endless = own_zone("+0100", "FREQ=SECONDLY")
    assert event(start, endless)["dtstart"] == {"value": "2026-04-09T12:00:00", "tzid": "Ours"}


@pytest.mark.parametrize(
    "line", ["TEL;TYPE=voice,work:1", "TEL;TYPE=WORK;TYPE=VOICE:1", "TEL;WORK:1", 'TEL;VALUE=uri;TYPE="work":tel:1']
)
def test_every_version_spells_a_type_alike(line):
    assert contact(line)["tel"] == [{"value": "1", "type": "work"}]


def test_a_contact_has_named_parts_and_labels():
    lines = "N;ENCODING=QUOTED-PRINTABLE:Ma=C3=\n=ABl;Zoe;;;\nADR:;;1\\; Quay;Farrow\nBDAY:1990-04-09\n"
    assert contact(lines + "b.X-ABLabel:Boat\na.TEL:1\nb.TEL:2\na.X-ABLabel:Studio") == {
        "type": "VCARD",
        "n": {"family": "Maël", "given": "Zoe"},
        "adr": [{"street": "1; Quay", "locality": "Farrow"}],
        "bday": "1990-04-09",
        "tel": [{"value": "1", "label": "Studio"}, {"value": "2", "label": "Boat"}],
    }
