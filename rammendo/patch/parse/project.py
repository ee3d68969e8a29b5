"""The source files under a root, parsed as they are needed, and which of them a page's address points to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from rammendo.patch.parse.code import FRONT_MATTER
from rammendo.patch.parse.files import LARGEST_SOURCE, SourceFile, checked_root, list_files
from rammendo.patch.parse.source import Document, Element, SourceLanguage
from rammendo.patch.parse.static import parse_static
from rammendo.patch.parse.templates import parse_template
from rammendo.patch.parse.values import HOLE

ENDINGS = {
    SourceLanguage.HTML: "html htm xhtml shtml",
    SourceLanguage.JINJA: "jinja jinja2 j2 djhtml njk nunjucks twig tmpl tpl",
    SourceLanguage.LIQUID: "liquid",
    SourceLanguage.HANDLEBARS: "hbs handlebars mustache",
    SourceLanguage.ERB: "erb rhtml ejs",
    SourceLanguage.PHP: "php phtml inc",
    SourceLanguage.JSX: "jsx js mjs",
    SourceLanguage.TSX: "tsx",
    SourceLanguage.VUE: "vue",
    # Astro's markup is Svelte's without the blocks, behind a script in its front matter.
    SourceLanguage.SVELTE: "svelte astro",
}
LANGUAGES = {f".{ending}": language for language, endings in ENDINGS.items() for ending in endings.split()}
# Markup in tests is never served, and Blade's directives are not understood.
NOT_SOURCE = re.compile(r"\.(test|spec|stories|min)\.[jt]sx?$|(^|/)__tests__/|\.blade\.php$")
VENDORED = re.compile(r"(?i)(^|/)(vendors?|node_modules|bower_components|jspm_packages|third[-_]?party|site-packages)/")
WHOLE_PAGE = re.compile(r"<!doctype\s+html|<html[\s>]|<body[\s>]|<head[\s>]", re.IGNORECASE)
CODE = re.compile(r"(?s)\{%.*?%\}|\{\{.*?\}\}|<\?(?:php|=).*?(?:\?>|\Z)|<%.*?%>")
NEVER_RUN = re.compile(r"(?is)<(script|style)\b.*?</\1|<!--.*?-->")
SHEET_ENDINGS = (".css", ".scss", ".sass", ".less")
INDEX_NAMES = ("index", "page", "+page", "default", "home")


def parse(file: SourceFile, language: SourceLanguage, static: bool) -> Document:
    if language.is_jsx:
        from rammendo.patch.parse.jsx import parse_jsx

        return parse_jsx(file, language)
    return parse_static(file) if static else parse_template(file, language)


def route_of(path: str) -> tuple[str, ...]:
    """The same for /docs/, /docs.html, docs/index.php and docs.html.erb."""
    parts = [part.lower() for part in path.split("/") if part]
    if parts:
        parts[-1] = re.sub(r"(\.[a-z]\w*)+$", "", parts[-1])
    return tuple(parts[:-1] if parts and parts[-1] in INDEX_NAMES else parts)


def path_of(url: str) -> str:
    return unquote(urlsplit(url).path, errors="surrogateescape") if url.startswith("http") else ""


class Project:
    def __init__(self, root: Path, without: Sequence[Path] = (), listed: Sequence[str] | None = None) -> None:
        """`without` has folders that hold no source, such as a build's output. `listed` stands in for asking git."""
        self.root = checked_root(root)
        listed = list_files(self.root) if listed is None else listed
        self.listed = listed = [path for path in listed if not any(map((self.root / path).is_relative_to, without))]
        self.paths = [path for path in listed if _language(path) and not NOT_SOURCE.search(path)]
        self.style_paths = {path for path in listed if path.lower().endswith(SHEET_ENDINGS)}
        # Sources of pages in languages that are not read.
        self.unparsed = [path for path in listed if path.endswith((".pug", ".jade", ".haml", ".slim", ".kit"))]
        self._sources = {*self.paths, *self.style_paths}
        self.pages = [path for path in self.paths if _language(path) is SourceLanguage.HTML]
        # Files that could not be read, with the reason.
        self.unread: dict[str, str] = {}
        self._files: dict[str, SourceFile] = {}
        self._static: dict[str, Document] = {}
        self.template = cache(self._template)

    @property
    def has_sheets_to_compile(self) -> bool:
        return any(not (path.lower().endswith(".css") or VENDORED.search(path)) for path in self.style_paths)

    def file(self, path: str) -> SourceFile:
        if path not in self._files:
            content = b""
            try:
                if (self.root / path).stat().st_size > LARGEST_SOURCE:
                    self.unread[path] = f"it is larger than {LARGEST_SOURCE // 1_000_000} MB"
                else:
                    content = (self.root / path).read_bytes()
            except OSError as error:
                self.unread[path] = error.strerror or "it cannot be read"
            self._files[path] = SourceFile.decode(path, content)
        return self._files[path]

    def unlisted(self, path: str) -> bytes | None:
        """A file that is read and never written, such as a source map, which git may ignore."""
        with suppress(OSError, ValueError):
            file = (self.root / path).resolve()
            if file.is_relative_to(self.root) and file.is_file() and file.stat().st_size <= LARGEST_SOURCE:
                return file.read_bytes()
        return None

    def path_for(self, name: str, folder: str = "") -> str | None:
        """The source that a map or a development server names: relative to `folder`, or by a longer path or URL."""
        name = unquote(name.partition("?")[0]).replace("\\", "/")
        if (path := posixpath.normpath(posixpath.join(folder, name))) in self._sources:
            return path
        parts = [part for part in name.split("/") if part not in ("", ".", "..")]
        if "node_modules" in parts or (name.startswith("../") and folder):
            return None
        return next((path for at in range(len(parts)) if (path := "/".join(parts[at:])) in self._sources), None)

    def static(self, path: str) -> Document:
        if path not in self._static:
            self._static[path] = parse_static(self.file(path))
        return self._static[path]

    def code_in(self, path: str) -> list[str]:
        """What looks like a template's code in an HTML file, outside scripts and comments."""
        text = self.file(path).text
        return [*FRONT_MATTER.findall(text[:10_000]), *CODE.findall(NEVER_RUN.sub("", text))]

    @cached_property
    def plain_pages(self) -> list[str]:
        """Whole documents with no code. Such a file is the source of one page, and never a part of another."""
        return [path for path in self.pages if _is_whole(self.file(path).text) and not self.code_in(path)]

    @cached_property
    def by_tag(self) -> dict[str, list[Element]]:
        """The elements of the site's own templates and components. Those whose tag is computed are under HOLE."""
        elements, plain = defaultdict(list), set(self.plain_pages)
        for path in self.paths:
            if path not in plain and not VENDORED.search(path) and (document := self.template(path)):
                for element in document.elements:
                    elements[HOLE if HOLE in element.tag else element.tag].append(element)
        return dict(elements)

    def _template(self, path: str) -> Document | None:
        file, language = self.file(path), _language(path) or SourceLanguage.HTML
        if language is SourceLanguage.HTML:
            language = _language_of_code(self.code_in(path))
        is_bundle = path.endswith((".js", ".mjs")) and (
            len(file.text) > 300_000 or re.search(r"(?m)^.{2000}", file.text)
        )
        if language.is_jsx and (is_bundle or not re.search(r"</\w|/>", file.text)):
            return None
        try:
            return parse(file, language, static=False)
        except RecursionError:
            self.unread[path] = "it is nested too deeply"
            return None

    def pages_at(self, url: str) -> list[str]:
        """The HTML files whose path ends as the address does, or the other way round. The closest come first."""
        wanted = PurePosixPath(path_of(url)).parts[1:]
        spellings = [(*wanted, "index.html"), (*wanted, "index.htm")]
        if wanted:
            spellings += [wanted, (*wanted[:-1], f"{wanted[-1]}.html")]
        ranked = []
        for spelling in spellings:
            for path in self._by_name.get(spelling[-1], []):
                parts = tuple(path.split("/"))
                shared = min(len(parts), len(spelling))
                if parts[-shared:] == spelling[-shared:]:
                    ranked.append((-shared, parts != spelling, path))
        return list(dict.fromkeys(path for *_, path in sorted(ranked)))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.pages:
            paths[path.rpartition("/")[2]].append(path)
        return dict(paths)


def _is_whole(text: str) -> bool:
    """A whole page both opens and closes its <body> or <html>. A header partial only opens them."""
    return bool(WHOLE_PAGE.search(text) and re.search(r"(?i)</(body|html)>", text))


def _language(path: str) -> SourceLanguage | None:
    return LANGUAGES.get(PurePosixPath(path).suffix.lower())


def _language_of_code(code: list[str]) -> SourceLanguage:
    joined = "\n".join(code)
    signs = {
        SourceLanguage.PHP: r"(?m)^<\?",
        SourceLanguage.ERB: r"(?m)^<%",
        SourceLanguage.LIQUID: r"\A\ufeff?---|\{%-?\s*(assign|capture|unless|render|elsif)\b",
        SourceLanguage.HANDLEBARS: r"\{\{~?[#>/]",
        SourceLanguage.JINJA: r"\{",
    }
    return next((language for language, sign in signs.items() if re.search(sign, joined)), SourceLanguage.HTML)
