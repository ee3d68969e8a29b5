"""The lines of pages.jsonl."""

from typing import Any, ClassVar

from rammendo.model.records.base import Model, Note, Record, Target
from rammendo.model.values import (
    FrameStatus,
    PageStatus,
)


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
    # The fields that a page has before it is scanned.
    LISTING: ClassVar = ("url", "address", "identity", "site", "listed_in", "depth", "discovered", "aliases")

    # As it was listed.
    url: str
    # As the browser spells it. This is what is loaded.
    address: str
    # What the ids of its findings are made from.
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
    # Whether it was loaded with a login or a secret.
    private: bool = False
    settled: str | None = None
    frames: tuple[Frame, ...] = ()
    notes: tuple[Note, ...] = ()
    findings: int = 0
    undecided: int = 0
    # Of the default variant. A finding's own frozen page is `page.in_variant(finding.variant).frozen`.
    frozen: str | None = None
    variants: tuple[PageVariant, ...] = ()
    # The blob that says what makes each of its findings.
    traces: str | None = None
    # Whether --since took it over from an earlier run.
    reused: bool = False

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
