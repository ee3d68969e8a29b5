"""Finds the one place in the source that an element of a page comes from, or says why there is none."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

from rammendo.patch.locate.align import ONE_OF_A_KIND
from rammendo.patch.locate.context import Scorer, Weighed
from rammendo.patch.locate.hints import hinted_document, hinted_element, receives_attributes
from rammendo.patch.locate.likeness import KnownChanges, agreement, same_tag
from rammendo.patch.locate.own_file import OUTPUT_FOLDER, WEB_FOLDER, OwnFile, OwnFileSearch
from rammendo.patch.parse.page import Node, PageTree
from rammendo.patch.parse.project import WHOLE_PAGE, Project, path_of, route_of
from rammendo.patch.parse.source import Document, Element, Location
from rammendo.patch.parse.values import HOLE
from rammendo.patch.refusal import Refusal, RefusalKind, location_of

# A script or a later edit can explain a miss, if there are this many hits for each.
HITS_FOR_A_MISS = 5
# An element's first few own hits count this many times more, since scripts rearrange what is around it.
OWN_HITS_COUNTED, OWN_HIT_BONUS = 2, 2
# With equally many misses, one candidate wins on hits alone if it has this many times as many, and a margin more.
DECISIVE_FACTOR, DECISIVE_MARGIN = 2, 3
HAS_LAYOUT = re.compile(r"\{%[-+]?\s*(extends|layout)\b|\A\ufeff?---\s|\{\{[#!]?[<>]\s*layout")
# A file with an empty block, or one that includes whatever a variable names, can serve any address.
WRAPS_OTHERS = re.compile(r"\{%-?\s*block\b[^%]*%\}\s*\{%-?\s*endblock|\b(include|require)\w*[^;\n]*\$")
KNOWN_BY_TAG = (*ONE_OF_A_KIND, "title")


def names_route(path: str, route: tuple[str, ...]) -> bool:
    """Whether the file's path and the route end alike. Any index file names the site's root."""
    own = route_of(path)
    if not route:
        return len(own) < len(path.split("/"))  # route_of drops the name of an index file
    shared = min(len(own), len(route))
    return shared > 0 and own[-shared:] == route[-shared:]


class SourceFinder:
    """For one frame of one page. `urls` are those of all the run's pages."""

    def __init__(self, project: Project, page: PageTree, known: KnownChanges, urls: Sequence[str]) -> None:
        self.project, self.page, self.known, self._urls = project, page, known, urls
        self.route = route_of(path_of(page.url))
        self._scorer = Scorer(known)
        self._found: dict[Node, Element | Refusal] = {}
        self._rendered: dict[Element, list[Node]] = {}
        self._hinted = cache(self._by_hint)
        self._names_another_page = cache(lambda path: any(names_route(path, route) for route in self._other_routes))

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

    def location(self, node: Node) -> Location | None:
        """Its own place, or that of its component, or else that of the nearest element around it that is certain."""
        for one in (node, *(above for above in node.ancestors() if above.tag not in ONE_OF_A_KIND)):
            element = None if one.tag.startswith("#") else self._hinted(one) or self.source_of(one) or self._by_id(one)
            if element and (one is node or element.start >= 0):
                return location_of(element) if one is node else replace(location_of(element), kind="enclosing")
        return None

    def _by_id(self, node: Node) -> Element | None:
        """An id that one template alone spells out says where an element is, whatever has become of its content."""
        named = [
            e for e in self.project.by_tag.get(node.tag, ()) if ("id", node.attributes.get("id")) in e.signature[1]
        ]
        return named[0] if len(named) == 1 and agreement(named[0], node, self.known) else None

    def _by_hint(self, node: Node) -> Element | None:
        hint = self.page.hints.get(node)
        document = hint and hinted_document(self.project, hint)
        element = hinted_element(document, hint) if document and hint else None
        return element if element and (element.is_component or same_tag(element, node, self.known)) else None

    def rendered_from(self, element: Element) -> list[Node]:
        """All the elements of this page that come from it."""
        if element.document.static:
            return self._copies.get((element.document, element.tag, element.start), [])
        if element not in self._rendered:
            hints = self.page.hints
            alike = (n for n in self.page.elements if n in hints or self._scorer.own_fit(element, n) is not None)
            self._rendered[element] = [node for node in alike if self.source_of(node) is element]
        return self._rendered[element]

    def serves_only_this_page(self, element: Element) -> bool:
        document = element.document
        if document.static:
            return True
        # A macro is called with other values each time.
        return self._names_this_page(element) and self._is_a_page(document) and element in document.roots[0].elements()

    @cached_property
    def own_files(self) -> list[OwnFile]:
        return OwnFileSearch(self.project, self.page, self.known).files(self._urls)

    @cached_property
    def _copies(self) -> dict[tuple[Document, str, int], list[Node]]:
        """By start tag: to mend misnested tags, a browser makes several elements of one."""
        copies = defaultdict(list)
        for file in self.own_files:
            for node, element in file.pairs.items():
                copies[file.document, element.tag, element.start].append(node)
        return copies

    def _search(self, node: Node) -> Element:
        if not self.page.url.startswith("http"):
            raise Refusal(RefusalKind.NO_MATCH, "its frame was not loaded from a file")
        if hinted := self._hinted(node):
            if hinted.is_component and not receives_attributes(self.page, node):
                raise Refusal(
                    RefusalKind.COMPONENT,
                    f"<{hinted.tag}> renders it, and would hand an attribute on to another element",
                    [hinted],
                )
            return hinted
        if (hint := self.page.hints.get(node)) and (document := hinted_document(self.project, hint)):
            if hint.of_component:
                raise Refusal(
                    RefusalKind.COMPONENT, f"a package's component renders it, somewhere in {document.file.path}"
                )
            return self._only_candidate(
                [one for one in self._in_templates(node) if one.element.document is document], node
            )
        holders, weighed = [file for file in self.own_files if node in file.pairs], self._in_templates(node)
        if not holders:
            return self._only_candidate(weighed, node)
        file, static = holders[0], [holder.pairs[node] for holder in holders]
        # An edit to what a build made of the templates would be lost.
        if WEB_FOLDER.match(file.path) and self._has_a_layout:
            if not weighed:
                detail = f"only {file.path} holds it, which seems to be built from the templates"
                raise Refusal(RefusalKind.NO_MATCH, detail, static)
            return self._only_candidate(weighed, node)
        if OUTPUT_FOLDER.search(file.path) and any(not found.whole.misses for found in weighed):
            return self._only_candidate(weighed, node)
        if len(holders) > 1:
            raise Refusal(RefusalKind.SEVERAL_MATCHES, "several files hold this very page", static)
        is_sure = route_of(file.path) == self.route
        rivals = [w.element for w in weighed if not w.whole.misses and w.whole.hits]
        if rivals := [rival for rival in rivals if not is_sure or self._names_this_page(rival)]:
            raise Refusal(RefusalKind.SEVERAL_MATCHES, "both a static file and a template hold it", [*static, *rivals])
        if static[0].start < 0 and node.tag not in ONE_OF_A_KIND:
            raise Refusal(RefusalKind.NO_MATCH, f"{file.path} has no <{node.tag}> tag: the browser implies it")
        return static[0]

    @cached_property
    def _has_a_layout(self) -> bool:
        return any(not found.whole.misses for found in self._in_templates(self.page.elements[0]))

    def _in_templates(self, node: Node) -> list[Weighed]:
        own = {file.document.file for file in self.own_files}
        tags = [*sorted(self.known.tags_for(node)), HOLE]
        elements = (e for tag in tags for e in self.project.by_tag.get(tag, ()) if e.document.file not in own)
        weighed = filter(None, (self._scorer.weigh(element, node) for element in elements))
        return [found for found in weighed if _is_plausible(found, node) and not self._belongs_to_another_page(found)]

    def _only_candidate(self, weighed: list[Weighed], node: Node) -> Element:
        if any(self._names_this_page(found.element) and not found.whole.misses for found in weighed):
            weighed = [
                w for w in weighed if self._names_this_page(w.element) or not self._is_a_page(w.element.document)
            ]
        left = [found for found in weighed if not any(_rules_out(other, found) for other in weighed)]
        if len(left) > 1:
            detail = f"{len(left)} places in the source could have rendered it"
            raise Refusal(RefusalKind.SEVERAL_MATCHES, detail, (one.element for one in left if _has_evidence(one)))
        if not left:
            raise self._no_match(node)
        [(element, own, whole)] = left
        if not own.hits and whole.hits < 2 and node.tag not in KNOWN_BY_TAG:
            raise Refusal(RefusalKind.COMPUTED, "the source computes everything that would tell it from other elements")
        return element

    def _no_match(self, node: Node) -> Refusal:
        unpaired = [e for file in self.own_files for e in {*file.document.elements} - {*file.pairs.values()}]
        if twins := [e for e in unpaired if (e.signature, e.own_text) == (node.signature, node.own_text)]:
            detail = "the page and its file have different numbers of such elements, or have them in other places"
            return Refusal(RefusalKind.SEVERAL_MATCHES, detail, twins)
        # A likeness of classes or of a few words would point at unrelated files, so only an id counts there.
        own_id = node.attributes.get("id")
        alike = [e for e in unpaired if e.tag == node.tag and node.own_text and e.own_text == node.own_text]
        alike += [e for e in (*unpaired, *self.project.by_tag.get(node.tag, ())) if ("id", own_id) in e.signature[1]]
        detail = "elements like it have other content or neighbours" if alike else "no file under the root holds it"
        return Refusal(RefusalKind.NO_MATCH, detail, alike)

    def _names_this_page(self, element: Element) -> bool:
        return names_route(element.document.file.path, self.route)

    @cached_property
    def _other_routes(self) -> set[tuple[str, ...]]:
        return {route_of(path_of(url)) for url in self._urls} - {self.route}

    def _is_a_page(self, document: Document) -> bool:
        return _looks_like_a_page(document) or self._names_another_page(document.file.path)

    def _belongs_to_another_page(self, found: Weighed) -> bool:
        """about.php is not the source of /contact, where there is a contact.php."""
        document = found.element.document
        if document.language.is_component or self._names_this_page(found.element):
            return False
        if found.whole.misses and HAS_LAYOUT.search(document.text):
            return True
        is_a_page = self._names_another_page(document.file.path) and _looks_like_a_page(document)
        return is_a_page and self._has_own_source and not WRAPS_OTHERS.search(document.text)

    @cached_property
    def _has_own_source(self) -> bool:
        return any(names_route(path, self.route) for path in self.project.paths)


