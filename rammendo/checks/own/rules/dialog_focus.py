"""A modal opens, and the focus is not moved into it, or not kept there, or no key closes it."""

from rammendo.browser.use.actions import Action, Input
from rammendo.browser.use.keyboard import Keyboard, Stop
from rammendo.checks.own.pressing import node_of, pointer_effects
from rammendo.checks.own.subject import Remark, Subject
from rammendo.checks.running.words import sentence, words_for
from rammendo.model.markup import quoted

# Enough to go once round a long form.
MOST_PRESSES = 60


async def check(subject: Subject) -> list[Remark]:
    if not subject.has_scripts:
        return []
    page, tried, remarks = await subject.running(), set(), []
    for action, effect in (await pointer_effects(subject)).items():
        *leading, step = action.inputs
        if not effect.modal or step.how != "click" or (effect.modal.node, effect.modal.kind) in tried:
            continue
        tried.add((effect.modal.node, effect.modal.kind))
        # A page may move the focus only for those who came by key.
        by_key = Action((*leading, Input("key", step.target, "Enter")), action.width)
        opening = by_key if (await page.effect_of(by_key)).modal else action
        if fault := await page.player.use_keys(page.performance, opening, _fault_of_modal):
            node = node_of(action) if effect.modal.node is None else effect.modal.node
            remarks.append(
                Remark(node, sentence(f"{words_for(opening)} opens a modal, {fault}"), {"width": action.width})
            )
    return remarks


async def _fault_of_modal(keyboard: Keyboard) -> str | None:
    modal = await keyboard.modal()
    if not modal.is_open:
        return None
    if not modal.has_focus:
        return "and the focus stays behind it"
    inside: dict[int, Stop] = {}
    for _ in range(MOST_PRESSES):
        # Between two rounds, the focus may visit the browser's own controls.
        if (stop := await keyboard.press("Tab")) is None:
            continue
        if not stop.is_in_modal:
            behind = quoted(stop.name, 40) if stop.name else "the page"
            return f"and Tab leaves it for {behind} behind it" if (await keyboard.modal()).is_open else None
        if stop.index in inside and not stop.holds_stops:
            break
        inside[stop.index] = stop
    await keyboard.press("Escape")
    for stop in inside.values():
        if not (await keyboard.modal()).is_open:
            break
        await keyboard.focus(stop)
        await keyboard.press("Enter")
    return "which neither Escape nor Enter on anything in it closes" if (await keyboard.modal()).is_open else None
