"""A reply's smallest edits, by which two replies are seen to carry the same one, and the colours that it writes."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple, replace

import tinycss2

from rammendo.model.colour import Colour
from rammendo.model.css import declarations, with_priority
from rammendo.model.reply import EditList, Replacement
from rammendo.model.reply_edits import AddRules, Instruction, SetAttributes, SetStyles
from rammendo.patch.styles.selectors import condition_key, list_key, value_key
from rammendo.style.colours import colours_in

STYLE_ATTRIBUTE = re.compile(r"""(?i)(?<=\s)style\s*=\s*(["'])(.*?)\1""", re.DOTALL)
# A selector such as #bad, or a font named Tan, is no colour.
COLOUR_DECLARATION = re.compile(
    r"(?i)(?<![\w-])(--[\w-]+|[\w-]*color|background|border[\w-]*|outline|fill|stroke)\s*:\s*([^;{}]+)(?=[;}]|\Z)"
)
# It gets a property, a colour's spelling and that colour, and returns the new spelling.
Recolour = Callable[[str, str, Colour], str]


def parts_of(reply: EditList) -> list[Instruction]:
    """The same edits in the same order, with one declaration in each edit of a style sheet."""
    return [part for edit in reply.edits for part in _split(edit)]


def _split(edit: Instruction) -> Iterator[Instruction]:
    if isinstance(edit, SetStyles):
        yield from (replace(edit, set={name: value}) for name, value in edit.set.items())
    elif isinstance(edit, AddRules):
        for rule in tinycss2.parse_stylesheet(edit.css, skip_comments=True, skip_whitespace=True):
            if rule.type == "error":
                continue
            if not (plain := _plain_rule(rule.serialize())):
                yield AddRules(rule.serialize())
                continue
            selector, values = plain
            yield from (AddRules(f"{selector} {{ {name}: {value} }}") for name, value in values)
    else:
        yield edit


def _plain_rule(css: str) -> tuple[str, list[tuple[str, str]]] | None:
    """Its selector and declarations. None for an at-rule, and for a rule that holds others."""
    if not (found := re.fullmatch(r"\s*([^@{}][^{}]*?)\s*\{([^{}]*)\}\s*", css)):
        return None
    return found[1], [(one.name, with_priority(one.value, one.important)) for one in declarations(found[2])]


def is_style(part: Instruction) -> bool:
    return isinstance(part, SetStyles | AddRules)


def key_of(part: Instruction) -> str:
    """The same for two spellings of one edit, and for a declaration whether it is set in its rule or added after it."""
    if isinstance(part, AddRules) and (plain := _plain_rule(part.css)):
        part = SetStyles(plain[0], dict(plain[1]))
    if isinstance(part, SetStyles):
        values = {name: value and value_key(re.sub(r"\s*!important", "", value)) for name, value in part.set.items()}
        return repr((part.at and condition_key(part.at), sorted(list_key(part.css)), values))
    return json.dumps([type(part).__name__, *astuple(part)], sort_keys=True)


def colours_of(reply: Replacement | EditList) -> list[tuple[str, str, Colour]]:
    """The colours that the reply adds, in order, each after its property and its spelling."""
    found: list[tuple[str, str, Colour]] = []

    def note(name: str, spelled: str, colour: Colour) -> str:
        found.append((name, spelled, colour))
        return spelled

    _recoloured(reply, note)
    return found


def with_shades(reply: Replacement | EditList, shades: Mapping[str, str]) -> Replacement | EditList:
    """`shades` has new colours by the hex codes of those that they replace. A translucent one stays as translucent."""

    def shaded(_: str, spelled: str, colour: Colour) -> str:
        if colour.hex not in shades:
            return spelled
        return shades[colour.hex] + (f"{round(colour.alpha * 255):02x}" if colour.alpha < 1 else "")

    return _recoloured(reply, shaded)


def _recoloured(reply: Replacement | EditList, recolour: Recolour) -> Replacement | EditList:
    if isinstance(reply, EditList):
        return replace(reply, edits=tuple(_in_edit(edit, recolour) for edit in reply.edits))
    old = {(name, colour) for name, _, colour in colours_of(Replacement("", reply.before, ""))} if reply.before else ()

    def if_new(name: str, spelled: str, colour: Colour) -> str:
        return spelled if (name, colour) in old else recolour(name, spelled, colour)

    return replace(reply, after=STYLE_ATTRIBUTE.sub(lambda one: _within(one, 2, _in_css(one[2], if_new)), reply.after))


def _in_edit(edit: Instruction, recolour: Recolour) -> Instruction:
    match edit:
        case SetStyles(set=values):
            changed = {
                name: value and _in_css(f"{name}:{value}", recolour).partition(":")[2] for name, value in values.items()
            }
            return replace(edit, set=changed)
        case AddRules(css):
            return AddRules(_in_css(css, recolour))
        case SetAttributes(set={"style": str(style)}):
            return replace(edit, set=edit.set | {"style": _in_css(style, recolour)})
    return edit


def _in_css(css: str, recolour: Recolour) -> str:
    def in_declaration(found: re.Match[str]) -> str:
        done, rest = "", found[2]
        for spelled, colour in colours_in(found[2].replace("!", " !")):
            if colour.alpha and spelled in rest:
                before, _, rest = rest.partition(spelled)
                done += before + recolour(found[1].lower(), spelled, colour)
        return _within(found, 2, done + rest)

    return COLOUR_DECLARATION.sub(in_declaration, css)


def _within(found: re.Match[str], group: int, text: str) -> str:
    """The whole match, with `text` in the place of one group."""
    return found.string[found.start() : found.start(group)] + text + found.string[found.end(group) : found.end()]
