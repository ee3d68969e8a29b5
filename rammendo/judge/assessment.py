"""Sorts the changes of a scene: explained by the rule's remedy, harmful, or left to a person."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from rammendo.judge.describe import describe, in_state
from rammendo.judge.harm import harm_in
from rammendo.judge.remedies import remedy_for
from rammendo.judge.remedies.base import Claim, Confirm, Harm
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.pair import PagePair

# A verdict gives one reason, and these name a harm best. Hiding an element also takes it out of the Tab order.
TELLING = (c.Removed, c.Visibility, c.TextChanged, c.Attribute, c.ContrastFell, c.Impaired, c.Generated, c.Exposure)


@dataclass(frozen=True)
class Assessment:
    harms: list[tuple[c.Change, str]] = field(default_factory=list)
    # What the remedy asserts, each completing "a person must confirm that".
    to_confirm: list[str] = field(default_factory=list)
    unexplained: list[str] = field(default_factory=list)


def best_claim(change: c.Change, scenes: Iterable[Scene]) -> Claim:
    """One fix may serve findings of several rules, and any of their remedies may explain a change."""
    claims = [remedy_for(scene.rule).claim(change, scene) for scene in scenes]
    return max(claims, key=lambda claim: (claim is True, isinstance(claim, Confirm), bool(claim)), default=None)


def assess(
    pair: PagePair,
    changes: Iterable[c.Change],
    scenes: Sequence[Scene],
    harm_of: Callable[[c.Change, PagePair], str | None] = harm_in,
) -> Assessment:
    found = Assessment()
    for change in changes:
        claim = best_claim(change, scenes)
        harm = claim.what if isinstance(claim, Harm) else None if claim else harm_of(change, pair)
        if harm:
            found.harms.append((change, in_state(change, harm)))
        elif isinstance(claim, Confirm):
            found.to_confirm.append(claim.what)
        elif not claim:
            found.unexplained.append(describe(change, pair))
    found.to_confirm.extend(what for scene in scenes for what in remedy_for(scene.rule).asserts(scene))
    found.harms.sort(key=lambda harm: (bool(harm[0].state), (*TELLING, type(harm[0])).index(type(harm[0]))))
    return Assessment(found.harms, list(dict.fromkeys(found.to_confirm)), list(dict.fromkeys(found.unexplained)))
