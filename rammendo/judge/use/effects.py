"""Compares what one action did before a change with what it does after. It goes by effects, and not by elements."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rammendo.browser.use.actions import Action, Effect, Fact
from rammendo.checks.wcag import required_of_text
from rammendo.judge import thresholds
from rammendo.judge.harm import ratio
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.colour import contrast, rgb_of
from rammendo.model.markup import quoted
from rammendo.model.reasons import ReasonCode
from rammendo.model.volatile import masked

STATES = ("expanded", "checked", "selected", "pressed", "current", "invalid", "sort", "valuenow")
# By aspect, what an action did, completing "no longer".
DEEDS = {
    "navigation": "leads to",
    "submission": "sends the form to",
    "sent": "sends the field",
    "request": "makes the request",
    "dialog": "shows the message",
}
FAULTS = {
    "error": (ReasonCode.NEW_ERROR, "now throws {value}"),
    "hang": (ReasonCode.NEW_ERROR, "now makes the page hang"),
    "trap": (ReasonCode.NEW_TRAP, "now cannot get past {name}"),
    "focus lost": (ReasonCode.FOCUS_LOST, "now drops the focus after {name}"),
}


class Difference(NamedTuple):
    code: ReasonCode
    # It follows the words for the action.
    words: str
    is_harm: bool = True
    # The element that it is about, where that is not the action's target.
    node: int | None = None


class EffectPair:
    """`after` must hold its end state. Whoever edits the source may reword and redirect, which a reply may not."""

    def __init__(self, action: Action, before: Effect, after: Effect, pair: PagePair, is_reply: bool) -> None:
        self._step, self._pair, self._is_reply = action.inputs[-1], pair, is_reply
        self._old, self._new, self._end = (_by_aspect(facts) for facts in (before.facts, after.facts, after.state))
        self._end_by_node = {(fact.aspect, fact.node): fact for fact in after.state}
        self._done = after.done

    def differences(self) -> list[Difference]:
        """The most telling first."""
        if self._old["hang"] or self._old["unknown"]:
            return []
        if self._new["unknown"]:
            words = f"now ends otherwise, and {self._new['unknown'][0].value}"
            return [Difference(ReasonCode.OTHER_EFFECT, words, is_harm=False)]
        faults = list(self._faults())
        if self._new["hang"]:
            return faults
        found = [*faults, *self._lost(), *self._new_departures(), *self._faded(), *self._gained()]
        if not self._is_reply and len(self._new["unanswered"]) > len(self._old["unanswered"]) and found:
            words = f"now waits for {_value(self._new['unanswered'][0])}, which the scan did not record"
            return [Difference(ReasonCode.OTHER_EFFECT, words, is_harm=False)]
        return found

    def _lost(self) -> Iterator[Difference]:
        for aspect in ("shown", "navigation", "submission", "sent", "dialog", "request", "value", "focus", "announced"):
            for fact in self._old[aspect]:
                if self._is_still_there(fact) and (difference := self._loss_of(fact)):
                    yield difference
        # One state may stand in for another, as when a toggle button becomes a checkbox.
        states = [fact for aspect in STATES for fact in self._old[aspect] if self._is_still_there(fact)]
        if states and not any(self._new[aspect] for aspect in STATES) and not all(map(self._ends_so, states)):
            words = f"no longer tells assistive technology whether {_name(states[0])} is {states[0].aspect}"
            yield Difference(ReasonCode.EFFECT_LOST, words)

    def _is_still_there(self, fact: Fact) -> bool:
        """Removing an element is judged as that."""
        return fact.node is None or fact.node in self._pair.new or fact.node in self._pair.heirs.values()

    def _loss_of(self, fact: Fact) -> Difference | None:
        if fact.aspect in DEEDS:
            return self._loss_of_deed(fact)
        if fact.aspect == "focus":
            can_tab_there = self._step.key.startswith("Arrow") and ("tab stop", fact.node) in self._end_by_node
            is_kept = can_tab_there or any(self._is_same(fact, other) for other in self._new["focus"])
            words = f"no longer moves the focus to {_name(fact)}"
            return (
                None if is_kept else Difference(ReasonCode.EFFECT_LOST, words, self._is_reply or not self._new["focus"])
            )
        if self._ends_so(fact):
            return None
        if fact.aspect == "announced" and not self._is_all_that_happened(fact):
            return None
        return Difference(
            ReasonCode.EFFECT_LOST, f"no longer {_deed(fact)}", self._is_reply or not self._is_redone(fact)
        )

    def _is_redone(self, fact: Fact) -> bool:
        """Whether the action now does something in its place: it shows other words, keeps more open, or leads away."""
        now = self._new[fact.aspect]
        if self._has_more("navigation") or self._has_more("dialog"):
            return True
        if fact.value is None:
            return bool(now)
        return any(one.value and (fact.node is None or one.node == fact.node) for one in now)

    def _is_all_that_happened(self, fact: Fact) -> bool:
        """What is shown too is judged as shown, unless it now stays hidden from assistive technology as a whole."""
        return fact.value is not None and not any(one.value for one in self._new["announced"])

    def _loss_of_deed(self, fact: Fact) -> Difference | None:
        others = self._new[fact.aspect]
        if any(_spelling(other.value) == _spelling(fact.value) for other in others):
            return None
        if fact.aspect == "sent":
            is_redone = any(other.node == fact.node for other in others)
        else:
            # A script that went somewhere may now be a link, and a message box may now be a message in the page.
            is_redone = any(map(self._has_more, (*DEEDS, "shown")))
        # What goes to another site is mostly a count of clicks.
        is_harm = self._is_reply or not (is_redone or (fact.aspect == "request" and "://" in (fact.value or "")))
        return Difference(ReasonCode.EFFECT_LOST, f"no longer {DEEDS[fact.aspect]} {_value(fact)}", is_harm)

    def _has_more(self, aspect: str) -> bool:
        was = {_spelling(fact.value) for fact in self._old[aspect]}
        return any(fact.value and _spelling(fact.value) not in was for fact in self._new[aspect])

    def _ends_so(self, fact: Fact) -> bool:
        """Whether the changed page ends as the fact says, however it got there."""
        if not self._done:
            return False
        own = self._end_by_node.get((fact.aspect, fact.node)) if fact.node is not None else None
        if fact.value is None:
            if fact.node is not None:
                return own is None
            gone = any(one.value is None and one.old == fact.old for one in self._new[fact.aspect])
            return gone or not any(one.value == fact.old for one in self._end[fact.aspect])
        if own and (fact.old is None and fact.aspect in ("shown", "announced")):
            return True
        candidates = [own] if own else self._end[fact.aspect]
        # Words that were on the page anyway do not stand in for words that the action brought.
        if not own and fact.node in self._pair.new and fact.node not in self._pair.heirs.values():
            candidates = [one for one in candidates if self._is_same(fact, one) or one.node is None]
        return any(_spelling(one.value) == _spelling(fact.value) for one in candidates)

    def _is_same(self, fact: Fact, other: Fact) -> bool:
        """The same element, or one in or around it that has taken its part."""
        if fact.node is None or other.node is None:
            return fact.name == other.name
        is_within = fact.node in self._pair.new and other.node in self._pair.above(fact.node)
        return fact.node == other.node or is_within or fact.node in self._pair.above(other.node)

    def _faults(self) -> Iterator[Difference]:
        for aspect, (code, words) in FAULTS.items():
            if self._new[aspect] and not self._old[aspect]:
                fact = self._new[aspect][0]
                yield Difference(code, words.format(value=_value(fact), name=_name(fact)), node=fact.node)

    def _new_departures(self) -> Iterator[Difference]:
        """A key that now does what a click did is a gain, so only clicks are looked at."""
        if self._step.how != "click" or self._old["submission"] or self._old["navigation"]:
            return
        if self._new["submission"]:
            # A button that did nothing, or sent its form by script, may have been made to work.
            was_to_send = not self._is_reply and bool(self._old["request"] or not any(self._old.values()))
            is_harm = not (was_to_send and self._is_only_way_to_send())
            yield Difference(ReasonCode.NEW_SUBMISSION, "now sends the form", is_harm)
        for fact in self._new["navigation"][:1]:
            yield Difference(ReasonCode.NEW_NAVIGATION, f"now leads to {_value(fact)}", self._is_reply)

    def _is_only_way_to_send(self) -> bool:
        form = self._new["submission"][0].node
        if form is None or form not in self._pair.old:
            return True
        kinds = ((one.tag, one.attributes.get("type", "").lower()) for one in self._pair.before.elements(form))
        return not any(kind in ("submit", "image") or (tag, kind) == ("button", "") for tag, kind in kinds)

    def _faded(self) -> Iterator[Difference]:
        # Texts that a script makes are known by their words, and those with the same words by their order.
        made = defaultdict[str, list[Fact]](list)
        for fact in reversed(self._new["paint"]):
            made[fact.name] += [fact] if fact.node is None else []
        for fact in self._old["paint"]:
            twin = made[fact.name].pop() if fact.node is None and made[fact.name] else None
            now = twin if fact.node is None else self._end_by_node.get(("paint", fact.node))
            if now and fact.value and now.value and (words := _fall(fact.value, now.value)):
                yield Difference(ReasonCode.CONTRAST_FELL, f"leaves the text {_name(fact)} at {words}", node=fact.node)
        recoloured = [fact for fact in self._old["paint"] if fact.old]
        if recoloured and self._done and not (self._old["shown"] or self._new["shown"] or self._new["paint"]):
            words = f"no longer changes the colour of {_name(recoloured[0])}"
            yield Difference(ReasonCode.OTHER_EFFECT, words, is_harm=False, node=recoloured[0].node)

    def _gained(self) -> Iterator[Difference]:
        did_nothing = not any(self._old.values())
        if not self._is_reply and self._step.how == "key" and did_nothing and self._new["shown"]:
            yield Difference(ReasonCode.EFFECT_GAINED, f"now {_deed(self._new['shown'][0])}", is_harm=False)


def _by_aspect(facts: tuple[Fact, ...]) -> defaultdict[str, list[Fact]]:
    """What comes is more telling than what goes."""
    found = defaultdict[str, list[Fact]](list)
    for fact in sorted(facts, key=lambda one: one.value is None):
        found[fact.aspect].append(fact)
    return found


def _spelling(value: str | None) -> str:
    """Without tokens, times and origins, which differ between two scans of one page."""
    return masked(re.sub(r"https?://[^/\s]+", "", value or ""))


def _name(fact: Fact) -> str:
    if re.fullmatch(r"<[\w-]+>", fact.name):
        return f"the {fact.name}"
    return quoted(fact.name, 40) if fact.name else "an element without a name"


def _value(fact: Fact) -> str:
    return quoted(fact.value or "", 120)


def _deed(fact: Fact) -> str:
    if fact.aspect == "value":
        return f"puts {_value(fact)} in {_name(fact)}" if fact.value else f"empties {_name(fact)}"
    words = fact._replace(name=fact.value or fact.old or "")
    if fact.aspect == "announced":
        return f"gives {_name(words)} to assistive technology"
    return f"{'shows' if fact.value else 'hides'} {_name(words)}"


def _fall(before: str, after: str) -> str | None:
    """Each is a Fact's paint. None unless text that could be read is now fainter, and too faint."""
    (old_ink, old_ground, *_), (ink, ground, size, weight) = before.split(), after.split()
    old, new = contrast(rgb_of(old_ink), rgb_of(old_ground)), contrast(rgb_of(ink), rgb_of(ground))
    required = required_of_text(float(size), int(float(weight)))
    if new < required and new < old - thresholds.CONTRAST_NOISE and old >= thresholds.FAINT_CONTRAST:
        return f"{ratio(new)}; it was {ratio(old)}"
    return None
