"""Which files under the root a served style sheet is, and which it is built from."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from urllib.parse import unquote

from rammendo.model.source_map import BadSourceMap, SourceMap, inline_map, map_address
from rammendo.patch.locate.own_file import OUTPUT_FOLDER
from rammendo.patch.parse.project import path_of
from rammendo.patch.parse.source import Element
from rammendo.patch.scanned import ScannedPages
from rammendo.patch.styles.builds import Build, is_computed
from rammendo.patch.styles.rules import COMPUTED, RuleKey, StyleText, Syntax, WrittenRule
from rammendo.patch.styles.selectors import value_key
from rammendo.patch.styles.sheets import ServedSheet, ServedSheets
from rammendo.patch.styles.vendors import Vendors

STYLE_ELEMENT = re.compile(r"(?is)<style\b([^>]*)>(.*?)</style")
# The share of a file's rules that the served sheet must hold. Where no name ties the two, values must agree too.
AS_A_COPY, WITH_ITS_NAME, BY_CONTENT = 0.8, 0.5, 0.7
SOURCE_FOLDERS = ("src", "source", "app")
FEWEST_DECLARATIONS, DECLARATIONS_COMPARED = 8, 300


@dataclass(frozen=True, eq=False)
class Home:
    """With neither copies nor builds, the sheet is a vendor's, or is not under the root."""

    # The served file, and its minified or unminified twins.
    copies: tuple[StyleText, ...] = ()
    # In the order in which the sheet holds them.
    builds: tuple[Build, ...] = ()
    map: SourceMap | None = None
    # The folder that the map's sources are relative to.
    map_folder: str = ""
    is_vendors: bool = False

    def __bool__(self) -> bool:
        return bool(self.copies or self.builds)

    @cached_property
    def key(self) -> frozenset[StyleText]:
        return frozenset((*self.copies, *(build.entry for build in self.builds)))

    @property
    def ends(self) -> tuple[StyleText, ...]:
        """The texts at whose end a rule must be written, to be the sheet's last now and after a build."""
        return (*(build.entry for build in self.builds[-1:]), *self.copies)


