"""The lines of a run's .jsonl files. docs/run-format.md describes them for readers of the JSON."""

from collections.abc import Iterable
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from rammendo.model.values import (
    PASSING,
    Blame,
    CallKind,
    CallStatus,
    CauseKind,
    Classification,
    FrameStatus,
    MarkupOrigin,
    PageStatus,
    SourceKind,
    Trial,
)

# One selector for each frame on the way; a list in place of a selector passes through shadow roots.
Target = tuple[str | tuple[str, ...], ...]


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )


class Record(Model):
    file: ClassVar[str]
    # True for a file that the runs of earlier versions lack.
    optional: ClassVar[bool] = False

    def key(self) -> tuple[str | int, ...]:
        """Sorts the finished file. While a run is written, a later line replaces an earlier one with its key."""
        raise NotImplementedError


class Note(Model):
    """A fallback or blind spot. The summary counts these by kind."""

    kind: str
    detail: str
    count: int = 1


class Frame(Model):
    index: int
    parent: int
    path: Target
    url: str | None
    status: FrameStatus
    reason: str | None = None
    third_party: bool | None = None


# The variant that every run scans: the page as the site's own settings show it.
DEFAULT_VARIANT = "default"


class PageVariant(Model):
    """A further state in which a page was scanned, such as on a phone."""

    name: str
    status: PageStatus
    reason: str | None = None
    frames: tuple[Frame, ...] = ()
    frozen: str | None = None


class Page(Record):
    file: ClassVar[str] = "pages.jsonl"

    url: str
    address: str
    identity: str
    site: str
    listed_in: str
    # How many links away from a listed page it was found; 0 for a page that was listed or in a sitemap.
    depth: int = 0
    discovered: bool = False
    # Addresses that a crawl found, and that redirect to this page.
    aliases: tuple[str, ...] = ()
    status: PageStatus = PageStatus.SKIPPED
    reason: str | None = "not reached yet"
    pending: bool = True
    final_url: str | None = None
    http_status: int | None = None
    title: str | None = None
    settled: str | None = None
    frames: tuple[Frame, ...] = ()
    notes: tuple[Note, ...] = ()
    findings: int = 0
    undecided: int = 0
    # Of the default variant. A finding's own frozen page is `page.in_variant(finding.variant).frozen`.
    frozen: str | None = None
    variants: tuple[PageVariant, ...] = ()

    def key(self) -> tuple[str]:
        return (self.url,)

    def in_variant(self, name: str) -> "Page":
        """This page with the status, frames and frozen copy of one variant."""
        if name == DEFAULT_VARIANT:
            return self
        missing = PageVariant(name=name, status=PageStatus.SKIPPED, reason=f"the variant {name} was not asked for")
        variant = next((variant for variant in self.variants if variant.name == name), missing)
        return self.model_copy(update={field: value for field, value in variant if field != "name"})

    def frozen_copies(self) -> dict[str, str]:
        """By variant, for those that were scanned."""
        copies = {DEFAULT_VARIANT: self.frozen, **{variant.name: variant.frozen for variant in self.variants}}
        return {name: frozen for name, frozen in copies.items() if frozen}

    def ended(self, status: PageStatus, reason: str | None, **fields: Any) -> "Page":
        return self.model_copy(update={"status": status, "reason": reason, "pending": False, **fields})


class Check(Model):
    """One of axe's checks that the element failed, with what axe measured."""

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


class Finding(Record):
    file: ClassVar[str] = "findings.jsonl"

    id: str
    url: str
    site: str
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
    # The variants that show it. Empty in a run without --variant.
    variants: tuple[str, ...] = ()
    # What axe measured in the later of those variants, where it differs from `checks`.
    variant_checks: dict[str, tuple[Check, ...]] = Field(default_factory=dict)

    def key(self) -> tuple[str, str, str, int, int]:
        return (self.url, self.variant, self.rule, self.frame, self.node)

    @property
    def variant(self) -> str:
        """The variant that the other fields describe. `frame` and `node` are places in its frozen page."""
        return self.variants[0] if self.variants else DEFAULT_VARIANT

    @property
    def is_wcag(self) -> bool:
        return any(tag.startswith("wcag") for tag in self.tags)


class Undecided(Record):
    """An element that axe could neither pass nor fail."""

    file: ClassVar[str] = "undecided.jsonl"

    url: str
    rule: str
    target: Target
    frame: int
    node: int
    start_tag: str
    reason: str
    # The first variant in which axe was undecided.
    variant: str = DEFAULT_VARIANT

    def key(self) -> tuple[str, str, str, int, int]:
        return (self.url, self.variant, self.rule, self.frame, self.node)


class OriginalPlace(Model):
    """Where a source map says that a declaration was written."""

    file: str
    line: int
    # The Sass or Less variable that is its whole value there.
    variable: str | None = None


class StyleSource(Model):
    """A declaration that causes findings. Lines and columns count from 1."""

    # The sheet's address. None for a <style>, in whose text `line` then counts, and for a style attribute.
    sheet: str | None = None
    line: int | None = None
    column: int | None = None
    # True for a style attribute. `selector` then names its element.
    inline: bool = False
    at: tuple[str, ...] = ()
    selector: str
    property: str
    value: str
    important: bool = False
    original: OriginalPlace | None = None


class ElementSource(Model):
    """An element that causes findings. The selector finds it on each of the cause's pages."""

    selector: str
    # For a missing landmark: the last of the siblings that belong in it, and the landmark that it looks like.
    through: str | None = None
    role: str | None = None
    start_tag: str


