"""The distance between two strings that contain lengths or colours, such as `72pt right` or `gradient 90 #2e5f99`."""

import math
import re

POINT_LENGTH = re.compile(r"-?[0-9]{1,9}(?:\.[0-9]{1,9})?pt")
COLOUR_WORD = re.compile(r"#[0-9a-f]{6}")
MAX_MEASURED_WORDS = 32


def compute_colour_distance(first: str, second: str) -> int:
    """Return the largest difference between the red, green or blue values of two colours such as `#2e5f99`."""
    return max(abs(one - other) for one, other in zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True))


def compute_word_distance(first: str, second: str) -> float:
    """Return the difference between two lengths or two colours. Other words are equal or infinitely far apart."""
    if POINT_LENGTH.fullmatch(first) and POINT_LENGTH.fullmatch(second):
        return abs(float(first.removesuffix("pt")) - float(second.removesuffix("pt")))
    if COLOUR_WORD.fullmatch(first) and COLOUR_WORD.fullmatch(second):
        return compute_colour_distance(first, second)
    return 0 if first == second else math.inf


def compute_string_distance(first: str, second: str) -> float:
    """Return the largest distance between the corresponding words of two strings.

    The longer string may end with additional colours, which are compared with the last colour of the shorter one.
    """
    shorter, longer = sorted((first.split(" "), second.split(" ")), key=len)
    if len(longer) > MAX_MEASURED_WORDS or (len(shorter) < len(longer) and not COLOUR_WORD.fullmatch(shorter[-1])):
        return math.inf
    padded = shorter + shorter[-1:] * (len(longer) - len(shorter))
    return max(map(compute_word_distance, padded, longer))
