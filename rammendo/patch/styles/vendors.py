"""Tells the files that someone else publishes, whose next update would undo an edit, from the site's own."""

import posixpath
import re
from functools import cache, cached_property

from rammendo.patch.parse.project import VENDORED, Project
from rammendo.patch.styles.rules import StyleText

VENDOR_FOLDER = re.compile(
    VENDORED.pattern +
    # Here only a package's own folder counts, since a site may keep its own files directly in lib/ or plugins/.
    r"|(^|/)(?<!src/)(libs?|plugins|external)/[^/]+/"
    r"|(^|/)(bootstrap|foundation|bulma|font-?awesome)[\w.-]*/(scss|sass|less|dist|css)/",
)
BANNER = re.compile(r"\A[\s\ufeff]*(?:@charset[^;]*;\s*)?/\*(.*?)\*/", re.DOTALL)
RELEASE = re.compile(r"\bv?\d+\.\d+\.\d+|licen[sc]e", re.IGNORECASE)


class Vendors:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.owns = cache(self._owns)

    def _owns(self, path: str) -> bool:
        if VENDOR_FOLDER.search(path):
            return True
        return path.lower().endswith(".css") and self._is_a_release(path, self.project.file(path).text)

    def serves(self, address: str, served: StyleText) -> bool:
        """For a sheet that is no file under the root."""
        return bool(VENDOR_FOLDER.search(address)) or self._is_a_release(address, served.text)

    def _is_a_release(self, path: str, text: str) -> bool:
        """Such as css/bootstrap.min.css: its banner gives its own name, with a version or a licence."""
        stem = posixpath.basename(path).partition(".")[0].lower()
        name, banner = _letters(stem), BANNER.match(text[:2000])
        if not (banner and RELEASE.search(banner[1]) and name in _letters(banner[1][:200])):
            return False
        generic = name in ("", "style", "styles", "main", "app", "site", "theme", "custom", "index")
        return not (generic or name in self._own_names or stem in self._compiled)

    @cached_property
    def _own_names(self) -> str:
        package = re.search(rb'"name"\s*:\s*"([^"]+)"', self.project.unlisted("package.json") or b"")
        return f"{_letters(self.project.root.name)} {_letters(package[1].decode(errors='ignore')) if package else ''}"

    @cached_property
    def _compiled(self) -> set[str]:
        own = (path for path in self.project.style_paths if not (path.endswith(".css") or VENDOR_FOLDER.search(path)))
        return {posixpath.basename(path).partition(".")[0].lower() for path in own}


def _letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())