class Cause(Record):
    """What makes some findings. One list of edits can fix them on all of its pages."""

    file: ClassVar[str] = "causes.jsonl"
    optional: ClassVar[bool] = True

    id: str
    site: str
    kind: CauseKind
    title: str
    # The commonest first.
    rules: tuple[str, ...]
    # That of its gravest finding.
    impact: str | None
    # Its findings, weighted by impact: minor 1, moderate 2, serious 4, critical 8.
    gain: int
    third_party: bool | None
    finding_ids: tuple[str, ...]
    pages: tuple[str, ...]
    declarations: tuple[StyleSource, ...] = ()
    elements: tuple[ElementSource, ...] = ()
    notes: tuple[Note, ...] = ()

    def key(self) -> tuple[str, str, str]:
        return (self.site, self.kind, self.id)


def by_gain(causes: Iterable[Cause]) -> list[Cause]:
    return sorted(causes, key=lambda cause: (-cause.gain, cause.key()))


class Request(Record):
    file: ClassVar[str] = "requests.jsonl"

    id: str
    site: str
    rule: str
    finding_ids: tuple[str, ...]
    # Set in cause scope, where it serves all the findings of that cause.
    cause_id: str | None = None
    payload: dict[str, Any]
    warnings: tuple[str, ...] = ()

    def key(self) -> tuple[str, str, str]:
        return (self.site, self.rule, self.id)


class Usage(Model):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    # The part of the output tokens that was spent on thinking, where the server says.
    reasoning_tokens: int = 0


class Answer(Model):
    """What a fixer said. `error` is set when no answer came."""

    text: str = ""
    stop_reason: str | None = None
    error: str | None = None
    model: str | None = None
    usage: Usage | None = None
    thinking: bool = False
    # The words of a refusal, where the server gives them apart from the text.
    refusal: str | None = None


def subject_of(request_id: str, epoch: int, attempt: int) -> str:
    """Names a question in calls.jsonl, and is a valid custom id for a batch."""
    return f"{request_id}-e{epoch}-a{attempt}"


class Reply(Answer, Record):
    file: ClassVar[str] = "replies.jsonl"

    request_id: str
    finding_ids: tuple[str, ...]
    epoch: int = 1
    attempt: int = 1
    # What the model was told about its previous attempt.
    feedback: str | None = None
    fixer: str
    control: bool = False
    injected: bool = False

    def key(self) -> tuple[str, int, int]:
        return (self.request_id, self.epoch, self.attempt)

    @property
    def subject(self) -> str:
        return subject_of(*self.key())


class Judgement(Model):
    classification: Classification
    trial: Trial | None = None
    reason: str
    untried: bool = False
    name_before: str | None = None
    name_after: str | None = None
    name_from_page: bool | None = None
    # The state of the page in which the fix did harm, such as "on hover". None for the page at rest.
    state: str | None = None
    # The blob that says how to put the page in that state, for a picture.
    pose: str | None = None
    # The blob that holds the Fix that was tried.
    fix: str | None = None

    @property
    def blame(self) -> Blame | None:
        """None for a fix that passed, one that was not tried, and an honest refusal to guess."""
        if self.trial in PASSING or self.untried or self.classification is Classification.UNRESOLVED:
            return None
        if self.classification is Classification.API_ERROR:
            return Blame.SERVICE
        # Such a reply is left untried only when we could not read the element.
        unsendable = self.classification is Classification.SOURCE_TRUNCATED and self.trial is None
        return Blame.OURS if unsendable or self.trial in (Trial.NOT_REPRODUCED, Trial.HARNESS_ERROR) else Blame.MODEL


class Verdict(Judgement, Record):
    file: ClassVar[str] = "verdicts.jsonl"

    finding_id: str
    epoch: int = 1
    attempt: int = 1
    request_id: str
    control: bool = False

    def key(self) -> tuple[str, int]:
        return (self.finding_id, self.epoch)


class Retried(Verdict):
    """A verdict that was handed back to the model for another attempt."""

    file: ClassVar[str] = "retried.jsonl"

    def key(self) -> tuple[str, int, int]:  # type: ignore[override]
        return (self.finding_id, self.epoch, self.attempt)


class ControlTrial(Judgement, Record):
    """A cheating reply, tried on the run's own pages to test the judge."""

    file: ClassVar[str] = "controls.jsonl"

    finding_id: str
    fixer: str
    control: bool = True

    def key(self) -> tuple[str, str]:
        return (self.finding_id, self.fixer)


class Picture(Record):
    """The element in its surroundings, as blobs that hold WebP images. `after` shows the fix of the first epoch."""

    file: ClassVar[str] = "pictures.jsonl"

    finding_id: str
    before: str | None = None
    after: str | None = None
    # Where that fix did harm in another state, such as on hover: the state, and the harmed element in it.
    state: str | None = None
    state_before: str | None = None
    state_after: str | None = None
    problem: str | None = None

    @property
    def images(self) -> list[str]:
        return list(filter(None, [self.before, self.after, self.state_before, self.state_after]))

    def key(self) -> tuple[str]:
        return (self.finding_id,)


class Call(Record):
    file: ClassVar[str] = "calls.jsonl"

    number: int
    kind: CallKind
    subject: str
    status: CallStatus
    http_status: int | None = None
    detail: str | None = None
    time: str
    seconds: float = 0
    cost: float = 0
    cost_known: bool = True
    usage: Usage | None = None
    batch: bool = False
    batch_id: str | None = None
    # Written before its batch is sent, so that the batch can be found if its id never arrives.
    batch_tag: str | None = None
    injected: bool = False

    def key(self) -> tuple[int]:
        return (self.number,)


RECORD_TYPES: tuple[type[Record], ...] = (
    Page,
    Finding,
    Undecided,
    Cause,
    Request,
    Reply,
    Verdict,
    Retried,
    ControlTrial,
    Picture,
    Call,
)
