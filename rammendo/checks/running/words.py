"""Says in words what was done to a page."""

from collections.abc import Callable

from rammendo.browser.use.actions import Action, Control
from rammendo.model.markup import quoted

HOW = {
    "click": "a click on {target}",
    "hover": "hovering over {target}",
    "focus": "putting the focus on {target}",
    "key": "{key} on {target}",
    "type": "typing in {target}",
    "send": "filling in the form and pressing {target}",
    "scroll": "scrolling",
    "walk": "{key}",
}


def name_of(control: Control) -> str:
    return quoted(control.name, 40) if control.name else f"the <{control.tag}>"


def words_for(action: Action, name: Callable[[Control], str] = name_of) -> str:
    """Such as: after a click on 'Menu', hovering over 'Shop'."""
    steps = [
        HOW[step.how if step.target or step.how != "key" else "walk"].format(
            target=name(step.target) if step.target else "", key=step.key
        )
        for step in action.inputs
    ]
    width = f"at a width of {action.width} px, " if action.width else ""
    return width + "".join(f"after {words}, " for words in steps[:-1]) + steps[-1]


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
