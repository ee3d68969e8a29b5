"""Chooses between local lanes and a cluster."""

from contextlib import AbstractAsyncContextManager

from rammendo.workers.interface import Workers
from rammendo.workers.lane import Apparatus
from rammendo.workers.local import open_workshop


def open_workers(
    apparatus: Apparatus, lanes: int | None, browser: str | None, cluster: str | None
) -> AbstractAsyncContextManager[Workers]:
    if cluster:
        from rammendo.workers.cluster import open_cluster

        return open_cluster(cluster, apparatus)
    return open_workshop(apparatus, lanes, browser)
