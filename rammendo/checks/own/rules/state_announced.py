"""A control opens or closes something, and its accessible state does not say so."""

from rammendo.browser.use.actions import Action, Effect
from rammendo.checks.own.pressing import (
    is_own_doing,
    node_of,
    others_like,
    pointer_effects,
    some_texts,
    texts_hidden,
    texts_shown,
)
from rammendo.checks.own.subject import Remark, Subject
from rammendo.checks.running.running_page import RunningPage
from rammendo.checks.running.words import sentence, words_for

# Any of these tells a screen reader's user that something happened.
TELLING = (
    "expanded",
    "pressed",
    "checked",
    "selected",
    "current",
    "sort",
    "focus",
    "navigation",
    "submission",
    "value",
)


async def check(subject: Subject) -> list[Remark]:
    if not subject.has_scripts:
        return []
    page, remarks, failing_kinds = await subject.running(), dict[int, Remark](), set()
    waiting = [action for action in await pointer_effects(subject) if action.inputs[-1].how == "click"]
    for action in waiting:
        target = action.inputs[-1].target
        if not target or node_of(action) in remarks or not (deed := await _untold_toggle(action, page, subject)):
            continue
        if target.kind not in failing_kinds:
            # An earlier action may have left something behind, so nobody is accused but on a page that was just loaded.
            if _is_told(await page.effect_of(action, afresh=True)):
                continue
            failing_kinds.add(target.kind)
            waiting += await others_like(action, subject)
        message = f"{sentence(f'{words_for(action)} {deed}')} Its name and its state do not change."
        remarks[node_of(action)] = Remark(node_of(action), message, {"width": action.width})
    return list(remarks.values())


async def _untold_toggle(action: Action, page: RunningPage, subject: Subject) -> str | None:
    effect = await page.effect_of(action)
    shown, hidden = texts_shown(effect), texts_hidden(effect)
    # One that puts some texts in the place of others turns a page, and has no state.
    if bool(shown) == bool(hidden) or _is_told(effect) or not is_own_doing(action, effect, subject):
        return None
    undone = await page.effect_of(action.then(action.inputs[-1]))
    if shown and {fact.value for fact in shown} & {fact.old for fact in texts_hidden(undone)}:
        return f"shows {some_texts(shown)}, and another hides that again"
    if {fact.old for fact in hidden} & {fact.value for fact in texts_shown(undone)}:
        return f"hides {some_texts(hidden)}, and another shows that again"
    return None


def _is_told(effect: Effect) -> bool:
    """The browser itself announces a popover or a <details>, which need no script."""
    if not effect.ran_scripts or effect.modal or effect.renames_target:
        return True
    describes = any(one.name == "aria-describedby" for one in effect.switched)
    return describes or any(fact.aspect in TELLING for fact in effect.facts)
