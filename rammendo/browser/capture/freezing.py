"""Stores what a visit captured as a frozen page."""

import re

from rammendo.browser.capture.frames import CapturedFrame
from rammendo.browser.capture.visit import Capture
from rammendo.model.settings import SiteSettings
from rammendo.model.values import REDACTED, FrameStatus
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrameEvidence, FrozenFrame, FrozenPage, FrozenResource
from rammendo.store.recording import Exchange, Recording, Stored

DECLARED_CLOSED_ROOT = re.compile(rb"""shadowrootmode\s*=\s*["']?closed""", re.IGNORECASE)


def store_frozen(capture: Capture, site: SiteSettings, blobs: Blobs) -> str:
    frames = [
        FrozenFrame(
            index=index,
            parent=frame.parent,
            node=frame.node,
            url=frame.url or "",
            loaded_from=frame.loaded_from,
            base=frame.result["base"],
            policy=frame.policy,
            tree=blobs.put(frame.result["tree"].encode()),
            evidence=blobs.put(_evidence(frame).model_dump_json().encode()),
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
        recording=_recording(capture, blobs),
        unused_states=site.unused_states,
        failed_requests=capture.failed_requests,
        has_streams=capture.has_streams,
    )
    return blobs.put(page.model_dump_json().encode())


def _evidence(frame: CapturedFrame) -> FrameEvidence:
    found = frame.result["evidence"]
    # The parser makes these without a script, so nothing says which element is the host.
    closed = [0] if DECLARED_CLOSED_ROOT.search(frame.served or b"") else found["closedRoots"]
    return FrameEvidence.model_validate(found | {"closedRoots": closed})


def _recording(capture: Capture, blobs: Blobs) -> Recording | None:
    if not capture.answered:
        return None
    top = capture.frames[0]
    exchanges = (
        Exchange(**vars(one) | {"body": None if one.body is None else blobs.put(one.body)})
        for one in sorted(capture.answered, key=lambda one: one.url)
    )
    steps = (
        one.model_copy(update={"value": REDACTED}) if one.action == "fill" else one for one in capture.steps_in_page
    )
    return Recording(
        address=top.loaded_from,
        stored=Stored.model_validate(top.result["stored"]),
        steps=tuple(steps),
        errors=capture.errors,
        exchanges=tuple(exchanges),
    )
