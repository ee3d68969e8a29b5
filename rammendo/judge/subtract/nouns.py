"""Calls an element what a person would: the link "Skip to content", and not an <a>."""

import re

from rammendo.model.markup import quoted
from rammendo.model.tree import CONTENT, RAW_TEXT, SVG, TEXT, Tree, TreeNode

LONGEST_NAME = 40
TAGS_BY_NOUN = {
    "button": "button summary",
    "caption": "caption figcaption legend",
    "dialog": "dialog",
    "divider": "hr",
    "drawing": "canvas svg",
    "field": "input textarea",
    "figure": "figure",
    "footer": "footer",
    "form": "form",
    "frame": "frame iframe",
    "group": "details fieldset optgroup",
    "header": "header",
    "heading": "h1 h2 h3 h4 h5 h6",
    "label": "label",
    "line break": "br",
    "link": "a area",
    "list": "dl menu ol ul",
    "list item": "dd dt li",
    "main content": "main",
    "navigation": "nav",
    "option": "option",
    "page": "body html",
    "page title": "title",
    "paragraph": "p",
    "picture": "img picture",
    "player": "audio video",
    "quotation": "blockquote",
    "script": "script",
    "section": "article aside section",
    "select menu": "select",
    "style sheet": "style",
    "table": "table",
    "table cell": "td",
    "table header": "th",
    "table row": "tr",
    "track": "track",
    "text": "abbr b code em i mark pre s small span strong sub sup time u",
}
NOUNS = {tag: noun for noun, tags in TAGS_BY_NOUN.items() for tag in tags.split()}
INPUT_NOUNS = {
    "checkbox": "checkbox",
    "radio": "radio button",
    "range": "slider",
    "hidden": "hidden field",
    **dict.fromkeys(("button", "image", "reset", "submit"), "button"),
}
# The roles of ARIA and of Chromium that are not plain words.
ROLE_NOUNS = {
    "columnheader": "column header",
    "combobox": "combo box",
    "complementary": "sidebar",
    "contentinfo": "footer",
    "banner": "header",
    "DisclosureTriangle": "button",
    "Iframe": "frame",
    "image": "picture",
    "img": "picture",
    "LabelText": "label",
    "listitem": "list item",
    "main": "main content",
    "menubar": "menu bar",
    **dict.fromkeys(("menuitem", "menuitemcheckbox", "menuitemradio"), "menu item"),
    "progressbar": "progress bar",
    "radio": "radio button",
    "radiogroup": "radio group",
    "rowheader": "row header",
    "searchbox": "search field",
    "status": "status message",
    "SvgRoot": "drawing",
    "tablist": "tab list",
    "tabpanel": "tab panel",
    "textbox": "field",
}
FIELD_TAGS = ("input", "select", "textarea")
# Their text is the whole page, or is not theirs to be known by.
NOT_NAMED_BY_TEXT = ("body", "head", "html", "main", *FIELD_TAGS)


def role_noun(role: str) -> str:
    return ROLE_NOUNS.get(role) or re.sub(r"(?<=[a-z])(?=[A-Z])", " ", role).lower()


def noun_phrase(tree: Tree, number: int, announced_name: str) -> str:
    """Without an article. `announced_name` is empty where the browser gave none, or was not asked."""
    element = tree[number]
    if element.namespace == SVG and not tree.own_text(number):
        return _drawing(tree, element)
    noun, words = noun_of(element), announced_name or _words(tree, element)
    if words:
        return f"{noun or 'block'} {quoted(words, LONGEST_NAME)}"
    if noun and noun != "text":
        return noun
    # Nothing that a visitor sees tells it from others, so it goes by what its author wrote.
    return f'<{element.tag} class="{element.classes[0]}">' if element.classes else element.label


def noun_of(element: TreeNode) -> str | None:
    role = next(iter(element.attributes.get("role", "").split()), "none")
    if role not in ("none", "presentation") and role.isalpha():
        return role_noun(role.lower())
    if element.tag == "input":
        return INPUT_NOUNS.get(element.attributes.get("type", "").lower(), "field")
    if element.tag == "link" and element.attributes.get("rel") == "stylesheet":
        return "style sheet"
    return NOUNS.get(element.tag)


def _words(tree: Tree, element: TreeNode) -> str:
    attributes = element.attributes
    if written := attributes.get("aria-label") or attributes.get("alt"):
        return written
    if element.tag in FIELD_TAGS:
        is_button = noun_of(element) == "button"
        own = attributes.get("value") if is_button else _label_text(tree, element)
        return own or attributes.get("placeholder") or attributes.get("name", "")
    if element.tag in NOT_NAMED_BY_TEXT:
        return ""
    headings = (one for one in tree.elements(element.number) if NOUNS.get(one.tag) in ("heading", "caption"))
    text = spaced_text(tree, next(headings, element).number)
    pictures = (one.attributes.get("alt") for one in tree.elements(element.number))
    address = attributes.get("src") or attributes.get("href", "")
    file = "" if address.startswith(("data:", "#")) else address.partition("?")[0].rpartition("/")[2]
    return text or attributes.get("title") or next(filter(None, pictures), "") or file


def spaced_text(tree: Tree, number: int) -> str:
    """Cells and lines are often written with no white space between them."""
    parts, last_block = [], None
    for node in tree.walk(number, (CONTENT, *RAW_TEXT)):
        if node.tag == TEXT:
            block = next((one.number for one in tree.ancestors(node.number) if not _is_inline(one)), None)
            parts += [node.data] if block == last_block else [" ", node.data]
            last_block = block
        elif node.tag == "br":
            parts.append(" ")
    return " ".join("".join(parts).split())


def _is_inline(element: TreeNode) -> bool:
    return NOUNS.get(element.tag) in ("text", "link")


def _label_text(tree: Tree, field: TreeNode) -> str:
    around = (one for one in tree.ancestors(field.number) if one.tag == "label")
    own_id = field.attributes.get("id", False)
    pointing = (one for one in tree.elements() if one.tag == "label" and one.attributes.get("for") == own_id)
    label = next(around, None) or next(pointing, None)
    return (tree.own_text(label.number) or tree.text(label.number)) if label else ""


def _drawing(tree: Tree, part: TreeNode) -> str:
    """A part of a drawing goes by the whole, and an icon by its control."""
    lineage = [part, *tree.ancestors(part.number)]
    control = next((one for one in lineage if not one.namespace and noun_of(one) in ("button", "link")), None)
    if control:
        return f"icon in the {noun_phrase(tree, control.number, '')}"
    words = _words(tree, next((one for one in lineage if one.tag == "svg"), part))
    return f"drawing {quoted(words, LONGEST_NAME)}" if words else "drawing"
