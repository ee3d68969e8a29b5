"""Whatever a visitor could do before a change, by mouse and by key, must still be possible after it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from rammendo.browser.use.actions import Action, Control, Input
from rammendo.browser.use.player import Loaded
from rammendo.browser.use.tab import CannotRun, Performance
from rammendo.checks.running.running_page import RunningPage, numbered_as
from rammendo.checks.running.with_fix import performance_with
from rammendo.checks.running.words import words_for
from rammendo.judge import thresholds
from rammendo.judge.after.interface import Versions
from rammendo.judge.experiment import FrameChanges
from rammendo.judge.observe.observation import StateView, Use, UseProblem
from rammendo.judge.subtract import changes as c
from rammendo.judge.use import arrows, reach, rerun, reveal
from rammendo.judge.use.choice import MARKUP, Choice, may_submit_otherwise
from rammendo.judge.use.effects import Difference, EffectPair
from rammendo.model.css import classes_in
from rammendo.model.markup import quoted
from rammendo.model.reasons import ReasonCode
from rammendo.model.records import Note

# The root element stands for the page as a whole.
PAGE = 0


@dataclass
class UseComparison:
    versions: Versions
    page: RunningPage
    # What the frozen pages show.
    frozen: FrameChanges
    is_reply: bool
    _problems: list[UseProblem] = field(default_factory=list)
    _notes: list[Note] = field(default_factory=list)

    @property
    def _second(self) -> RunningPage | None:
        """This frame in the second scan. None if the change is a fix."""
        return self.versions.second_run(self.page.frame) if self.versions.second_run else None

    async def run(self, repeats_actions: bool) -> Use:
        unused = self.page.replay.page.unused_states
        views, harms = self.frozen.pair.seen.states, [harm.change for harm in self.frozen.whole.harms]
        absent = {view.label for view in views if reach.is_named_in(view.switches, unused)}
        harmed = {change.state for change in harms}
        # The harm of a state that turns out not to be reached may be there in any other that use brings about.
        by_use = {view.label for view in views if any(map(reach.needs_use, view.switches))}
        asked = harmed if harmed.isdisjoint(by_use) else harmed | by_use
        reached = {view.label for view in views if view.label in asked and await self._is_reached(view)}
        by_arrows, folded = list[int](), list[tuple[int, str]]()
        # One harm decides a reply. A patched copy cannot be run, and its fixes were each used before.
        if repeats_actions and not (self.is_reply and reached & harmed) and not self.versions.after.is_patched:
            try:
                await self._use_both()
                by_arrows, folded = await self._other_ways_to(harms)
            except CannotRun as why:
                self._leave_unused(Note(kind="replay_differs", detail=f"its recording does not run again: {why}"))
        url = self.page.replay.page.frame(self.page.frame).url
        return Use(
            problems=tuple(dict.fromkeys(self._problems)),
            unreached=tuple(sorted(asked - reached - {""})),
            reached_by_arrows=tuple(by_arrows),
            folded=tuple(folded),
            absent=tuple(sorted(absent - reached)),
            notes=tuple(
                note.model_copy(update={"detail": f"{url}: {note.detail}"}) for note in dict.fromkeys(self._notes)
            ),
        )

    async def _other_ways_to(self, harms: list[c.Change]) -> tuple[list[int], list[tuple[int, str]]]:
        """The lost Tab stops that arrow keys reach, and the hidden elements that a control shows, by state."""
        stops = [one.node for one in harms if isinstance(one, c.TabStop)]
        hidden = [one for one in harms if isinstance(one, c.Visibility | c.Impaired)]
        second = self._second
        if not ((stops or hidden) and second) or await second.why_unusable():
            return [], []
        pair, player, page = self.frozen.pair, self.versions.after.player(self.page.frame), self._second_performance()
        folded = []
        for view in filter(reveal.can_be_tried, pair.seen.states):
            if nodes := [one.node for one in hidden if one.state == view.label]:
                folded += [(node, view.label) for node in await reveal.revealed(nodes, view, pair, player, page)]
        return await arrows.reached_by_arrows(stops, pair, player, page), sorted(folded)

    async def _is_reached(self, view: StateView) -> bool:
        if any(self.frozen.pair.new.keys().isdisjoint(switch.nodes) for switch in view.switches):
            return False  # what brought the state about is gone, as a checkbox is that a button has replaced
        if any(map(reach.needs_use, view.switches)):
            if why := await self.page.why_unusable():
                self._notes += [why] if self.page.has_scripts else []
                return False
            return reach.is_reached(view.switches, (await self.page.walk()).effects.values(), self.page.tree)
        return not (view.kind in ("focus", "hover") and await self._scripts_now_answer(view))

    async def _scripts_now_answer(self, view: StateView) -> bool:
        """A class that a script sets may have taken over from :focus or :hover. Forcing those then shows nothing."""
        classes = {name for rule in self.frozen.pair.seen.rules for name in classes_in(rule.selector)}
        second = self._second
        if not (classes and second and second.has_scripts) or await second.why_unusable():
            return False
        player, performance = self.versions.after.player(self.page.frame), self._second_performance()
        harmed = [harm.change.node for harm in self.frozen.whole.harms if harm.change.state == view.label]
        triggers = sorted(view.switches[-1].nodes, key=lambda node: node not in harmed)
        for control in await player.describe(performance, triggers[:1]):
            action = Action((Input("focus" if view.kind == "focus" else "hover", control),))
            return any(one.name in classes for one in (await player.perform(performance, action)).switched)
        return False

    async def _use_both(self) -> None:
        versions, pair, changes = self.versions, self.frozen.pair, self.frozen.changes
        second = self._second
        choice = Choice(pair, changes, versions.scripts_changed or versions.after.thorough, not self.is_reply)
        has_scripts = self.page.has_scripts or bool(second and second.has_scripts)
        if not ((has_scripts and choice.may_bear_on_anything) or may_submit_otherwise(pair, changes)):
            return
        if second:
            self._compare_errors(_live_errors(self.page), _live_errors(second))
        if why := await self.page.why_unusable() or (await second.why_unusable() if second else None):
            if has_scripts:
                self._leave_unused(why)
            return
        actions = await choice.actions(self.page)
        if left_out := (await self.page.walk()).left_out + choice.left_out:
            self._notes.append(
                Note(kind="actions_left_out", detail="they were too many, or could not be followed", count=left_out)
            )
        if not (actions or choice.edits_markup):
            return
        performance = self._second_performance() if second else await self._load_with_fix()
        for action in actions if performance else ():
            assert performance
            harms = sum(problem.is_harm for problem in self._problems)
            if harms >= (1 if self.is_reply else thresholds.MOST_HARMS_BY_USE):
                break
            await self._repeat(action, performance)
        if second and not versions.scripts_changed:
            self._blame(choice.lost_something)

    def _blame(self, edited: set[int]) -> None:
        """The scripts are the same, so an edit of the markup did the harm. A finding that it fixed answers for that."""
        for harm in [problem for problem in self._problems if problem.is_harm][:1]:
            if len(edited) == 1:
                self._problems.append(harm._replace(node=min(edited)))
            elif harm.node not in edited:
                words = f"this edit may be why {harm.words}"
                self._problems += [
                    UseProblem(node, ReasonCode.SCRIPT_MAY_NOTICE, words, False) for node in sorted(edited)
                ]

    def _second_performance(self) -> Performance:
        """At the first scan's time, so that the clock makes no difference."""
        return replace(self.page.performance, number=numbered_as(self.frozen.pair.after))

    async def _load_with_fix(self) -> Performance | None:
        fix = self.versions.after.fix
        assert fix  # a change that runs is a fix or a second scan
        if (performance := await performance_with(fix, self.page)) is None:
            self._doubt_markup("a script makes the element, so its new structure could not be tried with that script")
            return None
        loaded = await self.versions.after.player(fix.frame).load(performance)
        self._compare_errors((await self.page.loaded()).errors, loaded.errors)
        self._problems += rerun.doubts_about(fix, self.page, performance, loaded)
        return performance if self._has_its_styles(loaded) else None

    def _has_its_styles(self, loaded: Loaded) -> bool:
        if not loaded.has_all_style_edits:
            words = "the running page lacks a style rule that the fix edits, so what its scripts show was not tried"
            self._problems.append(UseProblem(PAGE, ReasonCode.SCRIPT_MAY_NOTICE, words, is_harm=False))
        return loaded.has_all_style_edits

    def _compare_errors(self, old: Iterable[str] | None, new: Iterable[str] | None) -> None:
        """A build renames what an error's message names, so only a further error counts."""
        if old is not None and new is not None and len({*new}) > len({*old}):
            words = f"the page now throws {quoted(min({*new} - {*old}), 120)} as it loads"
            self._problems.append(UseProblem(PAGE, ReasonCode.NEW_ERROR, words, is_harm=True))

    def _leave_unused(self, why: Note) -> None:
        self._notes.append(why)
        self._doubt_markup(f"a script may notice this change, and the page could not be used: {why.detail}")
        if self.versions.scripts_changed:
            words = f"its scripts changed, and the page could not be used: {why.detail}"
            self._problems.append(UseProblem(PAGE, ReasonCode.SCRIPT_MAY_NOTICE, words, is_harm=False))

    def _doubt_markup(self, words: str) -> None:
        for node in dict.fromkeys(change.node for change in self.frozen.changes if isinstance(change, MARKUP)):
            self._problems.append(UseProblem(node, ReasonCode.SCRIPT_MAY_NOTICE, words, is_harm=False))

    async def _repeat(self, action: Action, performance: Performance) -> None:
        targets = [step.target.node for step in action.inputs if step.target and step.target.node is not None]
        is_known_to_differ = any(problem.is_harm and problem.node in targets for problem in self._problems)
        if is_known_to_differ or any(node not in self.frozen.pair.new for node in targets):
            return
        found = await self._differences(action, performance, afresh=False)
        # An earlier action may have left something behind, so nobody is accused but on pages that were just loaded.
        if found:
            found = await self._differences(action, performance, afresh=True)
        if found and await self._another_key_does_it(action, performance):
            return
        for one in sorted(found, key=lambda one: not one.is_harm)[:1]:
            node = next((node for node in (one.node, *reversed(targets)) if node is not None), PAGE)
            code = one.code if one.is_harm or one.code is ReasonCode.EFFECT_GAINED else ReasonCode.OTHER_EFFECT
            self._problems.append(UseProblem(node, code, f"{words_for(action, self._name)} {one.words}", one.is_harm))

    async def _differences(
        self, action: Action, performance: Performance, afresh: bool, instead: Action | None = None
    ) -> list[Difference]:
        player = self.versions.after.player(self.page.frame)
        if afresh:
            player.start_afresh()
        before = await self.page.effect_of(action, afresh)
        after = await player.perform(performance, instead or action, whole=True)
        return EffectPair(action, before, after, self.frozen.pair, self.is_reply).differences()

    async def _another_key_does_it(self, action: Action, performance: Performance) -> bool:
        """A control with another role has other keys: Space works no link, and Enter no checkbox."""
        *leading, step = action.inputs
        other = {"Enter": "Space", "Space": "Enter"}.get(step.key)
        if not (other and step.target and step.target.node is not None):
            return False
        old, new = self.frozen.pair.accessible(step.target.node)
        instead = Action((*leading, step._replace(key=other)), action.width)
        had_effect = bool((await self.page.effect_of(action)).facts)
        return had_effect and old.role != new.role and not await self._differences(action, performance, True, instead)

    def _name(self, control: Control) -> str:
        given = "" if control.node is None else self.frozen.pair.accessible(control.node)[1].name
        return quoted(name, 40) if (name := control.name or given) else f"the <{control.tag}>"


def _live_errors(page: RunningPage) -> tuple[str, ...] | None:
    recording = page.replay.page.recording
    return recording.errors if recording and page.frame == 0 else None
