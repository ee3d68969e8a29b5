"""The causes of contrast findings: the declaration that gives the text or its background its colour."""

from rammendo.model.colour import Colour, contrast
from rammendo.model.records import Finding
from rammendo.model.values import CauseKind
from rammendo.scan.causes.trace import Trace, element_source
from rammendo.scan.identity import stable_url
from rammendo.style.content import prose_link_selector
from rammendo.style.measured import MeasuredContrast, measured_contrast
from rammendo.style.origins import Origin, origin_of_colour
from rammendo.style.paint import Paint, opacity, paint_at_rest
from rammendo.style.survey import Survey
from rammendo.style.values import INLINE, Written

# Text at least this light is read as white. It is mended by darkening what is behind it.
NEARLY_WHITE = 0.8
TITLES = {CauseKind.TEXT_COLOUR: "the text colour", CauseKind.BACKGROUND_COLOUR: "the background colour"}


def trace_contrast(frame: Survey, finding: Finding) -> Trace:
    if not (measured := measured_contrast(finding)):
        return _untraced(frame, finding, None, "axe reported no colours")
    paint = paint_at_rest(frame.paints, finding.node)
    # The background may be another element's that lies under the text, which only the browser's layout shows.
    if not (measured.agrees_with(paint) or measured.text.is_near(paint.text_colour())):
        return _untraced(frame, finding, measured, "the page's rules do not give the colours that axe measured")
    faded = [layer.opacity for layer in paint.layers if layer.opacity]
    solid = Paint(paint.ink, tuple(layer._replace(opacity=None) for layer in paint.layers), paint.dark)
    if faded and (solid.ratio() >= measured.needed or solid.text_colour().luminance >= NEARLY_WHITE):
        faintest = min(faded, key=opacity)
        return _at(frame, finding, CauseKind.OPACITY, f"the opacity {faintest.text()}", faintest.written, "")
    ink = origin_of_colour(paint.ink, paint.dark)
    ground = origin_of_colour(paint.ground, paint.dark) if measured.agrees_with(paint) else None
    ink, ground = (origin if origin and origin.written.slot else None for origin in (ink, ground))
    if ground and (_is_white_on_colour(paint.text_colour(), measured) or not ink):
        return _of_colour(frame, finding, CauseKind.BACKGROUND_COLOUR, ground)
    if ink:
        return _of_colour(frame, finding, CauseKind.TEXT_COLOUR, ink)
    return _untraced(frame, finding, measured, "no one declaration of the page spells either colour")


def _is_white_on_colour(text: Colour, measured: MeasuredContrast) -> bool:
    """False for translucent white that would pass if it were opaque, and for a ground that is all but white too."""
    is_white, ground_is_white = text.luminance >= NEARLY_WHITE, measured.ground.luminance >= NEARLY_WHITE
    return is_white and not ground_is_white and contrast(text, measured.ground) < measured.needed


def _of_colour(frame: Survey, finding: Finding, kind: CauseKind, origin: Origin) -> Trace:
    colour, name = origin.colour, origin.written.name
    spelled = colour.hex + (f" at {colour.alpha:.0%}" if colour.alpha < 1 and not name.startswith("--") else "")
    token = f"{name} ({spelled})" if name.startswith("--") else spelled
    return _at(frame, finding, kind, f"{TITLES[kind]} {token}", origin.written, token)


def _at(frame: Survey, finding: Finding, kind: CauseKind, title: str, written: Written, token: str) -> Trace:
    """A sheet that spells one colour in several rules was most likely built from one variable."""
    slot, url = written.slot, written.sheet and written.sheet.url
    if slot and slot.at == INLINE:
        key = (INLINE, written.name, written.declaration.value)
        return Trace(kind, f"{title} in a style attribute", key, instance=slot.selector, written=written)
    if url and token:
        return Trace(kind, title, (url, token), (stable_url(url), token), written=written)
    return Trace(kind, f"{title} of {slot and slot.selector[:60]}", (*(slot or ()), title), written=written)


def _untraced(frame: Survey, finding: Finding, measured: MeasuredContrast | None, why: str) -> Trace:
    title = f"the colours {measured.text.hex} on {measured.ground.hex}" if measured else "text with too little contrast"
    element = element_source(frame, frame.tree[finding.node])
    return Trace(CauseKind.COLOUR_PAIR, title, (title,), instance=element.selector, element=element, untraced=why)


def trace_link(frame: Survey, finding: Finding) -> Trace:
    link = frame.tree[finding.node]
    selector = prose_link_selector(frame.tree, link)
    decoration = frame.layout.style(link.number).value("text-decoration-line", frame.layout.rest)
    return Trace(
        CauseKind.LINK_STYLE,
        f"links in running text that only their colour marks ({selector})",
        (selector,),
        written=decoration.written if decoration and decoration.written.slot else None,
        element=element_source(frame, link).model_copy(update={"selector": selector}),
    )
