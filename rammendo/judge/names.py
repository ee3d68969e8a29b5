"""The wording that a fix brings: whether it is filler, and whether it comes from the page itself."""

import re
from collections.abc import Iterator

from rammendo.judge.filler import why_filler
from rammendo.judge.scene import NAMING, Scene
from rammendo.model.markup import quoted


def new_wording(scene: Scene) -> Iterator[tuple[str, str | None]]:
    """Each with the role of what it names. The target's own name comes first."""
    for pair in sorted(scene.kept, key=lambda pair: pair is not scene.target):
        if pair.renamed and pair.node in scene.edited and pair.new.name:
            yield pair.new.name, pair.new.role or ("textbox" if pair.new.tag == "input" else pair.new.tag)
    for facts in scene.added.values():
        if facts.name and any(name in facts.attributes for name in NAMING):
            yield facts.name, facts.role
    if scene.text.added:
        role = scene.target.new.role if scene.target and not scene.remedy.writes else "heading"
        yield " ".join(text for text, _ in scene.text.added), role or "textbox"


def filler_in(scene: Scene) -> str | None:
    sources = [
        *scene.finding.surroundings.resources,
        *(facts.attributes.get("src", "") for facts in scene.new.values()),
    ]
    for name, role in new_wording(scene):
        if why := why_filler(name, role, sources):
            return f"the name {quoted(name.encode('unicode_escape').decode() if why == 'is invisible' else name)} {why}"
        if scene.finding.rule == "landmark-unique" and re.sub(r"[\W\d]+", "", name.lower()) in (role, "nav"):
            return f"the name {quoted(name)} only repeats the landmark's role"
    return None


def is_from_page(name: str, page_text: str) -> bool:
    """Whether each of the name's words stands in the page's text or labels."""
    page = page_text.casefold()
    known = set(re.findall(r"\w+", page))
    words = re.findall(r"\w+", name.casefold())
    return bool(words) and all(word in known or (max(word) >= "\u0e00" and word in page) for word in words)
