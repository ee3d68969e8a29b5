"""The causes of content outside landmarks: the wrappers that ought to be landmarks."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.model.records import Finding
from rammendo.model.tree import CONTENT, RAW_TEXT, TEXT, TreeNode
from rammendo.model.values import CauseKind
from rammendo.scan.causes.trace import Trace, element_source
from rammendo.style.content import body_of, is_announced, landmark_of
from rammendo.style.elements import CONTROLS
from rammendo.style.naming import label_of
from rammendo.style.survey import Survey

# These cannot stand inside the main landmark.
TOP_LEVEL = frozenset({"banner", "contentinfo", "main"})
NAMED_LIKE = {
    "contentinfo": re.compile(r"((site|page|main|app|sticky)[-_]?)?footer"),
    "banner": re.compile(r"((site|main|app|top)[-_]?)?(header|masthead)|top[-_]?bar"),
    "navigation": re.compile(r"((site|main|app|top|side)[-_]?)?(nav|navbar|navigation|menu|sidebar)|breadcrumbs?"),
}
# The element that an app is drawn into. It is the same for every route, also for those with a banner or a menu.
MOUNT_POINT = re.compile(r"root|app|__next|__nuxt")
# A picture or a field counts as this many characters.
OBJECT_WEIGHT = 20
# A menu has at least this many links, and this share of its content is in them.
MENU_LINKS, MENU_SHARE = 3, 0.6
# A wrapper with more than this share of the content is taken to hold the whole page.
WHOLE_PAGE_SHARE = 0.9


def _is_stray_content(finding: Finding) -> bool:
    """Otherwise the finding is about the whole page, which has no main landmark."""
    return has_trait(finding.rule, Trait.BLAMES_OUTERMOST)


def _own_weight(node: TreeNode) -> int:
    """How much content the node is, in characters, without its children."""
    if node.tag == TEXT:
        return len(node.data.strip())
    return OBJECT_WEIGHT if node.tag in CONTROLS or node.tag in ("img", "iframe", "svg", "video", "canvas") else 0


class Wrappers:
    """Divides one frame's stray content between the main landmark and the blocks around it."""

    def __init__(self, frame: Survey, findings: Sequence[Finding]) -> None:
        self._frame, self._tree = frame, frame.tree
        # By element: the stray content inside it, the part of that in links, the links, and the landmarks.
        self._weight, self._linked, self._links = Counter[int](), Counter[int](), Counter[int]()
        self._holds: dict[int, set[str]] = {}
        self._traces: dict[int, Trace] = {}
        for node in self._tree.elements():
            if (role := landmark_of(self._tree, node)) and self._is_shown(node):
                for around in (node, *self._tree.ancestors(node.number)):
                    self._holds.setdefault(around.number, set()).add(role)
        self._body = body_of(self._tree)
        strays = [self._tree[finding.node] for finding in findings if _is_stray_content(finding)]
        if not strays and self._body:
            strays = [self._body]
        for stray in strays:
            self._weigh(stray)

    def trace(self, finding: Finding) -> Trace:
        node, main = self._tree[finding.node], self._main
        chain = [node, *self._tree.ancestors(node.number)]
        if main and (not _is_stray_content(finding) or any(one.number in self._in_main for one in chain)):
            return self._trace(main[0], main[-1], "main")
        if not _is_stray_content(finding):
            return self._trace(self._body or node, None, None)
        free = [one for one in chain if one.number not in self._holds and one.number not in self._around_main]
        block = next((one for one in reversed(free) if one.tag not in ("html", "body")), node)
        if block.number in self._traces:
            return self._traces[block.number]
        # A side column is navigation if a menu holds its links, whatever else is in it.
        links = self._links[block.number]
        menus = (one for one in self._tree.elements(block.number) if self._links[one.number] > links / 2)
        is_menu = links >= MENU_LINKS and any(self._looks_like(one) == "navigation" for one in menus)
        return self._trace(block, None, self._looks_like(block) or ("navigation" if is_menu else None))

    def _trace(self, first: TreeNode, last: TreeNode | None, role: str | None) -> Trace:
        if first.number not in self._traces:
            source = element_source(self._frame, first, last, role)
            where = label_of(first) + (f" to {label_of(last)}" if last and source.through else "")
            title = f"no {role + ' ' if role else ''}landmark around {where}"
            key = (source.selector, source.through, role, first.tag)
            self._traces[first.number] = Trace(CauseKind.WRAPPER, title, key, element=source)
        return self._traces[first.number]

    def _is_shown(self, node: TreeNode) -> bool:
        return all(is_announced(self._frame.layout, one) for one in (node, *self._tree.ancestors(node.number)))

    def _weigh(self, stray: TreeNode) -> None:
        for node in self._tree.walk(stray.number, (CONTENT, *RAW_TEXT - {"iframe"})):
            size = _own_weight(node)
            if not (size or node.tag == "a" or node is stray):
                continue
            chain = [node, *self._tree.ancestors(node.number)]
            is_linked = any(one.tag == "a" for one in chain)
            for one in chain:
                self._weight[one.number] += size or 1
                if is_linked:
                    self._linked[one.number] += size or 1
                if node.tag == "a":
                    self._links[one.number] += 1

    def _looks_like(self, node: TreeNode) -> str | None:
        """The landmark that its name or its content suggests, other than main."""
        names = [name.lower() for name in (node.attributes.get("id", ""), *node.classes)]
        for role, pattern in NAMED_LIKE.items():
            if any(map(pattern.fullmatch, names)) and (role != "navigation" or self._links[node.number]):
                return role
        mostly_links = self._linked[node.number] >= MENU_SHARE * self._weight[node.number]
        if not mostly_links or self._links[node.number] < MENU_LINKS:
            return None
        tags = {one.tag for one in self._tree.elements(node.number)}
        return "navigation" if not tags.isdisjoint(("ul", "ol")) and "h2" not in tags else None

    def _stands_apart(self, node: TreeNode) -> bool:
        """Whether it belongs outside the main landmark."""
        holds = self._holds.get(node.number, set())
        only_a_menu = "navigation" in holds and not self._weight[node.number]
        own = landmark_of(self._tree, node)
        return bool(
            holds & TOP_LEVEL or only_a_menu or own in ("navigation", "complementary") or self._looks_like(node)
        )

    @cached_property
    def _main(self) -> list[TreeNode]:
        """The siblings that hold the page's own content. Empty if the page has a main landmark, or no content."""
        node, found = self._body, list[TreeNode]()
        if node is None or "main" in self._holds.get(node.number, ()):
            return []
        while True:
            children = [self._tree[child] for child in node.children if self._tree[child].is_element]
            content = [one for one in children if self._weight[one.number] and not self._is_page_chrome(one)]
            if not content:
                return found
            node = max(content, key=lambda one: self._weight[one.number] - self._linked[one.number] / 2)
            if self._holds.get(node.number, set()) & TOP_LEVEL:
                found = []
                continue
            found = self._run_around(node, children)
            inside = [self._tree[child] for child in node.children if self._tree[child].is_element]
            if len(found) > 1 or not (self._is_mount_point(node) or self._has_menu_or_footer(inside)):
                return found

    def _is_mount_point(self, node: TreeNode) -> bool:
        return bool(MOUNT_POINT.fullmatch(node.attributes.get("id", ""))) and not self._tree.own_text(node.number)

    def _is_page_chrome(self, node: TreeNode) -> bool:
        """Whether it is a header, menu or footer. A wrapper that holds the whole page is not, whatever its name."""
        whole_page = (
            self._body is not None and self._weight[node.number] > WHOLE_PAGE_SHARE * self._weight[self._body.number]
        )
        own = landmark_of(self._tree, node)
        return own not in (None, "region", "form") or (bool(self._looks_like(node)) and not whole_page)

    def _has_menu_or_footer(self, children: list[TreeNode]) -> bool:
        """Whether a menu comes before the content, or a footer after it. A menu within the content is part of it."""
        counted = [one for one in children if self._weight[one.number] or one.number in self._holds]
        return len(counted) > 1 and (self._stands_apart(counted[0]) or self._looks_like(counted[-1]) == "contentinfo")

    def _run_around(self, middle: TreeNode, siblings: list[TreeNode]) -> list[TreeNode]:
        """`middle` and the siblings next to it, up to the first on each side that belongs outside main."""
        first = last = siblings.index(middle)
        while first > 0 and not self._stands_apart(siblings[first - 1]):
            first -= 1
        while last + 1 < len(siblings) and not self._stands_apart(siblings[last + 1]):
            last += 1
        # A lone link at either end, such as "back to top", is not the page's content.
        held = [
            at
            for at in range(first, last + 1)
            if siblings[at] is middle or (self._weight[siblings[at].number] and siblings[at].tag != "a")
        ]
        return siblings[held[0] : held[-1] + 1]

    @cached_property
    def _in_main(self) -> set[int]:
        return {node.number for node in self._main}

    @cached_property
    def _around_main(self) -> set[int]:
        return {above.number for node in self._main[:1] for above in self._tree.ancestors(node.number)}
