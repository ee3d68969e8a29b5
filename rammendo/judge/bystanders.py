"""Tries a fix's edits of style sheets on a page that uses those sheets, but has none of the fix's findings."""

from rammendo.browser.replay.page import Replay
from rammendo.browser.replay.selectors import PageSelectors
from rammendo.fix.edit_list import compile_edits
from rammendo.fix.parsing import Misfit
from rammendo.judge import outcomes
from rammendo.judge.assessment import assess
from rammendo.judge.harm import harm_in
from rammendo.judge.observe.observer import observe
from rammendo.judge.observe.side import Side
from rammendo.judge.rule_use import RuleUse
from rammendo.judge.subtract import subtract
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.fix import DOCUMENT, Edit, Fix
from rammendo.model.reply import EditList
from rammendo.model.reply_edits import AddRules, Instruction, SetStyles
from rammendo.model.values import Trial


def style_edits(reply: EditList) -> list[Instruction]:
    return [edit for edit in reply.edits if isinstance(edit, SetStyles | AddRules)]


async def damage_to(replay: Replay, reply: EditList, rule_use: RuleUse) -> tuple[Trial, str] | None:
    """The harm or the new violation that the edits bring to the page, if any."""
    await replay.build()
    tree, edits = replay.tree(0), list[Edit]()
    for instruction in style_edits(reply):
        try:
            edits += (await compile_edits(tree, 0, DOCUMENT, [instruction], PageSelectors(replay))).edits
        except Misfit:
            continue  # that rule is in a sheet which this page does not use
    if not edits:
        return None
    baseline = await replay.baseline()
    await replay.original.build()
    async with replay.edited(Fix(frame=0, edits=tuple(edits))):
        seen = await observe(Side(replay.original, 0, tree), Side(replay, 0, tree), (), replay.thorough)
        rule_use.note(seen.rules)
        pair = PagePair(tree, tree, seen, replay.evidence(0))
        if harms := assess(pair, subtract(pair), (), harm_in).harms:
            return Trial.HARMFUL, harms[0][1]
        if any(rule.nodes for rule in seen.rules):
            for failure in outcomes.new_failures(baseline, await replay.rescan(()), {0: (tree, tree)}):
                return Trial.NEW_VIOLATIONS, f"{failure.rule} now fails on {failure.element}: {failure.message}"
    return None
