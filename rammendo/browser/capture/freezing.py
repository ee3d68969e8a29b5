"""Stores what a visit captured as a frozen page."""

import re

from rammendo.browser.capture.frames import CapturedFrame
from rammendo.browser.capture.script_names import NAME, names_in, names_in_page, styled_names
from rammendo.browser.capture.visit import Capture
from rammendo.model.settings import SiteSettings
from rammendo.model.values import FrameStatus
from rammendo.model.volatile import masked, word_places
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrameEvidence, FrozenFrame, FrozenPage, FrozenResource
from rammendo.util.seeded import digest

DECLARED_CLOSED_ROOT = re.compile(rb"""shadowrootmode\s*=\s*["']?closed""", re.IGNORECASE)


def store_frozen(capture: Capture, site: SiteSettings, blobs: Blobs) -> str:
    in_sheets = styled_names(one.body for one in capture.resources.values() if "css" in one.content_type)
    frames = [
        FrozenFrame(
            index=index,
            parent=frame.parent,
            node=frame.node,
            url=frame.url or "",
            base=frame.result["base"],
            policy=frame.policy,
            tree=blobs.put(frame.result["tree"].encode()),
            evidence=blobs.put(_evidence(frame, capture, in_sheets).model_dump_json().encode()),
        )
        for index, frame in enumerate(capture.frames)
        if frame.status is FrameStatus.SCANNED
    ]
    resources = {
        url: FrozenResource(redirect=resource.redirect)
        if resource.redirect
        else FrozenResource(content_type=resource.content_type, body=blobs.put(resource.body))
        for url, resource in sorted(capture.resources.items())
    }
    page = FrozenPage(
        view=site.view,
        include=site.include,
        exclude=site.exclude,
        frames=tuple(frames),
        resources=resources,
        links=capture.frames[0].result["links"],
    )
    return blobs.put(page.model_dump_json().encode())


def _evidence(frame: CapturedFrame, capture: Capture, in_sheets: set[str]) -> FrameEvidence:
    found = frame.result["evidence"]
    names = scripts = None
    if capture.scripts:
        scripts = digest(capture.scripts.digest, masked(found["code"]))
        mentioned = {*capture.scripts.names, *names_in(found["code"]), *NAME.findall(" ".join(found["lookups"]))}
        # Only a name that the page shows elsewhere is kept, so that nothing of a script's own text is stored.
        names = sorted(mentioned & (names_in_page(frame.result["tree"]) | in_sheets))
    # The parser makes these without a script, so nothing says which element is the host.
    closed = [0] if DECLARED_CLOSED_ROOT.search(frame.served or b"") else found["closedRoots"]
    more: dict[str, object] = {"scriptNames": names, "closedRoots": closed, "scripts": scripts}
    if frame.served:
        served = frame.served.decode(errors="replace")
        more |= {"markup": digest(masked(served)), "wordPlaces": word_places(served)}
    return FrameEvidence.model_validate(found | more)
