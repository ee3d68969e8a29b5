"""Pairs the findings of one rule in one document, from the surest evidence to the weakest.

Each step is a look-up by key, so many twins (elements with the same markup) cost no more than different elements.
In doubt it leaves two findings unpaired: someone will notice a false alarm, but not a hidden violation.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from operator import attrgetter
from typing import NamedTuple, TypeVar

from rammendo.compare.likeness import Likeness
from rammendo.compare.parts import could_be_edited, same_file

T = TypeVar("T")
Key = Callable[[Likeness], Hashable]
Test = Callable[[Likeness], object]
SIDES = ("before", "after", "word_before", "word_after")
# A step that must look at each pair gives up on a finding after this many candidates.
CANDIDATES = 20


def pair_by_key(old: Iterable[tuple[Hashable, T]], new: Iterable[tuple[Hashable, T]]) -> list[tuple[T, T]]:
    """Items with equal keys, in their order."""
    waiting: dict[Hashable, list[T]] = defaultdict(list)
    for key, item in reversed(list(old)):
        waiting[key].append(item)
    return [(twins.pop(), item) for key, item in new if (twins := waiting.get(key))]


@cache
def _by(*clues: str) -> Key:
    return attrgetter("host", *clues)


def _any(_: Likeness) -> bool:
    return True


class MatchStep(NamedTuple):
    """Pairs the findings that are left, pass their side's test, and have the same key."""

    key: Key
    old: Test = _any
    # The same as `old`, unless given.
    new: Test | None = None
    sure: bool = True
    # Whether an old and a new finding with the same key can be one. By default they can.
    fits: Callable[[Likeness, Likeness], object] | None = None


def _edited(old: Likeness, new: Likeness) -> bool:
    return could_be_edited(old.parts, new.parts, same_classes=old.look == new.look)


def _built(old: Likeness, new: Likeness) -> bool:
    return same_file(old.parts, new.parts) and _edited(old, new)


def _has_text_around(one: Likeness) -> bool:
    return bool(one.before or one.after)


def _in_place(what: str, old: Test, new: Test) -> Iterator[MatchStep]:
    for where in (("around", "look"), ("around",), ("before", "after")):
        yield MatchStep(_by(what, "landmark", *where), old, new)


