"""What the checkers found, and what they could not decide."""

from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from rammendo.model.records.base import Model, Note, Record, Target
from rammendo.model.records.pages import DEFAULT_VARIANT
from rammendo.model.values import (
    MarkupOrigin,
    SourceKind,
)

# The names of the checkers.
AXE = "axe"
RAMMENDO = "rammendo"


class Check(Model):
    """One check that the element failed, with what the checker measured."""

    id: str
    message: str
    data: Any = None
    related: tuple[str, ...] = ()


class Surroundings(Model):
    parent_tag: str = "div"
    parent_namespace: str = "html"
    preformatted: bool = False
    ancestors: tuple[str, ...] = ()
    landmark: str = ""
    text_before: str = ""
    text_after: str = ""
    previous_heading: str = ""
    previous_heading_level: int = 0
    lang: str = ""
    page_title: str = ""
    resources: tuple[str, ...] = ()


class Traits(Model):
    """What stays the same about an element when its site is rebuilt. Its id and `diff` both go by these."""

    frame: str
    landmark: str
    tag: str
    attributes: str
    text: str


class SourceHint(Model):
    """Where a development build says that an element is written. The page could say anything, so it is a hint."""

    framework: str
    # As the server names it: a path in its addresses, a path on its disk, or a bundler's URL.
    file: str
    # From 1. Vue gives neither.
    line: int | None = None
    column: int | None = None
    # True if a package renders the element, and this is where the site uses that package's component.
    of_component: bool = False
    # The name that is written there. `rank` is how many tags of that name come before it in the file, and their total.
    tag: str | None = None
    rank: tuple[int, int] | None = None


class Switch(NamedTuple):
    """Turns a pseudo-class, a class or an attribute on or off, on some elements."""

    kind: Literal["pseudo", "class", "attribute"]
    name: str
    value: str | None
    on: bool
    nodes: tuple[int, ...]


class Opening(Model):
    """How an element that is hidden at rest came into view, such as by opening its menu."""

    # In words.
    steps: str
    # The window's width, if it is not the scan's.
    width: int | None = None
    # What those steps changed in the page. With these, the frozen page shows the same state.
    switches: tuple[Switch, ...]


class VariantPlace(Model):
    """Where a finding is in the frozen page of a later variant."""

    frame: int
    node: int
    opening: Opening | None = None
    has_same_markup: bool


class Finding(Record):
    file: ClassVar[str] = "findings.jsonl"

    id: str
    url: str
    site: str
    checker: str = AXE
    rule: str
    impact: str | None
    tags: tuple[str, ...]
    help: str
    help_url: str
    target: Target
    html: str
    html_length: int
    source_kind: SourceKind
    markup_origin: MarkupOrigin = MarkupOrigin.UNKNOWN
    children_omitted: bool
    attributes_elided: bool
    in_iframe: bool
    frame_path: Target
    iframe_src: str | None
    iframe_origin: str | None
    page_origin: str | None
    third_party: bool | None
    origin_note: str | None
    frame: int
    node: int
    checks: tuple[Check, ...]
    surroundings: Surroundings
    traits: Traits
    source_hint: SourceHint | None = None
    notes: tuple[Note, ...] = ()
    # Only where axe found it in a state that using the page reached.
    opening: Opening | None = None
    # The variants that show it. Empty in a run without --variant.
    variants: tuple[str, ...] = ()
    # What the checker measured in the later of those variants, where it differs from `checks`.
    variant_checks: dict[str, tuple[Check, ...]] = Field(default_factory=dict)
    variant_places: dict[str, VariantPlace] = Field(default_factory=dict)

    def key(self) -> tuple[str, str, str, int, int]:
        return (self.url, self.variant, self.rule, self.frame, self.node)

    def in_variant(self, name: str) -> "Finding":
        """As one of its `variant_places` shows it."""
        place, checks = self.variant_places[name], self.variant_checks.get(name, self.checks)
        there = {"frame": place.frame, "node": place.node, "opening": place.opening, "checks": checks}
        return self.model_copy(update={**there, "variants": (name,), "variant_checks": {}, "variant_places": {}})

    @property
    def contrast_ratio(self) -> float | None:
        measured = (check.data.get("contrastRatio") for check in self.checks if isinstance(check.data, dict))
        return next(filter(None, measured), None)

    @property
    def variant(self) -> str:
        """The variant that the other fields describe. `frame` and `node` are places in its frozen page."""
        return self.variants[0] if self.variants else DEFAULT_VARIANT

    @property
    def is_wcag(self) -> bool:
        return any(tag.startswith("wcag") for tag in self.tags)


class Undecided(Record):
    """An element that a checker could neither pass nor fail."""

    file: ClassVar[str] = "undecided.jsonl"

    url: str
    checker: str = AXE
    rule: str
    target: Target
    frame: int
    node: int
    start_tag: str
    reason: str
    # The first variant in which the checker was undecided.
    variant: str = DEFAULT_VARIANT

    def key(self) -> tuple[str, str, str, int, int]:
        return (self.url, self.variant, self.rule, self.frame, self.node)
