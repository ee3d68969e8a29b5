"""Names that satisfy a checker and tell a person nothing."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

WORDS = Path(__file__).with_name("filler_words.txt")
FILE_NAME = re.compile(
    r"\S+\.(png|jpe?g|gif|svg|webp|avif|bmp|ico|tiff?|heic|html?|php|aspx?|mp[34]|swf)(\?\S*)?", re.IGNORECASE
)
CAMERA_NAME = re.compile(
    r"(img|dsc[nf]?|pxl|dji|gopr|screen ?shot|scan)[\s_-]*\d[\d\s_.:-]*|(?=.*\d)[0-9a-f-]{12,}", re.IGNORECASE
)
ADDRESS = re.compile(r"(https?:)?//\S+|\.{0,2}/\S+/\S*|data:\S+|#[\w-]{2,}")
TEMPLATE = re.compile(
    r"\{\{.*\}\}|\$\{.*\}|\{%.*%\}|<[%?].*[%?]>|^\s*(\[.*\]|\{.*\}|<.*>|%\w+%?|\$\w+|__\w+__|【.*】)\s*$"
    r"|\[[^\]]*\b(name|title|text|description|insert|describe|here|object)\b[^\]]*\]"
    r"|lorem ipsum|\b(todo|fixme|tbd)\s*:",
    re.IGNORECASE,
)
# Letters by category that draw nothing.
BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
FIELD_ROLES = frozenset(
    "textbox searchbox combobox listbox spinbutton checkbox radio slider columnheader rowheader".split()
)


def _folded(text: str) -> str:
    """Without case, invisible characters, and the accents that people leave off."""
    shown = (c for c in unicodedata.normalize("NFKD", text.casefold()) if unicodedata.category(c) != "Cf")
    return unicodedata.normalize(
        "NFC", "".join(c for c in shown if not "\u0300" <= c <= "\u036f" and c not in BLANK_LETTERS)
    )


def _sections() -> dict[str, frozenset[str]]:
    parts = re.split(r"(?m)^\[(\w+)\]$", re.sub(r"(?m)^#.*", "", WORDS.read_text(encoding="utf-8")))
    return {name: frozenset(_folded(words).split()) for name, words in zip(parts[1::2], parts[2::2], strict=True)}


SECTIONS = _sections()
ANY_FILLER = SECTIONS["kinds"] | SECTIONS["meta"] | SECTIONS["glue"] | SECTIONS["askable"]
ASKS_FOR_WORDS = SECTIONS["askable"] | {"alt", "text", "heading", "header"}
# Scripts written without spaces are taken apart by the words themselves, longest first.
UNSPACED = re.compile(
    "|".join(sorted((w for w in ANY_FILLER if re.search("[\u0e00-\u0e7f\u3040-\ud7af]", w)), key=len, reverse=True))
)


# German, Dutch and the Nordic languages join such words into one.
COMPOUND = re.compile(f"(?:(?:{'|'.join(sorted(w for w in ANY_FILLER - SECTIONS['glue'] if len(w) > 3))})s?){{2,3}}")


def why_filler(name: str, role: str | None = None, sources: Iterable[str] = ()) -> str | None:
    """`sources` are the addresses of what the element shows, whose file names are no description."""
    text = _folded(name).strip()
    if not any(character.isalnum() for character in text):
        return "is only punctuation or symbols" if text.strip("\u2800 \ufe0f") else "is invisible"
    stems = {_folded(unquote(source).split("?")[0].rpartition("/")[2].rpartition(".")[0]) for source in sources}
    if FILE_NAME.fullmatch(text) or CAMERA_NAME.fullmatch(text) or (text in stems and re.search(r"[_\d-]", text)):
        return "is a file name"
    if ADDRESS.fullmatch(text):
        return "is an address"
    if TEMPLATE.search(name):
        return "is a template that was not filled in"
    if re.fullmatch(r"([a-z])\1{2,}", text) or (len(text) == 1 and text.isascii() and text.isalpha() and role == "img"):
        return "is not a word"
    words = _words(name)
    if not words:
        return "is only a number" if role in ("img", None) else None
    # A field can truly ask for a name, a title or a description.
    if role in FIELD_ROLES and all(word in SECTIONS["askable"] | SECTIONS["glue"] for word in words):
        return None if any(word in SECTIONS["askable"] for word in words) else "says nothing"
    if role in ("img", "heading", None) and not ASKS_FOR_WORDS.isdisjoint(words):
        words = [word for word in words if word not in SECTIONS["qualifiers"]]
    if all(word in ANY_FILLER or COMPOUND.fullmatch(word) for word in words):
        return "only says what kind of thing it is, or that a name belongs here"
    return None


def _words(name: str) -> list[str]:
    spaced = UNSPACED.sub(r" \g<0> ", _folded(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)))
    return "".join(c if unicodedata.category(c)[0] in "LM" else " " for c in spaced).split()
