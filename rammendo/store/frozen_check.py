"""Checks that a run's frozen pages are whole. The seal does not cover them: each blob is named by its own hash."""

from collections.abc import Iterable, Iterator

from rammendo.model.records import Page
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from rammendo.util.errors import DamagedRunError


def damaged_blobs(blobs: Blobs, frozen_pages: Iterable[str], others: Iterable[str] = ()) -> Iterator[str]:
    names = set(others)
    for frozen in sorted(set(frozen_pages)):
        try:
            names.update(FrozenPage.load(blobs, frozen).blob_names())
        except DamagedRunError as error:
            yield str(error)
        except ValueError:
            yield f"{blobs.path(frozen)} is not a frozen page."
    for name in sorted(names):
        try:
            blobs.get(name)
        except DamagedRunError as error:
            yield str(error)


def check_frozen_pages(run: StoredRun) -> None:
    """Call it before asking, so that no answer is paid for that could not be tried."""
    copies = (frozen for page in run.read(Page) if page.findings for frozen in page.frozen_copies().values())
    for damage in damaged_blobs(run.blobs, copies):
        raise DamagedRunError(f"{damage} It is part of a frozen page, where fixes are tried. Scan again.")
