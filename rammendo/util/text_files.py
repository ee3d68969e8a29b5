"""Users' text files, however they were saved."""

import math
import re
import zlib
from pathlib import Path

from rammendo.util.errors import UsageError

LARGEST_FILE = 100_000_000
GZIP_SIGNATURE = b"\x1f\x8b"
# Zip (as in .xlsx and .ods), old Office files, and RTF.
DOCUMENT_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")
# Left to choose among all encodings, charset_normalizer reads a short Windows-1252 file as cp852.
MARKED_ENCODINGS = ["utf_16", "utf_32"]  # tried only after their byte order mark
NARROW_ENCODINGS = ["utf_8", "cp1252", *MARKED_ENCODINGS]
WIDE_ENCODINGS = ["utf_16_le", "utf_16_be", *MARKED_ENCODINGS]
# In a wide encoding, each ASCII character has a NUL byte.
LEAST_SHARE_OF_NULS = 0.1
# What DOS programs and cut-off copies leave at the end of a file.
PADDING = "\x1a\0"
# A file that starts as UTF-8 and goes on in another encoding starts with this, when read as Windows-1252.
MISREAD_BYTE_ORDER_MARK = "\ufeff".encode().decode("cp1252")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def decode(content: bytes, name: str) -> str:
    """The text, unpacked if it is gzipped, with every line ending in \\n."""
    if content.startswith(GZIP_SIGNATURE):
        content = _unpacked(content, name)
    if len(content) > LARGEST_FILE:
        raise UsageError(f"{name} is larger than the limit of {LARGEST_FILE // 1_000_000} MB.")
    if content.startswith(DOCUMENT_SIGNATURES):
        raise UsageError(f"{name} is a spreadsheet, document or archive. Save it as CSV or plain text.")
    text = max(_readings(content), key=_share_of_ascii, default=None)
    if text is None or "\0" in text or text.startswith(MISREAD_BYTE_ORDER_MARK):
        raise UsageError(f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252.")
    return re.sub(r"\r+\n|\r", "\n", text).lstrip("\ufeff")


def _unpacked(content: bytes, name: str) -> bytes:
    """Stops just past the size limit."""
    unpacker = zlib.decompressobj(wbits=31)
    try:
        unpacked = unpacker.decompress(content, LARGEST_FILE + 1)
    except zlib.error as error:
        raise UsageError(f"{name} is a damaged gzip file.") from error
    if not unpacker.eof and len(unpacked) <= LARGEST_FILE:
        raise UsageError(f"{name} is a gzip file that is cut short.")
    return unpacked


def _readings(content: bytes) -> list[str]:
    """The text in each encoding that fits. Addresses and markup look messy to the library, so it gets no threshold."""
    from charset_normalizer import from_bytes  # slow to import

    # Nearly any bytes fit UTF-16, so a stray NUL must not be enough to try it.
    is_wide = content.rstrip(b"\0").count(0) > LEAST_SHARE_OF_NULS * len(content)
    encodings = WIDE_ENCODINGS if is_wide else NARROW_ENCODINGS
    matches = from_bytes(content, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    return [str(match).rstrip(PADDING) for match in matches]


def _share_of_ascii(text: str) -> float:
    """The right reading has the most. The library ranks for prose, and reads `/€5` in UTF-8 as Windows-1252."""
    return len(text.encode("ascii", "ignore")) / max(len(text), 1)


def well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair, which no UTF-8 file can."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
