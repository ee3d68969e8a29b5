"""One frame of two pages, with what was observed of them. A node that is on both has one number."""

from dataclasses import dataclass
from functools import cached_property

from rammendo.browser.replay.evidence import Accessible, Environment, Look
from rammendo.judge.observe.observation import Observation, StateView
from rammendo.judge.subtract.nouns import LONGEST_NAME, noun_phrase
from rammendo.judge.subtract.text_flow import TextFlow, follow
from rammendo.model.markup import quoted
from rammendo.model.tree import Tree, TreeNode
from rammendo.store.frozen import FrameEvidence


@dataclass(frozen=True)
class PagePair:
    before: Tree
    after: Tree
    seen: Observation
    evidence: FrameEvidence

    @cached_property
    def old(self) -> dict[int, TreeNode]:
        return {node.number: node for node in self.before.elements()}

    @cached_property
    def new(self) -> dict[int, TreeNode]:
        return {node.number: node for node in self.after.elements()}

    @property
    def rest(self) -> StateView:
        return self.seen.states[0]

    @cached_property
    def states(self) -> list[StateView]:
        """A change is named by the first state that shows it, so those that no visitor reaches come last."""
        use = self.seen.use
        possible = (view for view in self.seen.states if view.label not in use.absent)
        return sorted(possible, key=lambda view: view.label in use.unreached)

    @cached_property
    def text(self) -> TextFlow:
        return follow(*self.seen.text)

    @cached_property
    def heirs(self) -> dict[int, int]:
        """For each element that took over some text, the one that held it."""
        return {new: old for old, new in self.text.moved}

    def is_new(self, node: int) -> bool:
        return node in self.new and node not in self.old

    def element(self, node: int) -> TreeNode:
        """As it was, or for a new one as it is."""
        return self.old.get(node) or self.new.get(node) or self.before[node]

    def tree_of(self, node: int) -> Tree:
        return self.after if node in self.new else self.before

    def above(self, node: int) -> list[int]:
        return [one.number for one in self.tree_of(node).ancestors(node)]

    def looks(self, node: int) -> tuple[Look | None, Look | None]:
        return self.rest.looks.get(node, (None, None))

    def accessible(self, node: int) -> tuple[Accessible, Accessible]:
        return self.seen.accessible.get(node, (Accessible(), Accessible()))

    def style(self, node: int, name: str, view: StateView | None = None) -> tuple[str | None, str | None]:
        """One of the properties that are always kept, or that changed."""
        return (view or self.rest).styles.get(node, {}).get("", {}).get(name, (None, None))

    def label(self, node: int) -> str:
        """For a sentence, after "the": an element as a person knows it. It is called by its old name, if it has one."""
        if node not in self._labels:
            tree, side = (self.after, 1) if self.is_new(node) else (self.before, 0)
            self._labels[node] = noun_phrase(tree, node, self.accessible(node)[side].name)
        return self._labels[node]

    def what(self, node: int) -> str:
        """For a sentence about what an element shows: its own text, if it has some."""
        text = (self.before if node in self.old else self.after).own_text(node)
        return f"the text {quoted(text, LONGEST_NAME)}" if text else f"the {self.label(node)}"

    def environment_of(self, state: str) -> Environment:
        return next((view.environment for view in self.seen.states if view.label == state), Environment())

    @cached_property
    def _labels(self) -> dict[int, str]:
        return {}
