"""Parses server templates and the markup of Vue and Svelte components.

These are fragments, with tags that another file or branch closes, so no tag is implied or moved as a browser would.
"""

import re
from bisect import bisect_right

from rammendo.model.markup import BLOCKS, VOID
from rammendo.patch.parse import directives
from rammendo.patch.parse.code import Code, Effect, asset_in, find_code, is_constant
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.lexer import Tag, TextRun, lex
from rammendo.patch.parse.source import Block, Document, Element, Hole, Scope, SourceLanguage, Text
from rammendo.patch.parse.values import BLANKS, HOLE

# Code that gives the start of every address of a site, as in {{ site.baseurl }}/logo.png.
SITE_FOLDER = re.compile(r"base|root|static|asset|cdn|site|theme|template|public", re.IGNORECASE)
CELLS = {"td", "th", "tr", "tbody", "tfoot"}
# The elements whose end tag may be left out, and the start tags that end them.
ENDED_BY = {
    "p": BLOCKS - {"br", "link", "meta", "option", "optgroup"},
    "li": {"li"},
    "dt": {"dt", "dd"},
    "dd": {"dt", "dd"},
    "option": {"option", "optgroup"},
    "td": CELLS,
    "th": CELLS,
    "tr": {"tr", "tbody", "tfoot"},
    "thead": {"tbody", "tfoot"},
    "tbody": {"tbody", "tfoot"},
    "head": {"body"},
}


def parse_template(file: SourceFile, language: SourceLanguage) -> Document:
    return Builder(Document(file, language)).build()


