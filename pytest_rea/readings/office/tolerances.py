"""How far the lengths in a document or a slide may differ between two attempts at the same edit.

A dialog that shows hundredths of an inch changes a typed length by up to 0.72 pt, so 8 cm is stored as 7.976 cm.
"""

# The lengths that readings round to whole points.
GEOMETRY_TOLERANCES = dict.fromkeys(("/**/x", "/**/y", "/**/width", "/**/height", "/**/widths/*"), 1)
TEXT_TOLERANCES = {
    # Readings round these to half points. A larger tolerance would equate a margin of 2.5 cm with one of an inch.
    "/**/format/*indent": 0.5,
    "/**/format/space_*": 0.5,
    "/**/format/line_height": 0.5,
    "/**/format/tabs/*": 0.5,
    # Letter spacing is rounded to tenths of a point, and a style dialog moves it by a twentieth.
    "/**/spacing": 0.15,
}
TOLERANCES = GEOMETRY_TOLERANCES | TEXT_TOLERANCES | {"/**/least_height": 1, "/**/crop/*": 1, "/**/padding": 1}
# LibreOffice replaces the line widths of a theme with its own, and keeps two stops of a gradient.
CONVERSION_TOLERANCES = {"/**/line_width": 0.25, "/**/shapes/[fill^=gradient]/fill": 4}
