"""At 200%, text is cut off or does not grow."""

from rammendo.browser.probe.surface import Surface
from rammendo.checks.own.cut_text import TextCuts, remarks_on
from rammendo.checks.own.subject import Remark, Subject
from rammendo.model.markup import quoted

# Zooming gives a page a smaller window. Text has not grown if it keeps less than this multiple of its size on screen.
LEAST_GROWTH = 1.15
# A narrower window is a phone's, whose browser magnifies the page without laying it out again.
NARROWEST_ZOOMED_PX = 1024


async def check(subject: Subject) -> list[Remark]:
    async def measure(surface: Surface) -> list[Remark]:
        before = await TextCuts.of(surface)
        async with surface.kept_in_place():
            zoomed = await _zoomed(surface, before, subject) if surface.window[0] >= NARROWEST_ZOOMED_PX else []
            async with surface.with_larger_font(2):
                cuts = [cut for cut in (await TextCuts.of(surface)).since(before) if not cut.is_sideways]
        remarks = [*remarks_on(cuts, "With the browser's font twice as large", subject), *zoomed]
        return list({remark.node: remark for remark in remarks}.values())

    return subject.with_its_styles(await subject.measured(measure))


async def _zoomed(surface: Surface, before: TextCuts, subject: Subject) -> list[Remark]:
    width, height = surface.window
    fonts = await surface.probe("fontSizes")
    sizes = dict(fonts["sizes"])
    async with surface.in_window(width // 2, height // 2):
        now, stunted = await TextCuts.of(surface), await _stunted(surface, sizes, 2)
    # A design for small windows may use smaller letters, which then grow with a further zoom.
    if stunted:
        async with surface.in_window(width // 4, height // 4):
            stunted &= await _stunted(surface, sizes, 4)
    cuts = [*now.since(before), *(cut for cut in now.cuts if cut.is_sliced)]
    remarks = remarks_on(
        (cut for cut in cuts if not cut.is_two_dimensional), "Zoomed to 200%", subject, width=width // 2
    )
    tree = subject.tree
    for node, words in fonts["words"]:
        if node in stunted and node in tree:
            source = [node, *(one.number for one in tree.ancestors(node) if one.number in stunted)][-1]
            message = f"Zoomed to 200% and to 400%, the text {quoted(words, 40)} stays the same size on the screen."
            remarks.append(Remark(source, message, {"text": words, "fontSize": sizes[source]}))
    return remarks[::-1]


async def _stunted(surface: Surface, sizes: dict[int | None, float], zoom: int) -> set[int]:
    now = (await surface.probe("fontSizes"))["sizes"]
    return {node for node, size in now if node is not None and size * zoom < LEAST_GROWTH * sizes.get(node, 0)}
