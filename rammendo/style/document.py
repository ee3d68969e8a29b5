"""One frame of a frozen page, with the style sheets that apply in it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import Any

from rammendo.model.fix import DOCUMENT
from rammendo.model.tree import CONTENT, SHADOW, Tree, TreeNode
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrozenPage, parse_frozen
from rammendo.style.conditions import Screen, holding
from rammendo.style.matching import Matched, SelectorMatcher
from rammendo.style.naming import Namer
from rammendo.style.sheets import QUERIES, ParsedSheet, parse_sheet
from rammendo.util.urls import resource_url


@dataclass(frozen=True)
class PageSheet:
    parsed: ParsedSheet
    # None for the text of a <style>, and for a sheet that a script made.
    url: str | None = None
    # What its `media` attribute and its imports put around it.
    at: tuple[str, ...] = ()
    # Its <style> or <link>. The same sheet on another page is equal to it.
    owner: int | None = field(default=None, compare=False)

    def holds(self, query: str, screen: Screen) -> bool:
        """For one of its own @media, @supports and @container rules. Chromium is asked about them all at once."""
        return query in holding(_queries_in(self.parsed, self.at), screen)


@lru_cache(maxsize=512)
def _queries_in(sheet: ParsedSheet, around: tuple[str, ...]) -> frozenset[str]:
    preludes = {*around, *(prelude for rule in sheet.rules for prelude in rule.at)}
    return frozenset(prelude for prelude in preludes if prelude.lower().startswith(QUERIES))


class StyledDocument:
    def __init__(
        self,
        tree: Tree,
        screen: Screen | None = None,
        base: str = "",
        fetch: Callable[[str], str | None] = lambda _: None,
        frozen: dict[str, Any] | None = None,
    ) -> None:
        """`fetch` gives the text of a linked sheet. `frozen` is all that freeze.js wrote, for the adopted sheets."""
        self._base, self._fetch, self._frozen = base, fetch, frozen or {}
        self.tree, self.screen = tree, screen or Screen()
        self.matcher = SelectorMatcher(tree, self._frozen.get("quirks", False))
        self._matched: dict[int, list[tuple[PageSheet, list[Matched]]]] = {}
        self._sheets: dict[int, list[PageSheet]] = {}

    @classmethod
    def load(cls, blobs: Blobs, name: str, index: int) -> "StyledDocument":
        page = FrozenPage.load(blobs, name)
        frame = page.frame(index)
        frozen = parse_frozen(blobs.get(frame.tree))

        # A device or a frame has a size of its own.
        width, height = frozen.get("viewport", (page.view.width, page.view.height))
        screen = Screen(width, height, page.view.color_scheme == "dark")
        return cls(Tree.of(frozen["nodes"]), screen, frame.base, partial(sheet_text, blobs, page), frozen)

    @cached_property
    def namer(self) -> Namer:
        return Namer(self.tree)

    @cached_property
    def ids(self) -> Counter[str]:
        return Counter(node.attributes["id"] for node in self.tree.elements() if node.attributes.get("id"))

    def sheets(self, root: int = DOCUMENT) -> list[PageSheet]:
        """Those of the document or of a shadow root, in the order of the cascade."""
        if root not in self._sheets:
            owners = (node for node in self.tree.elements(root, (CONTENT, SHADOW)) if node.tag in ("style", "link"))
            self._sheets[root] = [*(sheet for owner in owners for sheet in self._owned(owner)), *self._adopted(root)]
        return self._sheets[root]

    def matched(self, root: int) -> list[tuple[PageSheet, list[Matched]]]:
        """Each of a root's sheets, with what its rules match."""
        if root not in self._matched:
            self._matched[root] = [
                (sheet, list(self.matcher.match(sheet.parsed, root, sheet.owner))) for sheet in self.sheets(root)
            ]
        return self._matched[root]

    def _owned(self, owner: TreeNode) -> Iterator[PageSheet]:
        attributes = owner.attributes
        if owner.state.get("sheetDisabled"):
            return
        media = (attributes.get("media") or owner.state.get("media", "")).strip()
        at = (f"@media {media}",) if media not in ("", "all") else ()
        edited = "\n".join(owner.state["rules"]) if "rules" in owner.state else None
        if owner.tag == "style" and attributes.get("type", "").lower() in ("", "text/css"):
            text = "".join(self.tree[child].data for child in owner.children) if edited is None else edited
            yield from self._with_imports(PageSheet(parse_sheet(text), None, at, owner.number), ())
        elif "stylesheet" in (rel := attributes.get("rel", "").lower().split()) and "alternate" not in rel:
            url = resource_url(self._base, attributes.get("href", ""))
            if "disabled" not in attributes and (linked := edited or self._fetch(url)):
                yield from self._with_imports(
                    PageSheet(parse_sheet(linked), None if url.startswith("blob:") else url, at, owner.number), ()
                )

    def _with_imports(self, sheet: PageSheet, importers: tuple[str | None, ...]) -> Iterator[PageSheet]:
        for address, at in sheet.parsed.imports:
            url = resource_url(sheet.url or self._base, address)
            if url not in (*importers, sheet.url) and (text := self._fetch(url)):
                yield from self._with_imports(
                    PageSheet(parse_sheet(text), url, sheet.at + at, sheet.owner), (*importers, sheet.url)
                )
        yield sheet

    def _adopted(self, root: int) -> Iterator[PageSheet]:
        nodes = self._frozen.get("nodes", ())
        holder = self._frozen if root == DOCUMENT else nodes[root][2] if root < len(nodes) else {}
        for sheet in (self._frozen["sheets"][index] for index in holder.get("adopted", ())):
            if not sheet.get("disabled"):
                at = (f"@media {sheet['media']}",) if sheet.get("media") else ()
                yield PageSheet(parse_sheet("\n".join(sheet["rules"])), None, at)


def sheet_text(blobs: Blobs, page: FrozenPage, url: str) -> str | None:
    resource = page.resources.get(url)
    resource = page.resources.get(resource.redirect) if resource and resource.redirect else resource
    return _text_of(blobs, resource.body) if resource and resource.body else None


@lru_cache(maxsize=64)
def _text_of(blobs: Blobs, name: str) -> str:
    return blobs.get(name).decode(errors="replace")
