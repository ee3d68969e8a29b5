"""A unified diff of bytes, which git applies whatever the file's encoding and line ends are."""

import base64
import os
import re
from difflib import diff_bytes, unified_diff

# Only a line feed ends a line for git.
LINE = re.compile(rb"[^\n]*\n|[^\n]+")
NEEDS_QUOTING = re.compile(rb'[\x00-\x1f"\\\x7f]')


def file_diff(path: str, old: bytes, new: bytes) -> bytes:
    """It has no `diff --git` line: with one, git reads the path from the top of the repository and not from DIR."""
    hunks = list(diff_bytes(unified_diff, LINE.findall(old), LINE.findall(new)))[2:]
    lines = (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in hunks)
    return b"--- %b\n+++ %b\n%b" % (_name("a/" + path), _name("b/" + path), b"".join(lines)) if hunks else b""


def _name(path: str) -> bytes:
    name = os.fsencode(path)
    if NEEDS_QUOTING.search(name):
        return b'"%b"' % NEEDS_QUOTING.sub(lambda found: b"\\%03o" % found[0][0], name)
    return name + b"\t" if b" " in name else name  # the tab tells git where a name with spaces ends


def as_fields(diff: bytes) -> dict[str, str | None]:
    """For JSON, which can hold a diff as text only if its files are UTF-8."""
    try:
        return {"diff": diff.decode()}
    except UnicodeError:
        return {"diff": None, "diffBase64": base64.b64encode(diff).decode()}
