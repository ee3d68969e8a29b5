"""Repairs the levels of all of a page's headings, and leaves their look alone."""

import re
from collections.abc import Sequence

from rammendo.ask.pages import Located
from rammendo.ask.rules.repair import Decline, Edit, Edited
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.style.content import Heading, headings, landmark_of

MENU = re.compile(r"(^|\s)(sidebar|navbar|menu|dropdown-menu|modal)(\s|$)")


def mended_levels(levels: Sequence[int]) -> list[int]:
    """Each heading goes one level below the nearest one before it that outranked it."""
    # The old and new levels of the headings whose sections are still open.
    open_headings: list[tuple[int, int]] = []
    mended = []
    for level in levels:
        last_closed_level = level
        while open_headings and open_headings[-1][0] >= level:
            _, last_closed_level = open_headings.pop()
        # axe lets a page begin at any level, so one with no parent only stays as high as the top heading before it.
        new = open_headings[-1][1] + 1 if open_headings else min(level, last_closed_level)
        open_headings.append((level, new))
        mended.append(new)
    return mended


def _evened(outline: list[Heading], levels: list[int]) -> list[int]:
    """Headings with the same tag and classes, such as the titles of cards, stay at one level."""
    kinds = [(one.node.tag, *one.node.classes) if one.node.classes else at for at, one in enumerate(outline)]
    highest: dict[object, int] = {}
    for kind, level in zip(kinds, levels, strict=True):
        highest[kind] = min(highest.get(kind, level), max(level, 2))
    return mended_levels([min(level, highest[kind]) for kind, level in zip(kinds, levels, strict=True)])


def repair_outline(located: list[Located], by_tag: bool) -> Edited:
    place = located[0]
    tree, namer = place.survey.tree, place.survey.document.namer
    outline = list(headings(place.survey.layout))
    levels = [heading.level for heading in outline]
    lacks_top = any(has_trait(one.finding.rule, Trait.UNNAMED_PAGE) for one in located)
    if lacks_top and (top := _page_heading(place, outline)) is not None:
        levels[top] = 1
    edits: list[Edit] = [
        {"select": namer.selector(heading.node.number), **_at_level(heading, level, by_tag)}
        for heading, level in zip(outline, _evened(outline, mended_levels(levels)), strict=True)
        if level != heading.level and tree.root_of(heading.node.number) == place.root
    ]
    if not edits:
        raise Decline(
            "the page has no heading that could be its first"
            if lacks_top
            else "the heading before it is in another frame"
        )
    if by_tag:
        # From the last, since a selector may count the tags before it.
        return edits[::-1], "The headings skip no level now."
    return edits, "The headings skip no level now. aria-level says so without changing how they look."


def _at_level(heading: Heading, level: int, by_tag: bool) -> Edit:
    is_plain = heading.node.tag == f"h{heading.level}" and "aria-level" not in heading.node.attributes
    return {"tag": f"h{level}"} if by_tag and is_plain else {"set": {"aria-level": str(level)}}


def _page_heading(place: Located, outline: list[Heading]) -> int | None:
    """The first heading of the content, if it outranks those after it or at least stands in the main landmark."""
    tree = place.survey.tree
    around = [{landmark_of(tree, one) for one in tree.ancestors(heading.node.number)} - {None} for heading in outline]
    for roles, heading in zip(around, outline, strict=True):
        names = (
            f"{one.attributes.get('id', '')} {' '.join(one.classes)}" for one in tree.ancestors(heading.node.number)
        )
        if any(map(MENU.search, names)):
            roles.add("navigation")
    in_main = [at for at, roles in enumerate(around) if "main" in roles and "navigation" not in roles]
    content = in_main or [at for at, roles in enumerate(around) if roles <= {"region", "form"}]
    if not content or not outline[content[0]].text:
        return None
    first = content[0]
    outranks_the_rest = outline[first].level == min(outline[at].level for at in content)
    return first if in_main or outranks_the_rest else None
