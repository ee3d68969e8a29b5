import re

from rammendo.checks import wcag
from rammendo.judge import thresholds
from rammendo.judge.remedies.base import (
    Claim,
    Remedy,
)
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.colour import contrast, rgb_of

LINK_CUES = re.compile(
    r"color|text-decoration(-line|-color|-style|-thickness)?|text-underline-offset|border-bottom.*|font-(weight|style)"
)


def gains_underline(scene: Scene, node: int) -> bool:
    return any((one.name, one.new) == ("text-decoration-line", "underline") for one in scene.of(c.Style, node))


def is_underlined_always(change: c.CueLost, scene: Scene) -> bool:
    """Whether a link that had its line only in some state, such as on hover, has it at rest now."""
    return not change.focus and gains_underline(scene, change.node)


class LinksInText(Remedy):
    """Give links an underline, a bottom border, a bolder or slanted face, or a colour with 3:1 against the text
    around them. The link is photographed before and after: if its pixels are the same, the fix is `cannot_tell`."""

    title = "Links in text"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        match change:
            case c.Declared(name=name):
                return bool(LINK_CUES.fullmatch(name))
            case c.ClassName(styled=styled):
                return styled
            case c.Style(node=node, name=name, new=new) if scene.pair.new[node].tag == "a" and LINK_CUES.fullmatch(
                name
            ):
                if name == "text-decoration-line":
                    return new == "underline"
                lengths = [abs(float(number)) for number in re.findall(r"(-?[\d.]+)px", new)]
                return max(lengths, default=0) <= thresholds.LARGEST_UNDERLINE_PX and (
                    name != "color" or node in scene.failing
                )
            case c.ContrastFell(node=node, new=new, required=required):
                return new >= required and scene.is_inside_failing(node)
            case c.CueLost():
                return is_underlined_always(change, scene)
            case c.Reflow():
                return any(one.name.startswith(("font", "border")) for one in scene.of(c.Style))
        return None

    def why_defect_remains(self, scene: Scene, node: int) -> str | None:
        pair = scene.pair
        changed = {one.name: one.new for one in scene.of(c.Style, node) if not one.state}
        colours = [pair.style(number, "color")[1] or "" for number in (node, pair.above(node)[0])]
        if "color" in changed and contrast(*map(rgb_of, colours)) >= wcag.LOW_CONTRAST:
            return None
        drawn = [pair.rest.redrawn[one.number] for one in pair.after.elements(node) if one.number in pair.rest.redrawn]
        unseen = changed.keys() <= {"color"} or max(drawn, default=1) < thresholds.LEAST_REDRAWN_SHARE
        if unseen or changed.get("text-decoration-line") == "line-through":
            return "nothing that can be seen sets the link apart from the text around it"
        return None
