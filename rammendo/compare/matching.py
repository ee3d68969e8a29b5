"""Pairs the findings of one rule in one document, from the surest evidence to the weakest.

Each step is a look-up by key, so ten thousand identical twins cost no more than ten thousand different elements.
In doubt it leaves two findings apart: a false alarm is seen and mended, and a hidden violation is not.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple, TypeVar

from rammendo.compare.likeness import Likeness

T = TypeVar("T")
Key = Callable[[Likeness], Hashable]
Test = Callable[[Likeness], object]
SIDES = ("before", "after", "word_before", "word_after")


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


def _in_place(what: str, old: Test, new: Test) -> Iterator[MatchStep]:
    for where in (("around", "look"), ("around",), ("before", "after")):
        yield MatchStep(_by(what, "landmark", *where), old, new)


class Matcher:
    def __init__(self, old: Sequence[Likeness], new: Sequence[Likeness], paired: Iterable[tuple[int, int]]) -> None:
        self.old, self.new = old, new
        self.pairs = dict(paired)
        # The new findings whose pairing rests on weak evidence.
        self.ambiguous: set[int] = set()
        taken = set(self.pairs.values())
        self._old_left = {index: one for index, one in enumerate(old) if index not in self.pairs}
        self._new_left = {index: one for index, one in enumerate(new) if index not in taken}

    def run(self) -> "Matcher":
        for step in self._steps():
            self._take(step)
            if not (self._old_left and self._new_left):
                break
        return self

    def _steps(self) -> Iterator[MatchStep]:
        yield from _in_place("what", _any, _any)
        # Where one of a kind kept its numbered id or hashed file name, those are not generated, and do count.
        paired = map(self.old.__getitem__, self.pairs)
        steady = {one.bare for one in paired if one.bare != one.what and one.named and not one.bare_named}

        def loose(one: Likeness) -> bool:
            return one.bare not in steady

        def unnamed(one: Likeness) -> bool:
            return one.bare not in steady and not one.chosen_id

        if has_ids := any(one.bare != one.what for one in (*self._old_left.values(), *self._new_left.values())):
            yield from _in_place("bare", unnamed, loose)
            yield from _in_place("bare", loose, unnamed)
        # An id that was added to one of two twins does not make the other the only one of its kind.
        alone = self._alone(_by("bare", "landmark"))
        yield from self._moved("what", lambda one: one.named and (alone(one) or not one.bare_named), _any)
        if has_ids:
            # Another place and another chosen id together make it another element.
            yield from self._moved("signed", attrgetter("bare_named"), unnamed)
        yield from self._rebuilt()

    def _take(self, step: MatchStep) -> None:
        key, old, new = step.key, step.old, step.new or step.old
        for one, other in pair_by_key(
            [(key(one), index) for index, one in self._old_left.items() if old(one)],
            [(key(one), index) for index, one in self._new_left.items() if new(one)],
        ):
            self.pairs[one] = other
            del self._old_left[one], self._new_left[other]
            if not step.sure:
                self.ambiguous.add(other)

    def _alone(self, key: Key) -> Test:
        """Whether each side has just one with its key."""
        old, new = Counter(map(key, self.old)), Counter(map(key, self.new))
        return lambda one: old[key(one)] == 1 == new[key(one)]

    def _moved(self, what: str, named: Test, allowed: Test) -> Iterator[MatchStep]:
        alone = self._alone(kind := _by(what, "landmark"))
        yield MatchStep(kind, lambda one: allowed(one) and named(one) and alone(one))
        # Twins, and elements with nothing to call their own, are known by the text beside them.
        for side in SIDES:
            for look in (("look",), ()):
                yield MatchStep(_by(what, "landmark", side, *look), _having(side, allowed), sure=False)
        yield from self._shuffled(kind, allowed)
        # To have no text on one side says little, so it counts only where the text around told none of them apart.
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
        yield MatchStep(_by("what", "before", "after"), lambda one: one.before or one.after)
        for side in SIDES[:2]:
            yield MatchStep(_by("what", side), _having(side, attrgetter("named")), sure=False)
        yield MatchStep(_by("anchor"), attrgetter("anchor"))
        yield MatchStep(_by("shell", "landmark", "content"), attrgetter("content"))
        alone = self._alone(styled := _by("shell", "landmark", "look"))
        yield MatchStep(styled, lambda one: one.shell and one.look and alone(one), sure=False)
        yield MatchStep(_by("shell", "anchor", "landmark", "before", "after"), attrgetter("shell"), sure=False)
        for side in SIDES[:2]:
            yield MatchStep(_by("shell", "anchor", "landmark", side), _having(side, attrgetter("huge")), sure=False)
        yield MatchStep(_by("wording", "landmark", "before", "after"), attrgetter("bare_named"), sure=False)


def _having(side: str, allowed: Test) -> Test:
    return lambda one: getattr(one, side) and allowed(one)
