"""Parses JSX and TSX with tree-sitter."""

import re
from functools import cache
from itertools import accumulate

import tree_sitter

from rammendo.patch.parse.directives import note_import
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.jsx_names import css_name, html_name
from rammendo.patch.parse.source import (
    Block,
    Document,
    Element,
    Hole,
    Part,
    Scope,
    SourceAttribute,
    SourceLanguage,
    Text,
)
from rammendo.patch.parse.values import HOLE

Syntax = tree_sitter.Node

ELEMENTS = ("jsx_element", "jsx_self_closing_element")
# Markup that is reached through these alone is rendered where the expression stands.
IN_PLACE = ("jsx_expression", "parenthesized_expression", "ternary_expression", "binary_expression")
CALLBACK = ("call_expression", "arguments", "arrow_function", "function_expression", "statement_block")
LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
REPEATING_CALL = re.compile(r"\.\s*(map|flatMap|forEach|from|reduce)$")
NOT_RENDERED = re.compile(r"key|ref|on[A-Z]\w*|suppress\w+|autoFocus")


@cache
def _parser(language: SourceLanguage) -> tree_sitter.Parser:
    if language is SourceLanguage.TSX:
        import tree_sitter_typescript

        return tree_sitter.Parser(tree_sitter.Language(tree_sitter_typescript.language_tsx()))
    import tree_sitter_javascript

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_javascript.language()))


def has_syntax_error(text: str, language: SourceLanguage) -> bool:
    return _parser(language).parse(text.encode()).root_node.has_error


def parse_jsx(file: SourceFile, language: SourceLanguage) -> Document:
    reader = Reader(Document(file, language))
    reader.search(_parser(language).parse(file.text.encode()).root_node, None, ())
    return reader.document


