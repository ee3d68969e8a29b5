"""Runs a recorded page with a fix in it. The fix is made in what was served, so scripts meet it as after a patch."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rammendo.browser.use.tab import Performance
from rammendo.checks.running.running_page import RunningPage, numbered_as
from rammendo.fix.pairing import NodePairing
from rammendo.model.fix import AddCss, Create, Edit, Fix, Move, SetAttribute, SetDeclaration
from rammendo.model.tree import Tree


class Served(NamedTuple):
    url: str
    html: str
    tree: Tree
    # From the frozen page's nodes to those that were served. A node that a script made has none.
    twins: Mapping[int, int]


async def performance_with(fix: Fix, page: RunningPage) -> Performance | None:
    """None if the fix rebuilds something that a script makes, since that script would have to be edited."""
    styles = [_style_edit(edit, page.tree) for edit in fix.edits if isinstance(edit, SetDeclaration | AddCss)]
    markup = [edit for edit in fix.edits if not isinstance(edit, SetDeclaration | AddCss)]
    performance = replace(page.performance, style_edits=styles)
    if not markup:
        return performance
    served = await _served(page)
    known = {*(served.twins if served else ()), *(edit.node for edit in markup if isinstance(edit, Create))}
    early, late = [], []
    for edit in markup:
        if known.issuperset(_nodes_of(edit)):
            early.append(edit)
        elif isinstance(edit, SetAttribute):
            late.append(edit.model_dump(mode="json"))
        else:
            return None
    documents = {served.url: await _edited(served, early, page)} if served and early else {}
    return replace(performance, documents=documents, late_edits=late, number=numbered_as(page.tree.edited(early)))


def _nodes_of(edit: Edit) -> list[int]:
    if isinstance(edit, Move):
        return [edit.node, edit.parent, *([] if edit.before is None else [edit.before])]
    return [] if isinstance(edit, SetDeclaration | AddCss) else [edit.node]


def _style_edit(edit: SetDeclaration | AddCss, tree: Tree) -> dict[str, Any]:
    """A <style> is known by its text, since its number is not known until the page has loaded."""
    owner = tree[edit.rule.owner] if isinstance(edit, SetDeclaration) else None
    text = "".join(tree[child].data for child in owner.children) if owner and owner.tag == "style" else ""
    return edit.model_dump(mode="json") | {"sheetText": text}


async def _served(page: RunningPage) -> Served | None:
    replay, recording = page.replay, page.replay.page.recording
    if (_served, page.frame) not in replay.running:
        url = replay.page.frame(page.frame).loaded_from.split("#")[0]
        document, served = recording.document(url) if recording else None, None
        if document and document.body:
            html = replay.blobs.get(document.body).decode(errors="replace").removeprefix("\ufeff")
            tree = Tree.of(await replay.call(page.frame, "servedTree", html))
            served = Served(url, html, tree, _twins_in_served(page.tree, tree))
        replay.running[_served, page.frame] = served
    known: Served | None = replay.running[_served, page.frame]
    return known


def _twins_in_served(frozen: Tree, served: Tree) -> dict[int, int]:
    """A pairing by likeness would also match an app's elements with its placeholders, so the tags must agree."""
    paired = NodePairing.of(served, frozen).twins
    twins = {node: twin for node, twin in paired.items() if frozen[node].tag == served[twin].tag}
    for node, twin in list(twins.items()):
        waiting = [child for child in served[twin].children if not served[child].is_element]
        for child in (frozen[one] for one in frozen[node].children if not frozen[one].is_element):
            same = next(
                (one for one in waiting if (served[one].tag, served[one].data) == (child.tag, child.data)), None
            )
            if same is not None:
                twins[child.number] = same
                waiting = waiting[waiting.index(same) + 1 :]
    return twins


async def _edited(served: Served, edits: Sequence[Edit], page: RunningPage) -> str:
    as_served = [_without_what_scripts_added(edit, served, page.tree).model_dump(mode="json") for edit in edits]
    named = {str(node): served.twins[node] for edit in edits for node in _nodes_of(edit) if node in served.twins}
    return str(await page.replay.call(page.frame, "editedServed", served.html, named, as_served))


def _without_what_scripts_added(edit: Edit, served: Served, frozen: Tree) -> Edit:
    if not (isinstance(edit, SetAttribute) and edit.name == "class" and edit.node in served.twins):
        return edit
    own, was, now = served.tree[served.twins[edit.node]].classes, frozen[edit.node].classes, (edit.value or "").split()
    classes = [*(name for name in own if name in now or name not in was), *(name for name in now if name not in was)]
    return edit.model_copy(update={"value": " ".join(classes) or edit.value})
