"""Causes as a person reads them in the terminal."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from rich.console import RenderableType
from rich.text import Text

from rammendo.model.records import Cause, StyleSource
from rammendo.render.console import plain
from rammendo.render.words import counted
from rammendo.util.errors import UsageError
from rammendo.util.urls import LOCAL_DOMAIN, host_of

MOST_SHOWN = 10


def gain_words(cause: Cause) -> str:
    """Such as "106 findings on 5 pages: the text colour $gray-600 (#858796)"."""
    return f"{counted(len(cause.finding_ids), 'finding')} on {counted(len(cause.pages), 'page')}: {cause.title}"


def sheet_name(address: str | None) -> str:
    """For a sheet in a scanned folder, its path and not its address."""
    if address is None:
        return "a <style>"
    return urlsplit(address).path.lstrip("/") if host_of(address).endswith(LOCAL_DOMAIN) else address


def place_words(source: StyleSource) -> str:
    if source.inline:
        return "a style attribute"
    original = f", built from {source.original.file}:{source.original.line}" if source.original else ""
    return f"{sheet_name(source.sheet)}:{source.line}:{source.column}{original}"


def render_causes(causes: Sequence[Cause]) -> Iterator[RenderableType]:
    if not causes:
        return
    others = sum(cause.third_party is True for cause in causes)
    also = f", and {others:,} in other parties' frames" if others else ""
    yield plain(f"{counted(len(causes) - others, 'cause')}{also}, by what fixing them would gain", "bold")
    several_sites = len({cause.site for cause in causes}) > 1
    for cause in causes:
        asides = [cause.site] if several_sites else []
        if cause.third_party:
            asides.append("third party")
        line = Text.assemble((f"{cause.id}  ", "dim"), plain(gain_words(cause)))
        if asides:
            line.append_text(plain(f"  ({', '.join(asides)})", "dim"))
        yield line


def find_cause(causes: Sequence[Cause], start: str) -> Cause:
    found = [cause for cause in causes if cause.id.startswith(start)]
    if len(found) != 1:
        problem = f"{len(found):,} causes whose id starts with" if found else "no cause"
        raise UsageError(f"The run has {problem} {start!r}. `rammendo show RUN --causes` lists them.")
    return found[0]


def _declaration_words(source: StyleSource) -> str:
    rule, important = " ".join([*source.at, source.selector]), " !important" if source.important else ""
    return f"{rule} {{ {source.property}: {source.value}{important} }}  in {place_words(source)}"


def render_cause(cause: Cause) -> Iterator[RenderableType]:
    yield plain(f"{cause.id}: {gain_words(cause)}", "bold")
    facts = {
        "Rules": [f"{', '.join(cause.rules)} ({cause.impact or 'impact unknown'})"],
        "Written": list(map(_declaration_words, cause.declarations)),
        "Elements": [one.selector + (f" through {one.through}" if one.through else "") for one in cause.elements],
        "Untraced": [note.detail for note in cause.notes],
        "Pages": list(cause.pages),
        "Findings": list(cause.finding_ids),
    }
    for name, lines in facts.items():
        shown = lines[:MOST_SHOWN]
        if len(lines) > MOST_SHOWN:
            shown.append(f"and {len(lines) - MOST_SHOWN:,} more: see --json")
        for number, line in enumerate(shown):
            yield Text.assemble((f"{'' if number else name:<10}", "bold"), plain(line))
