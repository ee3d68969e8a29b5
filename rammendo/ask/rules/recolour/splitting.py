"""Gives some texts a colour of their own, where one declaration has to serve light and dark backgrounds."""

import sys
from collections.abc import Iterator, Sequence

from rammendo.ask.pages import Located
from rammendo.ask.rules.recolour.restyle import NewRule, can_edit
from rammendo.model.colour import Colour
from rammendo.model.css import with_priority
from rammendo.style.cascade import ComputedStyle, Match
from rammendo.style.origins import Origin
from rammendo.style.survey import Use
from rammendo.style.values import Value, Written


def _declarer(use: Use, written: Written) -> tuple[int, Match | None]:
    """How many steps above the text the declaration applies, and by which selector. One that does not is furthest."""

    def declares(style: ComputedStyle) -> bool:
        return written in style.declared(use.state).values()

    depth, style = next(((n, one) for n, one in enumerate(use.style.lineage()) if declares(one)), (sys.maxsize, None))
    matches = [one for one in style.matches if one.rule is written.rule and one.applies(use.state)] if style else []
    return depth, max(matches, key=lambda one: one.selector.specificity, default=None)


def _backdrop(use: Use) -> Value | None:
    """What makes the text's background: the nearest picture or gradient, or else the colour."""
    paint = use.paint
    return next((one.image or one.colour for one in paint.layers if one.image or one.colour is paint.ground), None)


def own_colour(use: Use, origin: Origin, colour: Colour, places: Sequence[Located]) -> Iterator[NewRule]:
    """Ways to give the text this colour in this theme or on this background alone, the plainest first."""
    ink, backdrop = use.paint.ink, _backdrop(use)
    if not ink:
        return
    own_value = origin.written.declaration.value if colour == origin.colour else origin.respelled(colour)
    yield from _in_theme(use, origin.written, own_value)
    if not (backdrop and backdrop.written.slot):
        return
    ground_depth, ground = _declarer(use, backdrop.written)
    ink_depth, text = _declarer(use, ink.written)
    # Without a rule, the background comes from a style attribute.
    scope, at = (ground.selector.text, ground.conditions) if ground else (backdrop.written.slot.selector, ())
    is_token = origin.written is not ink.written
    literal = Origin(ink.written, ink.written.declaration.value, colour, whole=True)
    value = literal.respelled(colour.with_alpha(use.paint.text_colour().alpha)) if is_token else own_value
    inheritable = None
    if is_token and ink_depth <= ground_depth < _declarer(use, origin.written)[0]:
        inheritable = (origin.written.name, own_value)
    elif ink_depth > ground_depth:
        inheritable = ("color", value)
    if inheritable:
        if ground and can_edit(backdrop.written, places):
            yield NewRule(ground.rule.selector, *inheritable, ground.rule.conditions, exists=True)
        yield NewRule(f":where({scope})", *inheritable, at)
    elif text:
        # With :where() the rule is no more specific than the one that it follows, so state rules still win.
        selector = f"{text.selector.text}:where({scope}{'' if ink_depth == ground_depth else ' *'})"
        value = with_priority(value, ink.written.declaration.important)
        yield NewRule(selector, "color", value, tuple(dict.fromkeys(at + text.conditions)))


def _in_theme(use: Use, written: Written, value: str) -> Iterator[NewRule]:
    """The same declaration again, for the dark scheme or the theme class in which the text is seen."""
    _, match = _declarer(use, written)
    if not match:
        return
    value = with_priority(value, written.declaration.important)
    if (dark := use.state.screen.dark) != use.survey.paints.rest.screen.dark:
        scheme = f"@media (prefers-color-scheme: {'dark' if dark else 'light'})"
        yield NewRule(match.selector.text, written.name, value, (*match.conditions, scheme))
    for theme in sorted(switch.name for switch in use.state.on if switch.kind == "theme"):
        yield NewRule(f"{match.selector.text}:where({theme}, {theme} *)", written.name, value, match.conditions)


def for_this_element(place: Located, use: Use, value: Value | None, name: str, colour: Colour) -> NewRule:
    """A rule for one finding's text, or for the element that paints its background."""
    depth, match = _declarer(use, value.written) if value else (0, None)
    tree, node = place.survey.tree, place.node
    if name != "color" and value:
        lineage = [node, *tree.ancestors(node.number)]
        node = lineage[min(depth, len(lineage) - 1)]
    own = place.survey.document.namer.selector(node.number)
    is_inherited = name == "color" and depth > 0
    if not (value and match) or is_inherited:
        return NewRule(f":where({own})", name, colour.hex)
    new_value = with_priority(colour.hex, value.written.declaration.important)
    return NewRule(f"{match.selector.text}:where({own})", name, new_value, match.conditions)
