"""What was read from a site list."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ListEntry:
    text: str
    line: int
    is_sitemap: bool = False


@dataclass
class Listing:
    entries: list[ListEntry] = field(default_factory=list)
    # What was read and not used, each with its line.
    ignored: list[str] = field(default_factory=list)
    from_sitemap: bool = False