class Homes:
    def __init__(self, pages: ScannedPages) -> None:
        self.pages, self.project = pages, pages.project
        self.vendors = Vendors(self.project)
        self.sheets, self.of = ServedSheets(pages), cache(self._of)
        self.read = cache(self._read)
        self.blocks = cache(lambda path: list(self._blocks(path)))
        self._linked = cache(self._of_link)
        self._inline = cache(self._of_style)
        self._spare = cache(self._of_head)
        self._build = cache(lambda entry: Build(entry, self.read))

    @cached_property
    def users(self) -> dict[frozenset[StyleText], list[ServedSheet]]:
        """By the key of its home, every use of a sheet on the scanned pages."""
        users: dict[frozenset[StyleText], list[ServedSheet]] = {}
        for sheet in (sheet for frame in self.pages.own_frames for sheet in self.sheets.of(frame)):
            users.setdefault(self.of(sheet).key, []).append(sheet)
        return users

    def builds_with(self, text: StyleText, known: Build) -> list[Build]:
        return [known, *(build for build in self.entries if text in build.texts)]

    def _of(self, sheet: ServedSheet) -> Home:
        if sheet.by_script:
            return Home()
        if sheet.url:
            return self._linked(path_of(sheet.url), sheet.served)
        finder = self.pages.finder(sheet.frame)
        if sheet.is_spare:
            head = finder.source_of(finder.page.nodes[sheet.owner.number])
            return self._spare(head) if head else Home()
        element = finder.source_of(finder.page.nodes[sheet.owner.number]) if finder.own_files else None
        if element and element.document.static:
            for text in self.blocks(element.document.file.path):
                if text.start == element.end and _share(sheet.served, text) >= AS_A_COPY:
                    return Home((text,))
        # Vite's development server names the file that it made the <style> from.
        return self._inline(sheet.owner.attributes.get("data-vite-dev-id", "").partition("?")[0], sheet.served)

    def _of_head(self, head: Element) -> Home:
        """A <style> at its end, for a page that has no sheet of its own. An earlier patch may have written it."""
        file, end = head.document.file, head.closing
        if head.document.language.is_component or not end or end[0] == end[1]:
            return Home()
        written = [text for text in self.blocks(file.path) if text.added_from < text.end <= end[0]]
        at = len(file.text[: end[0]].rstrip())
        return Home((written[-1] if written else StyleText(file.text, Syntax.CSS, file, (at, at)),))

    def _read(self, path: str) -> StyleText | None:
        if path not in self.project.style_paths:
            return None
        file = self.project.file(path)
        return StyleText(file.text, Syntax(path.rpartition(".")[2].lower()), file)

    def _blocks(self, path: str) -> Iterator[StyleText]:
        file = self.project.file(path)
        for found in STYLE_ELEMENT.finditer(file.text):
            language = re.search(r"""\blang=["']?(scss|sass|less)""", found[1])
            yield StyleText(file.text, Syntax(language[1] if language else "css"), file, found.span(2))

    @cached_property
    def _own(self) -> list[str]:
        return [path for path in sorted(self.project.style_paths) if not self.vendors.owns(path)]

    @cached_property
    def entries(self) -> list[Build]:
        """Of the site's own files, those that no other imports."""
        texts = (self.read(path) for path in self._own if not posixpath.basename(path).startswith("_"))
        builds = [self._build(text) for text in texts if text]
        imported = {text for build in builds for text in build.texts[1:]}
        return [build for build in builds if build.entry not in imported]

    def _of_link(self, address: str, served: StyleText) -> Home:
        files = self._served_files(address, served)
        if self.vendors.owns(files[0].path) if files else self.vendors.serves(address, served):
            return Home(is_vendors=True)
        stem = _stem(files[0].path if files else address)
        twins = [text for path in self._own if _stem(path) == stem and (text := self.read(path))]
        twins = [text for text in twins if text not in files and _is_twin(text, files, served)]
        twins = [text for text in twins if not self._is_of_another_site(text, files)]
        source_map, folder = self._map(served, files, address)
        mapped = {self.project.path_for(name, folder) for name in source_map.sources} if source_map else set()
        # A file that is served as it was written is not built from other CSS files.
        is_built = not files or served.is_minified or mapped
        in_output = files and OUTPUT_FOLDER.search(files[0].path)

        def may_be_joined(entry: StyleText) -> bool:
            """Another readable file in the output folder, such as a right-to-left one, is a sibling and no source."""
            is_source = is_built or (in_output and not OUTPUT_FOLDER.search(entry.path))
            return bool(is_source) and not self._is_of_another_site(entry, files)

        builds = [
            build
            for build in self.entries
            if build.entry not in (*files, *twins)
            and (build.entry.syntax is not Syntax.CSS or may_be_joined(build.entry))
            if self._is_built_into(build, served, named=self._is_named(build, stem, mapped))
        ]
        if any(build.entry.syntax is not Syntax.CSS for build in builds):
            # Beside Sass, a CSS file that holds the whole sheet is one stage of its build, and no source.
            builds = [
                one for one in builds if one.entry.syntax is not Syntax.CSS or _share(served, one.entry) < AS_A_COPY
            ]
        return Home((*files, *twins), _in_sheet_order(builds, served), source_map, folder)

    def _is_of_another_site(self, text: StyleText, files: Sequence[StyleText]) -> bool:
        """Whether whole pages of another folder load it, and no page outside that folder is a copy of one of them."""
        folder, name = posixpath.split(text.path)
        top = folder.partition("/")[0]
        if not files or not top or top == files[0].path.partition("/")[0] or top in SOURCE_FOLDERS:
            return False
        pages = {path: self.project.file(path).text for path in self.project.plain_pages}
        own = [content for path, content in pages.items() if path.startswith(f"{top}/") and name in content]
        return bool(own) and not any(
            content in own for path, content in pages.items() if not path.startswith(f"{top}/")
        )

    @staticmethod
    def _is_named(build: Build, stem: str, mapped: set[str | None]) -> bool:
        has_stem = _stem(build.entry.path) == stem and build.entry.syntax is not Syntax.CSS
        return (
            has_stem
            or build.entry.path in mapped
            or bool(build.rules and {r.owner.path for r in build.rules} <= mapped)
        )

    def _of_style(self, named: str, served: StyleText) -> Home:
        if path := named and self.project.path_for(named):
            texts = [text] if (text := self.read(path)) else self.blocks(path)
            builds = [build for build in map(self._build, texts) if self._is_built_into(build, served, named=True)]
            return (
                Home(is_vendors=True)
                if self.vendors.owns(path)
                else Home((), tuple(builds[:1]), self._map(served, (), "")[0])
            )
        plain = set(self.project.plain_pages)
        blocks = [
            text
            for path in self.project.paths
            if path not in plain and not self.vendors.owns(path)
            for text in self.blocks(path)
        ]
        same = [
            text for text in blocks if served.rules and min(_share(text, served), _share(served, text)) >= AS_A_COPY
        ]
        if len(same) > 1:
            same = [text for text in same if _agreement(self._build(text), served, self.vendors) == 1]
        if same:
            return Home((), (self._build(same[0]),)) if len(same) == 1 else Home()
        builds = [build for build in self.entries if self._is_built_into(build, served, named=False)]
        return Home((), _in_sheet_order(builds, served))

    def _served_files(self, address: str, served: StyleText) -> list[StyleText]:
        """The file whose path ends most like the address, among those that hold the sheet's rules."""
        wanted = address.split("/")[::-1]
        ranks = {}
        for path in sorted(self.project.style_paths):
            parts = path.split("/")[::-1]
            if path.lower().endswith(".css") and _stem(path) == _stem(address) and (text := self.read(path)):
                shared = len(posixpath.commonprefix([parts, wanted]))
                if _share(served, text) >= AS_A_COPY and (shared or text.text == served.text):
                    ranks[text] = (shared, shared == len(parts), text.text == served.text)
        return [text for text, rank in ranks.items() if rank == max(ranks.values())]

    def _is_built_into(self, build: Build, served: StyleText, named: bool) -> bool:
        if not named:
            return _agreement(build, served, self.vendors, FEWEST_DECLARATIONS) >= BY_CONTENT
        keys = {key for rule in build.rules if (key := _telling_key(rule, self.vendors))}
        held = {selector for rule in served.rules if rule.key for selector in rule.key.selectors}
        return sum(key.selectors <= held for key in keys) >= WITH_ITS_NAME * len(keys)

    def _map(self, served: StyleText, files: Sequence[StyleText], address: str) -> tuple[SourceMap | None, str]:
        """A map is read from the root even if git ignores it. One that is damaged is done without."""
        link, path = map_address(served.text), files[0].path if files else address.lstrip("/")
        with suppress(BadSourceMap):
            if link and (inline := inline_map(link)):
                return inline, posixpath.dirname(path)
            beside = posixpath.join(posixpath.dirname(path), unquote(link or ""))
            for folder in ("",) if files else ("", "dist", "build", "public", "_site"):
                place = posixpath.normpath(posixpath.join(folder, beside))
                if link and (content := self.project.unlisted(place)):
                    return SourceMap(content), posixpath.dirname(place)
        return None, ""


