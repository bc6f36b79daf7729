"""Number formats as Excel-style codes, and the dates that they make of numbers."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne

from pytest_rea.readings.markup import Node, all_text, attributes, find_all, local
from pytest_rea.readings.office.opendocument.package import Styles

EPOCH_1900, EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
SECONDS_IN_DAY = 86_400
MARCH_1900, LAST_SERIAL = 61, 2_957_000
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d)?|-?\d{2,9}:\d\d:\d\d", re.ASCII)
LITERAL = r'"[^"]*"|\\.|_.|\*.'
CODE_TOKEN = re.compile(rf"{LITERAL}|\[\$([^\]-]*+)[^\]]*+\]?|.")
SECTION_TOKEN = re.compile(rf"{LITERAL}|\[[^\]]*+\]?|.", re.DOTALL)
CONDITION = re.compile(r"\[(<>|[<>]=?|=) *(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\]")
COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
# The sections of a code are for positive numbers, negative numbers, zero and text.
TEXT_SECTION_INDEX = 3
NOT_A_DATE_PART = re.compile(rf"{LITERAL}|\[(?![hms]+\])[^\]]*+\]?|general", re.IGNORECASE)
DATE_PARTS = {
    "year": ("yy", "yyyy"),
    "month": ("m", "mm"),
    "day": ("d", "dd"),
    "day-of-week": ("ddd", "dddd"),
    "hours": ("h", "hh"),
    "minutes": ("m", "mm"),
    "seconds": ("s", "ss"),
    "am-pm": ("am/pm", "am/pm"),
    "text-content": ("@", "@"),
}


@lru_cache(maxsize=1024)
def tidy_code(code: str) -> str | None:
    """Without the quoting, capitals and locale marks in which writers differ. None for the general format."""

    def rewrite_hosts(match: re.Match[str]) -> str:
        token = match[0]
        if match[1] is not None:
            return match[1]
        return token.strip('"') if token[0] == '"' else token[1:] if token[0] == "\\" else token.lower()

    tidied = CODE_TOKEN.sub(rewrite_hosts, code)
    # LibreOffice makes up the second of these for any cell that holds a boolean.
    return None if tidied in ("", "general", "TRUE;TRUE;FALSE") else tidied


@lru_cache(maxsize=1024)
def temporal_kind(code: str) -> str | None:
    parts = NOT_A_DATE_PART.sub("", code).lower()
    if "h" in parts or "s" in parts:
        return "date" if "y" in parts or "d" in parts else "time"
    return "date" if re.search("[ymd]", parts) else None


@lru_cache(maxsize=1024)
def split_sections(code: str) -> tuple[str, ...]:
    """Split `code` at each semicolon that is not quoted, escaped or in brackets."""
    sections = [""]
    for token in SECTION_TOKEN.findall(code):
        if token == ";":
            sections.append("")
        else:
            sections[-1] += token
    return tuple(sections)


@lru_cache(maxsize=1024)
def find_text_section(code: str) -> str | None:
    """Return the section of `code` that applies to text, or None if text is displayed as it is."""
    sections = split_sections(code)
    if len(sections) > TEXT_SECTION_INDEX:
        return sections[TEXT_SECTION_INDEX]
    if "@" in SECTION_TOKEN.findall(sections[-1]):
        return sections[-1]
    if len(sections) == 1 and code.lower().endswith("]general"):
        return code[: -len("general")] + "@"
    return None


def render_token(token: str, general_text: str = "") -> str:
    """Return what a token other than a placeholder displays. `general_text` is for `@` and `General`."""
    if token.lower() in ("@", "general"):
        return general_text
    if token[0] == '"':
        return token.strip('"')
    if token[0] in "\\*":
        return token[1:]
    if token[0] == "_":
        return " "
    if token.startswith("[$"):
        return token[2:].removesuffix("]").partition("-")[0]
    return "" if token[0] == "[" else token


def select_section(value: float, code: str) -> tuple[str, float]:
    """Return the section of `code` that applies to `value`, and `value` without a sign that the section supplies."""
    sections = split_sections(code)[:TEXT_SECTION_INDEX]
    if len(sections) > 1 and "@" in SECTION_TOKEN.findall(sections[-1]):
        sections = sections[:-1]
    conditions = [parse_condition(section) for section in sections]
    if not any(conditions):
        if value < 0 and len(sections) > 1:
            return sections[1], -value
        return sections[2] if value == 0 and len(sections) > 2 else sections[0], value
    for index, (section, condition) in enumerate(zip(sections, conditions, strict=True)):
        if condition is None and index < len(sections) - 1:
            condition = (">", 0) if index == 0 else ("<", 0)
        if condition is None:
            return section, value
        operator, threshold = condition
        if COMPARISONS[operator](value, threshold):
            is_for_negatives = operator.startswith("<") and operator != "<>" and threshold <= 0
            return section, abs(value) if is_for_negatives else value
    return "General", value


@lru_cache(maxsize=1024)
def parse_condition(section: str) -> tuple[str, float] | None:
    """Return the operator and the threshold of a condition such as `[>=100]`."""
    for token in SECTION_TOKEN.findall(section):
        if match := CONDITION.fullmatch(token):
            return match[1], float(match[2])
    return None


def date_text(timestamp: datetime) -> str:
    return (timestamp + timedelta(seconds=0.5)).isoformat(timespec="seconds").removesuffix("T00:00:00")


def time_text(seconds: float) -> str:
    minutes, second = divmod(round(abs(seconds)), 60)
    return f"{'-' * (seconds < 0)}{minutes // 60:02}:{minutes % 60:02}:{second:02}"


def shown_value(serial: float, code: str, epoch: datetime) -> float | str:
    kind = temporal_kind(code)
    if kind is None or not -600_000 < serial < LAST_SERIAL:
        return serial
    if kind == "time":
        return time_text(serial * SECONDS_IN_DAY)
    if epoch == EPOCH_1900 and 1 <= serial < MARCH_1900:
        # The 1900 date system counts a 29 February in that year.
        day = date_text(epoch + timedelta(days=serial + 1))
        return day.replace("1900-03-01", "1900-02-29")
    return date_text(epoch + timedelta(days=serial))


def serial_of(text: str, epoch: datetime) -> float | None:
    """The number behind a date or a time as `shown_value` spells it."""
    if not TIMESTAMP.fullmatch(text):
        return None
    if "-" not in text[1:]:
        hours, minutes, seconds = map(int, text.lstrip("-").split(":"))
        days = (hours * 3600 + minutes * 60 + seconds) / SECONDS_IN_DAY
        return -days if text.startswith("-") else days
    try:
        days = (datetime.fromisoformat(text) - epoch) / timedelta(days=1)
    except ValueError:
        return None
    return days - 1 if epoch == EPOCH_1900 and 2 <= days < MARCH_1900 else days


def open_document_code(styles: Styles, name: str) -> str | None:
    node = styles.node("number", name)
    sections = [styles.node("number", attributes(rule).get("apply-style-name", "")) for rule in find_all(node, "map")]
    code = ";".join("".join(map(open_document_part, find_all(section, "*"))) for section in [*sections, node])
    return None if code in ("", "general") else code


def open_document_part(node: Node) -> str:
    tag, own = local(node.tag), attributes(node)
    if tag in DATE_PARTS:
        return "mm" * (own.get("textual") == "true") + DATE_PARTS[tag][own.get("style") == "long"]
    if tag == "text-properties":
        return f"[{own['color']}]".replace("#ff0000", "red") if "color" in own else ""
    if tag == "fraction":
        return "# ?/?"
    if tag not in ("number", "scientific-number"):
        return all_text(node)
    if "decimal-places" not in own and "grouping" not in own:
        return "general"
    places = min(int(own.get("decimal-places", 0)), 99)
    decimals = ("0" * min(int(own.get("min-decimal-places", places)), places)).ljust(places, "#")
    whole = ("0" * min(int(own.get("min-integer-digits", 0)), 99)).rjust(1, "#")
    if own.get("grouping") == "true":
        whole = f"{whole[:-3] or '#'},{whole[-3:].rjust(3, '#')}"
    return whole + f".{decimals}" * bool(decimals) + "e+00" * (tag == "scientific-number")
