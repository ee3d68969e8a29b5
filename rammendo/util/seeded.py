"""Hashes, and orders that depend on a seed and the items alone: never on lanes, timing or the Python version."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import TypeVar

import orjson

T = TypeVar("T")


def digest(*parts: object, length: int = 12) -> str:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:length]


def chance(*parts: object) -> float:
    """A number in [0, 1) that is fixed by its arguments."""
    return int(digest(*parts), 16) / 16**12


def spread(items: Iterable[T], seed: int, key: Callable[[T], str], strata: Sequence[Callable[[T], str]]) -> list[T]:
    """Shuffles the items, taking turns between strata, so that any prefix is a fair sample of each."""
    if not strata:
        return sorted(items, key=lambda item: digest(seed, key(item)))
    groups: dict[str, list[T]] = defaultdict(list)
    for item in items:
        groups[strata[0](item)].append(item)
    # Each stratum gets a seed of its own, or all sites would start with the same rule.
    turns = [
        spread(groups[name], int(digest(seed, name), 16), key, strata[1:])
        for name in sorted(groups, key=lambda name: digest(seed, name))
    ]
    return [item for turn in zip_longest(*turns) for item in turn if item is not None]