def _stem(path: str) -> str:
    """The same for site.scss, site.min.css and site-3fa9c01b.css."""
    return re.sub(r"([.-](min|(?=\w*\d)\w{8,}))*\.\w+\Z", "", posixpath.basename(path).lower())


def _share(text: StyleText, holder: StyleText) -> float:
    """By single selectors, since minifiers join and split rules."""
    own, held = (
        {selector for rule in one.rules if rule.key and not _is_added(rule) for selector in rule.key.selectors}
        for one in (text, holder)
    )
    return len(own & held) / len(own) if own else 1


def _is_twin(text: StyleText, files: Sequence[StyleText], served: StyleText) -> bool:
    """A like file in an unrelated folder belongs to another site, or to an older version of this one."""
    folders = {posixpath.dirname(one.path) for one in (text, *files)}
    related = not files or len(folders) == 1 or any(OUTPUT_FOLDER.search(one.path) for one in (text, *files))
    alike = served.rules and min(_share(text, served), _share(served, text)) >= AS_A_COPY
    return bool(text.syntax is Syntax.CSS and related and alike)


def _is_added(rule: WrittenRule) -> bool:
    return rule.start > rule.owner.added_from


def _telling_key(rule: WrittenRule, vendors: Vendors) -> RuleKey | None:
    is_plain = rule.statements and not _is_added(rule) and not vendors.owns(rule.owner.path)
    return rule.key if is_plain and rule.declarations else None


def _agreement(build: Build, served: StyleText, vendors: Vendors, fewest: int = 1) -> float:
    """The share of the build's own literal declarations that the sheet holds."""
    rules = (rule for rule in build.rules if COMPUTED not in rule.at and _telling_key(rule, vendors))
    literal = ((rule, one) for rule in rules for one in rule.declarations if not is_computed(one.value))
    compared = list(islice(literal, DECLARATIONS_COMPARED))
    held = sum(
        any(
            other.name == one.name and value_key(other.value) == value_key(one.value)
            for twin in served.by_key.get(rule.key, ())
            for other in twin.declarations
        )
        for rule, one in compared
    )
    return held / len(compared) if len(compared) >= fewest else 0


def _in_sheet_order(builds: list[Build], served: StyleText) -> tuple[Build, ...]:
    def middle(build: Build) -> int:
        places = [served.by_key[r.key][-1].start for r in build.rules if r.key in served.by_key and not _is_added(r)]
        return sorted(places)[len(places) // 2] if places else -1

    return tuple(sorted(builds, key=middle))
