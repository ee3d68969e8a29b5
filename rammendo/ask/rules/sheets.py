"""Repairs for our own rules. Each is an edit to a style sheet, in the declaration at fault where there is one."""

import re

from rammendo.ask.pages import Located
from rammendo.ask.rules.recolour import shades
from rammendo.ask.rules.repair import Decline, Edit, Edited, measured
from rammendo.checks.rules import rule_of
from rammendo.checks.wcag import LOW_CONTRAST
from rammendo.model.colour import BLACK, WHITE, Colour, contrast, rgb_of
from rammendo.model.css import with_priority
from rammendo.style.at_fault import at_fault, data_of, is_fault
from rammendo.style.origins import origin_of_colour
from rammendo.style.values import INLINE, Value, Written

# Browsers draw `auto` in two tones, so that it shows on any ground.
RING = "2px auto black"
# In pixels, between a pinned bar and the element that has the focus.
ROOM_FOR_A_RING = 8
# A ground that is a picture varies a little from one window to the next.
PICTURE_MARGIN = 0.2
VIEWPORT_UNIT = re.compile(r"[\d.]+[sld]?v(w|h|min|max)\b")


def declarations_at_fault(place: Located) -> list[Written]:
    cause = rule_of(place.finding.rule).cause
    return at_fault(place.survey.faults, place.finding, cause) if is_fault(cause) else []


def _needs_important(written: Written | None) -> bool:
    """Nothing less outranks an important declaration, or a style attribute."""
    return bool(written and (written.declaration.important or not written.rule))


def _set(place: Located, written: Written | None, values: dict[str, str | None]) -> Edit:
    """In the declaration's own rule. Without one, or for a style attribute, in a rule for the element."""
    important = _needs_important(written)
    values = {name: value and with_priority(value, important) for name, value in values.items()}
    if written and written.slot and written.slot.at != INLINE:
        return {"css": written.slot.selector, **({"at": written.slot.at} if written.slot.at else {}), "set": values}
    text = " ".join(f"{name}: {value or with_priority('revert', important)};" for name, value in values.items())
    return {"addCss": f"{place.selector} {{ {text} }}"}


def draw_ring(place: Located) -> Edited:
    if data_of(place.finding).get("dropped"):
        raise Decline("a script takes the focus away")
    if data_of(place.finding):
        raise Decline("the element is off the screen, and only its author knows whether to show it or to skip it")
    written = next(iter(declarations_at_fault(place)), None)
    style = place.survey.faults.style(place.finding.node)
    # The ring gets the selector that took it away, so it outranks that one and reaches the same elements.
    matching = [one.selector.text for one in style.matches if written and one.rule is written.rule]
    selector = re.sub(r":focus(-visible)?(?![\w-])$", "", matching[0] if matching else place.selector)
    ring = with_priority(RING, _needs_important(written))
    edit = {"addCss": f"{selector}:focus-visible {{ outline: {ring}; }}"}
    return [edit], "A ring shows the focus to those who use a keyboard, and not after a click."


def pad_scrolling(place: Located) -> Edited:
    if not (bar := data_of(place.finding)):
        raise Decline("what covers the page is no bar along its top or its bottom")
    edit = {"addCss": f"html {{ scroll-padding-{bar['edge']}: {bar['reach'] + ROOM_FOR_A_RING}px; }}"}
    return [edit], "The browser now scrolls the focused element clear of the bar."


def darken_edge(place: Located) -> Edited:
    edge, ground = (rgb_of(measured(place.finding, name)) for name in ("fgColor", "bgColor"))
    needed, lighter = LOW_CONTRAST + shades.MARGIN, contrast(WHITE, ground) > contrast(BLACK, ground)
    if not (shade := shades.nearest_shade(edge, lighter, lambda one: contrast(one, ground) >= needed)):
        raise Decline("no shade of the edge reaches the ratio")
    written = next(iter(declarations_at_fault(place)), None)
    values: dict[str, str | None] = {"border-color": shade.hex}
    if not measured(place.finding, "isLine"):
        # A utility class may have taken the border away, and only a rule that says so too outranks it.
        edit = {"addCss": f"{place.selector} {{ border: 1px solid {shade.hex} !important; }}"}
        return [edit], f"The field had only a faint fill. A border of {shade.hex} reaches 3:1."
    if written and (origin := origin_of_colour(Value(written))) and origin.colour.is_near(edge):
        values = {written.name: origin.respelled(shade)}
    return [_set(place, written, values)], f"{shade.hex} is the nearest shade of the edge that reaches 3:1."


def shade_or_scrim(place: Located) -> Edited:
    ink, *grounds = (rgb_of(measured(place.finding, name)) for name in ("fgColor", "bgColor", "bestBgColor"))
    needed = float(measured(place.finding, "expectedContrastRatio").split(":")[0]) + PICTURE_MARGIN
    lighter = measured(place.finding, "isLighter")
    written = next(iter(declarations_at_fault(place)), None)
    # A colour that it inherits is that of much else, on other grounds.
    style = place.survey.faults.style(place.finding.node)
    own = written if written and written.rule in (None, *(match.rule for match in style.matches)) else None

    def passes(text: Colour, scrim: Colour | None = None) -> bool:
        return all(contrast(text, scrim.over(ground) if scrim else ground) >= needed for ground in grounds)

    if shade := shades.nearest_shade(ink, lighter, passes):
        return [_set(place, own, {"color": shade.hex})], f"{shade.hex} is the nearest shade that passes on this ground."
    text, tone = (WHITE, BLACK) if lighter else (BLACK, WHITE)
    percent = next(share for share in range(5, 101, 5) if passes(text, tone.with_alpha(share / 100)))
    scrim = "rgba({}, {}, {}, {})".format(*tone.rgb, percent / 100)
    # A fill would lie under the element's own picture, and an inner shadow lies over it.
    has_picture = re.search(r"(url|gradient)\(", style.keyword("background-image", place.survey.faults.rest))
    behind = {"box-shadow": f"inset 0 0 0 100vmax {scrim}"} if has_picture else {"background-color": scrim}
    edit = _set(place, own, {"color": text.hex, **behind})
    return [edit], "No shade passes on this ground, so the text gets a scrim behind it."


def let_grow(place: Located) -> Edited:
    data, found = data_of(place.finding), declarations_at_fault(place)
    edits = [_set(place, written, values) for written in found if (values := _released(written, data))]
    if edits:
        return edits, "The box and its letters keep their size until the text needs more."
    if data.get("side") in ("top", "bottom") or "fontSize" in data:
        raise Decline("no declaration of the element fixes its size")
    return [_set(place, None, {"overflow-wrap": "anywhere"})], "A long word now breaks where it would not fit."


def _released(written: Written, data: dict[str, object]) -> dict[str, str | None]:
    value = written.declaration.value
    match written.name:
        case "height":
            return {"height": "auto", "min-height": value}
        case "max-height":
            return {"max-height": "none"}
        case "line-height" if value.endswith("px"):
            return {"line-height": f"max({value}, 1.2em)"}
        case "white-space" if value.strip() in ("nowrap", "pre"):
            return {"white-space": "normal" if "nowrap" in value else "pre-wrap"}
        case "width" if not value.endswith("%"):
            return {"max-width": "100%"}
        case "min-width":
            return {"min-width": f"min({value}, 100%)"}
        case "font-size" if VIEWPORT_UNIT.search(value) and isinstance(size := data["fontSize"], int | float):
            return {"font-size": f"{size / 16:.3g}rem"}
    return {}
