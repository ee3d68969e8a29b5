"""Reads the reply format. Markdown and prose around a reply are ignored, and anything ambiguous is malformed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rammendo.model.reply_edits import AddRules, BadEdits, Instruction, SetStyles, read_edits

LABEL = re.compile(
    r"\s*(?:#{1,6}\s*|[-*+]\s+|\d+[.)]\s*)?[*_`]{0,3}(before|after|edits|explanation|unresolved)[*_`]{0,3}"
    r"\s*(?::(?:[*_]{1,3}|`(?!``))?\s*(.*)|$)",
    re.IGNORECASE,
)
BLOCK_LABELS = ("BEFORE", "AFTER", "EDITS")
PROSE_LABELS = ("EXPLANATION", "UNRESOLVED")
OPENING = re.compile(r"\s*(`{3,}|~{3,})[^`<]*")


@dataclass(frozen=True)
class Replacement:
    before: str
    after: str
    explanation: str


@dataclass(frozen=True)
class EditList:
    edits: tuple[Instruction, ...]
    explanation: str


@dataclass(frozen=True)
class Declined:
    reason: str


@dataclass(frozen=True)
class Malformed:
    reason: str


@dataclass(frozen=True)
class Piece:
    # A label in capitals, "block", "unclosed" or "prose".
    kind: str
    text: str = ""
    # False for a label that may be an ordinary word, such as "After:".
    certain: bool = True


def read_reply(text: str, sent: str = "") -> Replacement | EditList | Declined | Malformed:
    """`sent` is the element that was asked about, whose own text may hold lines that look like fences."""
    pieces = _real_labels(list(_pieces(_unwrapped(re.split(r"\r\n?|\n", text.lstrip("\ufeff"))), sent)))
    kinds = [piece.kind for piece in pieces if piece.kind != "prose"]
    if "unclosed" in kinds:
        return Malformed("a code fence is not closed")
    if repeated := [label for label in (*BLOCK_LABELS, *PROSE_LABELS) if kinds.count(label) > 1]:
        return Malformed(f"it has more than one {repeated[0]}")
    if "UNRESOLVED" in kinds:
        if not set(kinds).isdisjoint(BLOCK_LABELS):
            return Malformed("it both offers a fix and declines")
        reason = _words_after("UNRESOLVED", pieces)
        return Declined(reason) if reason else Malformed("UNRESOLVED gives no reason")
    if "EDITS" in kinds:
        return _edit_list(pieces)
    if missing := [label for label in ("BEFORE", "AFTER", "EXPLANATION") if label not in kinds]:
        return Malformed(f"it has no {' and no '.join(missing)}")
    start = kinds.index("BEFORE")
    if kinds[start : start + 5] != ["BEFORE", "block", "AFTER", "block", "EXPLANATION"]:
        return Malformed("BEFORE and AFTER must each have one fenced block, and come in that order before EXPLANATION")
    _, before, _, after, *_ = [piece for piece in pieces if piece.kind != "prose"][start:]
    if not before.text.strip():
        return Malformed("BEFORE is empty")
    return Replacement(before.text.strip(" \t\n"), after.text.strip(" \t\n"), _words_after("EXPLANATION", pieces))


def _edit_list(pieces: list[Piece]) -> EditList | Malformed:
    parts = [piece for piece in pieces if piece.kind != "prose"]
    kinds = [piece.kind for piece in parts]
    if "BEFORE" in kinds or "AFTER" in kinds:
        return Malformed("it has both EDITS and a replacement of the element")
    start = kinds.index("EDITS")
    if kinds[start : start + 3] != ["EDITS", "block", "EXPLANATION"]:
        return Malformed("EDITS must have one fenced block, and come before EXPLANATION")
    try:
        return EditList(read_edits(parts[start + 1].text), _words_after("EXPLANATION", pieces))
    except BadEdits as error:
        return Malformed(str(error))


def _closes(line: str, fence: str) -> bool:
    return line.strip().startswith(fence) and not line.strip().strip(fence[0])


def _unwrapped(lines: list[str]) -> list[str]:
    """Without a fence around the whole reply, or the marks of a block quote."""
    if all(line.startswith(">") for line in lines if line.strip()):
        lines = [re.sub(r"^> ?", "", line) for line in lines]
    for index, line in enumerate(lines):
        if LABEL.fullmatch(line):
            break
        if opening := OPENING.fullmatch(line):
            inside = [other for other in lines[index + 1 :] if other.strip()]
            last = max((at for at in range(index + 1, len(lines)) if _closes(lines[at], opening[1])), default=None)
            if last is not None and LABEL.fullmatch(inside[0]):
                return lines[:index] + lines[index + 1 : last] + lines[last + 1 :]
            break
    return lines


def _pieces(lines: list[str], sent: str) -> Iterator[Piece]:
    remaining = iter(lines)
    fences = [line for line in sent.split("\n") if OPENING.fullmatch(line)]
    for line in remaining:
        if label := LABEL.fullmatch(line):
            line = label[2] or ""
            yield Piece(label[1].upper(), line, certain=label[1].isupper())
        if opening := OPENING.fullmatch(line):
            yield _block(remaining, opening[1], fences)
        elif line.strip():
            yield Piece("prose", line.strip())


def _block(lines: Iterator[str], fence: str, sent: list[str]) -> Piece:
    """Reads up to the closing fence, passing over as many as the element's own text holds."""
    own_fences = sum(_closes(line, fence) for line in sent)
    content: list[str] = []
    blank = True
    for line in lines:
        if _closes(line, fence):
            if not own_fences or blank:
                return Piece("block", "\n".join(content))
            own_fences -= 1
        content.append(line)
        blank = blank and not line.strip()
    return Piece("unclosed")


def _real_labels(pieces: list[Piece]) -> list[Piece]:
    """Drops the labels that only open a sentence, such as "After: the link is in order." in an explanation."""
    kept: list[Piece] = []
    explained = False
    for index, piece in enumerate(pieces):
        if piece.kind in BLOCK_LABELS and (explained or not piece.certain):
            later = (pieces[at].kind for at in range(index + 1, len(pieces)))
            following = next((kind for kind in later if kind != "prose"), None)
            if following != "block" and not (piece.certain and piece.text.startswith("<")):
                continue
        if piece.kind in PROSE_LABELS and explained and not piece.certain:
            continue
        kept.append(piece)
        if piece.kind in PROSE_LABELS:
            explained = True
    return kept


def _words_after(label: str, pieces: list[Piece]) -> str:
    start = next(index for index, piece in enumerate(pieces) if piece.kind == label)
    return " ".join(piece.text for piece in pieces[start:] if piece.kind == "prose")


def sheet_edits(reply: Replacement | EditList) -> list[Instruction]:
    """The edits that reach every page which uses the same style sheets."""
    edits = reply.edits if isinstance(reply, EditList) else ()
    return [edit for edit in edits if isinstance(edit, SetStyles | AddRules)]
