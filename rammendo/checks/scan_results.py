"""What the checkers say of a scanned page: results with all that a finding needs, in one form for all checkers."""

from collections.abc import Sequence

from rammendo.model.records import Check, Model, Surroundings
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


class ScanResults(Model):
    violations: tuple[Violation, ...] = ()
    undecided: tuple[Observed, ...] = ()
    crashed: tuple[Crash, ...] = ()

    @classmethod
    def joined(cls, parts: Sequence["ScanResults"]) -> "ScanResults":
        return cls(
            violations=tuple(result for part in parts for result in part.violations),
            undecided=tuple(result for part in parts for result in part.undecided),
            crashed=tuple(crash for part in parts for crash in part.crashed),
        )
