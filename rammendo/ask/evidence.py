"""What a fixer needs to know of the page beyond an element's markup, as plain text. Whatever is left out is counted."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial

from rammendo.ask.pages import Located, StoredFrame
from rammendo.ask.worked_out import WorkedOut
from rammendo.checks.rules import rule_of
from rammendo.model.css import with_priority
from rammendo.model.markup import quoted
from rammendo.model.records import StyleSource
from rammendo.model.tree import CONTENT, RAW_TEXT, TEXT, Tree, TreeNode
from rammendo.style.at_fault import at_fault, is_fault
from rammendo.style.cascade import ComputedStyle, Match, StyleState
from rammendo.style.content import role_of
from rammendo.style.elements import is_link
from rammendo.style.naming import label_of
from rammendo.style.paint import paint_of, state_words, states_of
from rammendo.style.values import INLINE, Written

MOST_RULES, MOST_USES, LONGEST_WORDS = 14, 10, 200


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


def written_text(written: Written) -> str:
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
            lines.setdefault(written_text(written), "" if state == rest else f"  /* {state_words(state, rest)} */")
    return tuple(text + when for text, when in lines.items())


def _decorations(matches: Iterable[Match]) -> Iterator[str]:
    for match in matches:
        for one in match.rule.declarations:
            if one.name.startswith("text-decoration"):
                yield rule_text(match.rule.conditions, match.rule.resolved, one.name, one.value, one.important)


def is_about_styles(rule: str) -> bool:
    return rule_of(rule).cause in ("colour", "link_style") or is_fault(rule_of(rule).cause)


def style_rules(located: Iterable[Located]) -> str:
    """The declarations that decide how the elements look: those that win at rest, then those of other states."""
    lines: list[str] = []
    for one in (one for one in located if is_about_styles(one.finding.rule)):
        if is_fault(cause := rule_of(one.finding.rule).cause):
            lines += map(written_text, at_fault(one.survey.faults, one.finding, cause))
            if cause != "ink":
                continue
        lines += _colour_rules(one.survey.paints.style(one.finding.node), one.survey.paints.rest)
        if cause == "link_style":
            lines += _decorations(one.survey.layout.style(one.finding.node).matches)
    # A line that ends in a comment is about another state, or is not from a sheet.
    plain_first = sorted(dict.fromkeys(lines), key=lambda line: line.endswith("*/"))
    return listing(plain_first, MOST_RULES, "declarations")


def other_uses(sources: Sequence[StyleSource], frames: Sequence[StoredFrame], worked_out: WorkedOut) -> str:
    """Each pair of colours that the declarations take part in, on any of these pages and in any state."""
    wanted = sorted({(source.selector, source.property) for source in sources})
    pairs: dict[str, tuple[float, str]] = {}
    for frame in frames:
        inputs = ("uses", frame.page, frame.index, wanted)
        for pair, (ratio, line) in worked_out.get(inputs, partial(_uses_in, frame, set(wanted))).items():
            pairs.setdefault(pair, (ratio, line))
    # The extremes come first, since those are the ones that a new colour can break.
    lines = [line for _, line in sorted(pairs.values(), key=lambda use: use[0])]
    return listing([*lines[:1], *reversed(lines[1:])], MOST_USES, "pairs")


def _uses_in(frame: StoredFrame, declarations: set[tuple[str, str]]) -> dict[str, tuple[float, str]]:
    """By pair of colours, its ratio and a line with its first example."""
    survey, pairs = frame.survey, dict[str, tuple[float, str]]()
    for use in survey.uses:
        values = [use.paint.ink, *(value for layer in use.paint.layers for value in layer)]
        parts = (part.written for value in values if value for part in value.chain())
        if any(one.rule and (one.rule.selector, one.name) in declarations for one in parts):
            (text, ground), ratio, rest = use.paint.seen()[0], use.paint.ratio(), survey.paints.rest
            behind = "a picture" if use.paint.over_picture else f"{ground.hex}, {ratio:.2f}:1"
            when = "" if use.state == rest else f" ({state_words(use.state, rest)})"
            line = f"{text.hex} on {behind}, as {label_of(survey.tree[use.node])}{when}"
            pairs.setdefault(f"{text.hex} {ground.hex} {use.paint.over_picture}", (ratio, line))
    return pairs


def state_colours(place: Located) -> str:
    """Each pair of colours that the text is drawn in, with the first state to give it. Empty if it has only one."""
    style, rest = place.survey.paints.style(place.finding.node), place.survey.paints.rest
    pairs: dict[str, str] = {}
    for state in states_of(style, rest):
        paint = paint_of(style, state)
        text, ground = paint.seen()[0]
        pair = (
            f"{text.hex} on a picture" if paint.over_picture else f"{text.hex} on {ground.hex}, {paint.ratio():.2f}:1"
        )
        pairs.setdefault(pair, state_words(state, rest))
    return listing((f"{state}: {pair}" for pair, state in pairs.items()), MOST_USES, "states") if len(pairs) > 1 else ""


def words_for(place: Located) -> Iterator[str]:
    """What already names the element, or names the control or figure that holds it. A new name must not repeat it."""
    tree, node = place.survey.tree, place.node
    holder = next((one for one in tree.ancestors(node.number) if _is_named_as_a_whole(one)), None)
    if holder:
        words = _words_of(tree, holder)
        yield (
            f"The <{holder.tag}> around it says {quoted(words, LONGEST_WORDS)}"
            if words
            else f"The <{holder.tag}> around it has no words"
        )
    link = next((one for one in (node, holder) if one and is_link(one)), None)
    address = link.attributes.get("href", "") if link else ""
    if link is holder and address:
        yield f"That link leads to {quoted(address, LONGEST_WORDS)}"
    if address.strip("#") and not address.lower().startswith("javascript:"):
        twins = (one for one in tree.elements() if is_link(one) and one.attributes.get("href") == address)
        said = dict.fromkeys(filter(None, (_words_of(tree, one) for one in twins if one is not link)))
        yield from (f"Another link to the same address says {quoted(words, 80)}" for words in list(said)[:3])


def _is_named_as_a_whole(node: TreeNode) -> bool:
    return is_link(node) or node.tag in ("button", "figure", "label", "summary") or role_of(node) in ("link", "button")


def _words_of(tree: Tree, node: TreeNode) -> str:
    pieces = (
        one.data if one.tag == TEXT else one.attributes.get("alt", "")
        for one in tree.walk(node.number, (CONTENT, *RAW_TEXT))
    )
    inside = " ".join(" ".join(pieces).split())
    return node.attributes.get("aria-label") or inside or node.attributes.get("title", "")


def under_headings(parts: Mapping[str, str]) -> str:
    """Without the parts that are empty."""
    return "\n\n".join(f"{heading}:\n{text}" if heading else text for heading, text in parts.items() if text)
