"""A browser refuses a file whose hash is no longer the one that its page, or the page's policy, names."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping

from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.project import Project

HASH = re.compile(r"sha(?:256|384|512)-[A-Za-z0-9+/]+=*")
STYLE = re.compile(rb"(?is)<style\b[^>]*>(.*?)</style")
# Besides pages and templates, a server's settings may hold a policy.
SETTINGS = ("_headers", ".htaccess", ".toml", ".json", ".conf", ".yml", ".yaml")


def with_renewed_hashes(project: Project, contents: Mapping[SourceFile, bytes]) -> dict[SourceFile, bytes]:
    """The same changes, and the new hash wherever the project names the old one of a changed file or <style>."""
    renewed = {old: new for file, content in contents.items() for old, new in _hashes(file.content, content)}
    changed = {file.path: file for file in contents}
    found = dict(contents)
    for path in [*project.paths, *(one for one in project.listed if one.endswith(SETTINGS))] if renewed else ():
        file = changed.get(path) or project.file(path)
        text = found[file].decode(file.encoding) if file in found else file.text
        if (new_text := HASH.sub(lambda match: renewed.get(match[0], match[0]), text)) != text:
            found[file] = file.encode(new_text)
    return {file: found[file] for file in sorted(found, key=lambda file: file.path)}


def _hashes(old: bytes, new: bytes) -> Iterator[tuple[str, str]]:
    for was, now in [(old, new), *zip(STYLE.findall(old), STYLE.findall(new), strict=False)]:
        for name in ("sha256", "sha384", "sha512") if was != now else ():
            first, second = (base64.b64encode(hashlib.new(name, one).digest()).decode() for one in (was, now))
            yield f"{name}-{first}", f"{name}-{second}"
