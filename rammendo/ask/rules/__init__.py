"""`--model rules`: a deterministic fixer. It is the baseline that a model must beat."""

from rammendo.ask.offline import edits_reply, fix_reply
from rammendo.ask.pages import RunPages
from rammendo.ask.rules.components import repair_instances
from rammendo.ask.rules.element import repair_for
from rammendo.ask.rules.landmarks import add_landmark
from rammendo.ask.rules.outline import repair_outline
from rammendo.ask.rules.parents import repair_parent
from rammendo.ask.rules.recolour import palette
from rammendo.ask.rules.repair import Decline, Edited
from rammendo.ask.tags import ElementText
from rammendo.model.records import Cause, Finding
from rammendo.model.values import CauseKind

SIGNATURE = "(Built-in rules, not a language model.)"


def answer(finding: Finding) -> str:
    """In element scope: a replacement for the element."""
    try:
        after, explanation = repair_for(finding.rule)(ElementText.read(finding.html), finding)
    except Decline as reason:
        return f"UNRESOLVED: {finding.rule}: {reason}. {SIGNATURE}"
    return fix_reply(finding.html, str(after), f"{explanation} {SIGNATURE}")


class CauseRules:
    """In cause scope: a list of edits."""

    def __init__(self, pages: RunPages) -> None:
        self._pages = pages
        self._palettes: dict[str, palette.Palette] = {}

    def answer(self, cause: Cause) -> str:
        try:
            edits, explanation = self._repair(cause)
        except Decline as reason:
            return f"UNRESOLVED: {cause.rules[0]}: {reason}. {SIGNATURE}"
        return edits_reply(edits, f"{explanation} {SIGNATURE}")

    def _repair(self, cause: Cause) -> Edited:
        if cause.kind in palette.COLOURS:
            if cause.site not in self._palettes:
                self._palettes[cause.site] = palette.Palette(self._pages, cause.site)
            return self._palettes[cause.site].answer(cause)
        if not (located := self._pages.located(cause)):
            raise Decline("the element is not in the frozen page")
        by_tag = cause.id in self._pages.run.manifest.settings.questions.real_tags
        match cause.kind:
            case CauseKind.OPACITY:
                return palette.raise_opacity(located)
            case CauseKind.COLOUR_PAIR:
                return palette.recolour_each(located)
            case CauseKind.LINK_STYLE:
                return palette.underline_links(located)
            case CauseKind.WRAPPER:
                return add_landmark(cause.elements[0], located[0], by_tag)
            case CauseKind.PARENT:
                return repair_parent(cause.elements[0], located[0])
            case CauseKind.OUTLINE:
                return repair_outline(located, by_tag)
        return repair_instances(located)
