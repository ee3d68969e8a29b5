"""Reads the markup that a model would get, as a check on the scan that is independent of what the scan claims."""

import re
from collections.abc import Iterator

from rammendo.model import markup
from rammendo.model.records import Finding
from rammendo.model.values import SourceKind


def input_warnings(finding: Finding) -> Iterator[str]:
    html = finding.html.strip()
    if not html:
        yield "empty"
        return
    marked = markup.CHILDREN_MARKER.search(html) or markup.VALUE_MARKER.search(html)
    # Dots prove nothing, since "Be bold..." is content. The element's measured length does.
    shorter = len(finding.html) < finding.html_length
    if finding.source_kind is SourceKind.AXE_FALLBACK or (shorter and not marked):
        yield "cut without saying so"
    tag = re.match(r"<([^\s/>]+)", html)
    is_void = tag is not None and tag[1].lower() in markup.VOID
    if tag is None or not html.endswith(">" if is_void else ("/>", f"</{tag[1]}>")):
        yield "unclosed"
