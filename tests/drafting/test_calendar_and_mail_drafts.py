"""Drafts on calendars and mailboxes compare what a program shows: the dates of a series, and the text of a message."""

import pytest

from pytest_rea import audit_task
from tests.readings.files import read

LONDON_START = "DTSTART;TZID=Europe/London:20260303T190000"


def build_calendar(*lines, start=LONDON_START, trailer=()):
    event = ["BEGIN:VEVENT", "UID:1", "SUMMARY:Choir", start, *lines, "END:VEVENT"]
    return "\r\n".join(["BEGIN:VCALENDAR", *event, *trailer, "END:VCALENDAR", ""])


def read_event(*lines, start=LONDON_START):
    return read(build_calendar(*lines, start=start))["items"][0]


@pytest.mark.parametrize(
    ("recorded", "right", "wrong"),
    [
        (
            "FREQ=WEEKLY;COUNT=8",
            [
                "FREQ=WEEKLY;BYDAY=TU;COUNT=8;WKST=SU",
                "FREQ=WEEKLY;UNTIL=20260421T180000Z",
                "FREQ=WEEKLY;UNTIL=20260421",
                "FREQ=DAILY;INTERVAL=7;UNTIL=20260427T235959Z",
            ],
            [
                "FREQ=WEEKLY",
                "FREQ=WEEKLY;UNTIL=20260421T175959Z",
                "FREQ=WEEKLY;BYDAY=WE;COUNT=8",
                "FREQ=WEEKLY;COUNT=8;UNTIL=20260421",
                "FREQ=WEEKLY;COUNT=8;BYHOUR=20",
                "FREQ=WEEKLY;COUNT=8;INTERVAL=0",
                "FREQ=WEEKLY;COUNT=8\r\nEXDATE;VALUE=DATE:20260310",
                "FREQ=WEEKLY;COUNT=8\r\nRDATE:20260501T180000Z",
                "FREQ=WEEKLY;COUNT=8\r\nRRULE:FREQ=DAILY",
                "FREQ=WEEKLY;COUNT=eight",
                "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30;COUNT=8",
            ],
        ),
        (
            "FREQ=WEEKLY",
            ["FREQ=WEEKLY;BYDAY=TU;WKST=SU", "FREQ=DAILY;BYDAY=TU", "FREQ=DAILY;INTERVAL=7"],
            ["FREQ=DAILY", "FREQ=WEEKLY;COUNT=999", "FREQ=WEEKLY;BYDAY=TU,TH", "FREQ=WEEKLY;INTERVAL=2"],
        ),
        ("FREQ=MONTHLY;BYDAY=1TU", ["FREQ=MONTHLY;BYDAY=TU;BYSETPOS=1"], ["FREQ=MONTHLY", "FREQ=MONTHLY;BYDAY=TU"]),
        (
            "FREQ=YEARLY",
            ["FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=3", "FREQ=MONTHLY;INTERVAL=12"],
            ["FREQ=YEARLY;BYMONTHDAY=3", "FREQ=YEARLY;BYYEARDAY=62"],
        ),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU", [], ["FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU"]),
    ],
)
def test_rules_with_the_same_dates_are_equal(drafted, recorded, right, wrong):
    end = build_calendar(f"RRULE:{recorded}")
    task = drafted("Make Choir repeat.", build_calendar(), end, "Calendars/a.ics")
    task.separates(*([build_calendar(f"RRULE:{rule}") for rule in rules] for rules in (right, wrong)))
    audit = audit_task(task.case)
    assert not audit.survivors, audit.explain()


def test_a_series_may_end_by_its_count_or_by_an_exclusion(drafted):
    seed = build_calendar("RRULE:FREQ=WEEKLY;COUNT=9")
    end = build_calendar("RRULE:FREQ=WEEKLY;COUNT=9", "EXDATE;TZID=Europe/London:20260428T190000")
    task = drafted("Cancel the last Choir.", seed, end, "Calendars/a.ics")
    task.separates([build_calendar("RRULE:FREQ=WEEKLY;COUNT=8")], [end.replace("0428", "0421")])


@pytest.mark.parametrize("rule", ["FREQ=WEEKLY", "FREQ=WEEKLY;COUNT=8", "not a rule"])
def test_a_guard_sees_damage_to_a_series(drafted, rule):
    seed, end = (build_calendar(f"RRULE:{rule}", f"LOCATION:{location}") for location in ("Hall", "Church"))
    task = drafted("Move Choir to the Church.", seed, end, "Calendars/a.ics")
    damaged_rules = ["FREQ=DAILY", f"{rule}\r\nEXDATE:20260310T190000Z", f"{rule}\r\nRDATE:20260311T190000Z"]
    task.separates(wrong=[end.replace(rule, damaged) for damaged in damaged_rules])


@pytest.mark.parametrize(
    ("duration", "end"), [("PT24H", "29T12:00"), ("P1D", "29T11:00"), ("P1DT25H", "30T12:00"), ("PT30M", "28T12:30")]
)
def test_hours_are_exact_and_days_are_nominal(duration, end):
    event = read_event(f"DURATION:{duration}", start="DTSTART;TZID=Europe/London:20260328T120000")
    assert event["dtend"] == f"2026-03-{end}:00Z"


def test_an_all_day_event_lasts_one_day_by_default():
    start = "DTSTART;VALUE=DATE:20260331"
    assert read_event(start=start) == read_event("DTEND;VALUE=DATE:20260401", start=start)
    assert read_event(start=start) != read_event("DTEND;VALUE=DATE:20260402", start=start)


