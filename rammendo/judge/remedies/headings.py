import re
from collections.abc import Iterator

from rammendo.judge.remedies.base import Claim, Confirm, Remedy
from rammendo.judge.remedies.naming import claim_naming
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.markup import quoted

HEADING = re.compile("h[1-6]")
# Declarations that can keep a heading's look under another tag. Any change that they do make is judged as a style.
KEEPS_LOOK = re.compile(r"font(-\w+)?|line-height|margin(-\w+)*|color|letter-spacing|text-transform")


class Headings(Remedy):
    """Change levels, by the tag or by `aria-level`. That is verified if the headings look as they did and the outline
    keeps its shape: each heading stays under the same one, and equal headings stay equal. Making or unmaking a
    heading, and writing its words, is left to a person."""

    title = "Headings"
    rules = ("heading-order", "empty-heading", "page-has-heading-one", "p-as-heading")
    worded = ("empty-heading", "page-has-heading-one")

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        pair, node = scene.pair, change.node
        roles = [side.role for side in pair.accessible(node)]
        if "heading" in roles:
            words = quoted(pair.tree_of(node).text(node), 40)
            empty = scene.rule == "empty-heading" and node in scene.failing and not pair.before.text(node)
            match change:
                case c.Retagged(old=old, new=new):
                    return all(HEADING.fullmatch(tag) or tag in ("p", "div", "span") for tag in (old, new))
                case (
                    c.Attribute(name="aria-level") | c.AriaState(name="level") | c.Attribute(name="role", new="heading")
                ):
                    return True
                case c.Role(new="heading"):
                    return Confirm(f"{words} is a heading")
                case c.Role(new=None | "paragraph") | c.Exposure(exposed=False) if empty:
                    return Confirm("the empty heading heads nothing")
                case c.Attribute(name="aria-hidden" | "role"):
                    return empty
                case c.Role(new=None | "paragraph") if scene.rule == "heading-order":
                    return Confirm(f"{words} is no heading")
                case c.Added() | c.TextAdded() if scene.rule == "page-has-heading-one":
                    return (
                        pair.is_new(node)
                        and bool(pair.after.text(node))
                        and Confirm(f"{words} is a true heading for the page")
                    )
                case c.Declared(name=name):
                    return bool(KEEPS_LOOK.fullmatch(name))
                case c.ClassName(styled=styled):
                    return styled
        return claim_naming(change, scene) if scene.rule == "empty-heading" else None

    def asserts(self, scene: Scene) -> Iterator[str]:
        pair = scene.pair
        if not any(change.name == "level" for change in scene.of(c.AriaState)):
            return
        (old, old_above), (new, new_above) = _outline(scene, 0), _outline(scene, 1)
        levels: dict[tuple[int | None, int], int] = {}
        for node in (node for node in new if node in old):
            words, above = quoted(pair.after.text(node), 40), new_above[node]
            if above != old_above[node]:
                yield f"the heading {words} belongs under {quoted(pair.after.text(above), 40) if above else 'no other'}"
            elif levels.setdefault((above, old[node]), new[node]) != new[node] or (
                new[node] != old[node] and new[node] != (new[above] + 1 if above else 0)
            ):
                yield f"the heading {words} belongs at level {new[node]}"

    def way_out(self, scene: Scene, node: int) -> str | None:
        if scene.rule == "empty-heading" and (scene.has(c.Role, node) or scene.has(c.Exposure, node)):
            return "the empty element is no longer a heading"
        changed_tag = scene.has(c.Retagged, node) or scene.rule == "p-as-heading"
        return "the element has another role" if changed_tag and scene.has(c.Role, node) else None


def _outline(scene: Scene, side: int) -> tuple[dict[int, int], dict[int, int | None]]:
    """The level of each heading in the page's order, and the heading that it stands under."""
    pair = scene.pair
    announced = ((node, pair.accessible(node)[side]) for node in (pair.old, pair.new)[side])
    levels = {node: int(dict(one.states).get("level", 2)) for node, one in announced if one.role == "heading"}
    above: dict[int, int | None] = {}
    open_headings: list[int] = []
    for node, level in levels.items():
        open_headings = [other for other in open_headings if levels[other] < level]
        above[node] = open_headings[-1] if open_headings else None
        open_headings.append(node)
    return levels, above
