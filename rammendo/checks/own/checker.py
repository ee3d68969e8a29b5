"""Runs our own rules on a page's frozen copy and on its recording. The live site is never touched."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple

from rammendo import __version__
from rammendo.browser.capture.visit import Capture
from rammendo.browser.replay.page import Replay
from rammendo.browser.scripts import ScriptError
from rammendo.browser.session import BrowserProcess
from rammendo.browser.use.tab import CannotRun
from rammendo.checks.axe import Axe
from rammendo.checks.catalogue import ListedRule, RuleList
from rammendo.checks.checker import Checker
from rammendo.checks.own.rules import (
    control_contrast,
    dialog_focus,
    focus_obscured,
    focus_visible,
    keyboard_operable,
    keyboard_trap,
    pixel_contrast,
    reflow,
    state_announced,
    text_resize,
    text_spacing,
)
from rammendo.checks.own.subject import Abstain, Remark, Subject
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rules_with
from rammendo.checks.scan_results import ScanResults
from rammendo.model.records import Finding, Note
from rammendo.model.records.findings import RAMMENDO
from rammendo.model.results import Crash, Result, Results
from rammendo.model.tree import start_tag
from rammendo.util.errors import first_line

# In seconds. It is far above what a rule takes on a busy machine, so only a page that never answers meets it.
RULE_DEADLINE = 400
# A frame that is smaller than this, in pixels, is a tracker or is hidden.
SMALLEST_FRAME = 24
# The root element stands for its frame as a whole.
ROOT = 0


class OwnRule(NamedTuple):
    # Its name is the rule's id, with underscores.
    module: ModuleType
    impact: str
    # The level and the version of WCAG that ask for it, as axe's tags spell them.
    level: str


# In the order in which they run, which needs the fewest loads of the running page.
_IN_ORDER = (
    OwnRule(pixel_contrast, "serious", "wcag2aa"),
    OwnRule(control_contrast, "moderate", "wcag21aa"),
    OwnRule(keyboard_trap, "critical", "wcag2a"),
    OwnRule(focus_obscured, "serious", "wcag22aa"),
    OwnRule(focus_visible, "serious", "wcag2aa"),
    OwnRule(text_spacing, "moderate", "wcag21aa"),
    OwnRule(text_resize, "serious", "wcag2aa"),
    OwnRule(reflow, "serious", "wcag21aa"),
    OwnRule(keyboard_operable, "critical", "wcag2a"),
    OwnRule(state_announced, "serious", "wcag2a"),
    OwnRule(dialog_focus, "serious", "wcag2a"),
)
RULES = {rule.module.__name__.rpartition(".")[2].replace("_", "-"): rule for rule in _IN_ORDER}
[AXE_CONTRAST], [PIXEL_CONTRAST] = rules_with(Trait.SETTLED_BY_PIXELS), rules_with(Trait.SETTLES_BY_PIXELS)


class Own(Checker):
    name = RAMMENDO

    def __init__(self, axe: Axe) -> None:
        self._axe = axe

    async def list_rules(self, process: BrowserProcess) -> RuleList:
        listed = (ListedRule(rule, self.tags_of(rule), by_default=True) for rule in RULES)
        return RuleList(__version__, tuple(listed))

    def tags_of(self, rule: str) -> tuple[str, ...]:
        return (RULES[rule].level, *super().tags_of(rule))

    async def scan(self, capture: Capture, replay: Replay, rules: tuple[str, ...]) -> ScanResults:
        await replay.build()
        unsure = await self._unsure_contrast(capture, replay) if PIXEL_CONTRAST in rules else []
        parts, left_out = [], Counter[str]()
        for frame in await _frames_in_use(replay):
            nodes = tuple(node for index, node in unsure if index == frame and node >= 0)
            subject = Subject(replay, frame, unsure_contrast=nodes)
            parts += [await _in_scope(await _run(rule, subject), subject) for rule in RULES if rule in rules]
            left_out += subject.left_out
        results = Results.joined(parts)
        decided = (
            one for one in (*results.passes, *results.violations, *results.undecided) if one.rule == PIXEL_CONTRAST
        )
        notes = [Note(kind="rule_not_run", detail=f"{one.rule}: {one.message}") for one in results.not_run]
        notes += [
            Note(kind="not_all_tried", detail=f"too many {what}", count=count) for what, count in left_out.items()
        ]
        found = await self.described(replay, results)
        taken_over = frozenset((AXE_CONTRAST, one.frame, one.node) for one in decided)
        return found.model_copy(update={"taken_over": taken_over, "notes": tuple(notes)})

    async def check(self, replay: Replay, rules: tuple[str, ...], findings: Sequence[Finding]) -> Results:
        """Only the findings are looked at. What else a fix does to use and to layout, the judge measures itself."""
        parts = []
        for frame in sorted({finding.frame for finding in findings}):
            subject = Subject(replay, frame)
            for rule in rules:
                subject.at_stake = frozenset(one.node for one in findings if (one.rule, one.frame) == (rule, frame))
                if subject.at_stake:
                    parts.append(await _run(rule, subject))
        return Results.joined(parts)

    async def _unsure_contrast(self, capture: Capture, replay: Replay) -> list[tuple[int, int]]:
        if AXE_CONTRAST in replay.rules:
            return [(one["frame"], one["node"]) for one in capture.results["undecided"] if one["rule"] == AXE_CONTRAST]
        return [(one.frame, one.node) for one in (await self._axe.check(replay, (AXE_CONTRAST,), ())).undecided]


async def _frames_in_use(replay: Replay) -> list[int]:
    """Those that a visitor sees, and that --include and --exclude leave."""
    page, found = replay.page, [0]
    for frame in page.frames[1:]:
        if frame.parent not in found:
            continue
        holder = replay.surface(frame.parent)
        is_in_scope = frame.parent or await holder.probe("inScope", [frame.node], page.include, page.exclude)
        if is_in_scope and await holder.probe("hasRoom", frame.node, SMALLEST_FRAME):
            found.append(frame.index)
    return found


async def _in_scope(results: Results, subject: Subject) -> Results:
    page = subject.replay.page
    if subject.frame or not (page.include or page.exclude):
        return results
    nodes = [one.node for one in (*results.violations, *results.undecided)]
    kept = set(await subject.frozen.probe("inScope", nodes, page.include, page.exclude))
    lists = {"violations": results.violations, "undecided": results.undecided}
    return results.model_copy(
        update={name: tuple(one for one in own if one.node in kept) for name, own in lists.items()}
    )


async def _run(rule: str, subject: Subject) -> Results:
    # A patched copy has no recording of its own. Each of its fixes was used before it was patched.
    if subject.replay.is_patched and has_trait(rule, Trait.FOUND_BY_USE):
        return _results(rule, subject, [])
    try:
        async with asyncio.timeout(RULE_DEADLINE):
            return _results(rule, subject, await RULES[rule].module.check(subject))
    except (Abstain, CannotRun) as why:
        nodes = subject.at_stake or {ROOT}
        remarks = [Remark(node, f"It was not run, since {why}.", outcome="undecided") for node in sorted(nodes)]
        return _results(rule, subject, remarks).model_copy(update={"not_run": (Crash(rule=rule, message=str(why)),)})
    except (ScriptError, TimeoutError) as error:
        if subject.at_stake:
            raise  # the trial records it
        await subject.replay.discard()  # the rule may have left the page in another window, or with other styles
        await subject.replay.build()
        return Results(crashed=(Crash(rule=rule, message=first_line(error) or "it took too long"),))


def _results(rule: str, subject: Subject, remarks: list[Remark]) -> Results:
    """An element at stake passes if the rule has nothing to say of it."""
    tree = subject.tree
    by_node = {node: Remark(node, "", outcome="passes") for node in subject.at_stake}
    by_node |= {remark.node: remark for remark in remarks if remark.node in by_node or not subject.at_stake}
    found: dict[str, list[Result]] = {"fails": [], "undecided": [], "passes": []}
    for node, remark in sorted(by_node.items()):
        if node in tree:
            found[remark.outcome].append(
                Result(
                    rule=rule,
                    frame=subject.frame,
                    node=node,
                    element=start_tag(tree[node])[:200],
                    message=remark.message,
                    impact=RULES[rule].impact,
                    ratio=(remark.data or {}).get("contrastRatio"),
                    data=remark.data,
                )
            )
    return Results(violations=tuple(found["fails"]), undecided=tuple(found["undecided"]), passes=tuple(found["passes"]))
