"""The smallest edits that give one start tag its new attributes."""

import re
from collections.abc import Iterator, Sequence
from os.path import commonprefix

from rammendo.patch.edit.spelling import Speller, speller_for
from rammendo.patch.edit.steps import SetStep, TextEdit
from rammendo.patch.parse.source import Element, Part, SourceAttribute
from rammendo.patch.parse.values import BLANKS

PROLOGUE = re.compile(r"(?is)\ufeff?(?:\s*(?:<!--.*?-->|<\?xml.*?>))*(?:\s*<!doctype[^>]*>)?\s*")
# After `title=` a new attribute would become the value, and after a template's `-%}` it would lose its space.
NO_PLACE_FOR_AN_ATTRIBUTE = re.compile(r"(=\s*|[-~](%[}>]|\}\}))\Z")


def attribute_edits(steps: Sequence[SetStep]) -> Iterator[TextEdit]:
    """The steps are all of one element."""
    element = steps[0].element
    speller, added = speller_for(element.document), []
    for name in dict.fromkeys(step.slot[0] for step in steps):
        own = [step for step in steps if step.slot[0] == name]
        wanted = {step.slot[1]: step.value for step in own}
        if attribute := editable(element, name):
            yield from _changed(element, attribute, wanted, speller)
        else:
            added.append(speller.attribute(own[0].spelled, _joined(name, wanted), element))
    if added and element.start < 0:
        prologue = PROLOGUE.match(element.document.text)
        at = prologue.end() if prologue else 0
        yield TextEdit(at, at, f"<{speller.tag(element.tag)} {' '.join(added)}>{speller.newline}", (-1, 0))
    elif added:
        separator, at = _separator(element), element.attributes_end
        if NO_PLACE_FOR_AN_ATTRIBUTE.search(element.document.text[element.start : at]):
            at = element.name_end
        yield TextEdit(at, at, separator + separator.join(added))


def editable(element: Element, name: str) -> SourceAttribute | None:
    """The attribute to change. A Vue or Svelte binding of `class` or `style` is skipped: a plain one adds to it."""
    attributes = element.named(name)
    if name in ("class", "style") and element.document.language.is_component:
        attributes = [one for one in attributes if not (one.optional and one.computed)]
    return attributes[0] if attributes else None


def _separator(element: Element) -> str:
    """Where each attribute has a line of its own, a new one gets one too."""
    last = max((attribute.start for attribute in element.attributes), default=element.start)
    found = re.search(r"(\r\n|\n|\r)[ \t]*\Z", element.document.text[element.start : last])
    # Handlers are not among a component's attributes, and may be all that it has.
    if not element.attributes:
        found = re.compile(r"(\r\n|\n|\r)[ \t]*(?=[^\s/>])").match(element.document.text, max(0, element.name_end))
    return found[0] if found else " "


def _joined(name: str, wanted: dict[str, str | None]) -> str:
    kept = {key: value for key, value in wanted.items() if value is not None}
    if name == "style":
        return "; ".join(f"{key}: {value}" for key, value in kept.items())
    return " ".join(kept) if name == "class" else kept[""]


def _changed(
    element: Element, attribute: SourceAttribute, wanted: dict[str, str | None], speller: Speller
) -> Iterator[TextEdit]:
    text, name = element.document.text, attribute.name
    gone = {key for key, value in wanted.items() if value is None}
    if gone == wanted.keys() and gone >= attribute.parts.keys() and not attribute.computed:
        # A second attribute of the same name would take the first one's place.
        yield from (_without(text, twin) for twin in element.named(name) if twin is attribute or not twin.computed)
    elif attribute.members is not None:
        yield from _in_object(text, attribute, wanted, speller)
    elif name in ("class", "style") and attribute.quote in ("'", '"') and attribute.raw is not None:
        yield from _in_list(text, attribute, wanted, speller)
    else:
        value = _joined(name, {**{key: part.value for key, part in attribute.parts.items()}, **wanted})
        yield _with_value(element, attribute, value, speller)


def _without(text: str, attribute: SourceAttribute) -> TextEdit:
    start = len(text[: attribute.start].rstrip(BLANKS))
    following = text[attribute.end]
    # The space before it stays if another attribute follows at once, or if a bare value would swallow the / of />.
    needs_space = text[start - 1] not in "'\"}" if following == "/" else following not in f"{BLANKS}>"
    return TextEdit(attribute.start if needs_space else start, attribute.end, "")


