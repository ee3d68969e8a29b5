"""What a fixer is told about one element beyond its markup: all that the judge will hold the answer to."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from rammendo.ask import evidence, outlines
from rammendo.ask.brief import Brief
from rammendo.ask.pages import Located, RunPages
from rammendo.ask.wording import inert
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of
from rammendo.model.records import Finding
from rammendo.model.records.findings import RAMMENDO


@dataclass(frozen=True)
class ElementQuestion:
    finding: Finding
    pages: RunPages

    @cached_property
    def _place(self) -> Located:
        return self.pages.locate(self.finding)

    @cached_property
    def styles(self) -> str:
        """With its tags and the blank line before it, or empty for a rule that is not about styles."""
        if not evidence.is_about_styles(self.finding.rule) or self.finding.node < 0:
            return ""
        cause = self.pages.cause_of(self.finding)
        is_text = rule_of(self.finding.rule).cause in ("colour", "link_style", "ink")
        in_states = self._once("states", lambda: evidence.state_colours(self._place)) if is_text else ""
        parts = {
            "": self._once("rules", lambda: evidence.style_rules([self._place])),
            "This text in each state that will be tried": in_states,
            "Where these declarations are used, passing text too": Brief(cause, self.pages).uses if cause else "",
        }
        return _tagged("styles", evidence.under_headings(parts))

    @cached_property
    def page(self) -> str:
        """With its tags and the blank line before it, or empty where the element and its context are enough."""
        if self.finding.node < 0:
            return ""
        return _tagged("page", self._once("page", lambda: evidence.under_headings(dict(self._page_parts()))))

    def _once(self, part: str, work_out: Callable[[], str]) -> str:
        """For a part that depends on the finding and its frozen page alone."""
        return self.pages.worked_out.get((part, self._place.frame.page, self.finding.id), work_out)

    @property
    def page_shape(self) -> str:
        """Two pages that differ only in their words ask the same question, unless words are what it asks for."""
        return (
            self.page if has_trait(self.finding.rule, Trait.NEEDS_WORDS) else re.sub(r'".*"|\d+ words', "", self.page)
        )

    def _page_parts(self) -> Iterator[tuple[str, str]]:
        rule = rule_of(self.finding.rule)
        about_position, about_headings = Trait.ABOUT_POSITION in rule.traits, rule.remedy == "headings"
        about_family = rule.cause in ("children", "parent", "parent_role")
        if about_position or about_headings or about_family or rule.checker == RAMMENDO:
            yield "The element's selector", self._place.selector
        if about_position or (about_headings and Trait.UNNAMED_PAGE in rule.traits):
            yield "The page's body", outlines.body_outline([self._place])
        if about_headings or Trait.UNNAMED_PAGE in rule.traits or Trait.FIXED_BY_A_HEADING in rule.traits:
            yield "The page's headings", outlines.heading_outline([self._place])
        if about_headings:
            yield "How the heading is styled", outlines.heading_styles([self._place])
        if about_family:
            tree, node = self._place.survey.tree, self._place.node
            parent = node if rule.cause == "children" else tree.parent_of(node.number)
            if parent.is_element:
                name = self._place.survey.document.namer.selector(parent.number)
                yield f"The children of {name}", outlines.children_outline(self._place, parent)
        if Trait.NEEDS_WORDS in rule.traits:
            yield "Words that the page already has for it", "\n".join(evidence.words_for(self._place))


def _tagged(tag: str, text: str) -> str:
    return f"\n\n<{tag}>\n{inert(text)}\n</{tag}>" if text else ""
