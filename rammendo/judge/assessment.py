"""Sorts the changes of a scene: explained by the rule's remedy, harmful, or left to a person."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rammendo.judge.describe import describe
from rammendo.judge.digest import digest
from rammendo.judge.gains import gain_in
from rammendo.judge.handover import is_handed_over
from rammendo.judge.harm import Freedom, harm_in
from rammendo.judge.remedies import remedy_for
from rammendo.judge.remedies.base import Claim, Confirm, Harm
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.reasons import Reason, ReasonCode

# A verdict gives one reason, and these name a harm best. Hiding an element also takes it out of the Tab order.
TELLING = (
    c.InUse,
    c.Removed,
    c.Visibility,
    c.TextChanged,
    c.Attribute,
    c.ContrastFell,
    c.MarkFaded,
    c.Impaired,
    c.Generated,
    c.Exposure,
)


class Harmed(NamedTuple):
    change: c.Change
    reason: Reason


@dataclass(frozen=True)
class Assessment:
    # The most telling first.
    harms: list[Harmed]
    # What the remedy asserts, each completing "a person must confirm that".
    to_confirm: list[str]
    unexplained: list[Reason]
    # Set if the finding's element went with a whole block, so that there is no fix to judge.
    retired: Reason | None = None
    # What helps visitors, though no remedy called for it. Only a page as a whole gets credit for that.
    gains: Sequence[Reason] = ()


def best_claim(change: c.Change, scenes: Iterable[Scene]) -> Claim:
    """One fix may serve findings of several rules, and any of their remedies may explain a change."""
    claims = [remedy_for(scene.rule).claim(change, scene) for scene in scenes]
    return max(claims, key=lambda claim: (claim is True, isinstance(claim, Confirm), bool(claim)), default=None)


def assess(pair: PagePair, changes: Iterable[c.Change], scenes: Sequence[Scene], freedom: Freedom) -> Assessment:
    harms, to_confirm, unexplained = [], [], []
    gains: dict[c.Change, Reason] = {}
    for change in changes:
        claim = best_claim(change, scenes)
        if isinstance(claim, Harm):
            harms.append(Harmed(change, Reason(ReasonCode.WRONG_VALUE, claim.what).led_by(change.state)))
        elif isinstance(claim, Confirm):
            to_confirm.append(claim.what)
        elif claim:
            continue
        elif (harm := harm_in(change, pair, freedom)) and not is_handed_over(change, pair):
            harms.append(Harmed(change, harm.led_by(change.state)))
        elif freedom is Freedom.TO_REMOVE and (gain := gain_in(change, pair)):
            gains[change] = gain
        else:
            unexplained.append(change)
    to_confirm += [what for scene in scenes for what in remedy_for(scene.rule).asserts(scene)]
    possible = [harm for harm in harms if harm.change.state in pair.seen.use.unreached]
    harms = [harm for harm in harms if harm not in possible]
    # A reply makes few changes, and is best understood from its markup on.
    is_reply = freedom is Freedom.TO_FIX
    reasons = [describe(one, pair) for one in unexplained] if is_reply else digest(unexplained, pair, told=gains)
    reasons = [*(_as_possible(harm.reason) for harm in possible), *reasons]
    harms = _in_first_state_only(sorted(_without_consequences(harms, pair), key=_rank))
    harmed = {harm.change.node for harm in harms}
    credited = list(dict.fromkeys(gain for change, gain in gains.items() if change.node not in harmed))
    return Assessment(harms, list(dict.fromkeys(to_confirm)), list(dict.fromkeys(reasons)), gains=credited)


def _without_consequences(harms: list[Harmed], pair: PagePair) -> list[Harmed]:
    """What is hidden or disabled loses its Tab stop too, which goes without saying."""
    causes = (ReasonCode.HIDDEN, ReasonCode.DISABLED)
    lost = [one.change.node for one in harms if one.reason.code in causes and not one.change.state]
    holders = {holder for node in lost for holder in (node, *pair.above(node))}
    return [one for one in harms if not (isinstance(one.change, c.TabStop) and one.change.node in holders)]


def _in_first_state_only(harms: list[Harmed]) -> list[Harmed]:
    """The same harm to an element often shows in many states, with slightly other figures."""
    first_states: dict[tuple[int, ReasonCode], str] = {}
    for change, reason in harms:
        first_states.setdefault((change.node, reason.code), change.state)
    return [one for one in harms if one.change.state == first_states[one.change.node, one.reason.code]]


def _as_possible(harm: Reason) -> Reason:
    return Reason(ReasonCode.POSSIBLE_HARM, f"{harm.words}, though using the page did not bring that state about")


def _rank(harm: Harmed) -> tuple[bool, int]:
    """Harm at rest comes before harm in another state."""
    kind = type(harm.change)
    return bool(harm.change.state), TELLING.index(kind) if kind in TELLING else len(TELLING)
