"""Where a maintainer would put a main landmark: in the layout, around the place that each page fills."""

import re
from collections.abc import Iterator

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
MOST_TRIED = 4


def layouts_with_a_main(project: Project) -> Iterator[tuple[SourceFile, bytes]]:
    """Each file that may be a layout, with a <main> around its outlet. Those that hold the <body> come first."""
    paths = (path for path in (*project.paths, *project.unparsed) if not VENDORED.search(path))
    files = [project.file(path) for path in paths]
    likely = [one for one in files if ("<body" in one.text or LAYOUT_NAME.search(one.path)) and "<main" not in one.text]
    with_outlet = [file for file in likely if len(OUTLET.findall(file.text)) == 1]
    for file in sorted(with_outlet, key=lambda one: "<body" not in one.text)[:MOST_TRIED]:
        yield file, file.encode(OUTLET.sub(r"<main>\g<0></main>", file.text))
