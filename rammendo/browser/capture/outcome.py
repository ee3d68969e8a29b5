"""The error for a page that could not be scanned, with the status that it gets."""

from rammendo.model.values import PageStatus


class NotScanned(Exception):
    def __init__(self, status: PageStatus, reason: str, transient: bool = False) -> None:
        super().__init__(reason)
        self.status, self.reason, self.transient = status, reason, transient
        self.final_url: str | None = None
        self.http_status: int | None = None
