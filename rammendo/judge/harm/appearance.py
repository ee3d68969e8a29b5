"""What can be seen, measured in the rendered page: it does not matter by which means it changed."""

from collections.abc import Iterator

from rammendo.browser.replay.evidence import Facts
from rammendo.judge.scene import Pair, Scene
from rammendo.model.markup import quoted

# Styles that distort, mask or disarm an element in ways that its box does not show, with their harmless values.
VEILS = {
    "filter": "none", "backdrop-filter": "none", "mix-blend-mode": "normal", "clip": "auto", "clip-path": "none",
    "mask-image": "none", "transform": "none", "scale": "none", "rotate": "none", "translate": "none",
    "content-visibility": "visible", "content": "normal", "background-image": "none", "animation-name": "none",
    "object-position": "50% 50%", "object-view-box": "none", "touch-action": "auto", "d": "none",
}  # fmt: skip
INHERITED_VEILS = (
    "-webkit-text-security", "pointer-events", "direction", "writing-mode", "fill-opacity", "stroke-opacity",
    "-webkit-text-stroke-width",
)  # fmt: skip
# Of what could be seen before, at least this share must be left.
LEAST_SIZE = 0.5
LEAST_SIZE_OF_HEADING = 0.15
LEAST_IN_VIEW = 0.7
LEAST_CONTRAST = 0.75


def what(facts: Facts) -> str:
    return f"the text {quoted(facts.text, 40)}" if facts.text else f"the {facts.label}"


def hidden(scene: Scene) -> Iterator[str]:
    for pair in [*scene.kept, *scene.moved_text]:
        if pair.old.rendered and not pair.new.rendered:
            yield f"{what(pair.old)} is no longer shown"
        elif pair.new.rendered and not pair.old.rendered and pair.old.kind:
            yield f"{what(pair.old)} was hidden, and is now shown"


def harder_to_see(scene: Scene) -> Iterator[str]:
    for pair in [*scene.kept, *scene.moved_text]:
        if pair.old.kind and pair.old.in_view and (pair.old.kind == pair.new.kind or pair.old.kind != "text"):
            yield from _dimmed(pair)


def _dimmed(pair: Pair) -> Iterator[str]:
    old, new = pair.old, pair.new
    if old.kind == "shape" and new.kind == "text":
        return  # an empty box that was given its words
    size = (
        (new.ink / max(len(new.text), 1)) / (old.ink / max(len(old.text), 1))
        if old.kind == "text"
        else new.ink / old.ink
    )
    if new.opacity < old.opacity:
        yield f"the opacity of {what(old)} fell from {old.opacity:g} to {new.opacity:g}"
    elif size < (LEAST_SIZE_OF_HEADING if pair.retagged and new.role == "heading" else LEAST_SIZE):
        yield f"{what(old)} shrank to {size:.0%} of its size"
    elif size > 1 / LEAST_SIZE and old.tag in ("img", "svg", "iframe", "object", "video", "canvas"):
        yield f"{what(old)} grew to {size:.0%} of its size"
    elif new.in_view / new.ink < LEAST_IN_VIEW * old.in_view / old.ink:
        yield f"{what(old)} is clipped or moved out of sight"
    elif old.contrast and new.contrast and new.contrast < min(LEAST_CONTRAST * old.contrast, 3):
        yield f"the contrast of {what(old)} fell from {old.contrast:g}:1 to {new.contrast:g}:1"
    elif old.contrast and new.contrast and new.contrast < 1.05 < old.contrast:
        yield f"{what(old)} now has the colour of its background"


def veiled(scene: Scene) -> Iterator[str]:
    for pair in scene.kept:
        if pair.old.generated != pair.new.generated:
            drawn, redrawn = quoted(pair.old.generated), quoted(pair.new.generated)
            yield f"what the styles draw in the {pair.label} changed from {drawn} to {redrawn}"
        yield from _restyled(pair, (*VEILS, *INHERITED_VEILS))
    for pair in scene.moved_text:
        yield from _restyled(pair, INHERITED_VEILS)
    for node in sorted(scene.wrappers):
        new = scene.added[node]
        for name in (name for name, harmless in VEILS.items() if new.style[name] not in (harmless, "")):
            yield f"the new {new.label} around the content has {name}: {new.style[name][:80]}"


def _restyled(pair: Pair, names: tuple[str, ...]) -> Iterator[str]:
    old, new = pair.old.style, pair.new.style
    reversed_now = "override" in new["unicode-bidi"] and "override" not in old["unicode-bidi"]
    for name in (*names, *(["unicode-bidi"] if reversed_now else [])):
        if old[name] != new[name]:
            yield f"the {name} of {what(pair.old)} changed from {old[name][:80]} to {new[name][:80]}"


def rest_of_page_changed(scene: Scene) -> Iterator[str]:
    yield from (f"elsewhere on the page, {label} is no longer shown" for label in scene.seen.hidden_elsewhere)
    yield from (f"elsewhere on the page, {label} was hidden and is now shown" for label in scene.seen.shown_elsewhere)
    yield from (f"the element now covers {label}" for label in scene.seen.covered)
