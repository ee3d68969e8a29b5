"""The clicks and hovers by which the rules that use a page learn what it does. They share one walk."""

from rammendo.browser.use.actions import Action, Control, Effect, Fact
from rammendo.checks.own.subject import Subject
from rammendo.checks.running.walk import HOVER_EVENTS, pointer_inputs
from rammendo.model.markup import quoted
from rammendo.render.words import counted

# Once a control fails, so many others that its template made are tried too.
MOST_OF_ONE_KIND = 30


def is_pressed(control: Control) -> bool:
    """Fields, their labels and plain links are the browser's, and work with any key."""
    return (control.use in ("press", "jump") and control.tag != "label") or not HOVER_EVENTS.isdisjoint(control.events)


async def pointer_effects(subject: Subject) -> dict[Action, Effect]:
    """Raises Abstain."""
    page = await subject.running()
    walk = await page.walk(is_pressed)
    subject.left_out["actions"] = max(subject.left_out["actions"], walk.left_out)
    at_stake = [control for control in walk.controls if control.node in subject.at_stake]
    actions = [*walk.effects, *(Action((step,)) for control in at_stake for step in pointer_inputs(control))]
    return {action: await page.effect_of(action) for action in actions if action.inputs[-1].how in ("click", "hover")}


async def others_like(action: Action, subject: Subject) -> list[Action]:
    """The same action on the other controls of its target's kind."""
    *leading, step = action.inputs
    if subject.at_stake or leading or action.width or not step.target:
        return []
    controls = (await (await subject.running()).walk(is_pressed)).controls
    alike = [one for one in controls if one.kind == step.target.kind and one.node != step.target.node]
    subject.left_out["controls"] += len(alike[MOST_OF_ONE_KIND:])
    return [Action((step._replace(target=one),)) for one in alike[:MOST_OF_ONE_KIND]]


def is_own_doing(action: Action, effect: Effect, subject: Subject) -> bool:
    """False if the pointer met something else. A control inside the target is tried by itself."""
    aim = effect.aim
    return bool(aim and aim.is_reached and (not aim.is_for_inner_control or node_of(action) in subject.at_stake))


def node_of(action: Action) -> int:
    """Its target. One that an earlier step made is not in the frozen page, so that step's target stands for it."""
    nodes = (step.target.node for step in reversed(action.inputs) if step.target)
    return next((node for node in nodes if node is not None), 0)


def texts_shown(effect: Effect) -> list[Fact]:
    return [fact for fact in effect.facts if fact.aspect == "shown" and fact.old is None and _is_words(fact.value)]


def texts_hidden(effect: Effect) -> list[Fact]:
    return [fact for fact in effect.facts if fact.aspect == "shown" and fact.value is None and _is_words(fact.old)]


def _is_words(value: str | None) -> bool:
    """A picture is given by its tag, and a lone sign is an icon."""
    return bool(value and not value.startswith("<") and sum(map(str.isalnum, value)) > 1)


def some_texts(facts: list[Fact]) -> str:
    more = f" and {counted(len(facts) - 1, 'other text')}" if facts[1:] else ""
    return quoted(facts[0].value or facts[0].old or "", 40) + more
