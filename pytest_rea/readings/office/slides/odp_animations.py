"""Reads the transition of an OpenDocument slide, and the animations of its shapes."""

import re

from pytest_rea.readings.markup import Node, attributes, find_all
from pytest_rea.readings.normalization import Json, number, present
from pytest_rea.readings.office.opendocument.package import Properties

DURATION = re.compile(r"(?:PT)?(?:(\d+)H)?(?:(\d+)M)?([\d.]+)S", re.IGNORECASE)
SECONDS_BY_SPEED = {"slow": 1, "medium": 0.75, "fast": 0.5}


def parse_seconds(duration: str | None) -> float:
    """Convert a `duration` such as `PT1M30S` or `0.5s` to seconds. Any other value gives 0."""
    match = DURATION.fullmatch(duration or "")
    if not match:
        return 0
    hours, minutes, seconds = match.groups("0")
    return number(round(int(hours) * 3600 + int(minutes) * 60 + float(seconds), 2))


def read_animations(page: Node) -> dict[str, list[Json]]:
    """Return the animations of `page`, by the id of the shape or paragraph that they animate."""
    animations: dict[str, list[Json]] = {}
    nodes = [node for node in find_all(page, "par//*") if "preset-class" in attributes(node)]
    for step, node in enumerate(nodes, 1):
        effect = attributes(node)
        kind = effect["preset-class"]
        descendants = [attributes(descendant) for descendant in node.iter()]
        target_id = next((item["targetElement"] for item in descendants if "targetElement" in item), "")
        animation = {"animation": kind.replace("-", " "), "step": step} | present(
            effect=effect.get("preset-id", "").removeprefix(f"ooo-{kind}-"),
            variant=effect.get("preset-sub-type"),
            starts=effect.get("node-type", "").replace("-", " "),
            delay=parse_seconds(effect.get("begin")),
            seconds=max(parse_seconds(item.get("dur")) for item in descendants),
            path=next((item["path"] for item in descendants if "path" in item), None),
        )
        animations.setdefault(target_id, []).append(animation)
    return animations


def read_transition(page: Node, properties: Properties) -> Json:
    """Return the transition and the automatic advance of `page`, whose style has `properties`."""

    def get_property(name: str) -> str:
        return properties.get(f"drawing-page/{name}", "")

    is_automatic = get_property("transition-type") == "automatic"
    advance = present(advances_after=is_automatic and parse_seconds(get_property("duration")))
    if not get_property("type"):
        return advance
    seconds = parse_seconds(attributes(page, "par/par/transitionFilter").get("dur"))
    return advance | present(
        transition=get_property("type"),
        transition_direction=f"{get_property('subtype')} {get_property('direction')}".strip(),
        transition_seconds=seconds or SECONDS_BY_SPEED.get(get_property("transition-speed") or "medium"),
    )
