"""Finds the one place in the source that an element of a page comes from, or says why there is none."""

import html
import re
from collections.abc import Iterable
from functools import cached_property

from rammendo.patch.align import align
from rammendo.patch.context import UNSEEN, Scales, Weighed
from rammendo.patch.likeness import Leeway, agreement
from rammendo.patch.page import Node, PageTree
from rammendo.patch.project import WHOLE_PAGE, Project, path_of, route_of
from rammendo.patch.refusal import Reason, Refusal
from rammendo.patch.source import Document, Element
from rammendo.patch.values import HOLE, ascii_only, comparable

# The share of a file's elements that a page must have to be that file: with the address pointing to it, and without.
AT_ITS_ADDRESS, ELSEWHERE = 0.5, 0.95
# A script or a later edit explains a few misses, among this many times as many hits.
HITS_FOR_A_MISS = 5
BUILD_FOLDER = re.compile(r"(^|/)(dist|build|_build|_site|site|out|output|public|www|\.next|\.nuxt|\.output)/")
HAS_LAYOUT = re.compile(r"\{%[-+]?\s*(extends|layout)\b|\A\ufeff?---\s|\{\{[#!]?[<>]\s*layout")
ONE_OF_A_KIND = ("html", "head", "body", "title")


def names_route(path: str, route: tuple[str, ...]) -> bool:
    own = route_of(path)
    if not route:
        return len(own) < len(path.split("/"))
    shared = min(len(own), len(route))
    return shared > 0 and own[-shared:] == route[-shared:]


