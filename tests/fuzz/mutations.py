"""Ways to spoil a sound file. Each takes its bytes and a `Random`."""

import io
import os
import re
import zipfile

from tests.grading.support import zipped

# A longer run tries this many times as much.
ROUNDS = int(os.environ.get("REA_FUZZ_ROUNDS", "1"))
# A number, a quoted text, an attribute, a small element, a text between tags, or the rest of a line.
TOKENS = [
    re.compile(pattern)
    for pattern in (
        rb"-?\d[\d.]*",
        rb'(?<==")[^"]*',
        rb' [\w:.-]+="[^"]*"',
        rb"<[\w:]+[^<>]*/>|<([\w:]+)[^<>]*>[^<>]*</\1>",
        rb"(?<=>)[^<>]+",
        rb"(?<=[:=])[^\n<>]+",
    )
]
ODD_TOKENS = [b"", b"0", b"-1", b"x", b"nan", b"1e999", b"0.5", b"9" * 9, b"9" * 30, b"9" * 5000, "²é".encode(), b"../"]
ODD_WORDS = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\1", b"\0\1\0\0"]


def spliced(data, random):
    start, source = random.randrange(len(data)), random.randrange(len(data))
    piece = random.choice([b"", random.randbytes(1), data[source : source + random.randrange(12)]])
    return data[:start] + piece + data[start + random.choice([0, 1, len(piece), 6]) :]


def with_an_odd_word(data, random):
    """In a binary file, a length or an offset."""
    start = random.randrange(min(len(data), random.choice([200, len(data)])))
    return data[:start] + random.choice(ODD_WORDS) + data[start + 4 :]


def with_an_odd_token(data, random):
    tokens = list(random.choice(TOKENS).finditer(data))
    if not tokens:
        return with_an_odd_word(data, random)
    token = random.choice(tokens)
    odd = random.choice([b"", random.choice(ODD_TOKENS), random.choice(ODD_TOKENS), random.choice(tokens)[0]])
    return data[: token.start()] + odd + data[token.end() :]


def stuttered(data, random):
    """A short piece many times over, which shows a parser that backtracks or recurses."""
    start = random.randrange(len(data))
    return data[:start] + data[start : start + random.choice([1, 1, 2, 3, 8])] * 3000 + data[start:]


def spoiled(data, random):
    """In an archive, one of the entries is spoiled: its checksums would stop anything else."""
    if data.startswith(b"PK\3\4") and random.random() < 0.95:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = {name: archive.read(name) for name in archive.namelist()}
        name = random.choices(list(entries), [len(entry) ** 0.5 + 0.01 for entry in entries.values()])[0]
        return zipped(entries | {name: spoiled(entries[name] or b" ", random)}, zipfile.ZIP_STORED)
    weights = [20 if data.startswith(b"<") else 3, 3, 1, 1]
    [mutate] = random.choices([with_an_odd_token, spliced, with_an_odd_word, stuttered], weights)
    for _ in range(1 if mutate is stuttered else random.choice([1, 1, 2, 6])):
        data = mutate(data, random) or b" "
    return data
