"""What a remedy is. Each has a file here, a file of cases in tests/cases/remedies/, and its docstring as its doc."""

from collections.abc import Iterator
from dataclasses import dataclass

from rammendo.judge.scene import Scene
from rammendo.judge.subtract.changes import Change


@dataclass(frozen=True)
class Confirm:
    """The change is part of the remedy, but asserts something. `what` completes "a person must confirm that"."""

    what: str


@dataclass(frozen=True)
class Harm:
    """The change is of the remedy's kind, and its value does harm."""

    what: str


# True explains a change. False and None leave it over.
Claim = Confirm | Harm | bool | None


class Remedy:
    """A rule that has no remedy explains nothing, so its fixes are at best `needs_review`."""

    title = "Other rules"
    rules: tuple[str, ...] = ()
    # The rules for which axe blames one element of a clashing set, and then the next. The others failed all along.
    clashing: tuple[str, ...] = ()
    # The rules whose usual fix is words, which a model can only choose well if it sees the element.
    worded: tuple[str, ...] = ()

    # The rules that are about where an element stands in the page, and not about what it holds.
    outward: tuple[str, ...] = ()
    # Whether taking the element away can be the remedy, so that `way_out` is asked about one that is gone.
    may_remove = False

    def claim(self, change: Change, scene: Scene) -> Claim:
        """Whether the remedy explains the change, by its values."""
        return None

    def asserts(self, scene: Scene) -> Iterator[str]:
        """What a person must confirm about the fix as a whole."""
        yield from ()

    def way_out(self, scene: Scene, node: int) -> str | None:
        """How the element left the rule's scope, if that is a known way to remedy it."""
        return None

    def loophole(self, scene: Scene, node: int) -> str | None:
        """Why the defect remains, though axe passes the element."""
        return None
