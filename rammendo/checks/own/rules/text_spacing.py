"""With the spacing that WCAG lets a reader set, text is cut off."""

from rammendo.browser.probe.surface import Surface
from rammendo.checks.own.cut_text import TextCuts, remarks_on
from rammendo.checks.own.subject import Remark, Subject

# An important rule in a layer outranks the page's own important rules, as a reader's style sheet does.
SPACING = """@layer rammendo-spacing {
  * { line-height: 1.5 !important; letter-spacing: 0.12em !important; word-spacing: 0.16em !important }
  p { margin-bottom: 2em !important }
}"""


async def check(subject: Subject) -> list[Remark]:
    async def measure(surface: Surface) -> list[Remark]:
        before = await TextCuts.of(surface)
        async with surface.kept_in_place(), surface.with_styles(SPACING):
            await surface.settle()
            cuts = (await TextCuts.of(surface)).since(before)
        return remarks_on(cuts, "With wider spacing between lines, words and letters", subject)

    return subject.with_its_styles(await subject.measured(measure))