def _with_value(element: Element, attribute: SourceAttribute, value: str, speller: Speller) -> TextEdit:
    raw, start = attribute.raw, attribute.value_start
    if raw is None or attribute.quote == "{":
        written = re.split(r"[\s=]", element.document.text[attribute.start : attribute.end], maxsplit=1)[0]
        spelled = re.sub(r"^[^=]*", written, speller.attribute(attribute.name, value, element))
        return TextEdit(attribute.start, attribute.end, spelled)
    if not attribute.quote:
        return TextEdit(start, attribute.end, speller.quoted(value, ""))
    # What both values start with keeps its spelling.
    kept = len(commonprefix([raw.partition("&")[0], value]).rstrip("{<%"))
    return TextEdit(start + kept, start + len(raw), speller.escaped(value[kept:], attribute.quote))


def _in_list(
    text: str, attribute: SourceAttribute, wanted: dict[str, str | None], speller: Speller
) -> Iterator[TextEdit]:
    """Classes, or style declarations."""
    raw, is_style = (attribute.raw or "").rstrip(BLANKS), attribute.name == "style"
    end, parts = attribute.value_start + len(raw), attribute.parts
    removed = [parts[key] for key, value in wanted.items() if value is None]
    cuts = list(_cuts(text, removed, attribute.value_start, end, ";" if is_style else ""))
    yield from cuts
    for key, value in wanted.items():
        if value is not None and key in parts:
            yield TextEdit(parts[key].value_start, parts[key].end, speller.escaped(value, attribute.quote))
    if new := _joined(attribute.name, {key: value for key, value in wanted.items() if key not in parts}):
        left = "".join(
            c for at, c in enumerate(raw, attribute.value_start) if not any(x.start <= at < x.end for x in cuts)
        )
        yield TextEdit(end, end, _after(left, speller.escaped(new, attribute.quote), is_style))


def _after(left: str, new: str, is_style: bool) -> str:
    """New classes or declarations, with the separators that they need to follow what is left of the value."""
    if not left.strip():
        return new
    if not is_style:
        return f" {new}"
    return f" {new};" if left.rstrip().endswith(";") else f"; {new}"


def _cuts(text: str, parts: list[Part], first: int, last: int, separator: str) -> Iterator[TextEdit]:
    """Removes each part with the separator after it. Parts at the end of the list lose the one before them."""
    # For each run of neighbouring parts: its start, its end with the separator, and its end without.
    spans: list[list[int]] = []
    for part in sorted(parts, key=lambda part: part.start):
        end = last - len(text[part.end : last].lstrip(BLANKS + separator))
        if spans and spans[-1][1] == part.start:
            spans[-1][1:] = [end, part.end]
        else:
            spans.append([part.start, end, part.end])
    for start, end, own_end in spans:
        before = first + len(text[first:start].rstrip(BLANKS + separator))
        yield TextEdit(before, own_end, "") if end == last and before > first else TextEdit(start, end, "")


def _in_object(
    text: str, attribute: SourceAttribute, wanted: dict[str, str | None], speller: Speller
) -> Iterator[TextEdit]:
    """The members of a JSX style object."""
    parts, first = attribute.parts, attribute.value_start + 1
    inside = text[first : attribute.value_start + len(attribute.raw or "") - 1]
    end = first + len(inside.rstrip(BLANKS + ","))
    removed = [parts[key] for key, value in wanted.items() if value is None]
    yield from _cuts(text, removed, first, end, ",")
    for key, value in wanted.items():
        if value is not None and key in parts:
            first_character = text[parts[key].value_start]
            quote = first_character if first_character in "'\"" else ""
            yield TextEdit(parts[key].value_start, parts[key].end, speller.style_value(value, quote))
    if new := [speller.member(key, value) for key, value in wanted.items() if key not in parts and value is not None]:
        space = inside[: len(inside) - len(inside.lstrip(BLANKS))] or " "
        others = inside.strip() and (len(removed) < len(parts) or attribute.computed)
        members = f",{space}".join(new)
        yield TextEdit(end, end, f",{space}{members}" if others else members)
