"""Where a scan found the content that lacks a main landmark."""

from rammendo.ask.pages import RunPages
from rammendo.model.records import by_gain
from rammendo.patch.layouts import MainContent
from rammendo.store.run import StoredRun
from rammendo.style.content import NEVER_SHOWN


def main_content(scan: StoredRun) -> MainContent | None:
    """For the cause of that kind that has the most findings."""
    pages = RunPages(scan)
    for cause in by_gain(pages.causes.values()):
        if cause.elements and cause.elements[0].role == "main" and (located := pages.located(cause)):
            source, place = cause.elements[0], located[0]
            first, last = (place.find(one)[0].number for one in (source.selector, source.through or source.selector))
            tree = place.survey.tree
            children = (tree[child] for child in tree.parent_of(first).children)
            siblings = [node.number for node in children if node.is_element and node.tag not in NEVER_SHOWN]
            if first in siblings and last in siblings:
                return MainContent(siblings.index(first), siblings.index(last) + 1, len(siblings))
    return None
