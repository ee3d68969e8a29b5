"""Chooses the new colour for one cause, and all that must change with it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rammendo.ask.pages import Located
from rammendo.ask.rules.recolour import shades, splitting
from rammendo.ask.rules.recolour.restyle import NewRule, Restyle, can_edit
from rammendo.ask.rules.recolour.shades import MARGIN, ground_origin, ink_origin, text_is_lighter
from rammendo.ask.rules.recolour.trying import Setback, change_shown, setbacks
from rammendo.ask.rules.repair import Decline
from rammendo.model.colour import Colour, contrast
from rammendo.model.css import with_priority
from rammendo.style.cascade import written_in
from rammendo.style.measured import MeasuredContrast
from rammendo.style.origins import Origin, origin_of_colour
from rammendo.style.paint import Paint, paint_at_rest
from rammendo.style.survey import Survey, Use
from rammendo.style.switches import are_actions
from rammendo.style.values import INLINE, Overrides, Value, Written

# A use that axe did not report, such as a closed menu's, is mended too if it fails about as narrowly as a finding.
SIMILAR_RATIO = 0.85
# Past these, a reviewer would rather see the colour chosen by a person.
MOST_SPLITS, MOST_OWN_RULES = 8, 4
EDGES = ("border", "outline")


@dataclass(frozen=True)
class LowContrast:
    place: Located
    use: Use
    measured: MeasuredContrast

    def passes(self, overrides: Overrides, paint: Paint | None = None) -> bool:
        paint = paint or self.use.paint
        if self.measured.agrees_with(self.use.paint):
            return paint.ratio(overrides) >= self.measured.needed + MARGIN
        # Something that only the layout shows lies behind it.
        ground = self.measured.ground
        return contrast(paint.text_colour(overrides).over(ground), ground) >= self.measured.needed + MARGIN


class Recolouring:
    def __init__(self, failures: Sequence[LowContrast], surveys: Sequence[Survey], of_ground: bool) -> None:
        self.failures, self.surveys, self.of_ground = failures, surveys, of_ground
        self._origin: Callable[[Paint], Origin | None] = ground_origin if of_ground else ink_origin
        self._places = list({(one.place.survey, one.place.root): one.place for one in failures}.values())
        self._editable: dict[Written, bool] = {}
        self.needed = max(4.5, *(failure.measured.needed for failure in failures))
        # Text moves away from its background, and a background away from its text. Neither crosses the other.
        lighter = [failure.measured.text.luminance > failure.measured.ground.luminance for failure in failures]
        self._light_text = lighter.count(True) > lighter.count(False)
        self.lighter = self._light_text != of_ground
        distinct = {
            (one.use.paint, one.measured): one
            for one, light in zip(failures, lighter, strict=True)
            if light == self._light_text
        }
        self._distinct = list({(one.use.paint, one.measured): one for one in failures}.values())
        self._majority = list(distinct.values())

    def _can_edit(self, written: Written) -> bool:
        if written not in self._editable:
            self._editable[written] = can_edit(written, self._places)
        return self._editable[written]

    def _set(self, origin: Origin, colour: Colour) -> Restyle:
        """Changes the declaration, or where no edit can reach it, adds a rule that follows it."""
        written, value = origin.written, origin.respelled(colour)
        if self._can_edit(written):
            return Restyle({written: value})
        if not (written.rule and written.slot):
            return Restyle()
        value = with_priority(value, written.declaration.important)
        return Restyle(added=(NewRule(written.rule.resolved, written.name, value, written.rule.conditions),))

    @cached_property
    def _origins(self) -> list[Origin]:
        """The findings' declarations, and others of the same sheet and colour that fail where axe did not look."""
        own = [origin for one in self._majority if (origin := self._origin(one.use.paint)) and origin.written.slot]
        if not own:
            raise Decline("no declaration of the page gives the colour")
        sheet_colours = {
            (origin.written.sheet, origin.colour) for origin in own if not origin.written.name.startswith("--")
        }
        others = (self._origin(use.paint) for use in self._alike if use.paint == use.resting)
        found = [
            *own,
            *(one for one in others if one and one.written.sheet and (one.written.sheet, one.colour) in sheet_colours),
        ]
        return list({origin.written: origin for origin in found}.values())

    @cached_property
    def _alike(self) -> list[Use]:
        least = SIMILAR_RATIO * min(contrast(one.measured.text, one.measured.ground) for one in self._majority)
        every = (use for survey in self.surveys for use in survey.uses if _is_ordinary(use))
        uses = {use.paint: use for use in sorted(every, key=lambda use: use.paint == use.resting)}
        return [
            use
            for paint, use in uses.items()
            if least <= paint.ratio() < self.needed
            and text_is_lighter(paint) == self._light_text
            and not any(layer.opacity for layer in paint.layers)
        ]

    @property
    def colour(self) -> Colour:
        return self._origins[0].colour

    @cached_property
    def _opaque_text(self) -> Restyle:
        """Makes translucent text opaque. Otherwise its background would have to get so dark as to lose its colour."""
        plan = Restyle()
        for one in self._majority if self.of_ground else ():
            if (origin := ink_origin(one.use.paint)) and origin.colour.alpha < 1:
                plan |= self._set(origin, origin.colour.with_alpha(1))
        return plan

    def _overrides(self, colour: Colour) -> Overrides:
        inks = (ink_origin(one.use.paint) for one in self._majority if self.of_ground)
        opaque = [(ink, ink.colour.with_alpha(1)) for ink in inks if ink and ink.colour.alpha < 1]
        changes = [*opaque, *((origin, colour) for origin in self._origins)]
        return {origin.written.slot: origin.respelled(new) for origin, new in changes if origin.written.slot}

    @cached_property
    def shade(self) -> Colour:
        """The nearest that passes for the findings, and where it can for the uses like them."""
        slots = {origin.written.slot for origin in self._origins}
        # Large text needs less, and the size of a text that axe did not report is not known.
        also = [use.paint for use in self._alike if (one := self._origin(use.paint)) and one.written.slot in slots]
        also = [paint for paint in also if paint.text_colour().alpha == 1 or not self.of_ground]
        needed = max(one.measured.needed for one in self._majority) + MARGIN

        def passes(colour: Colour, others: Sequence[Paint]) -> bool:
            overrides = self._overrides(colour)
            return all(one.passes(overrides) for one in self._majority) and all(
                p.ratio(overrides) >= needed for p in others
            )

        shade = shades.nearest_shade(self.colour, self.lighter, lambda colour: passes(colour, also))
        shade = shade or shades.nearest_shade(self.colour, self.lighter, lambda colour: passes(colour, ()))
        if not shade:
            raise Decline("no shade of the colour reaches the ratio")
        return shade

    def plan(self, shade: Colour, settled: Restyle) -> Restyle:
        """`settled` is what the site's other fixes change. Raises Decline."""
        core = self._opaque_text
        for origin in self._origins:
            core |= self._set(origin, shade) | self._edges(origin, shade)
        problems = []
        attempts: list[Callable[[], Restyle]] = [
            lambda: core | self._states(core, shade),
            lambda: core,
            self._only_the_findings,
        ]
        for attempt in attempts:
            try:
                plan = attempt()
                # Two replies that give one declaration different values could not both be patched in.
                agreed = {w: settled.overrides[w.slot] for w in plan.changed if w.slot and w.slot in settled.overrides}
                return self._made_safe(plan | Restyle(agreed), settled)
            except Decline as problem:
                problems.append(problem)
        raise problems[0]

    def _edges(self, origin: Origin, shade: Colour) -> Restyle:
        """A border in the same rule that had the same colour keeps having it."""
        written, plan = origin.written, Restyle()
        for other in written_in(written.sheet, written.rule) if written.sheet and written.rule else ():
            is_edge = other.name.startswith(EDGES) or (other.name.startswith("--") and "border" in other.name)
            if (
                is_edge
                and "disabled" not in other.name
                and (edge := origin_of_colour(Value(other)))
                and edge.colour == origin.colour
            ):
                plan |= self._set(edge, shade)
        return plan

    def _states(self, core: Restyle, shade: Colour) -> Restyle:
        """Moves a hover or focus colour along, if it would fail, or would be overtaken by the colour at rest."""
        plan, step = Restyle(), shades.lightness(shade) - shades.lightness(self.colour)
        moved = {origin.written for origin in self._origins}
        for use in (use for survey in self.surveys for use in survey.uses if use.paint != use.resting):
            resting, origin = self._origin(use.resting), self._origin(use.paint)
            if not (resting and origin and resting.written in moved) or origin.written in moved | plan.changed.keys():
                continue
            if not self._can_edit(origin.written) or text_is_lighter(use.paint) != self._light_text:
                continue
            lead = shades.lightness(origin.colour) - shades.lightness(self.colour)
            faded = change_shown(use.paint, use.resting, core.overrides) < change_shown(use.paint, use.resting) / 2
            is_overtaken = 0 < lead < step or step < lead < 0
            if origin.colour == self.colour:
                colour = shade
            elif faded or (_is_ordinary(use) and (is_overtaken or self._fails_too(use, core))):
                further = abs(lead) if self.lighter else -abs(lead)
                colour = origin.colour.with_lightness(shades.lightness(shade) + further)
            else:
                continue
            plan |= self._set(origin, colour) | self._edges(origin, colour)
        return plan

    def _fails_too(self, use: Use, core: Restyle) -> bool:
        return use.paint.ratio(core.overrides) < self.needed <= use.resting.ratio(core.overrides)

    def _only_the_findings(self) -> Restyle:
        """The last resort, which leaves the shared declaration alone."""
        rules: dict[NewRule, None] = {}
        for one in self.failures:
            paint = one.use.paint
            value, name = (paint.ground, "background-color") if self.of_ground else (paint.ink, "color")
            if self.of_ground:
                colour = passing_shade(one.measured.ground, paint.text_colour().with_alpha(1), one.measured.needed)
            else:
                colour = passing_shade(one.measured.text, one.measured.ground, one.measured.needed)
            if not colour or (value and value.written.slot and value.written.slot.at == INLINE):
                raise Decline("no rule can give it a colour that passes")
            rules[splitting.for_this_element(one.place, one.use, value, name, colour)] = None
        if len(rules) > MOST_OWN_RULES:
            raise Decline(f"it would take a rule for each of {len(rules)} elements")
        return self._opaque_text | Restyle(added=tuple(rules))

    def _problems(self, plan: Restyle, settled: Restyle) -> Iterator[tuple[Setback, Colour | None]]:
        """Each with the colour that its text should have, if that is not the one that it has today."""
        cascades = {survey: survey.paints.with_added(plan.sheets) for survey in self.surveys}
        for one in self.failures if plan.added else self._distinct:
            cascade = cascades[one.place.survey]
            if not one.passes(plan.overrides, paint_at_rest(cascade, one.use.node)):
                measured = one.measured
                yield (
                    Setback(one.use, "would still fail"),
                    passing_shade(measured.text, measured.ground, measured.needed),
                )
        for setback in setbacks(plan, self.surveys, self.needed):
            yield setback, None
        if settled.changed:
            for setback in setbacks(Restyle(settled.changed) | plan, self.surveys, self.needed):
                # A text that only the other fixes touch was made safe by their own added rules.
                if _bears_on(plan, setback.use) and _bears_on(settled, setback.use):
                    yield setback, None

    def _made_safe(self, plan: Restyle, settled: Restyle) -> Restyle:
        problems = list(self._problems(plan, settled))
        for _ in range(MOST_SPLITS):
            if not problems:
                break
            setback, colour = problems[0]
            origin = ink_origin(setback.use.paint)
            if not (setback.legibility and origin):
                break
            for rule in splitting.own_colour(setback.use, origin, colour or origin.colour, self._places):
                split = plan | Restyle(added=(rule,))
                if len(left := list(self._problems(split, settled))) < len(problems):
                    plan, problems = split, left
                    break
            else:
                break
        if problems:
            raise Decline(f"with the nearest shade that passes, {problems[0][0]}")
        return plan


def _is_ordinary(use: Use) -> bool:
    """Whether a visitor is sure to meet it, and needs to read it. A script may never set a class that a rule names."""
    disabled = any(
        re.search(r"(?<!:not\()[.:\[]disabled", slot.selector) for slot in use.paint.slots - use.resting.slots
    )
    return are_actions(use.state.on) and not (disabled or use.paint.over_picture)


def _bears_on(plan: Restyle, use: Use) -> bool:
    return not (use.paint.slots | use.resting.slots).isdisjoint(plan.overrides)


def passing_shade(colour: Colour, against: Colour, needed: float) -> Colour | None:
    lighter = colour.luminance > against.luminance
    return shades.nearest_shade(colour, lighter, lambda shade: contrast(shade, against) >= needed + MARGIN)
