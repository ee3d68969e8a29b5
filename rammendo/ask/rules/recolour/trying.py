"""What a plan would make worse, anywhere on the site's pages and in any state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rammendo.ask.rules.recolour.restyle import Restyle
from rammendo.ask.rules.recolour.shades import NOTICEABLE, distance
from rammendo.style.naming import label_of
from rammendo.style.paint import Paint, state_words
from rammendo.style.survey import Survey, Use
from rammendo.style.values import UNCHANGED, Overrides

# Against a picture, text above this luminance is taken to stand on something dark.
MIDDLE_GREY = 0.18
ROUNDING = 0.005
# If a class would make a text this hard to read, the site surely never gives it that class.
ILLEGIBLE = 1.5


@dataclass(frozen=True)
class Setback:
    use: Use
    what: str
    # False where the text stays readable, but a state no longer shows.
    legibility: bool = True

    def __str__(self) -> str:
        use = self.use
        return f"{label_of(use.survey.tree[use.node])} ({state_words(use.state, use.survey.paints.rest)}) {self.what}"


def setbacks(plan: Restyle, surveys: Sequence[Survey], needed: float) -> Iterator[Setback]:
    for survey in surveys:
        seen = set()
        for old, new in survey.compared(survey.paints.with_added(plan.sheets)):
            paints = (old.style, old.paint, old.resting, new.paint, new.resting)
            same = (old.paint, old.resting) == (new.paint, new.resting)
            is_overridden = not (new.paint.slots | new.resting.slots).isdisjoint(plan.overrides)
            if paints not in seen and (is_overridden or not same):
                seen.add(paints)
                yield from _compare(old, new, plan.overrides, needed)


def _compare(old: Use, new: Use, overrides: Overrides, needed: float) -> Iterator[Setback]:
    toggled = {one.name for one in old.state.on if one.kind != "action"}
    if toggled and (old.paint.ratio() < ILLEGIBLE or any("disabled" in one for one in toggled)):
        return
    if old.paint.over_picture:
        before, after = old.paint.text_colour(), new.paint.text_colour(overrides)
        is_light = before.luminance > MIDDLE_GREY
        moves_towards_grey = after.luminance < before.luminance if is_light else after.luminance > before.luminance
        if moves_towards_grey:
            yield Setback(old, "stands on a picture, and might be harder to read")
    elif (ratio := new.paint.ratio(overrides)) < min(needed + ROUNDING, old.paint.ratio() - ROUNDING):
        yield Setback(old, f"would fall from {old.paint.ratio():.2f}:1 to {ratio:.2f}:1")
    shown = change_shown(old.paint, old.resting)
    if change_shown(new.paint, new.resting, overrides) < min(NOTICEABLE, shown / 2):
        yield Setback(old, "would look as it does at rest", legibility=False)


def change_shown(paint: Paint, resting: Paint, overrides: Overrides = UNCHANGED) -> float:
    """How far a state's colours are from those at rest."""
    return 0 if paint == resting else max(map(distance, paint.seen(overrides)[0], resting.seen(overrides)[0]))
