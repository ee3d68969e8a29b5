"""What the checkers say of a rebuilt page, in a form that is the same for all of them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from rammendo.model.records import Model

# An element: its frame's number, and its own number in that frame.
Place = tuple[int, int]


class Result(Model):
    """One rule on one element."""

    rule: str
    frame: int
    node: int
    # The element's start tag.
    element: str = ""
    message: str = ""
    # As in a finding. Only a scan reads it.
    impact: str | None = None
    related: tuple[Place, ...] = ()
    # The contrast that the checker measured, for the rules that measure one.
    ratio: float | None = None
    # All that it measured, as in a finding.
    data: dict[str, Any] | None = None

    @property
    def key(self) -> tuple[str, int, int]:
        return (self.rule, self.frame, self.node)


class Crash(Model):
    rule: str
    message: str


class Results(Model):
    violations: tuple[Result, ...] = ()
    undecided: tuple[Result, ...] = ()
    # Only the passes that matter to the trial.
    passes: tuple[Result, ...] = ()
    crashed: tuple[Crash, ...] = ()
    # The rules that could not be run on some frame, and why.
    not_run: tuple[Crash, ...] = ()

    @classmethod
    def joined(cls, parts: Sequence["Results"]) -> "Results":
        return cls(
            violations=tuple(result for part in parts for result in part.violations),
            undecided=tuple(result for part in parts for result in part.undecided),
            passes=tuple(result for part in parts for result in part.passes),
            crashed=tuple(crash for part in parts for crash in part.crashed),
            not_run=tuple(one for part in parts for one in part.not_run),
        )

    @cached_property
    def failing(self) -> dict[tuple[str, int, int], Result]:
        return {result.key: result for result in self.violations}

    @cached_property
    def passing(self) -> frozenset[tuple[str, int, int]]:
        return frozenset(result.key for result in self.passes)
