"""The style sheets of a frozen frame, in the order of the cascade."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from rammendo.model.css import urls_in
from rammendo.model.fix import DOCUMENT, RulePlace
from rammendo.model.tree import TreeNode
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.scanned import FrameKey, ScannedPages
from rammendo.patch.styles.rules import StyleText
from rammendo.util.urls import resource_url

IMPORT = re.compile(r"""(?is)@import\s*(?:url\([^)]*\)|"[^"]*"|'[^']*')\s*(.*)""")
MOST_REDIRECTS = 10


@dataclass(frozen=True, eq=False)
class ServedSheet:
    frame: FrameKey
    # Its <link> or <style>, and the shadow root or document that it styles.
    owner: TreeNode
    root: int
    # None for the text of a <style>.
    url: str | None
    served: StyleText
    # What its <link> or @import says about when it applies.
    conditions: tuple[str, ...] = ()
    imported: bool = False

    @property
    def name(self) -> str:
        return self.url.partition("?")[0].rpartition("/")[2] if self.url else "a <style> element"

    @property
    def is_spare(self) -> bool:
        """It is the empty <style> that a patch may add to the <head>, which stands as its owner."""
        return self.owner.tag == "head"

    @property
    def by_script(self) -> bool:
        """Its rules are not those of its text."""
        return "rules" in self.owner.state and not self.imported


class ServedSheets:
    def __init__(self, pages: ScannedPages) -> None:
        self.pages = pages
        self.of = cache(lambda frame: list(self._of(frame)))
        self._parsed = cache(StyleText)
        self._stored = cache(lambda blob: self._parsed(SourceFile.decode("", pages.run.blobs.get(blob)).text))

    def holding(self, frame: FrameKey, place: RulePlace) -> ServedSheet | None:
        url = place.url and self._final(frame, place.url)
        own = (sheet for sheet in self.of(frame) if sheet.owner.number == place.owner and place.adopted is None)
        return next((sheet for sheet in own if sheet.url == url), None)

    def _of(self, frame: FrameKey) -> Iterator[ServedSheet]:
        page = self.pages.tree(frame)
        head = next((node for node in page.tree.elements() if node.tag == "head"), None)
        for node in page.tree.elements():
            if head and node.tag == "body":
                yield ServedSheet(frame, head, DOCUMENT, None, self._parsed(""))
            kinds, url = node.attributes.get("rel", "").lower().split(), None
            if node.tag == "link" and "stylesheet" in kinds and "alternate" not in kinds:
                url = self._final(frame, resource_url(page.frame.base, node.attributes.get("href", "")))
                text = self._fetched(frame, url)
            elif node.tag == "style":
                text = self._parsed("".join(page.tree[child].data for child in node.children))
            else:
                continue
            if "rules" in node.state:
                text = self._parsed("\n".join(node.state["rules"]))
            if text and not node.state.get("sheetDisabled"):
                media = _conditions(node.attributes.get("media", ""))
                sheet = ServedSheet(frame, node, page.tree.root_of(node.number), url, text, media)
                yield from self._with_imports(sheet, page.frame.base, {url})

    def _with_imports(self, sheet: ServedSheet, base: str, above: set[str | None]) -> Iterator[ServedSheet]:
        for start, end in sheet.served.statements:
            if found := IMPORT.fullmatch(sheet.served.bare[start:end]):
                url = self._final(sheet.frame, resource_url(sheet.url or base, next(urls_in(found[0]), "")))
                if url not in above and (text := self._fetched(sheet.frame, url)):
                    conditions = (*sheet.conditions, *_conditions(found[1]))
                    inner = replace(sheet, url=url, served=text, conditions=conditions, imported=True)
                    yield from self._with_imports(inner, base, {*above, url})
        yield sheet

    def _final(self, frame: FrameKey, url: str) -> str:
        resources, url = self.pages.frozen(frame.page).resources, url.partition("#")[0]
        for _ in range(MOST_REDIRECTS):
            if url in resources and (redirect := resources[url].redirect):
                url = resource_url(url, redirect)
        return url

    def _fetched(self, frame: FrameKey, url: str) -> StyleText | None:
        resource = self.pages.frozen(frame.page).resources.get(url)
        return self._stored(resource.body) if resource and resource.body else None


def _conditions(text: str) -> tuple[str, ...]:
    """A media list, or what follows the address in an @import, as enclosing rules."""
    found = re.fullmatch(r"(?is)\s*(layer(?:\((.*?)\))?)?\s*(?:supports(\(.*\)(?=\s|\Z)))?\s*(.*?)\s*", text)
    layered, layer, supports, media = found.groups() if found else (None,) * 4
    rules = (
        layered and f"@layer {layer or ''}".strip(),
        supports and f"@supports {supports}",
        media and media.lower() != "all" and f"@media {media}",
    )
    return tuple(rule for rule in rules if rule)
