"""Stores what a visit captured as a frozen page."""

from rammendo.browser.capture.visit import Capture
from rammendo.model.settings import SiteSettings
from rammendo.model.values import FrameStatus
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrozenFrame, FrozenPage, FrozenResource


def store_frozen(capture: Capture, site: SiteSettings, blobs: Blobs) -> str:
    frames = [
        FrozenFrame(
            index=index,
            parent=frame.parent,
            node=frame.node,
            url=frame.url or "",
            base=frame.result["base"],
            policy=frame.policy,
            tree=blobs.put(frame.result["tree"].encode()),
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
