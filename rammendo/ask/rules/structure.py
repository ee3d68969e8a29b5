"""Repairs of headings and lists."""

import re

from rammendo.ask.rules.repair import Decline, Repaired
from rammendo.ask.tags import ElementText
from rammendo.model.records import Finding

LISTS = ("ul", "ol")
NOT_CONTENT = ("script", "template", "style")


def next_heading_level(element: ElementText, finding: Finding) -> Repaired:
    if not (previous := finding.surroundings.previous_heading_level):
        raise Decline("the heading before it is in another frame")
    level, explanation = previous + 1, f"The heading before it has level {previous}."
    if element.get("aria-level") is not None or not re.fullmatch("h[1-6]", element.tag):
        return element.set("aria-level", str(level)), explanation
    return element.renamed(f"h{level}"), explanation


def make_items(element: ElementText, finding: Finding) -> Repaired:
    if finding.children_omitted:
        raise Decline("the list's children were omitted")
    parts: list[str | ElementText] = []
    for child in element.children():
        if isinstance(child, str):
            has_words = re.sub(r"<!--.*?-->", "", child, flags=re.DOTALL).strip()
            parts.append(ElementText("li", (), child, void=False) if has_words else child)
        elif child.tag == "li" and child.get("role") not in (None, "listitem"):
            raise Decline("an item has a role of its own, which may be what was meant")
        elif child.tag in ("li", *NOT_CONTENT):
            parts.append(child)
        elif child.tag in LISTS and (item := _last_item(parts)):
            position, previous = item
            parts[position] = previous.holding(previous.inner + str(child))  # a sub-list belongs to the item before it
        elif child.tag not in LISTS and _holds_items(child):
            raise Decline("the items are inside a wrapper, which may be there for styles or scripts")
        elif child.tag == "div" and child.get("role") is None:
            parts.append(child.renamed("li"))
        else:
            parts.append(ElementText("li", (), str(child), void=False))
    return element.holding("".join(map(str, parts))), "Everything directly in the list is now an item."


def _last_item(parts: list[str | ElementText]) -> tuple[int, ElementText] | None:
    """The last element with its position, if it is an <li>."""
    elements = [(position, part) for position, part in enumerate(parts) if isinstance(part, ElementText)]
    return elements[-1] if elements and elements[-1][1].tag == "li" else None


def _holds_items(element: ElementText) -> bool:
    return any(isinstance(child, ElementText) and child.tag == "li" for child in element.children())


def wrap_in_list(element: ElementText, finding: Finding) -> Repaired:
    if finding.surroundings.parent_tag in ("ul", "ol", "menu"):
        raise Decline("the cause is the role of the list around it")
    return f"<ul>{element}</ul>", "The item now stands in a list."
