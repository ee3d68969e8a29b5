"""What one report covers: a run or one site of it, with its figures and, if asked for, its source locations."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rammendo.model.records import Finding, Page, Target, Usage
from rammendo.report.cautions import with_cautions
from rammendo.report.figures import Summary
from rammendo.report.stored import summary_of, was_written
from rammendo.report.summary import summarise
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from rammendo.util.urls import site_of, with_scheme

if TYPE_CHECKING:
    from rammendo.patch.locate.locations import Location
    from rammendo.patch.source_places import SourcePlaces


@dataclass(frozen=True)
class ReportSubject:
    run: StoredRun
    summary: Summary
    site: str | None = None
    root: Path | None = None
    # Whether `fix` has written the run's fixes to the site's files.
    written: bool = False

    @classmethod
    def of(cls, run: StoredRun, site: str | None = None, root: Path | None = None) -> "ReportSubject":
        if root and not root.is_dir():
            raise UsageError(f"--root {root} is not a folder.")
        summary = summary_of(run)
        if site is not None:
            site = _site_named(site, summary, run)
            summary = _for_one_client(summarise(run, site))
        return cls(run, summary, site, root, was_written(run))

    @cached_property
    def name(self) -> str:
        return self.run.folder.resolve().name

    @cached_property
    def locations(self) -> Mapping[str, "Location"]:
        """By finding id, for those that were found under the root."""
        if self.root is None:
            return {}
        from rammendo.patch.locate.locations import locate_findings  # its parsers take a while to load

        found = locate_findings(self.run, self.root)
        return {finding.id: found[finding.id] for finding in self.findings() if finding.id in found}

    @cached_property
    def sources(self) -> "SourcePlaces | None":
        if self.root is None:
            return None
        from rammendo.patch.parse.project import Project
        from rammendo.patch.source_places import SourcePlaces

        return SourcePlaces(self.run, Project(self.root))

    def covers(self, site: str) -> bool:
        return self.site in (None, site)

    def pages(self) -> Iterator[Page]:
        return (page for page in self.run.read(Page) if self.covers(page.site))

    def findings(self) -> Iterator[Finding]:
        return (finding for finding in self.run.read(Finding) if self.covers(finding.site))

    def source_of(self, finding_id: str) -> str | None:
        place = self.locations.get(finding_id)
        return f"{place.path}:{place.line}:{place.column}" if place else None

    @cached_property
    def _folders(self) -> list[tuple[str, str]]:
        folders = self.run.manifest.settings.scan.folders
        named = [(path.rstrip("/") + "/", site_of(f"http://{host}") + "/") for host, path in folders.items()]
        return sorted((pair for pair in named if len(pair[0]) > 1), reverse=True)

    def shortened(self, text: str) -> str:
        """Puts the site's name in place of a scanned folder's path, which means nothing to the report's reader."""
        return next((name + text.removeprefix(path) for path, name in self._folders if text.startswith(path)), text)

    def shortened_within(self, text: str) -> str:
        for path, name in self._folders:
            text = text.replace(f" {path}", f" {name}")
        return text


def selector_of(target: Target) -> str:
    """A step into a frame is written |>, and one into a shadow root >>>."""
    return " |> ".join(part if isinstance(part, str) else " >>> ".join(part) for part in target)


def _site_named(name: str, summary: Summary, run: StoredRun) -> str:
    for candidate in (name, site_of(with_scheme(name))):
        if candidate in summary.sites:
            return candidate
    for host, folder in run.manifest.settings.scan.folders.items():
        if Path(folder).resolve() == Path(name).resolve() and site_of(f"http://{host}") in summary.sites:
            return site_of(f"http://{host}")
    # A guess at the one that was meant could hand one client another's report, so the likeliest are all named.
    likeliest = sorted(summary.sites, key=lambda site: -SequenceMatcher(None, name, site).ratio())
    more = ", ..." if len(likeliest) > 8 else "."
    raise UsageError(f"{run.folder} has no site {name!r}. It has: {', '.join(likeliest[:8]) or 'none'}{more}")


def _for_one_client(summary: Summary) -> Summary:
    """Leaves out the spending and the reason for a stop. They are the whole run's, and may name another site."""
    nothing = {"calls": 0, "failed_calls": 0, "usage": Usage(), "cost": 0, "cost_unknown": 0, "cap": 0}
    served_by = dict.fromkeys(summary.fixer.served_by, 0)
    own = {
        "spend": summary.spend.model_copy(update=nothing),
        "fixer": summary.fixer.model_copy(update={"served_by": served_by}),
        "stopped": summary.stopped and "it stopped before its work was done",
        "injected_calls": 0,
    }
    return with_cautions(summary.model_copy(update=own))
