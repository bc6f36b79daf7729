import mailbox
from email.message import EmailMessage

import pytest

from tests.readings.files import read, read_as, readings_for

FROM_LINE = b"From - Thu Jan 22 07:04:52 2026\n"


def letter(encoding="8bit", text="Café at 10:30\n\nFrom here we walk.", picture=b"\x89PNG", **headers):
    message = EmailMessage()
    usual = {"From": "Zoë Hart <Zoe@post.example>", "To": "b@x.example, a@x.example", "Subject": "Thé " * 30}
    for name, value in (usual | {"Date": "Thu, 22 Jan 2026 08:04:52 +0100"} | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(text, cte=encoding)
    message.add_attachment(picture, "image", "png", filename="vué.png")
    return message


def test_a_message_reads_as_it_is_shown():
    [mail] = read(bytes(letter()), "a.eml")["messages"]
    assert len(mail["attachments"][0].pop("digest")) == 16
    assert mail == {
        "subject": ("Thé " * 30).strip(),
        "from": [{"address": "zoe@post.example", "name": "Zoë Hart"}],
        "to": [{"address": "a@x.example"}, {"address": "b@x.example"}],
        "date": "2026-01-22T07:04:52Z",
        "read": False,
        "text": "Café at 10:30\n\nFrom here we walk.",
        "attachments": [{"name": "vué.png", "type": "image/png"}],
    }


def test_every_store_gives_the_same_message_and_marks(tmp_path):
    stored = mailbox.mboxMessage(letter())
    stored.set_flags("ROF")
    box = mailbox.mbox(tmp_path / "Inbox")
    box.add(stored)
    box.close()
    in_maildir = mailbox.MaildirMessage(letter("base64"))
    in_maildir.set_subdir("cur")
    in_maildir.set_flags("FS")
    mailbox.Maildir(tmp_path / "Maildir").add(in_maildir)
    marked, deleted = (bytes(letter("quoted-printable", X_Mozilla_Status=bits)) for bits in ("0005", "0009"))
    reading = read(tmp_path / "Inbox")
    assert reading["messages"][0].items() >= {"read": True, "flagged": True}.items()
    assert read(*(tmp_path / "Maildir/cur").iterdir()) == reading
    assert read((FROM_LINE + marked + FROM_LINE + deleted).replace(b"\n", b"\r\n")) == reading


@pytest.mark.parametrize(
    "change",
    [{"text": "Tea"}, {"picture": b"other"}, {"Cc": "c@x"}, {"X_Priority": "1"}, {"X_Keywords": "a"}, {"Status": "R"}],
)
def test_each_part_shows(change):
    assert read(bytes(letter(**change)), "a.eml") != read(bytes(letter()), "a.eml")


def test_broken_headers_are_kept_as_they_are():
    data = b"Subject: =?nope?b?*?= \xe9\nDate: soon\nTo: <<\nContent-Type: text/plain; charset=nope\n\n\xff"
    [mail] = read(data, "a.eml")["messages"]
    assert (mail["date"], mail["text"], mail["subject"][-1]) == ("soon", "ÿ", "é")


def test_an_emptied_mailbox_can_be_read_and_prose_is_no_mail():
    assert read_as("mail/2", "Inbox", b"") == {"messages": []}
    assert "mail/2" not in readings_for("a.txt", b"From the harbour\nNote: go north\n")
