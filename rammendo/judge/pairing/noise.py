"""Tells what a page varies by itself from what somebody changed.

A difference is noise if two replays of one recording differ there too. So is a token or a time that the server
sent, and a build's hash in a file's name.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from rammendo.checks.running.variation import CHILDREN
from rammendo.fix.pairing import NodePairing
from rammendo.judge.thresholds import CLOCK_SLACK_MINUTES
from rammendo.model.tree import TEXT, Tree, TreeNode
from rammendo.model.volatile import WORD, masked

CLOCK = re.compile(r"\b(\d\d?):(\d\d)\b")
REFERS = re.compile(r"for|form|list|headers|aria-(labelledby|describedby|controls|owns|activedescendant|details)")

# Whether replays vary in a part of an element of the old frame: its TEXT, its CHILDREN or an attribute.
Varies = Callable[[int, str], bool]


@dataclass
class Noise:
    """By the numbers of the new frame, which is judged with the old frame's values in these places."""

    texts: dict[int, str] = field(default_factory=dict)
    attributes: dict[tuple[int, str], str | None] = field(default_factory=dict)
    # These differences are left in, since a style rule or a file may depend on them, and are not reported.
    unreported: set[tuple[int, str]] = field(default_factory=set)
    # The elements that only one of the two has, where replays have other elements too. Each by its own frame's numbers.
    old_elements: set[int] = field(default_factory=set)
    new_elements: set[int] = field(default_factory=set)


def noise_in(
    pairing: NodePairing, varies: Varies, times: tuple[datetime, datetime], stable: Callable[[str], str]
) -> Noise:
    """`stable` takes the hashes and origins out of an address."""
    noise, old, new = Noise(), pairing.old, pairing.new
    ids_are_alike = _references(old, None) == _references(new, pairing.twins)
    for number, twin in pairing.twins.items():
        for was, now in _differing_texts(old, new, twin, number):
            if masked(was.data) == masked(now.data) or _is_the_time(was.data, now.data, times) or varies(twin, TEXT):
                noise.texts[now.number] = was.data
        for name, before, after in _differing_attributes(old[twin], new[number]):
            is_reference = name == "id" or bool(REFERS.fullmatch(name)) or (before or "").startswith("#")
            if before is None or after is None or name in ("class", "style"):
                is_generated = False
            elif is_reference:
                is_generated = ids_are_alike and (_is_renumbered(before, after) or varies(twin, name))
            else:
                is_generated = _is_generated(name, before, after, stable)
            if is_generated:
                noise.unreported.add((number, name))
            elif not is_reference and varies(twin, name):
                noise.attributes[number, name] = before
    noise.old_elements = {node.number for node in pairing.gone if varies(old.parent_of(node.number).number, CHILDREN)}
    for node in pairing.come:
        holder = next((one.number for one in new.ancestors(node.number) if one.number in pairing.twins), None)
        if holder is not None and varies(pairing.twins[holder], CHILDREN):
            noise.new_elements.add(node.number)
    return noise


def _references(tree: Tree, twins: dict[int, int] | None) -> set[tuple[int | None, str, int | None]]:
    """Which element refers to which by its id. Other ids are noise only while these stay the same."""

    def number(node: int) -> int | None:
        return node if twins is None else twins.get(node)

    by_id = {node.attributes["id"]: node.number for node in reversed(list(tree.elements())) if "id" in node.attributes}
    return {
        (number(node.number), name, number(by_id[target]))
        for node in tree.elements()
        for name, value in node.attributes.items()
        for target in (value.split() if REFERS.fullmatch(name) else [value[1:]] if value.startswith("#") else [])
        if target in by_id
    }


def _is_renumbered(was: str, now: str) -> bool:
    return re.sub(r"\d+", "0", was) == re.sub(r"\d+", "0", now) or masked(was) == masked(now)


def _differing_texts(old: Tree, new: Tree, twin: int, number: int) -> Iterator[tuple[TreeNode, TreeNode]]:
    olds, news = (
        [tree[child] for child in tree[parent].children if tree[child].tag == TEXT and tree[child].data.strip()]
        for tree, parent in ((old, twin), (new, number))
    )
    if len(olds) == len(news) and old[twin].tag != "style":
        yield from ((was, now) for was, now in zip(olds, news, strict=True) if was.data != now.data)


def _differing_attributes(old: TreeNode, new: TreeNode) -> Iterator[tuple[str, str | None, str | None]]:
    for name in {name for name, _ in old.attributes.items() ^ new.attributes.items()}:
        yield name, old.attributes.get(name), new.attributes.get(name)


def _is_generated(name: str, was: str, now: str, stable: Callable[[str], str]) -> bool:
    """A token, or an address that a build or another host spells otherwise."""
    if name in ("src", "srcset", "href", "poster", "action") and _same_file(stable(was), stable(now), was + now):
        return True
    return name == "nonce" or masked(was) == masked(now)


def _same_file(old: str, new: str, written: str) -> bool:
    """A build gives a file a hash, and moves it to its own folder."""
    name = old.rpartition("/")[2]
    return (old == new and "//" not in written) or (written.count(name) == 1 and new.endswith(f"/{name}"))


def _is_the_time(was: str, now: str, times: tuple[datetime, datetime]) -> bool:
    """Whether the text moved on as far as the clock did between the scans."""
    elapsed = (times[1] - times[0]).total_seconds() / 60
    clocks = [[60 * int(hour) + int(minute) for hour, minute in CLOCK.findall(text)] for text in (was, now)]
    if len(clocks[0]) != len(clocks[1]):
        return False
    drifts = ((new - old - elapsed) % 720 for old, new in zip(*clocks, strict=True) if old != new)
    if any(CLOCK_SLACK_MINUTES < drift < 720 - CLOCK_SLACK_MINUTES for drift in drifts):
        return False
    old_words, new_words = ({*WORD.findall(CLOCK.sub("", masked(text)).lower())} for text in (was, now))
    if old_words == new_words:
        return clocks[0] != clocks[1]
    on_other_days = times[0].date() != times[1].date()
    return (
        on_other_days and old_words - new_words <= _calendar(times[0]) and new_words - old_words <= _calendar(times[1])
    )


def _calendar(time: datetime) -> set[str]:
    """The words for that day, in any time zone."""
    days = (time + timedelta(days=shift) for shift in (-1, 0, 1))
    words = {word for day in days for word in f"{day:%Y %y %m %d %B %b %A %a} {day.day} {day.month}".lower().split()}
    return words | {"am", "pm"}
