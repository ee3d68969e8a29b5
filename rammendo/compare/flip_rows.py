"""The table rows of the findings on which two fixers differ: the element, and what each made of it."""

from collections import Counter

from rammendo.compare.changes import Changes
from rammendo.compare.fixers import Flip
from rammendo.compare.snapshot import FindingEntry, RunSnapshot
from rammendo.model.records import Finding
from rammendo.render.outline import Cell
from rammendo.report.answers import AnswerIndex
from rammendo.report.edit_rows import fix_text
from rammendo.report.formats.describe import reason_of
from rammendo.report.wording import OUTCOMES

LONGEST_FIX = 200


class FlipRows:
    def __init__(self, changes: Changes) -> None:
        self._pairs = {pair.new.id: pair for pair in changes.unchanged}
        self._old, self._new = (side for side in (changes.old, changes.new) if isinstance(side, RunSnapshot))
        self._answers = {id(side): AnswerIndex(side.run) for side in (self._old, self._new)}

    def row(self, flip: Flip) -> tuple[Cell, ...]:
        pair = self._pairs[flip.id]
        return (
            Cell(flip.result, "good" if flip.result == "win" else "bad"),
            Cell(flip.rule, below=flip.id),
            Cell(self._new.excerpt(pair.new), code=True, below=flip.url),
            self._fix(self._old, pair.old),
            self._fix(self._new, pair.new),
        )

    def _fix(self, side: RunSnapshot, entry: FindingEntry) -> Cell:
        """The first epoch's fix and reason, with the outcomes of all epochs."""
        finding = side.run.at(Finding, entry.place)
        results = self._answers[id(side)].results(finding)
        counts = Counter(OUTCOMES[result.outcome][0] for result in results)
        outcome = ", ".join(f"{name} ×{count}" if len(results) > 1 else name for name, count in counts.items())
        if (fix := results[0].fix(finding)) is None:
            return Cell(outcome, below=reason_of(results[0]))
        text = " ".join(fix_text(fix).split()) or "(removed)"
        shown = text if len(text) <= LONGEST_FIX else f"{text[: LONGEST_FIX - 1]}…"
        return Cell(shown, code=True, below=f"{outcome}: {reason_of(results[0])}")