class Reader:
    def __init__(self, document: Document) -> None:
        self.document, self.text = document, document.text
        sizes = () if self.text.isascii() else (len(character.encode()) for character in self.text)
        self.offsets = {byte: index for index, byte in enumerate(accumulate(sizes, initial=0))}

    def span(self, syntax: Syntax) -> tuple[int, int]:
        start, end = syntax.start_byte, syntax.end_byte
        return self.offsets.get(start, start), self.offsets.get(end, end)

    def read(self, syntax: Syntax | None) -> str:
        return self.text[slice(*self.span(syntax))] if syntax else ""

    def search(self, top: Syntax, holder: Element | None, scope: Scope) -> None:
        """Finds the markup in code. `holder` is the element that the code's value is rendered in, if that is known."""
        stack = [(top, holder, scope, False)]
        while stack:
            syntax, parent, scope, mapped = stack.pop()
            if syntax.type in ELEMENTS:
                inner = (*scope, Block())
                self.element(syntax, parent or self.document.new_root(inner), inner, alone=True)
                continue
            callee = self.read(syntax.child_by_field_name("function")) if syntax.type == "call_expression" else ""
            if syntax.type in LOOPS or REPEATING_CALL.search(callee):
                scope, mapped = (*scope, Block(loop=True)), True
            stays = syntax.type in IN_PLACE or (mapped and syntax.type in (*CALLBACK, "return_statement"))
            stack += [(child, parent if stays else None, scope, mapped) for child in reversed(syntax.named_children)]

    def element(self, syntax: Syntax, parent: Element, scope: Scope, alone: bool = False) -> None:
        opening = syntax if syntax.type == "jsx_self_closing_element" else syntax.children[0]
        name = opening.child_by_field_name("name")
        tag = self.read(name)
        holder = parent
        if name and re.fullmatch(r"[a-z][\w-]*", tag):
            holder = parent.adopt(Element(tag.lower(), self.document, *self.span(opening), self.span(name)[1]))
            holder.scope, holder.alone, holder.self_closing = scope, alone, opening == syntax
            holder.closing = (holder.end, holder.end) if holder.self_closing else self.span(syntax.children[-1])
            self.attributes(opening, holder)
        elif tag not in ("", "Fragment", "React.Fragment"):
            parent.children.append(Hole(scope))
            holder = self.document.new_root(scope)
            use = Element(tag, self.document, *self.span(opening), self.span(name or opening)[1], scope=scope)
            self.attributes(opening, use)
            self.document.components.append(use)
        for attribute in opening.children_by_field_name("attribute"):
            self.search(attribute, None, scope)
        if opening != syntax:
            self.content(syntax, holder, scope)

    def content(self, syntax: Syntax, holder: Element, scope: Scope) -> None:
        position = self.span(syntax.children[0])[1]
        for child in syntax.children[1:]:
            if child.type in ("jsx_text", "html_character_reference", "ERROR"):
                continue
            start, end = self.span(child)
            if self.text[position:start].strip():
                holder.children.append(Text(position, start, scope))
            position = end
            if child.type in ELEMENTS:
                self.element(child, holder, scope)
            elif child.type == "jsx_expression" and not re.fullmatch(
                r"""(?s)\{\s*(["'] *["']|/\*.*\*/)?\s*\}""", self.read(child)
            ):
                holder.children.append(Hole(scope))
                self.search(child, holder, scope)
                holder.children.append(Hole(scope))

    def attributes(self, opening: Syntax, element: Element) -> None:
        element.attributes_end = element.name_end
        for syntax in opening.children_by_field_name("attribute"):
            element.attributes_end = self.span(syntax)[1]
            if syntax.type != "jsx_attribute":
                element.spread |= "..." in self.read(syntax)
                continue
            name, *value = syntax.named_children
            element.directed |= self.read(name) == "key"
            if self.read(name) == "dangerouslySetInnerHTML":
                element.children.append(Hole())
            elif not NOT_RENDERED.fullmatch(self.read(name)):
                attribute = SourceAttribute(html_name(self.read(name)), *self.span(syntax))
                if value:
                    self.value(value[-1], attribute)
                elif attribute.name.startswith(("aria-", "data-")):
                    attribute.raw, attribute.value_start, attribute.quote = "true", attribute.end, "{"
                element.attributes.append(attribute)

    def value(self, syntax: Syntax, attribute: SourceAttribute) -> None:
        """A literal in braces gets `{` as its quote: it is replaced as a whole."""
        braced = syntax.type == "jsx_expression" and len(syntax.named_children) == 1
        inner = syntax.named_children[0] if braced else syntax
        (start, _), code = self.span(inner), self.read(inner)
        attribute.value_start, attribute.quote = start, "{" if braced else code[:1]
        if inner.type in ("string", "template_string") and not (braced and "\\" in code):
            raw = list(code)
            for part in inner.named_children:
                if part.type == "template_substitution":
                    first, last = self.span(part)
                    raw[first - start : last - start] = HOLE * (last - first)
            attribute.raw, attribute.value_start = "".join(raw[1:-1]), start + 1
        elif re.fullmatch(r"-?\d+", code) or (code in ("true", "false") and attribute.name.startswith("aria-")):
            attribute.raw = code
        elif inner.type == "object" and attribute.name == "style":
            members = [member for member in inner.named_children if member.type != "comment"]
            attribute.members = dict(filter(None, map(self.member, members)))
            attribute.raw = code if len(attribute.members) == len(members) else HOLE * len(code)
        else:
            attribute.raw = HOLE
            note_import(attribute, code, self.text)

    def member(self, syntax: Syntax) -> tuple[str, Part] | None:
        key, value = syntax.child_by_field_name("key"), syntax.child_by_field_name("value")
        if not key or not value or key.type == "computed_property_name":
            return None
        code = self.read(value)
        literal = code[1:-1] if value.type == "string" else code if value.type == "number" else HOLE
        return css_name(self.read(key).strip("\"'")), Part(literal, self.span(syntax)[0], *self.span(value))
