"""Whether an element is in the HTML that the server sent, or was made or changed by a script."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from rammendo.browser.capture.frames import CapturedFrame
from rammendo.model import markup
from rammendo.model.records import Surroundings
from rammendo.model.values import MarkupOrigin
from rammendo.store.frozen import parse_frozen

CAN_RUN = re.compile(rb"<script|\son[a-z]+\s*=|javascript:|<i?frame", re.IGNORECASE)
# Any script at all changes something inside these, so only their own tags are compared.
WHOLE_PAGE = ("html", "head", "body")


def served_documents(frames: Sequence[CapturedFrame]) -> list["ServedDocument"]:
    documents: list[ServedDocument] = []
    for frame in frames:
        documents.append(ServedDocument(frame, documents[frame.parent] if frame.parent >= 0 else None))
    return documents


class ServedDocument:
    def __init__(self, frame: CapturedFrame, parent: "ServedDocument | None") -> None:
        self._frame, self._parent = frame, parent
        self._origins: dict[int, MarkupOrigin] = {}

    @cached_property
    def _served(self) -> bytes | None:
        """An inline frame's document was served as an attribute of its parent's, unless a script set that."""
        parent = self._parent
        if self._frame.url != "about:srcdoc" or parent is None or parent._served is None:
            return self._frame.served
        attributes = parse_frozen(parent._frame.result["tree"])["nodes"][self._frame.node][2]
        srcdoc: str = next((value for name, value, *_ in attributes if name == "srcdoc"), "")
        sent = any(frame.attributes.get("srcdoc") == srcdoc for frame in parent._parsed.css("iframe"))
        return srcdoc.encode() if sent else b""

    def origin_of(self, node: int, html: str, where: Surroundings) -> MarkupOrigin:
        """`html` is the whole element. One served element accounts for one rendered one, not for its clones."""
        if self._served is None:
            # A blank frame's own skeleton is the browser's work, and anything in it is a script's.
            filled = self._frame.url == "about:blank" and where.parent_tag not in ("", "html")
            return MarkupOrigin.SCRIPT if self._frame.written or filled else MarkupOrigin.UNKNOWN
        if not self._has_scripts:
            return MarkupOrigin.SERVED
        if node not in self._origins:
            self._origins[node] = MarkupOrigin.SERVED if self._claim(html, where) else MarkupOrigin.SCRIPT
        return self._origins[node]

    @cached_property
    def _has_scripts(self) -> bool:
        return self._frame.parent >= 0 or bool(CAN_RUN.search(self._served or b""))

    @cached_property
    def _parsed(self) -> LexborHTMLParser:
        # The browser hands text over as UTF-8, whatever the page's own encoding.
        text = (self._served or b"").decode(errors="replace")
        # Declarative shadow roots are served too, and this parser would keep a template's content out of reach.
        text = re.sub(r"(?is)<template(\s[^>]*shadowrootmode[^>]*>.*?</)template>", r"<slot\1slot>", text)
        return LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS, scripting=True)

    @cached_property
    def _unclaimed(self) -> dict[tuple[str, str], list[LexborNode]]:
        found = defaultdict(list)
        for element in self._parsed.css("*"):
            found[_signature(element)].append(element)
        return found

    def _claim(self, html: str, where: Surroundings) -> bool:
        """Whether a served element matches the markup. That element is then used up."""
        start = markup.START_TAG.match(html)
        tag = start[1].lower() if start else ""
        opened = (e for e in markup.elements(start[0] if start else html, where) if (e.tag or "").lower() == tag)
        if (element := next(opened, None)) is None:
            return False
        twins = self._unclaimed.get(_signature(element), [])
        text = "" if tag in WHOLE_PAGE else _without_spaces("".join(node.text() for node in markup.parse(html, where)))

        def is_same(twin: LexborNode) -> bool:
            if tag in WHOLE_PAGE or twin.html == html:
                return True
            # Comparing the text first is quicker.
            return _without_spaces(twin.text()) == text and markup.difference(twin.html or "", html, where) is None

        for index, twin in enumerate(twins):
            if is_same(twin):
                del twins[index]
                return True
        return False


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _signature(element: LexborNode) -> tuple[str, str]:
    return (element.tag or "").lower(), repr(sorted(markup.attributes(element).items()))