def _looks_like_a_page(document: Document) -> bool:
    return bool(HAS_LAYOUT.search(document.text) or WHOLE_PAGE.search(document.text))


def _has_evidence(found: Weighed) -> bool:
    """Whether it fits by an attribute's value or by a word. Classes do not count, as unrelated places share them."""
    values = (value for name, value in found.element.signature[1] if name != "class" and HOLE not in value)
    return not found.whole.misses and (any(values) or bool(re.search(r"\w{3}", found.element.own_text)))


def _is_plausible(found: Weighed, node: Node) -> bool:
    if found.own.hits < HITS_FOR_A_MISS * found.own.misses and node.tag not in KNOWN_BY_TAG:
        return False
    bonus = OWN_HIT_BONUS * min(found.own.hits, OWN_HITS_COUNTED)
    return found.whole.hits + bonus >= HITS_FOR_A_MISS * found.whole.misses


def _rules_out(one: Weighed, other: Weighed) -> bool:
    if one.whole.misses != other.whole.misses:
        return one.whole.misses < other.whole.misses and one.whole.hits >= other.whole.hits
    if one.element.parent is other.element.parent and not (one.element.in_loop or other.element.in_loop):
        return False  # two branches of one condition, and only the data knows which was taken
    spells_out_more = one.own.hits > other.own.hits and one.whole.hits > other.whole.hits
    return spells_out_more or one.whole.hits >= DECISIVE_FACTOR * other.whole.hits + DECISIVE_MARGIN
