"""Proposes names from what the page itself says. Only a person can confirm them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise
from urllib.parse import unquote, urlsplit

from rammendo.ask.pages import Located
from rammendo.ask.rules.repair import Decline, Edit
from rammendo.model.tree import CONTENT, TEXT, Tree, TreeNode
from rammendo.style.document import StyledDocument
from rammendo.style.elements import CONTROLS

TOOLTIPS = ("title", "data-original-title", "data-bs-original-title", "data-bs-title", "data-title", "data-tooltip")
ICON = re.compile(r"(?:fa|bi|mdi|ti|ri|la|glyphicon|icon|lucide|feather|ion)-([a-z][a-z-]*)")
BRANDS = """Behance Bluesky Discord Dribbble Facebook Flickr GitHub GitLab Google Instagram LinkedIn Mastodon Medium
    Pinterest Reddit Slack Telegram TikTok Tumblr Twitter Vimeo WhatsApp YouTube""".split()
# Only icons that nearly always mean one thing.
ICON_MEANINGS = {
    "search": "Search", "magnifying-glass": "Search", "bars": "Menu", "menu": "Menu", "times": "Close",
    "xmark": "Close", "close": "Close", "x": "Close", "ellipsis": "More options", "ellipsis-v": "More options",
    "ellipsis-h": "More options", "ellipsis-vertical": "More options", "three-dots": "More options", "edit": "Edit",
    "cog": "Settings", "gear": "Settings", "wrench": "Settings", "settings": "Settings", "pencil": "Edit",
    "trash": "Delete", "print": "Print", "download": "Download", "upload": "Upload", "share": "Share",
    "envelope": "Email", "bell": "Notifications", "shopping-cart": "Cart", "cart": "Cart", "sign-out": "Log out",
    "google-plus": "Google Plus", "font": "Font", "text-height": "Font size", "rss": "RSS feed", "home": "Home",
}  # fmt: skip
ACTION_WORDS = re.compile(r"\b(toggle|toggler|close|open|search|menu|next|previous|prev|back|play|pause|basket|cart)\b")
LETTER = re.compile(r"[^\W\d]")
LONGEST = 80
# How many ancestors away a field's label may stand.
LABEL_REACH = 3
# A wrapper with more elements than this is a whole form, and not one field's group.
LARGEST_GROUP = 60


def is_english(place: Located) -> bool:
    return place.finding.surroundings.lang.lower().partition("-")[0] in ("en", "")


def words_of(identifier: str) -> str:
    """ "sidebarToggle" as "Sidebar toggle"."""
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", identifier)).capitalize()


def _tidy(text: str) -> str:
    words = " ".join(text.split()).strip(" :*")
    return words if len(words) <= LONGEST and LETTER.search(words) else ""


def _named(place: Located, name: str, attribute: str = "aria-label") -> tuple[list[Edit], str]:
    if not name:
        raise Decline("it needs wording that the page does not give")
    return [{"select": place.selector, "set": {attribute: name}}], "The name is taken from what the page gives."


def name_control(place: Located) -> tuple[list[Edit], str]:
    return _named(place, next(filter(None, map(_tidy, _control_names(place))), ""))


def _control_names(place: Located) -> Iterator[str]:
    node, inside = place.node, list(place.survey.tree.elements(place.node.number))
    yield from (one.attributes.get(name, "") for one in inside for name in TOOLTIPS)
    icons = [found[1] for one in inside for name in one.classes if (found := ICON.fullmatch(name))]
    icons += [
        one.attributes[name] for one in inside for name in ("data-feather", "data-lucide") if name in one.attributes
    ]
    try:
        address = urlsplit(node.attributes.get("href", ""))
    except ValueError:
        address = urlsplit("")
    if is_english(place):
        yield from (ICON_MEANINGS[icon] for icon in icons if icon in ICON_MEANINGS)
    marks = {*(icon.split("-")[0] for icon in icons), *(address.hostname or "").split(".")}
    yield from (brand for brand in BRANDS if brand.lower() in marks)
    if address.scheme in ("mailto", "tel"):
        yield unquote(address.path)
    if not is_english(place):
        return
    for identifier in (node.attributes.get("id", ""), *node.classes):
        words = words_of(identifier)
        if ACTION_WORDS.search(words.lower()) and not re.search(r"(?i)\b(btn|dropdown|js|nav|navbar)\b", words):
            yield words


def _phrase_in(tree: Tree, node: TreeNode) -> str:
    """Its text. Raises Decline if that is several texts run together, as a card's title, note and price are."""
    pieces = [one.data for one in tree.walk(node.number) if one.tag == TEXT and one.data]
    if any(left[-1].isalnum() and not (right[0].isspace() or right[0] in ":*.,") for left, right in pairwise(pieces)):
        raise Decline("the text beside it is several texts, and none of them is clearly its name")
    return tree.text(node.number)


def _text_beside(tree: Tree, node: TreeNode, after: bool, reach: int = LABEL_REACH) -> str:
    """The nearest words on one side, with no other field, link or bar between."""
    for at in [node, *tree.ancestors(node.number)][:reach]:
        for sibling in islice(_siblings(tree, at, after), LARGEST_GROUP):
            inside = list(tree.elements(sibling.number))
            if any(
                one.tag in CONTROLS or one.tag == "a" or one.attributes.get("role") == "progressbar" for one in inside
            ):
                return ""
            # A caption's own words, without the figure that it may hold.
            if sibling.is_element:
                text = tree.own_text(sibling.number) or _phrase_in(tree, sibling)
            else:
                text = sibling.data if sibling.tag == TEXT else ""
            if LETTER.search(text):
                return " ".join(text.split())
    return ""


