from collections.abc import Iterator

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of
from rammendo.judge.remedies.base import (
    ATTRIBUTE_GONE,
    Claim,
    Confirm,
    Remedy,
    confirm_attribute,
    was_dropped,
)
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c


class Values(Remedy):
    """Correct the one attribute that the rule is about: `accesskey`, `autocomplete`, `ismap`, or the target of a skip
    link. Whether the new value is right is left to a person."""

    title = "Other values"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        at_fault = rule_of(scene.rule).attribute
        match change:
            case c.Attribute(name="href", new=new) if not (new or "").startswith("#"):
                return None  # a skip link must stay on its page
            case c.Attribute(name=name) if name == at_fault and change.node in scene.failing:
                return confirm_attribute(scene, change)
            case c.AriaState(name="keyshortcuts"):
                return at_fault == "accesskey"
        return None

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        may_drop = has_trait(scene.rule, Trait.FIXED_BY_DROPPING_ATTRIBUTE)
        return ATTRIBUTE_GONE if may_drop and was_dropped(scene, node, rule_of(scene.rule).attribute) else None


class RepeatedIds(Values):
    """Change or drop a repeated `id`, and whatever refers to it. Which label goes where is left to a person."""

    title = "Repeated ids"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        match change:
            case c.Attribute(name="id" | "for" | "aria-labelledby"):
                return confirm_attribute(scene, change)
            case c.Name() | c.Field(name="owner"):
                return Confirm(f"the {scene.pair.label(change.node)} has the right label now")
        return None


class Captions(Remedy):
    """Add a `<track>`. Whether it holds true captions is left to a person."""

    title = "Captions"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        pair, node = scene.pair, change.node
        return isinstance(change, c.Added | c.Attribute) and pair.is_new(node) and pair.new[node].tag == "track"

    def asserts(self, scene: Scene) -> Iterator[str]:
        yield "the track exists, and holds true captions"
