"""A page as axe saw it, in a run's blobs. Trees and resources are blobs of their own, so pages share them."""

from typing import Any

from rammendo.browser.visit import Capture
from rammendo.records import FrameStatus, Model
from rammendo.settings import SiteSettings, View
from rammendo.store.blobs import Blobs


class FrozenFrame(Model):
    index: int
    parent: int
    node: int
    url: str
    base: str
    policy: str
    tree: str


class FrozenResource(Model):
    content_type: str = ""
    body: str | None = None
    redirect: str | None = None


class Link(Model):
    url: str
    label: str
    acts: bool


class FrozenPage(Model):
    view: View
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    frames: tuple[FrozenFrame, ...]
    resources: dict[str, FrozenResource]
    links: tuple[Link, ...]

    @classmethod
    def load(cls, blobs: Blobs, name: str) -> "FrozenPage":
        return cls.model_validate_json(blobs.get(name))

    def blob_names(self) -> list[str]:
        return [frame.tree for frame in self.frames] + [r.body for r in self.resources.values() if r.body]

    def axe_context(self) -> dict[str, Any]:
        return {"include": self.include, "exclude": self.exclude}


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
