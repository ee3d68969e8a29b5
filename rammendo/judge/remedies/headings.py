import re
from collections.abc import Iterator

from rammendo.browser.replay.evidence import Accessible
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge.remedies.base import (
    ANOTHER_ROLE,
    Claim,
    Confirm,
    Remedy,
)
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

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        is_heading = any(side.role == "heading" for side in scene.pair.accessible(change.node))
        if is_heading and (claim := _claim_on_heading(change, scene)) is not None:
            return claim
        return claim_naming(change, scene) if has_trait(scene.rule, Trait.EMPTY_ELEMENT) else None

    def asserts(self, scene: Scene) -> Iterator[str]:
        pair = scene.pair
        if not any(change.name == "level" for change in scene.of(c.AriaState)):
            return
        old_levels = _levels({node: pair.accessible(node)[0] for node in pair.old})
        new_levels = _levels({node: pair.accessible(node)[1] for node in pair.new})
        old_parents, new_parents = _parents(old_levels), _parents(new_levels)
        # Headings with one parent and one old level were equals. The first of them shows their new level.
        level_of_equals: dict[tuple[int | None, int], int] = {}
        for node in (node for node in new_levels if node in old_levels):
            words, parent, level = quoted(pair.after.text(node), 40), new_parents[node], new_levels[node]
            if parent != old_parents[node]:
                parent_words = "no other" if parent is None else quoted(pair.after.text(parent), 40)
                yield f"the heading {words} belongs under {parent_words}"
                continue
            stays_equal = level_of_equals.setdefault((parent, old_levels[node]), level) == level
            is_just_below_parent = parent is not None and level == new_levels[parent] + 1
            if not (stays_equal and (level == old_levels[node] or is_just_below_parent)):
                yield f"the heading {words} belongs at level {level}"

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        has_new_role = scene.has(c.Role, node)
        if has_trait(scene.rule, Trait.EMPTY_ELEMENT) and (has_new_role or scene.has(c.Exposure, node)):
            return "the empty element is no longer a heading"
        if has_new_role and (scene.has(c.Retagged, node) or has_trait(scene.rule, Trait.FIXED_BY_ANOTHER_ROLE)):
            return ANOTHER_ROLE
        return None


def _claim_on_heading(change: c.Change, scene: Scene) -> Claim:
    """For a change to an element that was a heading, or is one now."""
    pair, node = scene.pair, change.node
    words = quoted(pair.tree_of(node).text(node), 40)
    was_empty = has_trait(scene.rule, Trait.EMPTY_ELEMENT) and node in scene.failing and not pair.before.text(node)
    match change:
        case c.Retagged(old=old, new=new):
            return all(HEADING.fullmatch(tag) or tag in ("p", "div", "span") for tag in (old, new))
        case c.Attribute(name="aria-level") | c.AriaState(name="level") | c.Attribute(name="role", new="heading"):
            return True
        case c.Role(new="heading"):
            return Confirm(f"{words} is a heading")
        case c.Role(new=None | "paragraph") | c.Exposure(exposed=False) if was_empty:
            return Confirm("the empty heading heads nothing")
        case c.Attribute(name="aria-hidden" | "role"):
            return was_empty
        case c.Role(new=None | "paragraph") if has_trait(scene.rule, Trait.MAY_LOSE_ROLE):
            return Confirm(f"{words} is not a heading")
        case c.Added() | c.TextAdded() if has_trait(scene.rule, Trait.UNNAMED_PAGE):
            is_new_heading = pair.is_new(node) and bool(pair.after.text(node))
            return is_new_heading and Confirm(f"{words} is a true heading for the page")
        case c.Declared(name=name):
            return bool(KEEPS_LOOK.fullmatch(name))
        case c.ClassName(styled=styled):
            return styled
    return None


def _levels(announced: dict[int, Accessible]) -> dict[int, int]:
    """The level of each heading, in the page's order. ARIA gives level 2 to one that states none."""
    return {node: int(dict(one.states).get("level", 2)) for node, one in announced.items() if one.role == "heading"}


def _parents(levels: dict[int, int]) -> dict[int, int | None]:
    """For each heading, the one that it stands under."""
    parents: dict[int, int | None] = {}
    open_headings: list[int] = []
    for node, level in levels.items():
        open_headings = [other for other in open_headings if levels[other] < level]
        parents[node] = open_headings[-1] if open_headings else None
        open_headings.append(node)
    return parents
