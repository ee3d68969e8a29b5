"""The responses that a page loaded, from which it can run again with its scripts and no network."""

from rammendo.model.records import Model
from rammendo.model.settings import Step


class Exchange(Model):
    method: str
    url: str
    status: int
    # Only those that change what a browser does with the body. Never a cookie.
    headers: dict[str, str]
    # A blob, so that pages share it. None for a redirect.
    body: str | None = None

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")


class Stored(Model):
    """What a page's scripts could read from the browser when the page started."""

    cookies: str = ""
    local: tuple[tuple[str, str], ...] = ()
    session: tuple[tuple[str, str], ...] = ()


class Recording(Model):
    address: str
    stored: Stored = Stored()
    # The site's steps that were taken in this document, without what they typed.
    steps: tuple[Step, ...] = ()
    # The messages of the errors that its scripts did not catch.
    errors: tuple[str, ...] = ()
    # By address. Answers to the same request are in the order in which they were asked for.
    exchanges: tuple[Exchange, ...]

    def document(self, url: str) -> Exchange | None:
        return next((one for one in self.exchanges if one.url == url and one.body), None)
