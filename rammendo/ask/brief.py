"""All that a fixer is told about one cause."""

import re
from functools import cached_property

from rammendo.ask import evidence, outlines
from rammendo.ask.pages import Located, RunPages, distinct_elements
from rammendo.ask.wording import fenced, measurements, one_line
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.model import markup
from rammendo.model.records import Cause, Finding
from rammendo.model.records.findings import AXE
from rammendo.model.values import CauseKind

# Each instance of a component needs an edit of its own. For other causes the elements are only examples.
MOST_INSTANCES, MOST_EXAMPLES = 40, 3
INSTANCE_CHARS, EXAMPLE_CHARS = 500, 250
ONE_BY_ONE = (CauseKind.COMPONENT, CauseKind.COLOUR_PAIR)


class Brief:
    def __init__(self, cause: Cause, pages: RunPages) -> None:
        self.cause, self._pages = cause, pages

    @cached_property
    def first(self) -> Finding:
        return self._pages.finding(self.cause.finding_ids[0])

    @cached_property
    def _located(self) -> list[Located]:
        return self._pages.located(self.cause)

    @cached_property
    def _findings(self) -> list[Finding]:
        return [one.finding for one in self._located] or [self.first]

    @property
    def reach(self) -> str:
        return f"findings: {len(self.cause.finding_ids):,}, pages: {len(self.cause.pages):,}"

    @property
    def rules(self) -> str:
        helps = {finding.rule: finding.help for finding in self._findings}
        return "; ".join(f"{rule} ({helps[rule]})" if rule in helps else rule for rule in self.cause.rules)

    @property
    def measurements(self) -> str:
        """Each distinct message once. Font sizes are left out, since the message also gives the ratio needed."""
        texts = (measurements(finding, brief=True) for finding in self._findings)
        lines = (
            re.sub(r", font size: [^(]*\([^)]*\), font weight: \w+\)", ")", line)
            for text in texts
            for line in text.split("\n")
        )
        return evidence.listing(lines, 8, "lines")

    @property
    def sources(self) -> str:
        written = map(evidence.source_text, self.cause.declarations)
        elements = (
            f"{one.start_tag} at {one.selector}" + (f", through {one.through}" if one.through else "")
            for one in self.cause.elements
            if self.cause.kind not in ONE_BY_ONE
        )
        return evidence.listing([*written, *elements], evidence.MOST_RULES, "places")

    @property
    def styles(self) -> str:
        return evidence.style_rules(self._located)

    @property
    def uses(self) -> str:
        if self.cause.kind not in (CauseKind.TEXT_COLOUR, CauseKind.BACKGROUND_COLOUR, CauseKind.OPACITY):
            return ""
        known = self._pages.uses
        if self.cause.id not in known:  # in element scope, each of the cause's findings asks
            frames = self._pages.frames_reached(self.cause, self._located)
            known[self.cause.id] = evidence.other_uses(self.cause.declarations, frames, self._pages.worked_out)
        return known[self.cause.id]

    @property
    def outline(self) -> str:
        if not self._located:
            return ""
        if self.cause.kind is CauseKind.PARENT:
            parents = self._located[0].find(self.cause.elements[0].selector)
            return "".join(outlines.children_outline(self._located[0], parent) for parent in parents[:1])
        if self.cause.kind is CauseKind.OUTLINE:
            return outlines.heading_outline(self._located)
        about_position = self.cause.kind is CauseKind.WRAPPER or has_trait(self.first.rule, Trait.ABOUT_POSITION)
        return outlines.body_outline(self._located) if about_position else ""

    @property
    def _for_headings(self) -> dict[str, str]:
        if self.cause.kind is not CauseKind.OUTLINE or not self._located:
            return {}
        lacks_first = any(has_trait(rule, Trait.UNNAMED_PAGE) for rule in self.cause.rules)
        return {
            "How the headings are styled": outlines.heading_styles(self._located),
            "The page's body": outlines.body_outline(self._located) if lacks_first else "",
        }

    @property
    def shown(self) -> list[Located]:
        """The elements that the fixer must deal with one by one."""
        return distinct_elements(self._located)[:MOST_INSTANCES] if self.cause.kind in ONE_BY_ONE else []

    @property
    def elements(self) -> str:
        one_by_one = self.cause.kind in ONE_BY_ONE
        most, cap = (MOST_INSTANCES, INSTANCE_CHARS) if one_by_one else (MOST_EXAMPLES, EXAMPLE_CHARS)
        if not self._located:
            return f"At {self.first.target[-1]}\n{fenced(markup.shorten(self.first.html, cap).html)}"
        distinct = distinct_elements(self._located)
        shown = [self._element(one, cap, one_by_one) for one in distinct[:most]]
        if len(distinct) > most:
            shown.append(f"({len(distinct) - most:,} more elements are left out)")
        return "\n".join(shown)

    @staticmethod
    def _element(one: Located, cap: int, with_context: bool) -> str:
        around = one.finding.surroundings
        # The count of omitted characters must come from the whole markup, and the finding's may be shortened.
        whole = one.finding.html if len(one.finding.html) == one.finding.html_length else None
        html = markup.shorten(whole or one.survey.tree.html(one.finding.node), cap).html
        nearby = {"Text before": around.text_before[-60:], "Text after": around.text_after[:60]} if with_context else {}
        lines = [f"{name}: {one_line(text)}" for name, text in nearby.items() if text]
        if has_trait(one.finding.rule, Trait.NEEDS_WORDS):
            lines += evidence.words_for(one)
        return "\n".join([f"At {one.selector}", *lines, fenced(html)])

    @property
    def evidence(self) -> str:
        """Those of the parts above that this kind of cause has, under headings."""
        outline = {CauseKind.PARENT: "Its children", CauseKind.OUTLINE: "The page's headings"}
        parts = {
            "What axe found" if self.first.checker == AXE else "What was done, and what happened": self.measurements,
            "Traced to": self.sources,
            "The rules that apply, in every state": self.styles,
            "Where these declarations are used, passing text too": self.uses,
            outline.get(self.cause.kind, "The page's body"): self.outline,
            **self._for_headings,
            "The elements" if self.cause.kind in ONE_BY_ONE else "Examples": self.elements,
        }
        return evidence.under_headings(parts)
