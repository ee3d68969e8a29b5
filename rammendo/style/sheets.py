"""Finds the rules of a style sheet and their places.

Tokenising a whole framework takes tinycss2 most of a second, and a page uses few of its rules. So this only finds
the braces, and a rule's declarations are read by model/css.py once the rule has matched.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from rammendo.model.css import Declaration, declarations
from rammendo.style.syntax import COMMENT, calls, split

BOUNDARY = re.compile(
    r"""/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\\.|url\([^)"']*\)|[{};]""", re.DOTALL | re.IGNORECASE
)
IMPORT = re.compile(r"""@import\s*(?:url\(\s*["']?(.*?)["']?\s*\)|["'](.*?)["'])(.*)""", re.IGNORECASE)
# The at-rules that decide whether a rule applies. The first three go by the screen and the browser alone.
QUERIES = ("@media", "@supports", "@container")
CONDITIONS = (*QUERIES, "@scope")
GROUPS = (*CONDITIONS, "@layer")


@dataclass(eq=False)
class StyleRule:
    # As it is written, and with the selectors of the rules that it is nested in.
    selector: str
    resolved: str
    # The enclosing at-rules, outermost first.
    at: tuple[str, ...]
    nested: bool
    # The inside of its braces, and the offset of that in the sheet.
    start: int
    body: str = ""

    @cached_property
    def declarations(self) -> tuple[Declaration, ...]:
        return declarations(self.body)

    @cached_property
    def conditions(self) -> tuple[str, ...]:
        return tuple(prelude for prelude in self.at if prelude.lower().startswith(CONDITIONS))

    @property
    def scopes(self) -> list[str]:
        return [prelude for prelude in self.at if prelude.lower().startswith("@scope")]

    @cached_property
    def layer(self) -> tuple[str, ...]:
        return layer_path(self.at)


@dataclass(eq=False)
class ParsedSheet:
    text: str
    rules: list[StyleRule] = field(default_factory=list)
    # Each address with the at-rules that its import stands for.
    imports: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    # In the order in which they are first named.
    layers: list[tuple[str, ...]] = field(default_factory=list)
    # The initial values that @property gives.
    registered: dict[str, str] = field(default_factory=dict)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column, both counted from 1."""
        return self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset)


def layer_path(at: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for rule in at if rule.lower().startswith("@layer") for name in rule[6:].strip().split("."))


@dataclass
class _Block:
    prelude: str
    start: int
    at: tuple[str, ...] = ()
    # The nearest style rule: its own, if its declarations count.
    rule: StyleRule | None = None
    ignored: bool = False


@lru_cache(maxsize=256)
def parse_sheet(text: str) -> ParsedSheet:
    sheet, stack, position = ParsedSheet(text), [_Block("", 0)], 0
    for mark in BOUNDARY.finditer(text):
        if mark[0] not in ("{", "}", ";"):
            continue
        written, position = text[position : mark.start()], mark.end()
        if mark[0] == "{":
            stack.append(_open(sheet, stack[-1], _tidy(written), position))
        elif mark[0] == "}" and len(stack) > 1:
            _close(sheet, stack.pop(), mark.start())
        elif "@" in written and not stack[-1].ignored:
            _statement(sheet, stack[-1], _tidy(written))
    for block in stack[1:]:
        _close(sheet, block, len(text))
    return sheet


def _tidy(prelude: str) -> str:
    return " ".join(COMMENT.sub("", prelude).lstrip("\ufeff").replace("<!--", "").replace("-->", "").split())


def _open(sheet: ParsedSheet, outer: _Block, prelude: str, start: int) -> _Block:
    parent = outer.rule
    if outer.ignored or (prelude.startswith("@") and not prelude.lower().startswith(GROUPS)):
        return _Block(prelude, start, ignored=True)
    if prelude.startswith("@"):
        at = (*outer.at, prelude)
        rule = parent and StyleRule(parent.selector, parent.resolved, at, True, start)
        if prelude.lower().startswith("@layer"):
            sheet.layers.append(layer_path(at))
    else:
        at = outer.at
        resolved = _inside(f":is({parent.resolved})", prelude) if parent else prelude
        rule = StyleRule(prelude, resolved, at, parent is not None, start)
    if rule:
        sheet.rules.append(rule)
    return _Block(prelude, start, at, rule)


def _inside(around: str, selectors: str) -> str:
    itself = re.compile(r"(?<!\\)&")
    parts = split(selectors, ",")
    return ", ".join(itself.sub(lambda _: around, one) if itself.search(one) else f"{around} {one}" for one in parts)


def _close(sheet: ParsedSheet, block: _Block, end: int) -> None:
    if block.rule:
        block.rule.body = sheet.text[block.start : end]
    elif block.prelude.lower().startswith("@property"):
        for declaration in declarations(sheet.text[block.start : end]):
            if declaration.name == "initial-value":
                sheet.registered[block.prelude[9:].strip()] = declaration.value


def _statement(sheet: ParsedSheet, block: _Block, text: str) -> None:
    if text.lower().startswith("@layer"):
        sheet.layers += [layer_path((*block.at, f"@layer {name}")) for name in split(text[6:], ",")]
    elif (found := IMPORT.fullmatch(text)) and not sheet.rules:
        rest, at = re.sub(r"^\s*layer(?![\w(-])", "layer()", found[3]), []
        for name, spelling in (("layer", "@layer {}"), ("supports", "@supports ({})")):
            for start, end, inside in list(calls(rest, name))[:1]:
                at.append(spelling.format(inside))
                rest = rest[:start] + rest[end:]
        if media := rest.strip():
            at.append(f"@media {media}")
        sheet.imports.append((found[1] or found[2] or "", tuple(at)))
