from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge.remedies.base import (
    ANOTHER_ROLE,
    Claim,
    Confirm,
    Remedy,
)
from rammendo.judge.remedies.naming import claim_naming
from rammendo.judge.scene import NAMING, Scene
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.nouns import spaced_text
from rammendo.model.markup import quoted

LANDMARKS = frozenset("banner complementary contentinfo form main navigation region search".split())
TAGS = frozenset("aside div footer header main nav search section".split())
# The roles that an element gives up at no loss when it becomes a landmark.
PLAIN_ROLES = (None, "paragraph", "sectionheader", "sectionfooter")


class Landmarks(Remedy):
    """Put content in a landmark, by a role, a tag or a new wrapper; name a landmark; or give one that is repeated or
    misplaced another role. What the content is for is a person's to say, so these fixes are `needs_review`."""

    title = "Landmarks"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        pair, node = scene.pair, change.node
        old, new = (side.role for side in pair.accessible(node))
        may_lose_role = has_trait(scene.rule, Trait.MAY_LOSE_ROLE) and old in LANDMARKS
        match change:
            case c.Role() if new in LANDMARKS and (old in PLAIN_ROLES or may_lose_role):
                text = spaced_text(pair.after, node)
                content = f"content {quoted(text, 40)}" if text else pair.label(node)
                return Confirm(f"the {content} belongs in a {new} landmark")
            case c.Role(new=None | "sectionheader" | "sectionfooter") if old in LANDMARKS:
                # A <header> or <footer> stops being the page's own once it is inside another landmark.
                inside = old in ("banner", "contentinfo") and new is not None
                return (may_lose_role or inside) and Confirm(f"the {pair.label(node)} need not be a {old} landmark")
            case c.Role(new="heading") if has_trait(scene.rule, Trait.FIXED_BY_A_HEADING):
                return Confirm(f"{quoted(pair.after.text(node), 40)} is a heading")
            case c.Attribute(name="role"):
                return new in LANDMARKS or may_lose_role
            case c.Attribute(name=name) if name in NAMING and new in LANDMARKS:
                return True
            case c.Retagged(old=was, new=tag):
                return {was, tag} <= TAGS and (new in LANDMARKS or may_lose_role)
            case (
                c.Added()
                | c.Style(name="display", new="block" | "contents")
                | c.Declared(name="display", new="contents", selector=None)
                | c.Style(name="unicode-bidi")
            ) if pair.is_new(node):
                return new in LANDMARKS and scene.wraps(node)
            case c.Name() | c.Description() if LANDMARKS.isdisjoint((old, new)):
                return None
        return claim_naming(change, scene, may_replace=has_trait(scene.rule, Trait.WRONG_NAME))

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        if has_trait(scene.rule, Trait.BLAMES_OUTERMOST):
            around = (scene.pair.accessible(one)[1].role for one in (node, *scene.pair.above(node)))
            inside = (scene.pair.accessible(one.number)[1].role for one in scene.pair.after.elements(node))
            return "its content is in a landmark" if not LANDMARKS.isdisjoint([*around, *inside]) else None
        return ANOTHER_ROLE if has_trait(scene.rule, Trait.MAY_LOSE_ROLE) and scene.has(c.Role, node) else None
