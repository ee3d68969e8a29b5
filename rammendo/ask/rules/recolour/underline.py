"""Underlines links in running text, so that their colour need not set them apart."""

from collections.abc import Iterator, Sequence

from rammendo.ask.rules.recolour.restyle import NewRule, Restyle
from rammendo.ask.rules.recolour.trying import ROUNDING
from rammendo.model.colour import contrast
from rammendo.model.css import with_priority
from rammendo.model.tree import TreeNode
from rammendo.style.cascade import Cascade, StyleState
from rammendo.style.content import prose_link_selector
from rammendo.style.paint import paint_at_rest, paint_of
from rammendo.style.survey import Survey
from rammendo.style.switches import FOCUS, HOVER
from rammendo.style.values import UNCHANGED, Overrides

# What WCAG asks between a link and the text around it, if nothing else marks the link.
DISTINCT = 3


def underline(survey: Survey, link: TreeNode) -> tuple[NewRule, ...]:
    selector, rest = prose_link_selector(survey.tree, link), survey.layout.rest
    rule = NewRule(selector, "text-decoration", "underline")
    with_rule = survey.layout.with_added(Restyle(added=(rule,)).sheets)
    needs_priority = "underline" not in with_rule.keyword(link.number, "text-decoration-line")
    if needs_priority:
        rule = NewRule(selector, "text-decoration", "underline !important")
    rules, style = [rule], survey.paints.style(link.number)
    for action in (HOVER, FOCUS):
        state = StyleState(rest.screen, frozenset([action]))
        underlined = "underline" in survey.layout.style(link.number).keyword("text-decoration-line", state)
        if underlined and paint_of(style, state).seen() == paint_of(style, rest).seen():
            # The underline was all that showed this state.
            thicker = with_priority("0.15em", needs_priority)
            rules.append(NewRule(selector + action.name, "text-decoration-thickness", thicker))
    return tuple(rules)


def needed_underlines(plan: Restyle, surveys: Sequence[Survey]) -> Iterator[NewRule]:
    """For the links that the plan brings closer in colour to the text around them."""

    def apart(cascade: Cascade, nodes: tuple[TreeNode, TreeNode], overrides: Overrides) -> float:
        one, other = (paint_at_rest(cascade, node.number).seen(overrides)[0][0] for node in nodes)
        return contrast(one, other)

    done = set()
    for survey in surveys:
        after = survey.paints.with_added(plan.sheets)
        for pair in survey.plain_links:
            was, now = apart(survey.paints, pair, UNCHANGED), apart(after, pair, plan.overrides)
            # axe passes over a link that has the very colour of its text, and fails it once the two differ.
            starts_to_differ = was == 1 and now > 1
            is_closer = now < was - ROUNDING
            if (
                now < DISTINCT
                and (is_closer or starts_to_differ)
                and (selector := prose_link_selector(survey.tree, pair[0])) not in done
            ):
                done.add(selector)
                yield from underline(survey, pair[0])
