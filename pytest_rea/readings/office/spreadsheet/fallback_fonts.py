"""Fonts that a machine chose, and not an author.

Calc keeps one font for Western text, one for East Asian and one for complex scripts such as Arabic or Thai, and an
xlsx file has room for one. Where a cell's font lacks the script, Calc saves the name of one that is installed.
"""

import re

# Hebrew to Mongolian, and the East Asian blocks with their punctuation.
OTHER_SCRIPTS = "\u0590-\u18af\u2e80-\ud7ff\uf900-\ufaff\ufb1d-\ufdff\ufe70-\uffef\U00020000-\U0003ffff"
HAS_OTHER_SCRIPT = re.compile(f"[{OTHER_SCRIPTS}]")
# A cell's own font is the one for its first letter or digit.
OPENS_IN_OTHER_SCRIPT = re.compile(rf"[\W_]*[{OTHER_SCRIPTS}]")
# What Calc falls back on under Debian, without Noto's fonts and with them.
FALLBACK_FONTS = frozenset({"DejaVu Sans", "Noto Sans CJK SC", "Noto Sans Devanagari"})
