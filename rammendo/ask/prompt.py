"""The prompt file: a system part, a line `--- user ---`, and a user part with {{variables}}."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from rammendo.ask.brief import Brief
from rammendo.ask.element_question import ElementQuestion
from rammendo.ask.wording import context, fenced, inert, measurements, one_line
from rammendo.model.records import Finding
from rammendo.model.settings import PromptInfo, Scope
from rammendo.util.errors import UsageError, suggestion
from rammendo.util.text_files import read_text

DIVIDER = re.compile(r"^--- *user *---[ \t]*$", re.MULTILINE)
VARIABLE = re.compile(r"\{\{\s*([\w.-]+)\s*\}\}")
PACKAGE = Path(__file__).parent.parent


def _language(finding: Finding) -> str:
    return one_line(finding.surroundings.lang)[:40] or "not declared"


VARIABLES: dict[str, Callable[[ElementQuestion], str]] = {
    "rule": lambda one: one.finding.rule,
    "help": lambda one: one.finding.help,
    "help_url": lambda one: one.finding.help_url,
    "impact": lambda one: one.finding.impact or "unknown",
    "measurements": lambda one: measurements(one.finding),
    "element": lambda one: fenced(one.finding.html),
    "html": lambda one: one.finding.html,
    "context": lambda one: context(one.finding),
    "styles": lambda one: one.styles,
    "page": lambda one: one.page,
    "language": lambda one: _language(one.finding),
    "page_title": lambda one: one_line(one.finding.surroundings.page_title),
    "url": lambda one: one.finding.url,
}
CAUSE_VARIABLES: dict[str, Callable[[Brief], str]] = {
    "rules": lambda brief: brief.rules,
    "title": lambda brief: one_line(brief.cause.title),
    "reach": lambda brief: brief.reach,
    "impact": lambda brief: brief.cause.impact or "unknown",
    "language": lambda brief: _language(brief.first),
    "url": lambda brief: brief.first.url,
    "evidence": lambda brief: inert(brief.evidence),
    "measurements": lambda brief: brief.measurements,
    "sources": lambda brief: inert(brief.sources),
    "styles": lambda brief: inert(brief.styles),
    "uses": lambda brief: inert(brief.uses),
    "outline": lambda brief: inert(brief.outline),
    "elements": lambda brief: inert(brief.elements),
}
# By scope: the built-in prompt, and the variables of which a prompt must use one.
BUILT_IN = {"element": "fix.md", "cause": "cause.md"}
SHOWS_THE_SUBJECT = {"element": ("element", "html"), "cause": ("evidence", "elements", "sources")}


@dataclass(frozen=True)
class Prompt:
    name: str
    text: str
    scope: Scope = "element"

    def __post_init__(self) -> None:
        used, known = VARIABLE.findall(self.text), self._variables
        for name in used:
            if name not in known:
                hint = suggestion(name, known) or f" With --scope {self.scope} it can use: {', '.join(known)}."
                raise UsageError(f"The prompt {self.name} uses the unknown variable {{{{{name}}}}}.{hint}")
        if len(DIVIDER.findall(self.text)) > 1:
            raise UsageError(f"The prompt {self.name} has more than one `--- user ---` line.")
        if set(used).isdisjoint(needed := SHOWS_THE_SUBJECT[self.scope]):
            raise UsageError(f"The prompt {self.name} never shows the {self.scope}. Add {{{{{needed[0]}}}}}.")

    @classmethod
    def load(cls, path: Path | None, scope: str | None = None) -> "Prompt":
        chosen: Scope = "cause" if scope == "cause" else "element"
        if path is None:
            # In a wheel, prompts/ is inside the package; in a checkout, beside it.
            places = (folder / "prompts" / BUILT_IN[chosen] for folder in (PACKAGE, PACKAGE.parent))
            path = next(place for place in places if place.is_file())
        return cls(path.name, read_text(path), chosen)

    @property
    def info(self) -> PromptInfo:
        return PromptInfo(name=self.name, sha256=hashlib.sha256(self.text.encode()).hexdigest())

    @property
    def _variables(self) -> dict[str, Callable[[Any], str]]:
        return CAUSE_VARIABLES if self.scope == "cause" else VARIABLES

    @cached_property
    def _parts(self) -> tuple[str, str]:
        *system, user = DIVIDER.split(self.text)
        return "".join(system).strip(), user.strip()

    def render(self, subject: ElementQuestion | Brief) -> tuple[str, str]:
        """The system and user texts. Substitution is one pass, so braces in a page stay text."""
        system, user = (VARIABLE.sub(lambda found: self._variables[found[1]](subject), part) for part in self._parts)
        return system, user
