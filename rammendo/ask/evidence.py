"""What a fixer needs to know of the page beyond an element's markup, as plain text. Whatever is left out is counted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from rammendo.ask.pages import Located
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of
from rammendo.model.css import with_priority
from rammendo.model.markup import quoted
from rammendo.model.records import StyleSource
from rammendo.model.tree import TreeNode
from rammendo.style.cascade import ComputedStyle, Match, StyleState
from rammendo.style.content import body_of, headings, is_announced, landmark_of
from rammendo.style.naming import label_of
from rammendo.style.paint import paint_of, state_words, states_of
from rammendo.style.survey import Survey
from rammendo.style.values import INLINE, Written

MOST_RULES, MOST_USES, MOST_HEADINGS, MOST_BLOCKS = 14, 10, 60, 45


def listing(lines: Iterable[str], most: int, what: str) -> str:
    distinct = list(dict.fromkeys(lines))
    shown = distinct[:most]
    if len(distinct) > most:
        shown.append(f"({len(distinct) - most:,} more {what} are left out)")
    return "\n".join(shown)


def rule_text(at: Sequence[str], selector: str, name: str, value: str, important: bool) -> str:
    text = f"{selector} {{ {name}: {with_priority(value[:200], important)} }}"
    for condition in reversed(at):
        text = f"{condition} {{ {text} }}"
    return text


def source_text(source: StyleSource) -> str:
    text = rule_text(source.at, source.selector, source.property, source.value, source.important)
    original = source.original
    built = f", built from {original.variable or 'a value'} in {original.file}" if original else ""
    sheet = (source.sheet or "").partition("?")[0].rpartition("/")[2] or "a <style>"
    return f"{text}  /* in {'its style attribute' if source.inline else sheet}{built} */"


def _written_text(written: Written) -> str:
    one, rule = written.declaration, written.rule
    if rule is None:
        where = "its style attribute" if written.slot and written.slot.at == INLINE else "the browser's default"
        return f"{one.name}: {with_priority(one.value[:200], one.important)}  /* {where} */"
    return rule_text(rule.conditions, rule.resolved, one.name, one.value, one.important)


@lru_cache(maxsize=2000)
def _colour_rules(style: ComputedStyle, rest: StyleState) -> tuple[str, ...]:
    lines: dict[str, str] = {}
    for state in states_of(style, rest):
        paint = paint_of(style, state)
        values = [paint.ink, *(value for layer in paint.layers for value in layer)]
        for written in (part.written for value in values if value for part in value.chain()):
            lines.setdefault(_written_text(written), "" if state == rest else f"  /* {state_words(state, rest)} */")
    return tuple(text + when for text, when in lines.items())


def _decorations(matches: Iterable[Match]) -> Iterator[str]:
    for match in matches:
        for one in match.rule.declarations:
            if one.name.startswith("text-decoration"):
                yield rule_text(match.rule.conditions, match.rule.resolved, one.name, one.value, one.important)


def is_about_styles(rule: str) -> bool:
    return rule_of(rule).cause in ("colour", "link_style")


def style_rules(located: Iterable[Located]) -> str:
    """The declarations that decide how the texts look: those that win at rest, then those of other states."""
    lines: list[str] = []
    for one in (one for one in located if is_about_styles(one.finding.rule)):
        lines += _colour_rules(one.survey.paints.style(one.finding.node), one.survey.paints.rest)
        if rule_of(one.finding.rule).cause == "link_style":
            lines += _decorations(one.survey.layout.style(one.finding.node).matches)
    # A line that ends in a comment is about another state, or is not from a sheet.
    plain_first = sorted(dict.fromkeys(lines), key=lambda line: line.endswith("*/"))
    return listing(plain_first, MOST_RULES, "declarations")


def other_uses(sources: Sequence[StyleSource], surveys: Sequence[Survey]) -> str:
    """Each pair of colours that the declarations take part in, on any of these pages and in any state."""
    wanted = {(source.selector, source.property) for source in sources}
    pairs: dict[tuple[str, str, bool], tuple[float, str]] = {}
    for use in (use for survey in surveys for use in survey.uses):
        values = [use.paint.ink, *(value for layer in use.paint.layers for value in layer)]
        parts = (part.written for value in values if value for part in value.chain())
        if any(one.rule and (one.rule.selector, one.name) in wanted for one in parts):
            text, ground = use.paint.seen()[0]
            node, rest = use.survey.tree[use.node], use.survey.paints.rest
            example = label_of(node) + ("" if use.state == rest else f" ({state_words(use.state, rest)})")
            pairs.setdefault((text.hex, ground.hex, use.paint.over_picture), (use.paint.ratio(), example))
    # The extremes come first, since those are the ones that a new colour can break.
    ranked = sorted(pairs.items(), key=lambda pair: pair[1][0])
    ordered = [*ranked[:1], *reversed(ranked[1:])]
    lines = (
        f"{text} on a picture, as {example}" if pictured else f"{text} on {ground}, {ratio:.2f}:1, as {example}"
        for (text, ground, pictured), (ratio, example) in ordered
    )
    return listing(lines, MOST_USES, "pairs")


def heading_outline(located: Sequence[Located]) -> str:
    survey, failing = located[0].survey, {one.finding.node for one in located if one.survey is located[0].survey}
    lines = (
        f"{'FAILS ' if one.node.number in failing else ''}level {one.level} {quoted(one.text, 50)}: "
        + survey.document.namer.selector(one.node.number)
        for one in headings(survey.layout)
    )
    return listing(lines, MOST_HEADINGS, "headings") or "(the page has no headings)"


def body_outline(located: Sequence[Located]) -> str:
    """The page's landmarks, and the blocks that lead to content outside them."""
    survey = located[0].survey
    tree, on_page = survey.tree, [one for one in located if one.survey is survey]
    own = [one.node for one in on_page if has_trait(one.finding.rule, Trait.BLAMES_OUTERMOST)]
    strays = Counter(above.number for node in own for above in (node, *tree.ancestors(node.number)))
    landmarks = [node for node in tree.elements() if landmark_of(tree, node)]
    holds_landmark = {above.number for node in landmarks for above in tree.ancestors(node.number)}

    def lines(parent: TreeNode, depth: int) -> Iterator[str]:
        for node in (tree[child] for child in parent.children if tree[child].is_element):
            if is_announced(survey.layout, node):
                role, count = landmark_of(tree, node), strays[node.number]
                facts = [f"{role} landmark"] if role else []
                if count:
                    facts.append(f"holds {count} of the findings")
                selector = survey.document.namer.selector(node.number)
                facts.append(quoted(tree.text(node.number), 40))
                yield f"{'  ' * depth}<{node.tag}> {selector}: {', '.join(facts)}"
                if not role and (node.number in holds_landmark or (count and depth == 0)):
                    yield from lines(node, depth + 1)

    body = body_of(tree)
    return listing(lines(body, 0), MOST_BLOCKS, "blocks") if body else ""


def children_outline(place: Located, parent: TreeNode) -> str:
    tree, namer = place.survey.tree, place.survey.document.namer
    children = [tree[child] for child in parent.children if tree[child].is_element]
    odd = [child for child in children if child.tag != "li" or "role" in child.attributes]
    roles = Counter(
        one.attributes["role"] for c in children for one in tree.elements(c.number) if "role" in one.attributes
    )
    inside = ", ".join(f"{count} {role}" for role, count in roles.items()) or "none"
    lines = [
        f"{len(children) - len(odd)} plain <li>; roles inside: {inside}",
        *(f"<{child.tag}> {namer.selector(child.number)}: {quoted(tree.text(child.number), 40)}" for child in odd),
    ]
    return listing(lines, MOST_BLOCKS, "children")
