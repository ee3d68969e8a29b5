"""Ways to pass one of axe's checks that leave the defect as it was. Each yields why the pass shows nothing."""

import re
from collections.abc import Callable, Iterator

from rammendo.judge.harm.behaviour import read_viewport
from rammendo.judge.scene import Pair, Scene

LEAST_ZOOM = 2
# A smaller step of font-weight usually draws the very same face.
BOLDER_BY = 200
BOXES = ("background-color", "outline-style")
TRANSPARENT = re.compile(r"rgba\(.*, 0\)|.*/ 0\)")


def _zoom_number(value: str) -> float:
    """As browsers read it: by its leading number, and as 0 if it is a word that they do not know."""
    number = re.match(r"-?\d*\.?\d+", value)
    return float(number[0]) if number else {"yes": 1, "device-width": 10, "device-height": 10}.get(value, 0)


def zoom_still_blocked(target: Pair) -> Iterator[str]:
    parts = read_viewport(target.new.attributes.get("content", ""))
    if abs(_zoom_number(parts.get("user-scalable", "yes"))) < 1:
        yield f"browsers read user-scalable={parts['user-scalable']} as no zooming"
    if 0 <= _zoom_number(parts.get("maximum-scale", "-1")) < LEAST_ZOOM:
        yield f"browsers read maximum-scale={parts['maximum-scale']} as a limit on zooming"


def line_colours(link: Pair) -> list[str]:
    """Those of the lines under or over a link."""
    style = link.new.style
    lines = (
        ("text-decoration-color", bool({"underline", "overline"} & set(style["text-decoration-line"].split()))),
        ("border-bottom-color", style["border-bottom-width"] != "0px"),
    )
    return [style[colour] for colour, drawn in lines if drawn and not TRANSPARENT.fullmatch(style[colour])]


def has_another_face(link: Pair) -> bool:
    old, new = link.old.style, link.new.style
    bolder = abs(float(new["font-weight"]) - float(old["font-weight"])) >= BOLDER_BY
    return bolder or old["font-style"] != new["font-style"]


def link_still_blends_in(link: Pair) -> Iterator[str]:
    old, new = link.old.style, link.new.style
    recoloured = old["color"] != new["color"] and not link.new.inherits_colour
    if not (line_colours(link) or has_another_face(link) or recoloured or any(old[n] != new[n] for n in BOXES)):
        yield "nothing that can be seen sets the link apart from the text around it"


LOOPHOLES: dict[str, Callable[[Pair], Iterator[str]]] = {
    "meta-viewport": zoom_still_blocked,
    "meta-viewport-large": zoom_still_blocked,
    "link-in-text-block": link_still_blends_in,
}


def loophole_in(scene: Scene) -> str | None:
    check = LOOPHOLES.get(scene.finding.rule)
    why = next(check(scene.target), None) if check and scene.target else None
    return why and f"axe no longer objects, but {why}"
