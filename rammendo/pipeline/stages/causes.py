"""From findings to their causes."""

from collections import Counter

from rammendo.model.records import Cause, Note, Page
from rammendo.model.settings import ScanSettings
from rammendo.scan.causes.grouping import trace_causes
from rammendo.scan.causes.originals import Originals
from rammendo.scan.causes.tracing import STORED
from rammendo.scan.fetch import Fetcher, FetchError
from rammendo.scan.folders import file_served
from rammendo.scan.secrets import Secrets
from rammendo.store.writer import RunWriter
from rammendo.util.urls import host_of


def originals_from_sites(settings: ScanSettings, secrets: Secrets) -> Originals:
    """Source maps are no part of a page, so they are fetched apart, and only for sheets that cause a finding."""
    fetcher = Fetcher(settings, secrets)

    def fetch(url: str) -> bytes:
        if host_of(url) not in settings.folders:
            return fetcher.get(url)
        if not (file := file_served(settings.folders, url)):
            raise FetchError("the folder has no such file")
        return file.read_bytes()

    return Originals(fetch)


def record_causes(run: RunWriter, originals: Originals) -> list[Note]:
    traces: dict[str, str] = {}
    causes = trace_causes(
        run, originals, lambda url, traced: traces.update({url: run.blobs.put(STORED.dump_json(traced))})
    )
    run.replace(Page, [page.model_copy(update={"traces": traces.get(page.url)}) for page in run.read(Page)])
    run.replace(Cause, causes)
    totals = Counter[str]()
    for cause in causes:
        for note in cause.notes:
            totals[note.detail] += note.count
    return [*originals.notes, *(Note(kind="cause_not_traced", detail=why, count=n) for why, n in totals.items())]
