"""What a dry run's requests would cost. An answer's length is estimated from its element's."""

from rammendo.ask.prices import Size, cost_of, likely_usage, worst_case
from rammendo.model.conversation import Conversation
from rammendo.model.records import Finding, Request
from rammendo.model.settings import AskSettings, FixerKind
from rammendo.report.figures import Estimate

# In cause scope an answer is a list of edits: about this many bytes for each finding, up to a number of findings.
EDIT_BYTES, MOST_EDITS = 120, 8


class Pricer:
    def __init__(self, ask: AskSettings) -> None:
        self._ask, self._sizes = ask, dict[str, Size]()
        self._edits: dict[str, int] = {}
        self._low = self._high = self._worst = 0.0

    def add(self, request: Request) -> None:
        if self._ask.price:
            size = self._sizes[request.finding_ids[0]] = Size.of(Conversation.of(request.payload))
            self._worst += worst_case(size, self._ask.price, self._ask.batch)
            if request.cause_id:
                self._edits[request.finding_ids[0]] = EDIT_BYTES * min(len(request.finding_ids), MOST_EDITS)

    def weigh(self, finding: Finding) -> None:
        if self._ask.price and (size := self._sizes.get(finding.id)):
            low, high = likely_usage(size, self._edits.get(finding.id, 0) // 2 or len(finding.html.encode()))
            self._low += cost_of(low, self._ask.price, self._ask.batch)
            self._high += cost_of(high, self._ask.price, self._ask.batch)

    def estimate(self) -> Estimate | None:
        ask = self._ask
        if ask.kind is not FixerKind.MODEL:
            return None
        most = ask.epochs * ask.attempts
        return Estimate(
            calls=len(self._sizes) * ask.epochs,
            low=round(self._low * ask.epochs, 6),
            high=round(self._high * most, 6),
            worst=round(self._worst * most, 6),
        )
