"""A frozen page as the patched files would serve it, kept in memory."""

import hashlib
from collections.abc import Sequence

from rammendo.patch.check.patched_frame import PatchedFrame
from rammendo.patch.edit.rewriting import edited
from rammendo.patch.edit.steps import TextEdit
from rammendo.patch.plan import PatchPlan, all_steps, all_styles
from rammendo.patch.proposal import Proposal
from rammendo.patch.scanned import PageKey
from rammendo.patch.styles.appending import appended
from rammendo.patch.styles.restyle import counterpart, edits_in
from rammendo.patch.styles.rules import StyleText
from rammendo.patch.styles.steps import StyleStep, additions


class PatchedPage:
    """Raises Clash."""

    def __init__(self, plan: PatchPlan, key: PageKey, proposals: Sequence[Proposal]) -> None:
        # The blobs that the run lacks, and the frames whose nodes have new numbers.
        self.blobs: dict[str, bytes] = {}
        self.frames: dict[int, PatchedFrame] = {}
        page, steps, styles = plan.pages.frozen(key), list(all_steps(proposals)), all_styles(proposals)
        resources = dict(page.resources)
        for frame in sorted(
            {frame for proposal in proposals for frame in plan.frames_of(proposal) if frame.page == key}
        ):
            inline = {}
            for sheet in plan.styles.sheets.of(frame) if styles else ():
                if own := [step for step in styles if step.sheet == plan.styles.home(sheet).key]:
                    text = _restyled(sheet.served, own, styles)
                    if sheet.url:
                        content = {"body": self._put(text.encode()), "content_type": "text/css; charset=utf-8"}
                        resources[sheet.url] = resources[sheet.url].model_copy(update=content)
                    else:
                        inline[sheet.owner.number] = text
            self.frames[frame.frame] = PatchedFrame(plan.pages.finder(frame), steps, inline)
        kept = {}
        for old in page.frames:
            node = self.frames[old.parent].numbers.get(old.node) if old.parent in self.frames else old.node
            if node is not None and (old.parent < 0 or old.parent in kept):
                tree = self._put(self.frames[old.index].tree()) if old.index in self.frames else old.tree
                kept[old.index] = old.model_copy(update={"node": node, "tree": tree})
        patched = page.model_copy(update={"frames": tuple(kept.values()), "resources": resources})
        self.name = self._put(patched.model_dump_json().encode())

    def _put(self, content: bytes) -> str:
        self.blobs[name := hashlib.sha256(content).hexdigest()] = content
        return name


def _restyled(served: StyleText, own: Sequence[StyleStep], everything: Sequence[StyleStep]) -> str:
    """An override is tried as an override, since that is what the files will hold."""
    edits: list[TextEdit] = []
    for change in (step.change for step in own if step.change and step.in_place):
        if rule := change.rule if change.rule.owner is served else counterpart(change, served.rules):
            edits += edits_in(served, rule, change.held_by(rule), change)
    if added := additions((step for step in own if not step.in_place), everything):
        edits.append(appended(served, added))
    return edited(served.text, sorted(edits, key=lambda edit: (edit.start, edit.end)))