@pytest.mark.parametrize("period_end", ["20260701T130000", "PT1H"])
def test_a_period_has_its_time_zone(period_end):
    event = read_event(f"RDATE;VALUE=PERIOD;TZID=Europe/Paris:20260701T120000/{period_end}")
    assert event["rdate"] == ["2026-07-01T10:00:00Z/2026-07-01T11:00:00Z"]


def test_a_new_event_must_be_importable(drafted):
    dentist = ["BEGIN:VEVENT", "UID:2", "SUMMARY:Dentist", "DTSTART:20260310T110000", "END:VEVENT"]
    end = build_calendar(trailer=dentist)
    task = drafted("Add Dentist on 10 March 2026 at 11:00.", build_calendar(), end, "Calendars/a.ics")
    task.separates(
        [end.replace("UID:2", "UID:3")], [end.replace("UID:2", "UID:1"), build_calendar() + "\r\n".join(dentist)]
    )


def test_a_changed_occurrence_must_keep_the_uid_of_its_series(drafted):
    override = ["BEGIN:VEVENT", "UID:1", "RECURRENCE-ID:20260310T190000Z", "DTSTART:20260311T190000Z", "END:VEVENT"]
    seed, end = build_calendar("RRULE:FREQ=WEEKLY"), build_calendar("RRULE:FREQ=WEEKLY", trailer=override)
    task = drafted("Move the second Choir to Wednesday.", seed, end, "Calendars/a.ics")
    task.separates(wrong=[end.replace("UID:1\r\nREC", "UID:2\r\nREC")])


@pytest.mark.parametrize(
    ("value", "note"), [("a=\r\nb", "ab"), ("a= \r\nb", "ab"), ("a=0D=0A=\r\nb", "a\nb"), ("caf=E9=\r\ns", "caf\\xe9s")]
)
def test_a_quoted_printable_value_may_span_lines(value, note):
    card = f"BEGIN:VCARD\r\nVERSION:2.1\r\nNOTE;ENCODING=QUOTED-PRINTABLE:{value}\r\nEND:VCARD\r\n"
    assert read(card)["items"][0]["note"] == note


def build_message(subject, body="Hello.", time="10:11:07", parameters="", headers=""):
    return (
        f"From - Mon May  4 {time} 2026\nDate: Mon, 4 May 2026 {time} +0100\nSubject: {subject}\n{headers}"
        f"Content-Type: text/plain; charset=UTF-8{parameters}\n\n{body}\n\n"
    )


@pytest.mark.parametrize("recorded_time", ["10:24:07", "10:24:00"])
def test_a_composed_message_may_be_wrapped_and_encoded_in_any_way(drafted, recorded_time):
    seed, text, flowed = build_message("Keys"), "The fee is 240 €.\n> Is it due?\n-- \nAda", "; format=flowed"
    end = seed + build_message("Fee", text, recorded_time)
    task = drafted(f'Write a draft "Fee" with the text "{text}".', seed, end, "Mail/Drafts")
    right = [
        ("The fee \nis 240 €.\n> Is it \n> due?\n-- \nAda", flowed, ""),
        ("The f \nee  \nis 240 €.\n> Is it due?\n-- \nAda", '; Format="Flowed"; DelSp=yes', ""),
        (
            "The fee=20\nis 240 =E2=82=\n=AC.\n> Is it due?\n--=20\nAda",
            flowed,
            "Content-Transfer-Encoding: quoted-printable\n",
        ),
    ]
    wrong = [
        (text.replace("fee ", "fee \n"), "", ""),
        (text.replace("fee ", "fee\n"), flowed, ""),
        (text.replace("fee ", "fee \n"), f"{flowed}; delsp=yes", ""),
    ]
    task.separates(
        *([seed + build_message("Fee", body, "11:02:33", *rest) for body, *rest in cases] for cases in (right, wrong))
    )
    audit = audit_task(task.case)
    assert not audit.survivors, audit.explain()


def test_a_moved_message_keeps_its_date(drafted):
    keys, fee, old = (build_message(subject, time=f"10:1{index}:07") for index, subject in enumerate("ABC"))
    seed, end = {"Mail/Inbox": keys + fee, "Mail/Archive": old}, {"Mail/Inbox": keys, "Mail/Archive": old + fee}
    task = drafted("Move message B to Archive.", seed, end)
    task.separates(wrong=[end | {"Mail/Archive": old + build_message("B", time="12:30:41")}])


def test_a_header_does_not_hide_a_new_message(drafted):
    end = build_message("Keys") + build_message("Fee", time="10:24:07")
    task = drafted('Write a draft "Fee".', build_message("Keys"), end, "Mail/Drafts")
    task.separates(wrong=[end + build_message("Spam", headers="X-IMAP: 1 1\n")])


def test_a_message_composed_in_a_maildir_has_its_own_name_and_date(drafted):
    def build_message(day, text):
        headers = f"To: wren@example.org\nSubject: Fee\nDate: {day} Mar 2026 10:00:00 +0000\nMessage-ID: <{day}@a>\n"
        return {f"Mail/Drafts/cur/17000000{day}.M{day}.host{day}:2,DS": f"{headers}\n{text}\n"}

    seed = build_message(10, "Hello.")
    task = drafted('Draft "It is 240."', seed, seed | build_message(11, "It is 240."))
    right = build_message(12, "It is 240.")
    wrong = [seed | build_message(12, "It is 24."), right, seed | right | build_message(13, "It is 240.")]
    task.separates([seed | right], wrong)
