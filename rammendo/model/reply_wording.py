"""The words that a reply adds for visitors to read or hear, and the same reply with some of them corrected."""

import html
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from rammendo.model.reply import EditList, Replacement
from rammendo.model.reply_edits import Instruction, ReplaceElement, SetAttributes, WrapSiblings

TEXT = "text"
WORDED_ATTRIBUTES = frozenset(
    "alt title label placeholder summary abbr value lang xml:lang "
    "aria-label aria-description aria-roledescription aria-valuetext aria-placeholder".split()
)
TOKEN = re.compile(
    r"<!--.*?(?:-->|$)|<(?P<raw>script|style)\b.*?(?:</(?P=raw)|$)|</[^>]*>"
    r"""|(?P<tag><[a-z](?:"[^"]*"|'[^']*'|[^'">])*+>)|(?P<text>[^<]+)""",
    re.DOTALL | re.IGNORECASE,
)
ATTRIBUTE = re.compile(r"""(?<=[\s"'/])([^\s"'<>/=]++)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""")


@dataclass(frozen=True)
class Wording:
    # An attribute's name, or TEXT.
    holder: str
    words: str
    # The tag or the selector of its element, where that is known.
    element: str = ""


Rewrite = Callable[[Wording], str]


def wordings_of(reply: Replacement | EditList) -> list[Wording]:
    """In the order in which the reply has them."""
    found: list[Wording] = []

    def note(wording: Wording) -> str:
        found.append(wording)
        return wording.words

    _rewritten(reply, note)
    return found


def reworded(reply: Replacement | EditList, corrections: Mapping[int, str]) -> Replacement | EditList:
    """The keys of `corrections` are positions in `wordings_of`, from 1. The words are escaped, and add no markup."""
    number = 0

    def correct(wording: Wording) -> str:
        nonlocal number
        number += 1
        return corrections.get(number, wording.words)

    return _rewritten(reply, correct)


def _rewritten(reply: Replacement | EditList, rewrite: Rewrite) -> Replacement | EditList:
    if isinstance(reply, EditList):
        return replace(reply, edits=tuple(_in_edit(edit, rewrite) for edit in reply.edits))
    old = set()

    def note(wording: Wording) -> str:
        old.add((wording.holder, wording.words))
        return wording.words

    _in_markup(reply.before, note)
    after = _in_markup(reply.after, lambda one: one.words if (one.holder, one.words) in old else rewrite(one))
    return replace(reply, after=after)


def _in_edit(edit: Instruction, rewrite: Rewrite) -> Instruction:
    if isinstance(edit, SetAttributes):
        values = {
            name: rewrite(Wording(name.lower(), value, edit.select))
            if value is not None and name.lower() in WORDED_ATTRIBUTES
            else value
            for name, value in edit.set.items()
        }
        return replace(edit, set=values)
    if isinstance(edit, ReplaceElement):
        return replace(edit, html=_in_markup(edit.html, rewrite))
    return replace(edit, wrap=_in_markup(edit.wrap, rewrite)) if isinstance(edit, WrapSiblings) else edit


def _in_markup(markup: str, rewrite: Rewrite) -> str:
    """What is not rewritten keeps its spelling."""

    def in_attribute(found: re.Match[str], tag: str) -> str:
        name, value = found[1].lower(), html.unescape(found[2][1:-1] if found[2][0] in "\"'" else found[2])
        words = rewrite(Wording(name, value, tag)) if name in WORDED_ATTRIBUTES else value
        return found[0] if words == value else f'{found[1]}="{html.escape(words)}"'

    def in_token(found: re.Match[str]) -> str:
        if found["tag"]:
            tag = re.split(r"[\s/>]", found["tag"][1:], maxsplit=1)[0].lower()
            return ATTRIBUTE.sub(lambda attribute: in_attribute(attribute, tag), found["tag"])
        if not (spelled := (found["text"] or "").strip()):
            return found[0]
        value = " ".join(html.unescape(spelled).split())
        words = rewrite(Wording(TEXT, value))
        return found[0] if words == value else found[0].replace(spelled, html.escape(words, quote=False))

    return TOKEN.sub(in_token, markup)
