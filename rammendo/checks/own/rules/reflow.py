"""At 320 px, text is cut off or needs scrolling in two directions."""

from rammendo.browser.probe.surface import Surface
from rammendo.checks.own.cut_text import TextCuts, blamed, remarks_on
from rammendo.checks.own.subject import Remark, Subject
from rammendo.model.markup import quoted

# A window of 1280 px at 400%.
WIDTH_PX = 320
CONDITION = f"In a window {WIDTH_PX} px wide"


async def check(subject: Subject) -> list[Remark]:
    async def measure(surface: Surface) -> list[Remark]:
        before = await TextCuts.of(surface)
        async with surface.kept_in_place(), surface.in_window(WIDTH_PX, surface.window[1]):
            cuts = [cut for cut in (await TextCuts.of(surface)).since(before) if not cut.is_two_dimensional]
            wide = await surface.probe("wideTexts")
        remarks = {one.node: one for one in remarks_on(cuts, CONDITION, subject, width=WIDTH_PX)}
        for text in wide:
            if (box := blamed(text["box"], text["node"], subject)) is not None:
                message = (
                    f"{CONDITION}, reading {quoted(text['words'], 40)} takes scrolling sideways, to {text['width']} px."
                )
                remarks.setdefault(box, Remark(box, message, {"text": text["words"], "width": WIDTH_PX}))
        return list(remarks.values())

    return subject.with_its_styles(await subject.measured(measure))
