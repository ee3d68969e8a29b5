from collections.abc import Iterator

from rammendo.judge.remedies.base import Claim, Confirm, Remedy
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.markup import quoted

IDS = ("duplicate-id", "duplicate-id-active", "duplicate-id-aria")
CAPTIONS = ("audio-caption", "video-caption")
# The attribute that each rule is about.
AT_FAULT = {
    "accesskeys": "accesskey",
    "autocomplete-valid": "autocomplete",
    "server-side-image-map": "ismap",
    "skip-link": "href",
    **dict.fromkeys(IDS, "id"),
}


class Values(Remedy):
    """Correct the one attribute that the rule is about: `accesskey`, `autocomplete`, `ismap`, a repeated `id`, or the
    target of a skip link. Add a `<track>` for captions. Whether the new value is right is left to a person."""

    title = "Other values"
    rules = (*AT_FAULT, *CAPTIONS, "frame-tested")
    clashing = ("accesskeys", *IDS)
    worded = CAPTIONS

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        pair, node = scene.pair, change.node
        if scene.rule in CAPTIONS:
            return isinstance(change, c.Added | c.Attribute) and pair.is_new(node) and pair.new[node].tag == "track"
        match change:
            case c.Attribute(name="href", new=new) if not (new or "").startswith("#"):
                return None
            case c.Attribute(name=name, new=new) if (name == AT_FAULT.get(scene.rule) and node in scene.failing) or (
                scene.rule in IDS and name in ("id", "for", "aria-labelledby")
            ):
                return Confirm(
                    f"{name}={quoted(new)} is right" if new else f"the {pair.label(node)} can do without {name}"
                )
            case c.AriaState(name="keyshortcuts"):
                return scene.rule == "accesskeys"
            case c.Name() | c.Field(name="owner") if scene.rule in IDS:
                return Confirm(f"the {pair.label(node)} has the right label now")
        return None

    def asserts(self, scene: Scene) -> Iterator[str]:
        if scene.rule in CAPTIONS:
            yield "the track exists, and holds true captions"

    def way_out(self, scene: Scene, node: int) -> str | None:
        dropped = any(one.new is None and one.name == AT_FAULT.get(scene.rule) for one in scene.of(c.Attribute, node))
        return (
            "the attribute at fault is gone"
            if dropped and scene.rule not in ("autocomplete-valid", "skip-link")
            else None
        )