class FindingMatcher:
    def __init__(self, old: Sequence[Likeness], new: Sequence[Likeness], paired: Iterable[tuple[int, int]]) -> None:
        self.old, self.new = old, new
        self.pairs = dict(paired)
        # The new findings whose pairing rests on weak evidence.
        self.ambiguous: set[int] = set()
        taken = set(self.pairs.values())
        self._old_left = {index: one for index, one in enumerate(old) if index not in self.pairs}
        self._new_left = {index: one for index, one in enumerate(new) if index not in taken}

    def run(self) -> "FindingMatcher":
        for step in self._steps():
            self._take(step)
            if not (self._old_left and self._new_left):
                break
        return self

    def _steps(self) -> Iterator[MatchStep]:
        yield from _in_place("what", _any, _any)
        # If one element kept its numbered id or hashed file name, similar elements have stable ones too.
        paired = map(self.old.__getitem__, self.pairs)
        with_stable_ids = {one.bare for one in paired if one.bare != one.what and one.named and not one.bare_named}

        def ids_may_change(one: Likeness) -> bool:
            return one.bare not in with_stable_ids

        def unnamed(one: Likeness) -> bool:
            return one.bare not in with_stable_ids and not one.chosen_id

        if has_ids := any(one.bare != one.what for one in (*self._old_left.values(), *self._new_left.values())):
            yield from _in_place("bare", unnamed, ids_may_change)
            yield from _in_place("bare", ids_may_change, unnamed)
        # Uniqueness ignores ids: if one of two twins gains an id, the other does not become unique.
        is_unique = self._unique_by(_by("bare", "landmark"))
        # Twins that stayed where they were must not take each other's partners in the weaker steps that follow.
        for side in SIDES[:2]:
            yield MatchStep(_by("what", "parts.path", side), attrgetter("parts.path"))
        yield from self._moved("what", lambda one: one.named and (is_unique(one) or not one.bare_named), _any)
        if has_ids:
            # An element that moved must have kept its hand-written id.
            yield from self._moved("signed", attrgetter("bare_named"), unnamed)
        yield from self._rebuilt()
        yield from self._edited_in_place()
        yield from self._without_parts()

    def _take(self, step: MatchStep) -> None:
        key, old, new = step.key, step.old, step.new or step.old
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, one in self._old_left.items():
            if old(one):
                waiting[key(one)].append(index)
        for other, found in list(self._new_left.items()):
            if not (new(found) and (twins := waiting.get(key(found)))):
                continue
            fitting = (
                index for index in islice(twins, CANDIDATES) if not step.fits or step.fits(self.old[index], found)
            )
            if (partner := next(fitting, None)) is not None:
                twins.remove(partner)
                self.pairs[partner] = other
                del self._old_left[partner], self._new_left[other]
                if not step.sure:
                    self.ambiguous.add(other)

    def _unique_by(self, key: Key) -> Test:
        """Returns a test for whether a finding's key occurs exactly once in each run."""
        old, new = Counter(map(key, self.old)), Counter(map(key, self.new))
        return lambda one: old[key(one)] == 1 == new[key(one)]

    def _moved(self, what: str, named: Test, allowed: Test) -> Iterator[MatchStep]:
        is_unique = self._unique_by(kind := _by(what, "landmark"))
        yield MatchStep(kind, lambda one: allowed(one) and named(one) and is_unique(one))
        # Twins, and elements with no text or address of their own, are known by the text beside them.
        for side in SIDES:
            for look in (("look",), ()):
                yield MatchStep(_by(what, "landmark", side, *look), _having(side, allowed), sure=False)
        yield from self._shuffled(kind, allowed)
        # Having no text on one side is weak evidence. It counts only if no similar element was paired so far.
        placed = {kind(self.old[index]) for index in self.pairs}
        for side in SIDES[:2]:
            yield MatchStep(
                _by(what, "landmark", side), lambda one: allowed(one) and kind(one) not in placed, sure=False
            )

    def _shuffled(self, kind: Key, allowed: Test) -> Iterator[MatchStep]:
        """Reordered twins can take each other's partners. Those left over pair up if their neighbours are known."""

        def known_in(others: Sequence[Likeness]) -> Test:
            def neighbours(one: Likeness) -> set[Hashable]:
                return {(kind(one), side, text) for side in SIDES if (text := getattr(one, side))}

            known = {neighbour for one in others for neighbour in neighbours(one)}
            return lambda one: allowed(one) and not known.isdisjoint(neighbours(one))

        yield MatchStep(kind, known_in(self.new), known_in(self.old), sure=False)

    def _rebuilt(self) -> Iterator[MatchStep]:
        """The landmark around it, what is inside it, or a number in its text changed."""
        yield MatchStep(_by("what", "before", "after"), _has_text_around)
        for side in SIDES[:2]:
            yield MatchStep(_by("what", side), _having(side, attrgetter("named")), sure=False)
        yield MatchStep(_by("anchor"), attrgetter("anchor"))
        yield MatchStep(_by("shell", "landmark", "content"), attrgetter("content"))
        is_unique = self._unique_by(styled := _by("shell", "landmark", "look"))
        yield MatchStep(styled, lambda one: one.shell and one.look and is_unique(one), sure=False)
        yield MatchStep(_by("shell", "anchor", "landmark", "before", "after"), attrgetter("shell"), sure=False)
        for side in SIDES[:2]:
            yield MatchStep(_by("shell", "anchor", "landmark", side), _having(side, attrgetter("huge")), sure=False)
        yield MatchStep(_by("wording", "landmark", "before", "after"), attrgetter("bare_named"), sure=False)

    def _edited_in_place(self) -> Iterator[MatchStep]:
        """It was reworded, retagged, given an id or a name, or its file was renamed by a build."""
        for place in ("parts.path", "parts.outline"):
            yield MatchStep(_by("what", place), attrgetter(place), sure=False)
        # Unique words or a unique file are better evidence than a position, since a neighbour can move into that.
        for clue, fits in (("parts.text", _edited), ("parts.file", _built)):
            is_unique = self._unique_by(own := _by(clue, "look"))
            yield MatchStep(own, _having(clue, is_unique), sure=False, fits=fits)
        for clues in (("parts.text", "parts.file"), ()):
            for place in ("parts.path", "parts.outline"):
                yield MatchStep(_by(place, *clues), attrgetter(place), sure=False, fits=_edited)
            yield MatchStep(_by("landmark", "before", "after", *clues), _has_text_around, sure=False, fits=_edited)

    def _without_parts(self) -> Iterator[MatchStep]:
        """Where a finding's parts and place are unknown, its excerpt and the text around it stand in for them."""

        def lacks_parts(one: Likeness) -> bool:
            return not one.parts.tag

        yield MatchStep(
            _by("opening", "look", "landmark", "before", "after"),
            lambda one: lacks_parts(one) and _has_text_around(one),
            attrgetter("parts.text"),
            sure=False,
        )
        yield MatchStep(
            _by("parts.file", "look"),
            lambda one: lacks_parts(one) and one.parts.file,
            _any,
            sure=False,
            fits=lambda old, new: old.parts.form != new.parts.form,
        )
        # A landmark that is put around it cuts off the text on one side, or on both.
        for side in (("word_before",), ("word_after",), ()):
            yield MatchStep(
                _by("what", "look", *side),
                lambda one: lacks_parts(one) and not one.landmark,
                attrgetter("landmark"),
                sure=False,
                fits=lambda old, new: new.word_before in (0, old.word_before) and new.word_after in (0, old.word_after),
            )


def _having(clue: str, allowed: Test) -> Test:
    read = attrgetter(clue)
    return lambda one: read(one) and allowed(one)
