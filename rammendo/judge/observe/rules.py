"""Finds the style rules that differ between two pages, or that match other elements."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from rammendo.judge.observe.observation import RuleChange
from rammendo.judge.observe.side import Side


@dataclass(frozen=True)
class ChangedRule:
    change: RuleChange
    # By which each side knows it, if it matches anything there.
    keys: tuple[str | None, str | None]


async def changed_rules(before: Side, after: Side) -> list[ChangedRule]:
    old = await before.matches({})
    new = await after.matches(old)
    keys = [key for key in old | new if old.get(key) != new.get(key)]
    # Versions of one rule have the same conditions and selector.
    versions = defaultdict[tuple[Any, ...], tuple[list[tuple[str, str]], ...]](lambda: ([], []))
    written: dict[str, str | None] = {}
    for index, (side, matches) in enumerate(((before, old), (after, new))):
        own = [key for key in keys if key in matches]
        for key, rule in zip(own, await side.replay.call(side.frame, "rules", own) if own else [], strict=True):
            versions[rule["selector"], *rule["at"]][index].append((key, rule["text"]))
            if rule["edited"]:
                written[key] = rule["unedited"]
    found = []
    for (selector, *at), (olds, news) in versions.items():
        same = [version for version in olds if version in news]
        others = ([version for version in side if version not in same] for side in (olds, news))
        for was, now in (*zip(same, same, strict=True), *zip_longest(*others)):
            lists: list[list[list[int]]] = [
                matches[version[0]] if version else [[], []] for matches, version in ((old, was), (new, now))
            ]
            if was == now:
                nodes = {node for one, other in zip(*lists, strict=True) for node in {*one} ^ {*other}}
            else:
                nodes = {*lists[0][0], *lists[1][0]}
            # A rule that only one side reports may have been there all along, matching nothing.
            is_written = bool(now and not was and now[0] in written)
            change = RuleChange(
                selector=selector,
                at=tuple(at),
                text=(written[now[0]] if is_written else was and was[1], now and now[1]),
                edited=bool(was and now and was != now) or is_written,
                nodes=tuple(sorted(nodes)),
            )
            found.append(ChangedRule(change, (was and was[0], now and now[0])))
    return found
