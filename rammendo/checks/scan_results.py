"""What the checkers say of a scanned page: results with all that a finding needs, in one form for all checkers."""

from collections.abc import Sequence

from rammendo.model.records import Check, Model, Note, Surroundings
from rammendo.model.records.findings import Opening
from rammendo.model.results import Crash
from rammendo.model.values import SourceKind


class ElementMarkup(Model):
    """What describe.js read of an element."""

    selector: str | tuple[str, ...]
    html: str
    source_kind: SourceKind
    # Whether the markup held half of a surrogate pair.
    ill_formed: bool = False
    surroundings: Surroundings = Surroundings()


class Observed(Model):
    """One rule on one element."""

    checker: str
    rule: str
    frame: int
    node: int
    # The path of tags from the top of its document. A list passes through shadow roots.
    ancestry: str | tuple[str, ...]
    start_tag: str
    checks: tuple[Check, ...]


class Violation(Observed):
    impact: str | None
    tags: tuple[str, ...]
    help: str
    help_url: str
    markup: ElementMarkup
    opening: Opening | None = None


class ScanResults(Model):
    violations: tuple[Violation, ...] = ()
    undecided: tuple[Observed, ...] = ()
    crashed: tuple[Crash, ...] = ()
    notes: tuple[Note, ...] = ()
    # Another checker's undecided results for which this one has its own, each as its rule, frame and node.
    taken_over: frozenset[tuple[str, int, int]] = frozenset()

    @classmethod
    def joined(cls, parts: Sequence["ScanResults"]) -> "ScanResults":
        taken_over = {key for part in parts for key in part.taken_over}
        undecided = (result for part in parts for result in part.undecided)
        return cls(
            violations=tuple(result for part in parts for result in part.violations),
            undecided=tuple(one for one in undecided if (one.rule, one.frame, one.node) not in taken_over),
            crashed=tuple(crash for part in parts for crash in part.crashed),
            notes=tuple(note for part in parts for note in part.notes),
        )