class Finder:
    """For one frame of one page. `urls` are those of all the run's pages."""

    def __init__(self, project: Project, page: PageTree, leeway: Leeway, urls: Iterable[str]) -> None:
        self.project, self.page, self.leeway = project, page, leeway
        self.route = route_of(path_of(page.url))
        self._urls = urls
        self._scales = Scales(leeway)
        self._found: dict[Node, Element | Refusal] = {}

    def find(self, node: Node) -> Element:
        """Raises Refusal."""
        if node not in self._found:
            try:
                self._found[node] = self._search(node)
            except Refusal as refusal:
                self._found[node] = refusal
        if isinstance(found := self._found[node], Refusal):
            raise found
        return found

    def source_of(self, node: Node) -> Element | None:
        try:
            return self.find(node)
        except Refusal:
            return None

    def rendered_from(self, element: Element) -> list[Node]:
        """All the elements of this page that come from it."""
        if element.document.static:
            return self._copies.get(element.document, {}).get((element.tag, element.start), [])
        alike = (
            node
            for node in self.page.elements
            if agreement(element, node, self.leeway) is not None or node.tag == element.tag in ONE_OF_A_KIND
        )
        return [node for node in alike if self.source_of(node) is element]

    @cached_property
    def _copies(self) -> dict[Document, dict[tuple[str, int], list[Node]]]:
        """By start tag: to mend misnested tags, a browser makes several elements of one."""
        copies: dict[Document, dict[tuple[str, int], list[Node]]] = {}
        for document, pairs in self.own_files.items():
            for node, element in pairs.items():
                copies.setdefault(document, {}).setdefault((element.tag, element.start), []).append(node)
        return copies

    @cached_property
    def own_files(self) -> dict[Document, dict[Node, Element]]:
        """The static file that the page was served from, with its elements by the page's. Several if it is unclear."""
        project = self.project
        at_address = [path for path in project.pages_at(self.page.url) if self._is_served_as_it_is(path)]
        found = self._likest(at_address, AT_ITS_ADDRESS)
        exact = {d: pairs for d, pairs in found.items() if route_of(d.file.path) == self.route}
        if found:
            return exact if len(exact) == 1 and not any(BUILD_FOLDER.search(d.file.path) for d in exact) else found
        title = next((ascii_only(node.own_text) for node in self.page.elements if node.tag == "title"), "")
        others = [path for path in project.plain_pages if _title_of(project.file(path).text) == title]
        # A file at another scanned page's address is that page's, unless it is the shell that serves all addresses.
        taken = {path for url in self._urls if route_of(path_of(url)) for path in project.pages_at(url)[:1]}
        return self._likest([path for path in others if path not in taken or not route_of(path)], ELSEWHERE)

    def _is_served_as_it_is(self, path: str) -> bool:
        """What looks like code is none, if the page shows it too."""
        code = self.project.code_in(path)
        return not code or (
            all(ascii_only(comparable(piece))[:2] in self._all_text for piece in code)
            and (sum(ascii_only(comparable(piece)) in self._all_text for piece in code) > len(code) / 2)
        )

    @cached_property
    def _all_text(self) -> str:
        nodes = self.page.nodes.values()
        texts = (
            text for node in nodes for text in (*node.attributes.values(), *node.children) if isinstance(text, str)
        )
        return ascii_only(comparable(" ".join(texts)))

    def _likest(self, paths: list[str], least: float) -> dict[Document, dict[Node, Element]]:
        scored = []
        for document in map(self.project.static, paths):
            pairs = align(document.elements, self.page.elements, self.leeway)
            paired = set(pairs.values())
            counted = [e for e in document.elements if e.start >= 0 and (e in paired or self._is_telling(e))]
            if counted and (share := sum(element in paired for element in counted) / len(counted)) >= least:
                scored.append(((share, len(pairs)), document, pairs))
        best = max((score for score, *_ in scored), default=None)
        likest = {document: pairs for score, document, pairs in scored if score == best}
        # A build's copy loses to the file that it was made from, even if it is closer to the page.
        sources = {d: pairs for _, d, pairs in scored if not BUILD_FOLDER.search(d.file.path.replace("public/", ""))}
        is_built = all(BUILD_FOLDER.search(document.file.path.replace("public/", "")) for document in likest)
        copied = {d: p for d, p in sources.items() if best and len(p) >= ELSEWHERE * best[1] - 2}
        return copied if is_built and copied else likest

    def _is_telling(self, element: Element) -> bool:
        return element.tag not in UNSEEN and element.signature not in self.leeway.elements

    def _search(self, node: Node) -> Element:
        static = [pairs[node] for pairs in self.own_files.values() if node in pairs]
        if len(static) > 1:
            raise Refusal(Reason.SEVERAL_MATCHES, "several files hold this very page", static)
        weighed = self._in_templates(node)
        if not static:
            return self._the_one(weighed, node)
        path = static[0].document.file.path
        # The page's file may be what a build made of the templates, and an edit to it would be lost.
        if weighed and BUILD_FOLDER.search(path):
            return self._the_one(weighed, node)
        if rivals := [w.element for w in weighed if not w.whole.misses and self._names_this(w.element)]:
            raise Refusal(Reason.SEVERAL_MATCHES, "both a static file and a template hold it", [*static, *rivals])
        if static[0].start < 0 and node.tag not in ONE_OF_A_KIND:
            raise Refusal(Reason.NO_MATCH, f"{path} has no <{node.tag}> tag: the browser implies it")
        return static[0]

    def _in_templates(self, node: Node) -> list[Weighed]:
        own = {document.file for document in self.own_files}
        tags = [*sorted(self.leeway.tags_for(node)), HOLE]
        elements = (e for tag in tags for e in self.project.by_tag.get(tag, ()) if e.document.file not in own)
        weighed = (self._scales.weigh(element, node) for element in elements if not self._is_another_pages(element))
        return [found for found in weighed if found and _is_plausible(found, node)]

    def _the_one(self, weighed: list[Weighed], node: Node) -> Element:
        if any(self._names_this(found.element) and not found.whole.misses for found in weighed):
            weighed = [w for w in weighed if self._names_this(w.element) or not self._is_a_page(w.element.document)]
        left = [found for found in weighed if not any(_rules_out(other, found) for other in weighed)]
        if len(left) > 1:
            detail = f"{len(left)} places in the source could have rendered it"
            raise Refusal(Reason.SEVERAL_MATCHES, detail, (found.element for found in left))
        if not left:
            raise self._no_match(node)
        [(element, own, whole)] = left
        if not own.hits and whole.hits < 2 and node.tag not in ONE_OF_A_KIND:
            raise Refusal(Reason.COMPUTED, "all that would tell it from other elements is computed", [element])
        return element

    def _no_match(self, node: Node) -> Refusal:
        files = [element for document in self.own_files for element in document.elements]
        taken = {element for pairs in self.own_files.values() for element in pairs.values()}
        alike = [
            element
            for element in (*files, *self.project.by_tag.get(node.tag, ()))
            if element not in taken
            and element.tag == node.tag
            and (agreement(element, node, self.leeway) or element.own_text == node.own_text != "")
        ]
        if any(element.document.static and element.own_text == node.own_text for element in alike):
            detail = "the page and its file have different numbers of such elements, or have them in other places"
            return Refusal(Reason.SEVERAL_MATCHES, detail, (element for element in alike if element.document.static))
        detail = "elements like it have other content or neighbours" if alike else "no file under the root holds it"
        return Refusal(Reason.NO_MATCH, detail, alike)

    def _names_this(self, element: Element) -> bool:
        return names_route(element.document.file.path, self.route)

    def serves_only_this_page(self, element: Element) -> bool:
        return element.document.static or (self._names_this(element) and self._is_a_page(element.document))

    @cached_property
    def _other_routes(self) -> set[tuple[str, ...]]:
        return {route_of(path_of(url)) for url in self._urls} - {self.route}

    def _names_another(self, document: Document) -> bool:
        return any(names_route(document.file.path, route) for route in self._other_routes)

    def _is_a_page(self, document: Document) -> bool:
        return _looks_like_a_page(document) or self._names_another(document)

    def _is_another_pages(self, element: Element) -> bool:
        """about.php is not the source of /contact, where there is a contact.php."""
        document = element.document
        if document not in self._foreign:
            self._foreign[document] = (
                self._has_own_source
                and not document.language.is_component
                and not self._names_this(element)
                and self._names_another(document)
                and _looks_like_a_page(document)
                and not re.search(
                    r"\{%-?\s*block\b[^%]*%\}\s*\{%-?\s*endblock|\b(include|require)\w*[^;\n]*\$", document.text
                )
            )
        return self._foreign[document]

    @cached_property
    def _foreign(self) -> dict[Document, bool]:
        return {}

    @cached_property
    def _has_own_source(self) -> bool:
        return any(names_route(path, self.route) for path in self.project.paths)


