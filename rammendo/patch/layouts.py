"""Where a maintainer would put a main landmark: in the layout, around the place that each page fills."""

import re
import textwrap
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.project import VENDORED, Project

# How template languages and routers spell that place. A match is only something to try in a build.
OUTLET = re.compile(
    r"""\{\{-?\s*block\s+"(?:main|content)"[^}]*\}\}\s*\{\{-?\s*end\s*-?\}\}"""
    r"|\{%-?\s*block\s+(?:main|content|body)\s*-?%\}\s*\{%-?\s*endblock[^%]*%\}"
    r"|\{\{\{?-?\s*(?:content|body)\s*(?:\|\s*safe\s*)?-?\}?\}\}"
    r"|<%[=-]\s*(?:yield|body)\s*%>"
    r"|<(?:slot|Outlet|router-view|RouterView|NuxtPage)\s*/>|<(router-view|router-outlet|slot)></\1>"
    r"|(?<=[>\s])\{(?:children|@render children\(\))\}"
)
LAYOUT_NAME = re.compile(r"(?i)layout|base|default|\bapp\b|root")
# Two or more lines in a row that each hold one component, as in an app's single page.
COMPONENT_LINES = re.compile(r"(?m)(?:^[ \t]*<[A-Z][^<\n]*/>[ \t]*\r?\n(?:[ \t]*\r?\n)*){2,}")
MOST_TRIED = 4


class MainContent(NamedTuple):
    """On a page, the siblings that belong in a main landmark: those from `start` up to `stop`, of `among` in all."""

    start: int
    stop: int
    among: int


def layouts_with_a_main(project: Project, content: MainContent | None) -> Iterator[tuple[SourceFile, bytes]]:
    """Each file that may be a layout, with a <main> in it. Only a build shows whether it is one."""
    paths = (path for path in (*project.paths, *project.unparsed) if not VENDORED.search(path))
    files = [file for file in map(project.file, paths) if "<main" not in file.text]
    candidates = chain(_around_outlets(files), _around_components(files, content) if content else ())
    return ((file, file.encode(text)) for file, text in islice(candidates, MOST_TRIED))


def _around_outlets(files: list[SourceFile]) -> Iterator[tuple[SourceFile, str]]:
    """Those that hold the <body> come first."""
    likely = [file for file in files if "<body" in file.text or LAYOUT_NAME.search(file.path)]
    for file in sorted(likely, key=lambda one: "<body" not in one.text):
        if len(OUTLET.findall(file.text)) == 1:
            yield file, OUTLET.sub(r"<main>\g<0></main>", file.text)


def _around_components(files: list[SourceFile], content: MainContent) -> Iterator[tuple[SourceFile, str]]:
    """Where a file lists as many components as the page has siblings, each is likely to render one of them."""
    for file in files:
        for found in COMPONENT_LINES.finditer(file.text):
            lines = list(re.finditer(r"(?m)^([ \t]*)<.*?(\r?\n)", found[0]))
            if len(lines) == content.among:
                start, stop = (
                    found.start() + lines[content.start].start(),
                    found.start() + lines[content.stop - 1].end(),
                )
                indent, newline = lines[content.start].groups()
                inside = textwrap.indent(file.text[start:stop], "\t" if "\t" in indent else "  ")
                wrapped = f"{indent}<main>{newline}{inside}{indent}</main>{newline}"
                yield file, file.text[:start] + wrapped + file.text[stop:]
