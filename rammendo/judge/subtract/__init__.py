"""Turns the observation of two pages into a list of typed changes. It knows no rule, and needs no browser."""

from rammendo.judge.subtract import cues, looks, markup, meaning, scripts, styles
from rammendo.judge.subtract.changes import Blind, Change
from rammendo.judge.subtract.pair import PagePair


def subtract(pair: PagePair) -> list[Change]:
    found = [
        # A reason has room for only a few changes, and a lost cue says the most.
        *cues.changes(pair),
        *markup.changes(pair),
        *meaning.changes(pair),
        *styles.changes(pair),
        *looks.changes(pair),
        *scripts.changes(pair),
        *(Blind(node, why) for node, why in pair.seen.blind),
    ]
    return styles.without_idle_declarations(list(dict.fromkeys(found)), pair)
