"""One message as its reader shows it, whatever its encodings and MIME boundaries."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime

from pytest_rea.readings.data.mail.flowed import unwrap_flowed
from pytest_rea.readings.normalization import Json, digest, present

Mail = Json
ADDRESS_HEADERS = ("from", "to", "cc", "bcc", "reply-to")
# Read by name elsewhere, or written by whichever program last stored the message.
OMITTED = re.compile(
    r"subject|date|message-id|(?:x-)?status|lines|mime-version|content-.*|user-agent|x-mailer|fcc"
    r"|x-(?:uid|uidl|imapbase|keywords|label|account-key|identity-key|mozilla-.*|evolution.*)"
)
ENCODED_WORDS = re.compile(r"=\?[^?\s]++\?[bqBQ]\?[^?]*+\?=(?:\s*=\?[^?\s]++\?[bqBQ]\?[^?]*+\?=)*")
BODY_KEYS = {"text/plain": "text", "text/html": "html"}


def decode_bytes(data: bytes, charset: str | None) -> str:
    for encoding in (charset or "utf-8", "utf-8"):
        with suppress(LookupError, ValueError):
            return data.decode(encoding)
    return data.decode("latin-1")


def decode_words(words: re.Match[str]) -> str:
    try:
        pieces = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(piece if isinstance(piece, str) else decode_bytes(piece, charset) for piece, charset in pieces)


def decode_header_text(value: str) -> str:
    return " ".join(ENCODED_WORDS.sub(decode_words, value).split())


def read_headers(message: Message) -> dict[str, list[str]]:
    headers: dict[str, list[str]] = {}
    for name, value in message.raw_items():
        # The parser keeps bytes past ASCII as surrogates.
        text = decode_bytes(value.encode("utf-8", "surrogateescape"), None)
        headers.setdefault(name.lower(), []).append(" ".join(text.split()))
    return headers


def parse_addresses(values: list[str]) -> list[Json]:
    """Parse the address lists `values`. One that cannot be parsed is kept verbatim."""
    pairs = [pair for pair in getaddresses(values) if any(pair)] or [("", value) for value in values if value]
    people = [present(address=address.lower(), name=decode_header_text(name)) for name, address in pairs]
    return sorted(people, key=lambda person: person.get("address", ""))


def normalize_date(date: str) -> str:
    try:
        timestamp = parsedate_to_datetime(date)
        return timestamp.replace(tzinfo=timestamp.tzinfo or UTC).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    except ValueError, OverflowError:
        return date


def iterate_leaf_parts(part: Message) -> Iterator[Message]:
    """Yield the leaf parts of `part`. An embedded message is a leaf."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for inner in list_inner_parts(part):
            yield from iterate_leaf_parts(inner)
    else:
        yield part


def list_inner_parts(part: Message) -> list[Message]:
    return [inner for inner in part.get_payload() if isinstance(inner, Message)]


def read_part_bytes(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def read_part_text(part: Message) -> str:
    return decode_bytes(read_part_bytes(part), part.get_content_charset()).replace("\r\n", "\n").rstrip()


def get_body_text(part: Message) -> str:
    """Return the text of a body part as a mail program shows it, without soft line breaks."""
    text = read_part_text(part)
    if part.get_content_type() != "text/plain" or str(part.get_param("format")).lower() != "flowed":
        return text
    return unwrap_flowed(text, deletes_space=str(part.get_param("delsp")).lower() == "yes")


def read_attachment(part: Message) -> Json:
    described = present(name=decode_header_text(part.get_filename() or ""), type=part.get_content_type())
    if part.is_multipart():
        return described | {"messages": list(map(read_content, list_inner_parts(part)))}
    data = (
        read_part_text(part).encode(errors="replace")
        if part.get_content_maintype() == "text"
        else read_part_bytes(part)
    )
    return described | {"digest": digest(data)}


def read_content(message: Message) -> Mail:
    headers = read_headers(message)
    mail = present(
        subject=decode_header_text(" ".join(headers.get("subject", ()))),
        **{name.replace("-", "_"): parse_addresses(headers.pop(name, [])) for name in ADDRESS_HEADERS},
        date=", ".join(map(normalize_date, headers.get("date", ()))),
        message_id=" ".join(headers.get("message-id", ())),
    )
    bodies: dict[str, list[str]] = {}
    attachments = []
    for part in iterate_leaf_parts(message):
        key = BODY_KEYS.get(part.get_content_type())
        if key and not part.get_filename() and part.get_content_disposition() != "attachment":
            bodies.setdefault(key, []).append(get_body_text(part))
        else:
            attachments.append(read_attachment(part))
    others = {
        name: "\n".join(map(decode_header_text, held)) for name, held in headers.items() if not OMITTED.fullmatch(name)
    }
    return mail | present(
        **{key: "\n".join(texts) for key, texts in bodies.items()},
        attachments=sorted(attachments, key=lambda attached: attached.get("name", "")),
        headers=others,
    )
