"""Follows a development server's hint to an element, or to the use of a component, in the files under the root."""

import re

from rammendo.model.records import SourceHint
from rammendo.patch.parse.page import Node, PageTree
from rammendo.patch.parse.project import Project
from rammendo.patch.parse.source import Document, Element

CONTROLS = frozenset("a button iframe img input select table textarea".split())


def hinted_document(project: Project, hint: SourceHint) -> Document | None:
    path = project.path_for(hint.file)
    return project.template(path) if path and path not in project.style_paths else None


def hinted_element(document: Document, hint: SourceHint) -> Element | None:
    """Found by its index among the tags with its name, which added lines do not change, or else by its line."""
    written = [*document.elements, *document.components]
    if hint.tag and hint.rank:
        starts = [found.start() for found in re.finditer(rf"<{re.escape(hint.tag)}(?![\w.:-])", document.text)]
        index, count = hint.rank
        if len(starts) == count and 0 <= index < count:
            return next((element for element in written if element.start == starts[index]), None)
    fitting = document.components if hint.of_component else written
    if hint.tag:
        fitting = [element for element in fitting if _name(element.tag) == _name(hint.tag)]
    if hint.line is not None:
        fitting = [element for element in fitting if document.location(element.start).line == hint.line]
    elif not hint.tag:
        return None
    elif not hint.of_component:  # Vue's <component :is> can be any tag
        fitting += [element for element in document.components if element.tag == "component"]
    if len(fitting) > 1 and hint.column is not None:
        fitting = [one for one in fitting if 0 <= hint.column - document.location(one.start).column <= 1]
    return fitting[0] if len(fitting) == 1 else None


def receives_attributes(page: PageTree, node: Node) -> bool:
    """Whether it is likely the element to which its component hands on the attributes that it does not know.

    That is its only control, or else the outermost element that it renders.
    """
    hint, top = page.hints[node], node
    while top.parent and page.hints.get(top.parent) == hint:
        top = top.parent
    own = [one for one in top.elements() if page.hints.get(one) == hint]
    controls = [one for one in own if one.tag in CONTROLS or "role" in one.attributes]
    return node is (controls[0] if len(controls) == 1 else top)


def _name(tag: str) -> str:
    """Vue takes <c-button> for CButton."""
    return tag.replace("-", "").lower()
