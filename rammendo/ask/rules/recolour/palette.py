"""Plans the colour fixes of a site together, so that they agree with each other."""

from contextlib import suppress
from dataclasses import replace

from rammendo.ask.pages import Located, RunPages, distinct_elements
from rammendo.ask.rules.recolour import shades
from rammendo.ask.rules.recolour.planner import MOST_OWN_RULES, LowContrast, Recolouring, passing_shade
from rammendo.ask.rules.recolour.restyle import NewRule, Restyle, can_edit
from rammendo.ask.rules.recolour.trying import setbacks
from rammendo.ask.rules.recolour.underline import needed_underlines, underline
from rammendo.ask.rules.repair import Decline, Edited
from rammendo.model.colour import Colour
from rammendo.model.records import Cause, by_gain
from rammendo.model.values import CauseKind
from rammendo.style.measured import measured_contrast
from rammendo.style.paint import opacity

COLOURS = (CauseKind.BACKGROUND_COLOUR, CauseKind.TEXT_COLOUR)
# Two causes with one colour get one new shade, unless their needs are further apart in lightness than this.
SAME_SHADE = 0.06


class Palette:
    """Each plan depends only on the run's pages, so a resumed run gets the same ones."""

    def __init__(self, pages: RunPages, site: str) -> None:
        self._pages, self._settled = pages, Restyle()
        causes = by_gain(c for c in pages.causes.values() if c.site == site and c.kind in COLOURS)
        # Backgrounds first, since they decide how opaque white text has to be.
        self._waiting = sorted(causes, key=lambda cause: COLOURS.index(cause.kind))
        self._answers: dict[str, Edited | Exception] = {}
        # For each cause: its colour, whether that must get lighter, and the shade that it needs.
        self._needs: list[tuple[Colour, bool, Colour]] = []
        for cause in self._waiting:
            with suppress(Exception):  # it is raised again for the cause's own answer
                one = self._recolouring(cause)
                self._needs.append((one.colour, one.lighter, one.shade))

    def answer(self, cause: Cause) -> Edited:
        while cause.id not in self._answers:
            following = self._waiting.pop(0)
            try:
                self._answers[following.id] = self._plan(following)
            except Exception as error:
                self._answers[following.id] = error
        if isinstance(answer := self._answers[cause.id], Exception):
            raise answer
        return answer

    def _recolouring(self, cause: Cause) -> Recolouring:
        located = self._pages.located(cause)
        surveys = [frame.survey for frame in self._pages.frames_reached(cause, located)]
        return Recolouring(_failures(located), surveys, cause.kind is CauseKind.BACKGROUND_COLOUR)

    def _plan(self, cause: Cause) -> Edited:
        one = self._recolouring(cause)
        own = shades.lightness(one.shade)
        alike = [
            shade
            for colour, lighter, shade in self._needs
            if (colour, lighter, shade.alpha) == (one.colour, one.lighter, 1)
            and abs(shades.lightness(shade) - own) <= SAME_SHADE
        ]
        furthest = max if one.lighter else min
        shade = furthest(alike or [one.shade], key=shades.lightness)
        plan = one.plan(shade, self._settled)
        together = Restyle(self._settled.changed) | plan
        known = set(needed_underlines(Restyle(self._settled.changed), one.surveys))
        lines = [
            *needed_underlines(plan, one.surveys),
            *(r for r in needed_underlines(together, one.surveys) if r not in known),
        ]
        self._settled |= plan
        what = "The background" if one.of_ground else "The text colour"
        words = [f"{what} {one.colour.hex} gives way to the nearest shade of the same hue that passes."]
        if plan.added:
            words.append("Where that would make other text harder to read, the two are kept apart.")
        if lines:
            words.append("Links in running text are underlined, as their colour no longer sets them apart.")
        words.append(f"It was checked in each state of {len(one.surveys)} of the site's pages.")
        return (plan | Restyle(added=tuple(lines))).edits(one.failures[0].place), " ".join(words)


def _failures(located: list[Located]) -> list[LowContrast]:
    measured = ((one, measured_contrast(one.finding)) for one in located)
    failures = [LowContrast(one, one.survey.at_rest(one.finding.node), found) for one, found in measured if found]
    if not failures:
        raise Decline("axe did not report the colours")
    return failures


def underline_links(located: list[Located]) -> Edited:
    plan = Restyle(added=underline(located[0].survey, located[0].node))
    return plan.edits(located[0]), "An underline marks the links without relying on colour."


def raise_opacity(located: list[Located]) -> Edited:
    failures = _failures(located)
    faintest = min((one.opacity for one in failures[0].use.paint.layers if one.opacity), key=opacity)
    written = faintest.written
    if written.slot is None or not can_edit(written, located):
        raise Decline("no edit reaches the rule that sets the opacity")
    if "disabled" in written.slot.selector:
        raise Decline("the opacity shows that the control is disabled, which the `disabled` attribute should say")
    for percent in range(round(100 * opacity(faintest)), 101):
        plan = Restyle({written: f"{percent / 100:g}"})
        if all(one.passes(plan.overrides) for one in failures):
            for setback in setbacks(plan, list(dict.fromkeys(one.survey for one in located)), 4.5):
                raise Decline(f"with an opacity that passes, {setback}")
            return plan.edits(located[0]), f"{percent / 100:g} is the lowest opacity at which the text passes."
    raise Decline("the text fails even when it is opaque")


def recolour_each(located: list[Located]) -> Edited:
    """For colours that were not traced to a declaration. It goes by axe's measurements alone."""
    failures = _failures(distinct_elements(located))
    if len(failures) > MOST_OWN_RULES:
        raise Decline(
            f"the colour's declaration is unknown, and it would take a rule for each of {len(failures)} elements"
        )
    rules = []
    for one in failures:
        if not (colour := passing_shade(one.measured.text, one.measured.ground, one.measured.needed)):
            raise Decline("the background must change, and its declaration is unknown")
        rules.append(NewRule(one.place.selector, "color", colour.hex))
    if len({rule.value for rule in rules}) == 1:
        rules = [replace(rules[0], selector=", ".join(rule.selector for rule in rules))]
    return Restyle(added=tuple(rules)).edits(located[0]), "A rule gives the text the nearest shade that passes."
