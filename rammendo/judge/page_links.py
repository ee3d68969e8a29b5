"""Links that lead to another part of the same page, such as a skip link."""

from collections.abc import Sequence

from rammendo.browser.replay.evidence import Box
from rammendo.judge import thresholds
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.tree import Tree, TreeNode


def link_left_dangling(pair: PagePair, old_id: str) -> TreeNode | None:
    if _target_of(pair.after, f"#{old_id}"):
        return None
    kept = (one for number, one in pair.new.items() if number in pair.old and one.tag == "a")
    return next((one for one in kept if one.attributes.get("href") == f"#{old_id}"), None)


def _target_of(tree: Tree, address: str) -> TreeNode | None:
    if not address.startswith("#") or address == "#":
        return None
    anchors = ((one, one.attributes.get("name") if one.tag == "a" else None) for one in tree.elements())
    return next((one for one, name in anchors if address[1:] in (one.attributes.get("id"), name)), None)


def was_only_skip_link(pair: PagePair, node: int) -> bool:
    """Whether it was one, some of what it skipped is still there, and no other link skips that."""
    before, after = pair.seen.tab_order
    skipped = _skipped_by(pair.before, node, before) if node in dict(before[: thresholds.SKIP_LINK_STOPS]) else []
    if not any(stop in pair.new for stop in skipped):
        return False
    return not any(_skipped_by(pair.after, stop, after) for stop, _ in after[: thresholds.SKIP_LINK_STOPS])


def _skipped_by(tree: Tree, link: int, stops: Sequence[tuple[int, Box]]) -> list[int]:
    """The Tab stops that a link passes over on its way to the start of the page's content. Empty for any other link."""
    target = _target_of(tree, tree[link].attributes.get("href", ""))
    if target is None:
        return []
    places = {one.number: place for place, one in enumerate(tree.elements())}
    following = (one for one in tree.elements() if places[one.number] >= places[target.number])
    for element in following:
        if element.tag in ("main", "h1") or element.attributes.get("role") == "main":
            break
        if tree.own_text(element.number) and not _is_out_of_sight(dict(stops)[link]):
            return []  # it leads to some section, as a table of contents does
    return [stop for stop, _ in stops if places[link] < places[stop] < places[target.number]]


def _is_out_of_sight(box: Box) -> bool:
    left, top, width, height = box
    return left + width <= 0 or top + height <= 0 or width * height <= thresholds.CLEARLY_SHOWN_AREA
