"""Names that satisfy a checker and tell a person nothing."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from rammendo.judge import thresholds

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
INVISIBLE = "is invisible"
# Unicode counts these Hangul fillers as letters, but they draw nothing.
BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
# A space, the blank Braille pattern and the emoji selector.
BLANK_SYMBOLS = " \u2800\ufe0f"
COMBINING_ACCENT = re.compile("[\u0300-\u036f]")
THAI_OR_CJK = re.compile("[\u0e00-\u0e7f\u3040-\ud7af]")
FIELD_ROLES = frozenset(
    "textbox searchbox combobox listbox spinbutton checkbox radio slider columnheader rowheader".split()
)


def _folded(text: str) -> str:
    """Without case, invisible characters, and the accents that people leave off."""
    decomposed = COMBINING_ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    shown = (c for c in decomposed if unicodedata.category(c) != "Cf" and c not in BLANK_LETTERS)
    return unicodedata.normalize("NFC", "".join(shown))


def _sections() -> dict[str, frozenset[str]]:
    parts = re.split(r"(?m)^\[(\w+)\]$", re.sub(r"(?m)^#.*", "", WORDS.read_text(encoding="utf-8")))
    return {name: frozenset(_folded(words).split()) for name, words in zip(parts[1::2], parts[2::2], strict=True)}


SECTIONS = _sections()
ANY_FILLER = SECTIONS["kinds"] | SECTIONS["meta"] | SECTIONS["glue"] | SECTIONS["askable"]
ASKS_FOR_WORDS = SECTIONS["askable"] | {"alt", "text", "heading", "header"}
# Scripts written without spaces are taken apart by the words themselves, longest first.
UNSPACED = re.compile("|".join(sorted(filter(THAI_OR_CJK.search, ANY_FILLER), key=len, reverse=True)))
# German, Dutch and the Nordic languages join two or three such words into one, at times with an s between.
_PARTS = sorted(word for word in ANY_FILLER - SECTIONS["glue"] if len(word) >= thresholds.SHORTEST_COMPOUND_PART)
COMPOUND = re.compile("(?:(?:" + "|".join(_PARTS) + ")s?){2,3}")


def why_filler(name: str, role: str | None = None, sources: Iterable[str] = ()) -> str | None:
    """`sources` are the addresses of what the element shows, whose file names are no description."""
    text = _folded(name).strip()
    if not any(character.isalnum() for character in text):
        return "is only punctuation or symbols" if text.strip(BLANK_SYMBOLS) else INVISIBLE
    # A plain word that is also the file's name, such as "bread" for bread.png, may still describe the picture.
    is_own_file = text in map(_file_stem, sources) and re.search(r"[_\d-]", text)
    if FILE_NAME.fullmatch(text) or CAMERA_NAME.fullmatch(text) or is_own_file:
        return "is a file name"
    if ADDRESS.fullmatch(text):
        return "is an address"
    if TEMPLATE.search(name):
        return "is a template that was not filled in"
    is_repeated_letter = re.fullmatch(r"([a-z])\1{2,}", text)
    if is_repeated_letter or (role == "img" and re.fullmatch("[a-z]", text)):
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


def _file_stem(address: str) -> str:
    file_name = unquote(address).split("?")[0].rpartition("/")[2]
    return _folded(file_name.rpartition(".")[0])


def _words(name: str) -> list[str]:
    """Runs of letters and their marks. camelCase is split too."""
    spaced = UNSPACED.sub(r" \g<0> ", _folded(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)))
    return "".join(c if unicodedata.category(c)[0] in "LM" else " " for c in spaced).split()
