"""Which static file a page was served from: by its address, and by how much of the file the page holds."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from rammendo.patch.locate.align import align
from rammendo.patch.locate.context import UNSEEN
from rammendo.patch.locate.likeness import KnownChanges
from rammendo.patch.parse.page import Node, PageTree
from rammendo.patch.parse.project import Project, path_of, route_of
from rammendo.patch.parse.source import Document, Element
from rammendo.patch.parse.values import ascii_only, comparable

# The share of a file's elements that the page must hold. The less the address says, the more the content must.
AT_ITS_ADDRESS, NEAR_ITS_ADDRESS, ELSEWHERE = 0.5, 0.9, 0.95
ROWS = ("tr", "li", "option")
OUTPUT = r"dist|build|_build|_site|out|output|\.next|\.nuxt|\.output"
OUTPUT_FOLDER = re.compile(rf"(^|/)({OUTPUT})/")
# These are served, and may or may not be what a build wrote.
WEB_FOLDER = re.compile(rf"(^|.*/)({OUTPUT}|site|public|public_html|www|htdocs)/")


@dataclass(frozen=True, eq=False)
class OwnFile:
    document: Document
    pairs: dict[Node, Element]
    share: float
    # The share if all the rows of a list or a table count as one, since a script may show only some of them.
    share_of_kinds: float
    # Its path from the root, or from a folder that is usually served, is the page's address.
    at_address: bool

    @property
    def path(self) -> str:
        return self.document.file.path


class OwnFileSearch:
    def __init__(self, project: Project, page: PageTree, known: KnownChanges) -> None:
        self.project, self.page, self.known = project, page, known
        self.route = route_of(path_of(page.url))

    def files(self, urls: Iterable[str]) -> list[OwnFile]:
        """Several if it is unclear. `urls` are those of all the run's pages."""
        project = self.project
        title = next((ascii_only(node.own_text) for node in self.page.elements if node.tag == "title"), "")

        def is_held(file: OwnFile) -> bool:
            """The address alone is no proof: other sites use it too, and a script's frame takes its parent's."""
            same_title = title == _title_of(file.document.text)
            if file.at_address and self.page.frame.parent < 0 and (same_title or not title):
                return max(file.share, file.share_of_kinds) >= AT_ITS_ADDRESS
            if title and same_title:
                return max(file.share, file.share_of_kinds) >= NEAR_ITS_ADDRESS
            return file.share >= NEAR_ITS_ADDRESS

        near = [self._read(path) for path in project.pages_at(self.page.url) if self._is_served_as_it_is(path)]
        if found := [file for file in near if is_held(file)]:
            return self._best(found)
        if not (others := [path for path in project.plain_pages if _title_of(project.file(path).text) == title]):
            return []
        # A file at another scanned page's address is that page's, unless it is the shell that serves all addresses.
        taken = {path for url in urls if route_of(path_of(url)) for path in project.pages_at(url)[:1]}
        free = (self._read(path) for path in others if path not in taken or not route_of(path))
        return self._best([file for file in free if file.share >= ELSEWHERE])

    def _best(self, files: list[OwnFile]) -> list[OwnFile]:
        """A build's copy loses to the file that it was made from, even if it is closer to the page."""
        most = max((len(file.pairs) for file in files), default=0)
        sources = [f for f in files if not OUTPUT_FOLDER.search(f.path) and len(f.pairs) >= ELSEWHERE * most - 2]
        ranks = {f: (route_of(f.path) == self.route, f.share, len(f.pairs), f.at_address) for f in sources or files}
        return [file for file, rank in ranks.items() if rank == max(ranks.values())]

    def _read(self, path: str) -> OwnFile:
        document = self.project.static(path)
        pairs = align(document.elements, self.page.elements, self.known)
        rewords = self.known.words or self.known.elements
        held = {e for node, e in pairs.items() if rewords or ascii_only(e.own_text) == ascii_only(node.own_text)}
        telling = (e for e in document.elements if e.tag not in UNSEEN and e.signature not in self.known.elements)
        counted = [element for element in {*held, *telling} if element.start >= 0 and element.tag != "title"]
        share = sum(element in held for element in counted) / len(counted) if counted else 0
        kinds = _kinds(document)
        of_kinds = len({kinds[e] for e in counted if e in held}) / len({kinds[e] for e in counted}) if counted else 0
        at_address = self.route in (route_of(path), route_of(WEB_FOLDER.sub("", path)))
        return OwnFile(document, pairs, share, of_kinds, at_address)

    def _is_served_as_it_is(self, path: str) -> bool:
        """False for a template. Text that looks like code is not code if the page shows most of it too."""
        pieces = [ascii_only(comparable(piece)) for piece in self.project.code_in(path)]
        return not pieces or sum(piece in self._all_text for piece in pieces) > len(pieces) / 2

    @cached_property
    def _all_text(self) -> str:
        parts = (part for node in self.page.nodes.values() for part in (*node.attributes.values(), *node.children))
        return ascii_only(comparable(" ".join(part for part in parts if isinstance(part, str))))


def _kinds(document: Document) -> dict[Element, int]:
    """Numbers the kinds of element: the same tag and classes, under parents of one kind. Rows ignore classes."""
    numbers: dict[object, int] = {}
    kinds: dict[Element, int] = {}
    for element in document.elements:
        above = kinds.get(element.parent, -1) if element.parent else -1
        classes = frozenset(key for name, key in element.slots if name == "class")
        kinds[element] = numbers.setdefault((above, element.tag, element.tag not in ROWS and classes), len(numbers))
    return kinds


def _title_of(text: str) -> str:
    found = re.search(r"(?is)<title[^>]*>(.*?)</title", text)
    return ascii_only(comparable(html.unescape(found[1]))) if found else ""
