"""A fix: typed edits on the frozen tree of one frame, to be made in order.

A node is named by its number in the frozen tree. Those that a fix creates get the numbers after the last.
"""

from typing import Annotated, Literal

from pydantic import Field

from rammendo.model.records import Model

# Stands for the document where a node's number could name a shadow root.
DOCUMENT = -1


class SetAttribute(Model):
    kind: Literal["set_attribute"] = "set_attribute"
    node: int
    name: str
    # None removes it.
    value: str | None


class Retag(Model):
    """The element keeps its number, its attributes and its children."""

    kind: Literal["retag"] = "retag"
    node: int
    tag: str


class Create(Model):
    """Makes a node, which a later `Move` puts in place. `tag` may be #text or #comment, whose content is `data`."""

    kind: Literal["create"] = "create"
    node: int
    tag: str
    namespace: str | None = None
    attributes: dict[str, str] = Field(default_factory=dict)
    data: str = ""


class Move(Model):
    kind: Literal["move"] = "move"
    node: int
    parent: int
    # The sibling that follows it. None puts it last.
    before: int | None = None


class Remove(Model):
    kind: Literal["remove"] = "remove"
    node: int


class RulePlace(Model):
    """One style rule of a page."""

    # The <style> or <link> that brings its sheet in, directly or by @import. For an adopted sheet it is the shadow
    # root or DOCUMENT, and `adopted` is the sheet's place in that root's list.
    owner: int
    adopted: int | None = None
    # The sheet's address. None for the text of a <style>, and for an adopted sheet.
    url: str | None = None
    # The enclosing rules, outermost first, and the selector list, as the browser spells them.
    at: tuple[str, ...] = ()
    selector: str
    # How many earlier rules of the same sheet have the same `at` and `selector`.
    occurrence: int = 0


class SetDeclaration(Model):
    kind: Literal["set_declaration"] = "set_declaration"
    rule: RulePlace
    name: str
    # None removes it. `old` is the browser's spelling of the value that it replaces.
    value: str | None
    important: bool = False
    old: str | None = None


class AddCss(Model):
    """Rules that come after the last sheet of the document, or of a shadow root."""

    kind: Literal["add_css"] = "add_css"
    root: int = DOCUMENT
    css: str


Edit = Annotated[SetAttribute | Retag | Create | Move | Remove | SetDeclaration | AddCss, Field(discriminator="kind")]


class Fix(Model):
    frame: int
    edits: tuple[Edit, ...]
