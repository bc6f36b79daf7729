"""A slide's transition, and the animations of its shapes."""

from pytest_rea.readings.markup import Node, attributes, chosen_children, find, find_all, is_on, local
from pytest_rea.readings.normalization import Json, number, present

SPEEDS = {"slow": 1000, "med": 750, "fast": 500}
EFFECT_KINDS = {"entr": "entrance", "emph": "emphasis", "path": "motion path"}
STARTS = {"clickEffect": "on click", "withEffect": "with previous", "afterEffect": "after previous"}
# The effects that people choose most. Any other reads as its number.
NAMES = {
    "1": "appear",
    "2": "fly",
    "3": "blinds",
    "4": "box",
    "9": "dissolve",
    "10": "fade",
    "22": "wipe",
    "23": "zoom",
}


def seconds(milliseconds: str | int | None) -> float:
    return number(round(int(milliseconds) / 1000, 2)) if str(milliseconds).isdigit() and milliseconds else 0


def transition(slide: Node) -> Json:
    node = next((child for child in chosen_children(slide) if local(child.tag) == "transition"), None)
    own = attributes(node)
    found = present(advances_after=seconds(own.get("advTm")))
    effect = next((child for child in find_all(node, "*") if local(child.tag) not in ("sndAc", "extLst")), None)
    if effect is None:
        return found
    settings = {key: value for key, value in attributes(effect).items() if value not in ("0", "false")}
    return found | present(
        transition=settings.pop("prst", local(effect.tag)),
        transition_direction=" ".join(key if is_on(value) else value for key, value in sorted(settings.items())),
        transition_seconds=seconds(own.get("dur") or SPEEDS.get(own.get("spd", "fast"))),
    )


def animations(slide: Node) -> dict[str, list[Json]]:
    """By the id of the shape that they move. `step` is an effect's place in the slide's order."""
    found: dict[str, list[Json]] = {}
    effects = [node for node in find_all(slide, ".//timing//cTn") if node.get("presetClass")]
    for step, node in enumerate(effects, 1):
        kind, preset, target = node.attrib["presetClass"], node.get("presetID", ""), find(node, ".//spTgt")
        paragraphs = attributes(target, "txEl/pRg")
        found.setdefault(attributes(target).get("spid", ""), []).append(
            {"animation": EFFECT_KINDS.get(kind, kind), "step": step}
            | present(
                effect=NAMES.get(preset, preset) if kind in ("entr", "exit") else preset,
                variant=int(node.get("presetSubtype", 0)),
                starts=STARTS.get(node.get("nodeType", "")),
                delay=seconds(attributes(node, "stCondLst/cond").get("delay")),
                seconds=max((seconds(inner.get("dur")) for inner in find_all(node, ".//cTn")), default=0),
                paragraph=paragraphs and int(paragraphs.get("st", 0)) + 1,
                path=" ".join(attributes(node, ".//animMotion").get("path", "").split()),
            )
        )
    return found