def name_by_caption(place: Located) -> tuple[list[Edit], str]:
    """For a progress bar, a meter or a frame."""
    caption = _tidy(_text_beside(place.survey.tree, place.node, after=False, reach=5))
    return _named(place, caption, "title" if place.node.tag in ("iframe", "frame") else "aria-label")


def name_image(place: Located) -> tuple[list[Edit], str]:
    tree, node = place.survey.tree, place.node
    if tooltip := next(filter(None, (_tidy(node.attributes.get(name, "")) for name in TOOLTIPS)), ""):
        return _named(place, tooltip, "alt")
    control = next((one for one in tree.ancestors(node.number) if one.tag in ("a", "button")), None)
    if control and tree.text(control.number):
        return [{"select": place.selector, "set": {"alt": ""}}], "The words in the same link say what it is for."
    raise Decline("nothing on the page says what the picture shows")


def label_field(place: Located) -> tuple[list[Edit], str]:
    tree, node = place.survey.tree, place.node
    is_tick_box = node.attributes.get("type") in ("checkbox", "radio")
    ids = place.survey.document.ids
    if label := _label_beside(tree, node, is_tick_box):
        if label.attributes.get("for") in ids:  # it is tied to another field, which must keep it
            return _named(place, _tidy(_phrase_in(tree, label)))
        own = node.attributes.get("id", "")
        if ids.get(own, 1) > 1:
            return _named(place, _tidy(_phrase_in(tree, label)))
        name = own or _new_id(place, label)
        edits: list[Edit] = [{"select": place.survey.document.namer.selector(label.number), "set": {"for": name}}]
        if not own:
            edits.append({"select": place.selector, "set": {"id": name}})
        return edits, "The field is tied to the label beside it."
    before = _text_beside(tree, node, after=False, reach=2)
    beside = before if not is_tick_box or before.endswith(":") else _text_beside(tree, node, after=True, reach=2)
    given = (node.attributes.get(name, "") for name in ("placeholder", *TOOLTIPS))
    return _named(place, next(filter(None, map(_tidy, [*given, beside])), ""))


def _new_id(place: Located, label: TreeNode) -> str:
    return _ids_for_labels(place.survey.document)[label.number]


@lru_cache(maxsize=4)
def _ids_for_labels(document: StyledDocument) -> dict[int, str]:
    """Made of each label's words, and numbered among the labels that have the same, so no two fields get one id."""
    used, ids = Counter[str](), dict[int, str]()
    for label in (one for one in document.tree.elements() if one.tag == "label"):
        stem = "-".join(re.findall(r"[a-z]+", document.tree.text(label.number).lower())[:4]) or "field"
        while label.number not in ids or ids[label.number] in document.ids:
            used[stem] += 1
            ids[label.number] = f"{stem}-{used[stem]}".removesuffix("-1")
    return ids


def _label_beside(tree: Tree, field: TreeNode, is_tick_box: bool) -> TreeNode | None:
    """The one label in the smallest wrapper that has a label and no other field."""
    for wrapper in islice(tree.ancestors(field.number), LABEL_REACH):
        inside = list(islice(tree.elements(wrapper.number, (CONTENT, "option", "optgroup")), LARGEST_GROUP))
        if sum(map(_is_field, inside)) > 1 or len(inside) == LARGEST_GROUP:
            # Among other fields, a label stands just before its own, or just after a box to tick.
            beside = (one for one in _siblings(tree, field, after=is_tick_box) if one.is_element and one.tag != "br")
            near = next(beside, None)
            is_free = near and near.tag == "label" and not any(map(_is_field, tree.elements(near.number)))
            return near if near and is_free and tree.text(near.number) else None
        if labels := [one for one in inside if one.tag == "label" and tree.text(one.number)]:
            return labels[0] if len(labels) == 1 else None
    return None


def _is_field(node: TreeNode) -> bool:
    return node.tag in ("input", "select", "textarea") and node.attributes.get("type") != "hidden"


def _siblings(tree: Tree, node: TreeNode, after: bool) -> Iterator[TreeNode]:
    """The nearest first. A frozen tree numbers its nodes in order."""
    siblings = tree.parent_of(node.number).children
    index = bisect_left(siblings, node.number)
    return (tree[siblings[at]] for at in (range(index + 1, len(siblings)) if after else reversed(range(index))))


def declare_language(place: Located) -> tuple[list[Edit], str]:
    metas = (one.attributes for one in place.survey.tree.elements() if one.tag == "meta")
    stated = [
        m.get("content", "")
        for m in metas
        if m.get("http-equiv", m.get("property", "")).lower() in ("content-language", "og:locale")
    ]
    for language in (place.node.attributes.get("xml:lang", ""), *stated):
        if re.fullmatch(r"[a-zA-Z]{2,3}([-_][a-zA-Z0-9]{2,8})*", language):
            edit: Edit = {"select": place.selector, "set": {"lang": language.replace("_", "-")}}
            return [edit], "The page states this language elsewhere."
    raise Decline("the page does not say which language it is in")
