"""What using both pages showed, and places where the frozen page cannot show what a change does."""

from collections.abc import Iterator

from rammendo.judge.subtract.changes import Blind, Change, InUse
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.reasons import Reason


def changes(pair: PagePair) -> Iterator[Change]:
    yield from _closed_roots(pair)
    yield from (InUse(one.node, Reason(one.code, one.words), one.is_harm) for one in pair.seen.use.problems)


def _closed_roots(pair: PagePair) -> Iterator[Change]:
    restyled = [node for node, parts in pair.rest.styles.items() if any(old != new for old, new in parts[""].values())]
    closed = {*pair.evidence.closed_roots}
    for node in restyled if closed else ():
        if not closed.isdisjoint([node, *pair.above(node)]):
            yield Blind(node, "a closed shadow root may draw around it, which a frozen page cannot show")
