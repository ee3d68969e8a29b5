"""Cues that no longer tell two things apart."""

from collections.abc import Iterator

from rammendo.judge.subtract.changes import Change, LooksAlike, StrikeLost
from rammendo.judge.subtract.pair import PagePair


def changes(pair: PagePair) -> Iterator[Change]:
    met = set()
    for view in pair.states:
        for one, other in view.now_alike:
            if (one, other) not in met:
                met.add((one, other))
                yield LooksAlike(one, other, state=view.label)
    for node in pair.rest.styles:
        old, new = pair.style(node, "text-decoration-line")
        if old and new and "line-through" in old and "line-through" not in new:
            yield StrikeLost(node)
