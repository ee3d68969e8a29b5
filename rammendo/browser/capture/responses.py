"""Reads what a page was sent: the resources that its frozen copy is drawn with, and all that it needs to run again."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from playwright.async_api import Response

from rammendo.browser import limits
from rammendo.browser.capture.traffic import FILES, body_of, without_cache_busters, without_fragment
from rammendo.model.records import Note

RENDERED = frozenset({"stylesheet", "image", "font"})
# The browser hands these over as UTF-8, whatever encoding they came in.
DECODED = frozenset({"document", "script", "stylesheet"})
# The headers that change what a browser does with a body. Any other may hold a secret or the time.
KEPT_HEADERS = ("content-type", "content-security-policy")
READ_AT_ONCE = 16
# By address and validators, the files that earlier pages of a profile were sent.
KnownFiles = dict[tuple[str | None, ...], bytes]
VALIDATORS = ("etag", "last-modified", "content-length")


@dataclass(frozen=True)
class Resource:
    content_type: str = ""
    body: bytes = b""
    redirect: str | None = None


@dataclass(frozen=True)
class Answered:
    """An Exchange before it is stored."""

    method: str
    url: str
    status: int
    headers: dict[str, str]
    body: bytes | None = None


@dataclass
class Responses:
    resources: dict[str, Resource] = field(default_factory=dict)
    answered: list[Answered] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


async def read_responses(finished: Sequence[Response], records: bool, known: KnownFiles) -> Responses:
    """Unless it `records`, only the resources are read."""
    found, fetched = Responses(), [one for one in finished if one.url.startswith(("http:", "https:"))]
    rendered = {without_fragment(one.url): one for one in fetched if one.ok and _is_rendered(one)}
    drawn_with = [rendered[url] for url in sorted(rendered)]
    for response, body in await _bodies(drawn_with, limits.RESOURCE_BYTES, limits.PAGE_RESOURCE_BYTES, known):
        url = without_fragment(response.url)
        if isinstance(body, str):
            found.notes.append(Note(kind="resource_not_frozen", detail=f"{url[:200]}: {body}"))
            continue
        found.resources[url] = Resource(response.headers.get("content-type", ""), body)
        for hop in _redirects(response):
            found.resources.setdefault(hop.url, Resource(redirect=url))
        if records:
            found.answered += [*_redirects(response), _answered(response, body)]
    if records:
        await _add_the_rest([one for one in fetched if _is_needed_to_run(one)], found, known)
    return found


async def _add_the_rest(responses: list[Response], found: Responses, known: KnownFiles) -> None:
    """Documents, scripts and the answers to what scripts asked."""
    responses.sort(key=lambda one: (one.request.resource_type != "document", without_cache_busters(one.url)))
    left_out = (
        [f"it made more than {limits.RECORDED_RESPONSES:,} requests"] if responses[limits.RECORDED_RESPONSES :] else []
    )
    last: dict[tuple[str, str], tuple[int, bytes]] = {}
    for response, body in await _bodies(
        responses[: limits.RECORDED_RESPONSES], limits.RECORDED_BYTES, limits.RECORDING_BYTES, known
    ):
        request = (response.request.method, without_cache_busters(response.url))
        if isinstance(body, str):
            left_out.append(f"{response.url[:200]}: {body}")
        elif last.get(request) != (response.status, body):  # polling repeats an answer as often as time allows
            last[request] = (response.status, body)
            found.answered += [*_redirects(response), _answered(response, body)]
    if left_out:
        found.notes.append(Note(kind="response_not_recorded", detail=left_out[0], count=len(left_out)))


async def _bodies(
    responses: Sequence[Response], largest: int, room: int, known: KnownFiles
) -> list[tuple[Response, bytes | str]]:
    """Each with its body, or why that is left out."""
    found, too_much = list[tuple[Response, bytes | str]](), f"the page's responses pass {limits.mb(room)}"
    for start in range(0, len(responses), READ_AT_ONCE):
        some = responses[start : start + READ_AT_ONCE]
        bodies = await asyncio.gather(*(_body(one, largest, known) for one in some))
        for response, body in zip(some, bodies, strict=True):
            if isinstance(body, bytes) and len(body) > room:
                body = too_much
            elif isinstance(body, bytes):
                room -= len(body)
            found.append((response, body))
    return found


async def _body(response: Response, largest: int, known: KnownFiles) -> bytes | str:
    """The browser keeps no body of a failed script or picture, and has none of an answer without content."""
    version = (response.url, response.request.resource_type, *map(response.headers.get, VALIDATORS))
    body = known.get(version) or await body_of(response, largest)
    if isinstance(body, bytes) and _is_versioned_file(response):
        known[version] = body
    has_none = not response.ok or response.status == 204 or response.request.method == "HEAD"
    return b"" if isinstance(body, str) and has_none else body


def _is_versioned_file(response: Response) -> bool:
    has_validator = "etag" in response.headers or "last-modified" in response.headers
    return has_validator and response.status == 200 and response.request.resource_type in FILES


def _is_rendered(response: Response) -> bool:
    # An <object> or <embed> fetches its picture under other resource types.
    is_picture = response.headers.get("content-type", "").startswith("image/")
    kind = response.request.resource_type
    return kind in RENDERED or (is_picture and kind in ("document", "other"))


def _is_needed_to_run(response: Response) -> bool:
    is_redirect = 300 <= response.status < 400 and "location" in response.headers
    is_asked_for = response.request.resource_type in ("document", "script", "fetch", "xhr")
    return is_asked_for and not is_redirect and not _is_rendered(response)


def _answered(response: Response, body: bytes) -> Answered:
    headers = {name: response.headers[name] for name in KEPT_HEADERS if name in response.headers}
    kind = headers.get("content-type", "").split(";")[0]
    if kind and (response.request.resource_type in DECODED or kind.startswith("text/")):
        headers["content-type"] = f"{kind}; charset=utf-8"
    # A page that was validated against the browser's cache came with its body all the same.
    status = 200 if response.status == 304 else response.status
    return Answered(response.request.method, without_fragment(response.url), status, headers, body)


def _redirects(response: Response) -> Iterator[Answered]:
    request = response.request
    while earlier := request.redirected_from:
        # 307 keeps the method, and 303 makes it GET.
        status = 307 if earlier.method == request.method else 303
        yield Answered(earlier.method, without_fragment(earlier.url), status, {"location": request.url})
        request = earlier
