"""An Office equation on one line, with its structure: `{7}^{3}` is not `{7}/{3}`."""

from pytest_rea.readings.markup import Node, all_text, attributes, find_all, local

FORMS = {"f": "{}/{}", "sSup": "{}^{}", "sSub": "{}_{}", "sSubSup": "{}_{}^{}"}
SEQUENCES = frozenset({"oMathPara", "oMath", "e", "num", "den", "sub", "sup", "deg", "lim", "fName", "r", "ins", "m"})
# The properties that choose a sign, each with the value that goes without saying.
SIGNS = {"chr": "∫", "begChr": "(", "endChr": ")", "sepChr": "|", "type": "bar", "pos": "bot"}


def linear(node: Node) -> str:
    tag = local(node.tag)
    if tag == "t":
        return "".join(all_text(node).split())
    parts = [linear(child) for child in find_all(node, "*") if not local(child.tag).endswith(("Pr", "del"))]
    if tag in SEQUENCES:
        return "".join(parts)
    if not parts:
        return ""
    braced = ["{" + part + "}" for part in parts]
    chosen = [(local(found.tag), attributes(found).get("val", "")) for found in find_all(node, f"{tag}Pr/*")]
    signs = "".join(f"[{name}={value}]" for name, value in sorted(chosen) if SIGNS.get(name, value) != value)
    if tag in FORMS and not signs and len(parts) == FORMS[tag].count("{}"):
        return FORMS[tag].format(*braced)
    return f"\\{tag}{signs}{''.join(braced)}"
