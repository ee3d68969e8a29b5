"""Compiles the edits of an EDITS reply. They apply in order, so each selector sees the work of those before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from rammendo.fix.align import can_become
from rammendo.fix.parsing import Misfit, is_document_part, parse_in_place, survives_parsing
from rammendo.fix.replacement import replacing
from rammendo.model.css import IMPORTANT, declarations
from rammendo.model.fix import DOCUMENT, AddCss, Create, Edit, Fix, Move, Retag, RulePlace, SetAttribute, SetDeclaration
from rammendo.model.markup import quoted
from rammendo.model.reply_edits import (
    AddRules,
    ChangeTag,
    Instruction,
    ReplaceElement,
    SetAttributes,
    SetStyles,
    WrapSiblings,
)
from rammendo.model.tree import RAW_TEXT, Tree


@dataclass(frozen=True)
class FoundRule:
    place: RulePlace
    # For each property that was asked about and that the rule declares: its value, and whether it is important.
    declared: dict[str, tuple[str, bool]]


class Selectors(Protocol):
    """What only the browser can answer. `root` is a shadow root, or DOCUMENT. Each raises Misfit."""

    async def select(self, frame: int, root: int, selector: str, edits: Sequence[Edit]) -> list[int]:
        """The elements that match once the edits are made."""

    async def find_rules(self, frame: int, root: int, styles: SetStyles) -> list[FoundRule]: ...

    async def check_css(self, frame: int, css: str) -> None: ...


async def compile_edits(tree: Tree, frame: int, root: int, given: Sequence[Instruction], page: Selectors) -> Fix:
    """Raises Misfit, since the edits are made all together or not at all."""
    now, edits = tree.edited(()), list[Edit]()

    async def select(selector: str, one: bool = False) -> list[int]:
        if not (found := await page.select(frame, root, selector, edits)):
            raise Misfit(f"the selector {quoted(selector)} matches nothing")
        if one and len(found) > 1:
            raise Misfit(f"the selector {quoted(selector)} matches {len(found)} elements, and must match one")
        return found

    async def compiled(instruction: Instruction) -> list[Edit]:
        match instruction:
            case SetAttributes(selector, values):
                return [edit for number in await select(selector) for edit in _attributes(now, number, values)]
            case ChangeTag(selector, tag):
                return [edit for number in await select(selector) for edit in _retag(now, number, tag)]
            case ReplaceElement(selector, html):
                return replacing(now, (await select(selector, one=True))[0], html)
            case WrapSiblings(selector, through, wrap):
                return _wrap(now, (await select(selector, one=True))[0], (await select(through, one=True))[0], wrap)
            case SetStyles():
                return list(_declarations(await page.find_rules(frame, root, instruction), instruction))
            case AddRules(css):
                await page.check_css(frame, css)
                return [AddCss(root=root, css=css)]

    for instruction in given:
        for edit in await compiled(instruction):
            edits.append(edit)
            now.apply(edit)
    for number in (edit.node for edit in edits if isinstance(edit, Retag | Create)):
        if now[number].is_element and number in now and _breaks_parsing(tree, now, number):
            raise Misfit(f"the HTML parser would not leave a {now[number].label} with that content in that place")
    return Fix(frame=frame, edits=tuple(edits))


def _breaks_parsing(before: Tree, after: Tree, number: int) -> bool:
    """A script can nest elements as no markup could. The fix is not blamed for that."""
    if survives_parsing(after, number):
        return False
    was = number if number in before else after.parent_of(number).number
    was_broken = was in before and before[was].is_element and not survives_parsing(before, was)
    return not was_broken


def _attributes(tree: Tree, number: int, values: dict[str, str | None]) -> Iterator[Edit]:
    node = tree[number]
    for written, value in values.items():
        name = written if node.namespace else written.lower()
        if node.attributes.get(name) != value:
            yield SetAttribute(node=number, name=name, value=value)


def _retag(tree: Tree, number: int, written: str) -> Iterator[Edit]:
    node = tree[number]
    if (tag := written if node.namespace else written.lower()) == node.tag:
        return
    if is_document_part(tree, number) or not can_become(node.tag, tag) or {node.tag, tag} & RAW_TEXT:
        raise Misfit(f"a {node.label} cannot become a <{tag}>")
    yield Retag(node=number, tag=tag)


def _wrap(tree: Tree, first: int, last: int, html: str) -> list[Edit]:
    parent = tree.parent_of(first)
    if tree.parent_of(last) is not parent or parent.children.index(last) < parent.children.index(first):
        raise Misfit("what `through` matches must be a later sibling of what `select` matches")
    if is_document_part(tree, first):
        raise Misfit(f"a {tree[first].label} cannot be wrapped")
    made = parse_in_place(tree, first, html.strip())
    if len(made.nodes) != 2 or not (wrapper := made[made[DOCUMENT].children[0]]).is_element:
        raise Misfit("`wrap` must be one empty element")
    number, inside = tree.next_number, parent.children[parent.children.index(first) : parent.children.index(last) + 1]
    return [
        Create(node=number, tag=wrapper.tag, namespace=wrapper.namespace, attributes=dict(wrapper.attributes)),
        Move(node=number, parent=parent.number, before=first),
        *(Move(node=child, parent=number) for child in inside),
    ]


def _declarations(rules: list[FoundRule], styles: SetStyles) -> Iterator[Edit]:
    """A property is set in each rule that declares it. If none does, it is added to the last."""
    if not rules:
        where = f"inside {quoted(styles.at)}" if styles.at else "outside conditions"
        raise Misfit(f"no rule {where} has the selector list {quoted(styles.css)}")
    for written, text in styles.set.items():
        name = written if written.startswith("--") else written.lower()
        value, marked = IMPORTANT.subn("", text.strip()) if text is not None else (None, 0)
        # A value with a semicolon or an open bracket would add a declaration, or swallow the next.
        if value is not None and [one.value for one in declarations(f"{name}: {value}; z: 0")] != [value, "0"]:
            raise Misfit(f"{quoted(value)} is not one value for {name}")
        declaring = [rule for rule in rules if written in rule.declared]
        if value is None and not declaring:
            raise Misfit(f"no rule for {quoted(styles.css)} declares {name}")
        for rule in declaring or rules[-1:]:
            old, important = rule.declared.get(written, (None, False))
            yield SetDeclaration(rule=rule.place, name=name, value=value, important=important or bool(marked), old=old)
