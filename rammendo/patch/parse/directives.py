"""What Vue's and Svelte's own tags and attributes make of an element."""

import re
from enum import Enum, auto

from rammendo.patch.parse.code import asset_in, is_constant
from rammendo.patch.parse.source import Block, Element, Hole, SourceAttribute, SourceLanguage
from rammendo.patch.parse.values import HOLE

BUILT_IN = ("template", "slot", "component", "transition", "transition-group", "teleport", "keep-alive", "suspense")
CONDITIONS = ("v-if", "v-else-if", "v-else")


class TagKind(Enum):
    ELEMENT = auto()
    # It renders what another file says, with its children somewhere inside.
    COMPONENT = auto()


def read(element: Element) -> TagKind:
    """Replaces the element's directives by the attributes that the page will have."""
    language, tag = element.document.language, element.tag
    if not language.is_component:
        return TagKind.ELEMENT
    written, element.attributes = element.attributes, []
    for attribute in written:
        (_vue if language is SourceLanguage.VUE else _svelte)(attribute, element)
    is_component = tag[0].isupper() or tag in BUILT_IN or re.search(r"[:.]|^(router|nuxt)-", tag)
    return TagKind.COMPONENT if is_component or tag in ("script", "style") else TagKind.ELEMENT


def note_import(attribute: SourceAttribute, name: str, text: str) -> None:
    """An imported image is the same one wherever the component is rendered."""
    if found := re.search(rf"^\s*import\s+{re.escape(name.strip())}\s+from\b(.*)", text, re.MULTILINE):
        attribute.constant, attribute.asset = True, asset_in(found[1])


def _bound(name: str, attribute: SourceAttribute, fixed_code: str = "") -> SourceAttribute:
    bound = SourceAttribute(name, attribute.start, attribute.end, HOLE, attribute.start, "", optional=True)
    bound.constant, bound.asset = bool(fixed_code), asset_in(fixed_code)
    return bound


def _vue(attribute: SourceAttribute, element: Element) -> None:
    name = attribute.name
    if bound := re.match(r"(?:v-bind)?:([\w-]+)", name):
        code = attribute.raw or bound[1]
        element.attributes.append(_bound(bound[1], attribute, code if is_constant(code) and "${" not in code else ""))
        note_import(element.attributes[-1], code, element.document.text)
        element.directed |= bound[1] == "key"
    elif name == "v-bind" or name.startswith((":[", "v-bind:[")):
        element.spread = True
    elif name == "v-for" or name in CONDITIONS:
        element.scope, element.directed = (*element.scope, Block(loop=name == "v-for")), True
    elif name in ("v-html", "v-text"):
        element.children.append(Hole())
    elif name == "v-show":
        element.attributes.append(_bound("style", attribute))
    elif not name.startswith(("v-", "@", "#")) and name not in ("ref", "key"):
        # The build gives a relative asset another address.
        if name in ("src", "poster") and re.match(r"[.@~]", attribute.raw or ""):
            attribute = _bound(name, attribute, attribute.raw or "")
        element.attributes.append(attribute)


def _svelte(attribute: SourceAttribute, element: Element) -> None:
    kind, colon, name = attribute.name.partition(":")
    is_directive = colon and kind not in ("xml", "xlink", "xmlns")
    is_handler = kind.startswith("on") and attribute.computed
    if colon and kind in ("class", "style"):
        element.attributes.append(_bound(kind, attribute))
    elif colon and kind == "bind":
        element.attributes.append(_bound(name, attribute))
    elif not is_directive and not is_handler:
        code = element.document.text[attribute.value_start : attribute.end].strip("{}\"'")
        if attribute.computed:
            note_import(attribute, code, element.document.text)
        element.attributes.append(attribute)
