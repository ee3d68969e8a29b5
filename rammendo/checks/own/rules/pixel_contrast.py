"""The pixels show too little contrast, where axe was undecided. It settles axe's result both ways."""

from typing import TYPE_CHECKING

from rammendo.checks.own.subject import Remark, Subject
from rammendo.checks.wcag import required_of_text
from rammendo.model.colour import Colour, contrast
from rammendo.model.markup import quoted
from rammendo.model.records import Model

if TYPE_CHECKING:
    from PIL.Image import Image

# A page is photographed without its letters, and with them in a colour that shows where they are.
LETTERS = """@layer rammendo-letters {{
  * {{ -webkit-text-fill-color: {} !important; transition: none !important }}
  ::before, ::after {{ -webkit-text-fill-color: transparent !important; text-shadow: none !important }}
}}"""
MARKER = Colour(255, 0, 255)
# Thin letters never reach their full colour. Below this share of it, something lies over them.
LEAST_MARKER_SHARE = 0.6
# A speck in a photograph does not decide, so the darkest tenth of the ground is spared.
PERCENTILE = 0.1
MOST_PIXELS = 400
# Each view takes two screenshots.
MOST_VIEWS = 40


class FramedText(Model):
    node: int
    words: str
    # Whether it is in a control that has a name of its own. One letter there is a sign, as X is for closing.
    is_labelled: bool
    lines: tuple[tuple[float, float, float, float], ...]
    ink: Colour
    opacity: float
    font_size: float
    font_weight: int
    why_ink_is_unknown: str | None
    # The addresses of the pictures under it. None is for a film or a frame.
    pictures: tuple[str | None, ...]


async def check(subject: Subject) -> list[Remark]:
    surface, remarks = subject.frozen, list[Remark]()
    waiting = [node for node in (*subject.unsure_contrast, *sorted(subject.at_stake)) if node in subject.tree]
    if not waiting:
        return []
    async with surface.kept_in_place():
        for _ in range(MOST_VIEWS):
            texts = [FramedText.model_validate(one) for one in await surface.probe("frameTexts", waiting)]
            shots = []
            for colour in ("transparent", MARKER.hex):
                async with surface.with_styles(LETTERS.format(colour)):
                    shots.append(await surface.screenshot())
            corner = await surface.corner()
            remarks += [_judged(text, shots[0], shots[1], corner, subject) for text in texts]
            framed = {text.node for text in texts}
            if not (waiting := [node for node in waiting if node not in framed]):
                break
    subject.left_out["texts"] += len(waiting)
    return remarks


def _judged(text: FramedText, bare: "Image", marked: "Image", corner: tuple[float, float], subject: Subject) -> Remark:
    if not any(map(str.isalnum, text.words)) or (text.is_labelled and len(text.words) == 1):
        return Remark(text.node, "It has no words, only signs.", outcome="passes")
    grounds = _grounds_under_letters(text, bare, marked, corner)
    why = text.why_ink_is_unknown or _why_ground_is_unknown(text, subject)
    if why or not grounds:
        return Remark(
            text.node, f"Its pixels cannot tell: {why or 'it is not drawn, or is covered'}.", outcome="undecided"
        )
    ink = text.ink.with_alpha(text.ink.alpha * text.opacity)
    grounds.sort(key=lambda ground: contrast(ink.over(ground), ground))
    worst, best = grounds[int(len(grounds) * PERCENTILE)], grounds[-1 - int(len(grounds) * PERCENTILE)]
    ratio, required = contrast(ink.over(worst), worst), required_of_text(text.font_size, text.font_weight)
    shown = int(ratio * 100) / 100
    message = (
        f"The text {quoted(text.words, 40)} is {ink.over(worst).hex}, and a tenth of it or more lies on {worst.hex} "
        f"or worse, which is {shown}:1. It needs {required:g}:1."
    )
    data = {
        "contrastRatio": shown,
        "expectedContrastRatio": f"{required:g}:1",
        "fgColor": ink.over(worst).hex,
        "bgColor": worst.hex,
        "bestBgColor": best.hex,
        "isLighter": ink.over(worst).luminance > worst.luminance,
    }
    return Remark(text.node, message, data, "fails" if ratio < required else "passes")


def _why_ground_is_unknown(text: FramedText, subject: Subject) -> str | None:
    for address in text.pictures:
        if address is None:
            return "it lies on a film or a frame"
        if address not in subject.replay.page.resources:
            return f"it lies on a picture that did not load: {address}"
    return None


def _grounds_under_letters(
    text: FramedText, bare: "Image", marked: "Image", corner: tuple[float, float]
) -> list[Colour]:
    """Some of the pixels that the letters cover. Empty if the letters do not show as they should."""
    pixels = []
    for line in text.lines:
        left, top, right, bottom = (round(edge + shift) for edge, shift in zip(line, corner * 2, strict=True))
        box = (max(left, 0), max(top, 0), min(right, bare.width), min(bottom, bare.height))
        if box[0] < box[2] and box[1] < box[3]:
            pixels += _changed_pixels(bare.crop(box), marked.crop(box))
    shares = [(_marker_share(ground, mark) / max(text.opacity, 0.01), ground) for ground, mark in pixels]
    if max((share for share, _ in shares), default=0) < LEAST_MARKER_SHARE:
        return []
    return [ground for share, ground in shares if share > LEAST_MARKER_SHARE / 2]


def _changed_pixels(bare: "Image", marked: "Image") -> list[tuple[Colour, Colour]]:
    from PIL import ImageChops

    changed = [at for at, level in enumerate(ImageChops.difference(bare, marked).convert("L").tobytes()) if level]
    old, new = bare.tobytes(), marked.tobytes()
    some = (3 * at for at in changed[:: len(changed) // MOST_PIXELS + 1])
    return [(Colour(*old[at : at + 3]), Colour(*new[at : at + 3])) for at in some]


def _marker_share(ground: Colour, mark: Colour) -> float:
    """How far the pixel has gone from its ground toward the marker."""
    whole = sum(abs(MARKER[channel] - ground[channel]) for channel in range(3))
    return sum(abs(mark[channel] - ground[channel]) for channel in range(3)) / max(whole, 1)
