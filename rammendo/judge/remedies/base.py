"""What a remedy is. Each file here has its cases in tests/cases/remedies/, and each docstring goes into the docs."""

from collections.abc import Iterator
from dataclasses import dataclass

from rammendo.judge.scene import Scene
from rammendo.judge.subtract.changes import Attribute, Change
from rammendo.model.markup import quoted

# The usual reasons why a rule no longer applies to an element.
ATTRIBUTE_GONE = "the attribute at fault is gone"
ANOTHER_ROLE = "the element has another role"
ANOTHER_TAG = "the element has another tag"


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
    # Whether taking the element away can be the remedy. If so, `why_rule_no_longer_applies` may get one that is gone.
    may_remove = False

    def claim(self, change: Change, scene: Scene) -> Claim:
        """Whether the remedy explains the change, by its values."""
        return None

    def asserts(self, scene: Scene) -> Iterator[str]:
        """What a person must confirm about the fix as a whole."""
        yield from ()

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        """How the element left the rule's scope, if that is a known way to remedy it."""
        return None

    def why_defect_remains(self, scene: Scene, node: int) -> str | None:
        """Why the defect remains, though the checker passes the element."""
        return None


def was_edited(scene: Scene, node: int, attribute: str) -> bool:
    """Whether the fix added, changed or removed the element's attribute."""
    return any(change.name == attribute for change in scene.of(Attribute, node))


def was_dropped(scene: Scene, node: int, attribute: str | None) -> bool:
    return any(change.name == attribute and change.new is None for change in scene.of(Attribute, node))


def confirm_attribute(scene: Scene, change: Attribute) -> Confirm:
    """Asks whether the attribute's new value, or its removal, is right."""
    if change.new:
        return Confirm(f"{change.name}={quoted(change.new)} is right")
    return Confirm(f"the {scene.pair.label(change.node)} can do without {change.name}")
