"""Chooses between local lanes and a cluster."""

from contextlib import AbstractAsyncContextManager

from rammendo.browser.matching.questions import MATCHING
from rammendo.workers.interface import Workers
from rammendo.workers.lane import WorkerSetup
from rammendo.workers.local import open_local_workers


def open_workers(
    setup: WorkerSetup, lanes: int | None, browser: str | None, cluster: str | None
) -> AbstractAsyncContextManager[Workers]:
    MATCHING.setting = browser
    if setup.scans:
        MATCHING.start()  # causes will need it, and it starts while a core is idle
    if cluster:
        from rammendo.workers.cluster import open_cluster

        return open_cluster(cluster, setup)
    return open_local_workers(setup, lanes, browser)