class Builder:
    def __init__(self, document: Document) -> None:
        self.document, self.text = document, document.text
        self.pieces = find_code(self.text, document.language)
        self.starts = [piece.start for piece in self.pieces]
        self.next_piece = 0
        self.scope: Scope = ()
        # Each open element, under the name that will close it.
        self.open: list[tuple[str, Element]] = [("", document.new_root())]
        self.blocks: list[tuple[Scope, Element | None]] = []
        self.content_end = 0

    @property
    def current(self) -> Element:
        return self.open[-1][1]

    def build(self) -> Document:
        masked = list(self.text)
        for piece in self.pieces:
            masked[piece.start : piece.end] = HOLE * (piece.end - piece.start)
        for token in lex("".join(masked), self.document.language.is_component):
            self._run_code(token.start, in_content=False)
            if isinstance(token, TextRun):
                self._text(token)
            elif token.is_end:
                self._end(token)
            else:
                self._start(token)
        while len(self.open) > 1:
            self._abandon()
        return self.document

    def _pieces_in(self, start: int, end: int) -> list[Code]:
        return self.pieces[bisect_right(self.starts, start - 1) : bisect_right(self.starts, end - 1)]

    def _text(self, run: TextRun) -> None:
        position = run.start
        for piece in [*self._pieces_in(run.start, run.end), Code(run.end, run.end, ())]:
            if words := self.text[position : piece.start].rstrip(BLANKS):
                self.current.children.append(Text(position, piece.start, self.scope))
                self.content_end = position + len(words)
            self._run_code(piece.end, in_content=True)
            if Effect.OUTPUT in piece.effects:
                self.content_end = piece.end
            position = piece.end

    def _run_code(self, until: int, in_content: bool) -> None:
        while self.next_piece < len(self.pieces) and self.pieces[self.next_piece].start < until:
            for effect in self.pieces[self.next_piece].effects:
                self._take(effect, in_content)
            self.next_piece += 1

    def _take(self, effect: Effect, in_content: bool) -> None:
        if effect in (Effect.BRANCH, Effect.CLOSE):
            if self.blocks:
                self._leave_block(is_last_branch=effect is Effect.CLOSE)
            return
        if in_content:
            self.current.children.append(Hole(self.scope))
        if effect is not Effect.OUTPUT:
            outer, self.scope = self.scope, (*self.scope, Block(loop=effect is Effect.LOOP))
            detached = self.document.new_root(self.scope) if effect is Effect.DETACH and in_content else None
            self.blocks.append((outer, detached))
            if detached:
                self.open.append(("", detached))

    def _leave_block(self, is_last_branch: bool) -> None:
        outer, detached = self.blocks.pop()
        unclosed = []
        while len(self.open) > 1 and len(self.current.scope) > len(outer):
            name, element = self.open[-1]
            if element.tag in ENDED_BY:
                self._imply_end()
            else:
                unclosed.append(name)
                self._abandon()
        self.scope = outer
        if not is_last_branch:
            self.blocks.append((outer, None))
            self.scope = (*outer, Block())
            return
        self.current.children.append(Hole(outer))
        # What follows is inside whichever element the branch opened.
        self.open += [(name, self.document.new_root(outer)) for name in reversed(unclosed) if name and not detached]

    def _abandon(self) -> None:
        """Leaves the current element without an end tag. Another file or branch may add anything to it."""
        element = self.open.pop()[1]
        element.children.append(Hole(element.scope))

    def _imply_end(self) -> None:
        self.open.pop()[1].closing = (self.content_end, self.content_end)

    def _start(self, tag: Tag) -> None:
        while tag.name in ENDED_BY.get(self.current.tag, ()):
            self._imply_end()
        element = tag.element(self.document)
        element.scope = self.scope
        self._read_code_in(element)
        role = directives.read(element)
        outer, holder = self.scope, element
        if element.scope != outer or role is not directives.TagKind.ELEMENT:
            self.current.children.append(Hole(outer))
        if role is directives.TagKind.ELEMENT:
            element.tag = element.tag.lower()
            self.current.adopt(element)
        else:
            holder = self.document.new_root(element.scope)
            self.document.components.append(element)
        if element.scope != outer:
            self.current.children.append(Hole(outer))
        self.content_end = tag.end
        in_svg = tag.name == "svg" or any(name == "svg" for name, _ in self.open)
        can_close_itself = self.document.language.is_component or in_svg
        if tag.name in VOID or (tag.self_closing and can_close_itself):
            element.closing = (tag.end, tag.end)
        else:
            element.self_closing = False
            self.open.append((tag.name, holder))
            self.scope = element.scope

    def _read_code_in(self, element: Element) -> None:
        """Code in a start tag opens and closes its blocks there, and makes what is inside them uncertain."""
        pieces = self._pieces_in(element.start, element.end)
        self.next_piece += len(pieces)
        if not pieces:
            return
        depth, depths = 0, [(element.start, 0)]
        for piece in pieces:
            for effect in piece.effects:
                depth += {Effect.CLOSE: -1, Effect.OUTPUT: 0, Effect.BRANCH: 0}.get(effect, 1)
            depths.append((piece.start, depth))

        def depth_at(offset: int) -> int:
            return next(depth for start, depth in reversed(depths) if start <= offset)

        element.spread &= any(
            Effect.OUTPUT in piece.effects and not any(a.start <= piece.start < a.end for a in element.attributes)
            for piece in pieces
        )
        for attribute in element.attributes:
            base = depth_at(attribute.start)
            attribute.optional = base > 0
            if attribute.raw and attribute.computed:
                characters = enumerate(attribute.raw, attribute.value_start)
                attribute.raw = "".join(HOLE if depth_at(at) > base else character for at, character in characters)
                code = [self.text[p.start : p.end] for p in self._pieces_in(attribute.start, attribute.end)]
                in_folder = re.fullmatch(rf"{HOLE}+[^{HOLE}]+", attribute.raw) and SITE_FOLDER.search(code[0])
                attribute.constant = all(map(is_constant, code)) or bool(in_folder)
                attribute.asset = asset_in("".join(code)) if attribute.constant else ""

    def _end(self, tag: Tag) -> None:
        names = [name for name, _ in self.open]
        innermost_root = max(at for at, name in enumerate(names) if not name)
        if tag.name not in names[innermost_root:]:
            # It closes something of another file, so what follows has another parent.
            if len(self.open) == 1 and tag.name not in VOID:
                self.open[0] = ("", self.document.new_root())
            return
        while self.open[-1][0] != tag.name:
            if self.current.tag in ENDED_BY:
                self._imply_end()
            else:
                self._abandon()
        element = self.current
        if element.scope == self.scope:
            element.closing = (tag.start, tag.end)
            self.open.pop()
        else:
            self._abandon()
        self.content_end = tag.end
        if self.document.language is SourceLanguage.VUE:
            self.scope = self.current.scope
