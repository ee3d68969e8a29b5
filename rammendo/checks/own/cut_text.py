"""One measure of text that is cut off, for the rules that enlarge a page."""

from collections.abc import Iterable
from typing import Literal

from rammendo.browser.probe.surface import Surface
from rammendo.checks.own.subject import Remark, Subject
from rammendo.model.markup import quoted
from rammendo.model.records import Model


class Cut(Model):
    node: int | None
    words: str
    # The element that cuts it.
    box: int | None
    side: Literal["top", "bottom", "left", "right"]
    # Whether a line of it is cut through.
    is_sliced: bool
    is_two_dimensional: bool

    @property
    def is_sideways(self) -> bool:
        return self.side in ("left", "right")


class TextCuts(Model):
    whole: frozenset[int | None]
    cuts: tuple[Cut, ...]

    @classmethod
    async def of(cls, surface: Surface) -> "TextCuts":
        return cls.model_validate(await surface.probe("textCuts"))

    def since(self, before: "TextCuts") -> list[Cut]:
        return [cut for cut in self.cuts if cut.node is not None and cut.node in before.whole]


def remarks_on(cuts: Iterable[Cut], condition: str, subject: Subject, **data: object) -> list[Remark]:
    """One for each box. `condition` starts the sentence."""
    remarks: dict[int, Remark] = {}
    for cut in cuts:
        if (box := blamed(cut.box, cut.node, subject)) is not None:
            message = f"{condition}, the text {quoted(cut.words, 40)} is cut off at the {cut.side}."
            remarks.setdefault(box, Remark(box, message, {"side": cut.side, "text": cut.words, **data}))
    return list(remarks.values())


def blamed(box: int | None, text: int | None, subject: Subject) -> int | None:
    """A fix that hands the fault on to another box has not fixed it."""
    if not subject.at_stake or text is None or text not in (tree := subject.tree):
        return box
    around = (text, *(one.number for one in tree.ancestors(text)))
    return box if box in subject.at_stake else next((node for node in around if node in subject.at_stake), box)
