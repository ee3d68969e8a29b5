"""What a fix must not do. Each check compares the page before and after, and yields what it finds."""

from collections.abc import Callable, Iterator

from rammendo.judge.harm import appearance, behaviour, content, semantics
from rammendo.judge.scene import Scene

HARMS: list[Callable[[Scene], Iterator[str]]] = [
    content.elements_lost,
    appearance.hidden,
    content.text_changed,
    content.sense_changed,
    content.text_invented,
    behaviour.attributes_changed,
    behaviour.hooks_broken,
    behaviour.keyboard_reach_changed,
    behaviour.function_changed,
    semantics.silenced,
    semantics.role_changed,
    semantics.name_changed,
    content.elements_invented,
    content.reordered,
    appearance.harder_to_see,
    appearance.veiled,
    appearance.rest_of_page_changed,
]


def first_harm(scene: Scene) -> str | None:
    return next((harm for check in HARMS for harm in check(scene)), None)