def _looks_like_a_page(document: Document) -> bool:
    return bool(HAS_LAYOUT.search(document.text) or WHOLE_PAGE.search(document.text))


def _title_of(text: str) -> str:
    found = re.search(r"(?is)<title[^>]*>(.*?)</title", text)
    return ascii_only(comparable(html.unescape(found[1]))) if found else ""


def _is_plausible(found: Weighed, node: Node) -> bool:
    if found.own.misses and found.own.hits < HITS_FOR_A_MISS * found.own.misses and node.tag not in ONE_OF_A_KIND:
        return False
    # A start tag that is spelt out in full says more than its surroundings, which scripts rearrange.
    return found.whole.hits + 2 * min(found.own.hits, 2) >= HITS_FOR_A_MISS * found.whole.misses


def _rules_out(one: Weighed, other: Weighed) -> bool:
    if one.whole.misses != other.whole.misses:
        return one.whole.misses < other.whole.misses and one.whole.hits >= other.whole.hits
    if one.element.parent is other.element.parent and not (one.element.in_loop or other.element.in_loop):
        return False  # two branches of one condition, and only the data knows which was taken
    spells_out_more = one.own.hits > other.own.hits and one.whole.hits > other.whole.hits
    return spells_out_more or one.whole.hits >= 2 * other.whole.hits + 3
