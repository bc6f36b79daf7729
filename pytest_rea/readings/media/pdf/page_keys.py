"""The order of the keys of a page's reading."""

from pytest_rea.readings.normalization import Json

# The others follow in the order in which they are read.
LEADING_KEYS = ("heading", "width", "height", "rotation", "text", "hidden_text")


def merge_page(known: Json, rendered: Json) -> Json:
    """Return a page's reading from the values that need no rendering, and those that do."""
    values = known | rendered
    return {key: values[key] for key in LEADING_KEYS if key in values} | values
