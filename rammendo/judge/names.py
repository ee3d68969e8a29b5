"""The wording that a fix brings: whether it is filler, and whether it comes from the page itself."""

import re
from collections.abc import Iterator

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge.filler import INVISIBLE, why_filler
from rammendo.judge.scene import NAMING, Scene
from rammendo.judge.subtract.changes import Attribute, Name, TextAdded
from rammendo.model.markup import quoted
from rammendo.model.tree import Tree

# Chromium's names for the roles that filler.py knows by their names in ARIA.
ROLES = {"image": "img", "Iframe": "iframe"}


def new_wording(scene: Scene, target: int) -> Iterator[tuple[str, str | None]]:
    """Each with the role of what it names. The target's own name comes first."""
    pair = scene.pair
    for change in sorted(scene.of(Name), key=lambda change: change.node != target):
        written = change.node in scene.failing or any(one.name in NAMING for one in scene.of(Attribute, change.node))
        is_another_target = change.node != target and change.node in scene.targets
        if change.new and written and not is_another_target:
            role = pair.accessible(change.node)[1].role or pair.new[change.node].tag
            yield change.new, ROLES.get(role, role)
    # Chromium drops some names that axe accepts, such as one of white space, or one on an element with no role.
    for attribute in scene.of(Attribute, target):
        if attribute.name in ("alt", "aria-label", "title") and attribute.new and not scene.has(Name, target):
            yield attribute.new, None
    if len(scene.targets) == 1 and (added := [change.text for change in scene.of(TextAdded)]):
        # Text that names an element with no role is taken as a field's label.
        role = "heading" if has_trait(scene.rule, Trait.UNNAMED_PAGE) else pair.accessible(target)[1].role or "textbox"
        yield " ".join(added), role


def filler_in(scene: Scene, target: int, resources: tuple[str, ...]) -> str | None:
    sources = [*resources, scene.pair.element(target).attributes.get("src", "")]
    names_a_landmark = has_trait(scene.rule, Trait.ABOUT_POSITION) and has_trait(scene.rule, Trait.WRONG_NAME)
    for name, role in new_wording(scene, target):
        if why := why_filler(name, role, sources):
            shown = name.encode("unicode_escape").decode() if why == INVISIBLE else name
            return f"the name {quoted(shown)} {why}"
        letters = re.sub(r"[\W\d]+", "", name.lower())
        if names_a_landmark and letters in (role, "nav"):
            return f"the name {quoted(name)} only repeats the landmark's role"
    return None


def is_from_page(name: str, unedited: Tree) -> bool:
    """Whether each of the name's words stands in the text or labels that the page had before the fix."""
    labels = (
        node.attributes.get(one, "")
        for node in unedited.elements()
        for one in ("alt", "title", "aria-label", "placeholder")
    )
    page = " ".join([*(unedited.own_text(node.number) for node in unedited.elements()), *labels]).casefold()
    known = set(re.findall(r"\w+", page))
    words = re.findall(r"\w+", name.casefold())
    return bool(words) and all(word in known or (_is_written_without_spaces(word) and word in page) for word in words)


def _is_written_without_spaces(word: str) -> bool:
    """Thai, Chinese, Japanese and the other scripts without spaces begin at this code point."""
    return max(word) >= "\u0e00"
