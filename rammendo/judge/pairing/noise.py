"""Tells what a page varies by itself from what somebody changed.

A difference is noise if it is a token or the time. It is noise too if the same scripts made it from words that the
server sent alike, and it swaps like for like: other text, other numbers, or a state that moved to another element.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from rammendo.judge.pairing.nodes import NodePairing
from rammendo.judge.thresholds import CLOCK_SLACK_MINUTES
from rammendo.model.tree import TEXT, Tree, TreeNode
from rammendo.model.volatile import WORD, masked, word_counts
from rammendo.store.frozen import FrameEvidence

CLOCK = re.compile(r"\b(\d\d?):(\d\d)\b")
NUMBER = re.compile(r"-?[\d.]+(e-?\d+)?")
REFERS = re.compile(r"id|for|form|list|headers|aria-(labelledby|describedby|controls|owns|activedescendant|details)")
# Scripts switch these to show, hide or select.
STATE = re.compile(r"class|style|hidden|inert|open|disabled|tabindex|aria-(hidden|selected|current|expanded|pressed)")


@dataclass
class Noise:
    """By the numbers of the new frame, which is judged with the old frame's values in these places."""

    texts: dict[int, str] = field(default_factory=dict)
    attributes: dict[tuple[int, str], str | None] = field(default_factory=dict)
    # These differences are left in, since a style rule or a file may depend on them, and are not reported.
    unreported: set[tuple[int, str]] = field(default_factory=set)
    # The shapes that a script drew in only one of the two, by the numbers of their own frame.
    old_shapes: set[int] = field(default_factory=set)
    new_shapes: set[int] = field(default_factory=set)


def served_difference(old: FrameEvidence, new: FrameEvidence) -> set[int] | None:
    """The words that the server sent in other places. It is empty only if the very same markup was served.

    None if the scripts may differ, or if the markup differs in a way that its words do not show.
    """
    if not (old.word_places and new.word_places and old.scripts and old.scripts == new.scripts):
        return None
    if old.markup == new.markup:
        return set()
    return {word for word, _ in old.word_places.items() ^ new.word_places.items()} or None


def noise_in(
    pairing: NodePairing, edited: set[int] | None, times: tuple[datetime, datetime], stable: Callable[[str], str]
) -> Noise:
    """`edited` is the served difference, and `stable` takes the hashes and origins out of an address."""
    noise, old, new = Noise(), pairing.old, pairing.new
    switched: list[tuple[int, str, str | None, str | None]] = []

    def by_script(was: str, now: str) -> bool:
        before, after = word_counts(was), word_counts(now)
        return edited is not None and edited.isdisjoint((before - after) + (after - before))

    for number, twin in pairing.twins.items():
        for was_node, now_node in _differing_texts(old, new, twin, number):
            was, now = was_node.data, now_node.data
            if masked(was) == masked(now) or _is_the_time(was, now, times) or by_script(was, now):
                noise.texts[now_node.number] = was
        for name, before, after in _differing_attributes(old[twin], new[number]):
            both = before is not None and after is not None
            was, now = before or "", after or ""
            if both and not STATE.fullmatch(name) and _is_generated(name, was, now, stable):
                noise.unreported.add((number, name))
            elif not by_script(*("" if one is None else f"{name} {one}" for one in (before, after))):
                continue
            elif both and not STATE.fullmatch(name):
                # Words in an attribute become a name, so they go the way of text.
                if name in ("alt", "title", "aria-label") or new[number].namespace:
                    noise.attributes[number, name] = before
                else:
                    noise.unreported.add((number, name))
            elif both and name == "style" and NUMBER.sub("", was) == NUMBER.sub("", now):
                noise.attributes[number, name] = before
            else:
                switched.append((number, name, before, after))
    noise.attributes |= _moved_states(switched)
    for tree, nodes, shapes in ((old, pairing.gone, noise.old_shapes), (new, pairing.come, noise.new_shapes)):
        drawn = (node for node in nodes if node.namespace and tree.parent_of(node.number).namespace)
        shapes.update(node.number for node in drawn if by_script(node.tag, ""))
    return noise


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
    """A token, an id with a counter in it, or an address that a build or another host spells otherwise."""
    if name in ("src", "srcset", "href", "poster", "action") and _same_file(stable(was), stable(now), was + now):
        return True
    counted = (REFERS.fullmatch(name) or was.startswith("#")) and re.sub(r"\d+", "0", was) == re.sub(r"\d+", "0", now)
    return bool(counted) or name == "nonce" or masked(was) == masked(now)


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


def _moved_states(switched: list[tuple[int, str, str | None, str | None]]) -> dict[tuple[int, str], str | None]:
    """The states that one element lost and another gained, as a carousel's slides do."""

    def parts(name: str, value: str | None) -> set[tuple[str, str]]:
        pieces = [] if value is None else value.split() if name == "class" else [value]
        return {(name, piece) for piece in pieces}

    balance = Counter[tuple[str, str]]()
    for _, name, was, now in switched:
        balance.update(parts(name, now))
        balance.subtract(parts(name, was))
    return {
        (number, name): was
        for number, name, was, now in switched
        if not any(balance[part] for part in parts(name, was) ^ parts(name, now))
    }
