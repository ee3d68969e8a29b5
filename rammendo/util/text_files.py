"""Users' text files, however they were saved."""

import codecs
import re
import zlib
from pathlib import Path

from rammendo.util.errors import UsageError

LARGEST_FILE = 100_000_000
BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def decode(content: bytes, name: str) -> str:
    if content.startswith(b"\x1f\x8b"):
        unpacker = zlib.decompressobj(wbits=31)
        try:
            content = unpacker.decompress(content, LARGEST_FILE + 1)
        except zlib.error as error:
            raise UsageError(f"{name} is a damaged gzip file.") from error
        if not unpacker.eof and len(content) <= LARGEST_FILE:
            raise UsageError(f"{name} is a gzip file that is cut short.")
    if len(content) > LARGEST_FILE:
        raise UsageError(f"{name} is larger than the limit of {LARGEST_FILE // 1_000_000} MB.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise UsageError(f"{name} is a spreadsheet, document or archive. Save it as CSV or plain text.")
    encoding = next((encoding for mark, encoding in BYTE_ORDER_MARKS if content.startswith(mark)), None)
    if encoding is None and content[:200].count(0) > len(content[:200]) / 4:
        encoding = "utf-16-be" if content[0] == 0 else "utf-16-le"
    for candidate in [encoding] if encoding else ["utf-8", "cp1252"]:
        try:
            text = content.decode(candidate).rstrip("\x1a\0")
        except UnicodeError:
            continue
        if "\0" not in text:
            return re.sub(r"\r+\n|\r", "\n", text).lstrip("\ufeff")
    raise UsageError(f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252.")


def well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair, which no UTF-8 file can."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
