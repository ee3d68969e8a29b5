"""The prompt file: a system part, a line `--- user ---`, and a user part with {{variables}}."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import orjson

from rammendo.model.records import Finding
from rammendo.model.settings import PromptInfo
from rammendo.util.errors import UsageError, suggestion
from rammendo.util.text_files import read_text

DIVIDER = re.compile(r"^--- *user *---[ \t]*$", re.MULTILINE)
VARIABLE = re.compile(r"\{\{\s*([\w.-]+)\s*\}\}")
PACKAGE = Path(__file__).parent.parent
LONGEST_DATA = 500


def fenced(html: str) -> str:
    """A fence longer than any run of backticks in the markup, so the page cannot close it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", html))])
    return f"{fence}html\n{html}\n{fence}"


def _one_line(text: str) -> str:
    return " ".join(text.split()).replace("</context", "<\\/context")


def _measurements(finding: Finding) -> str:
    lines = []
    for check in finding.checks:
        lines.append(f"- {_one_line(check.message)}")
        measured = (
            {k: v for k, v in check.data.items() if v is not None and k != "messageKey"}
            if isinstance(check.data, dict)
            else check.data
        )
        if measured and finding.rule != "region" and len(data := orjson.dumps(measured).decode()) <= LONGEST_DATA:
            lines.append(f"  Measured: {data}")
        if check.related:
            lines.append(f"  Related elements: {_one_line(', '.join(check.related))}")
    return "\n".join(lines) or "- (no details)"


def _context(finding: Finding) -> str:
    around = finding.surroundings
    heading = (
        f"level {around.previous_heading_level} {around.previous_heading}" if around.previous_heading_level else ""
    )
    whole_page = around.parent_tag in ("", "html", "head")
    facts = {
        "Page title": around.page_title if whole_page else "",
        "Inside": " ".join(around.ancestors),
        "Previous heading": heading,
        "Text before": around.text_before,
        "The page begins" if whole_page else "Text after": around.text_after,
        "Frame": "the element is inside an iframe" if finding.in_iframe else "",
    }
    return "\n".join(f"{name}: {_one_line(value)}" for name, value in facts.items() if value) or "(nothing nearby)"


VARIABLES: dict[str, Callable[[Finding], str]] = {
    "rule": lambda finding: finding.rule,
    "help": lambda finding: finding.help,
    "help_url": lambda finding: finding.help_url,
    "impact": lambda finding: finding.impact or "unknown",
    "measurements": _measurements,
    "element": lambda finding: fenced(finding.html),
    "html": lambda finding: finding.html,
    "context": _context,
    "language": lambda finding: _one_line(finding.surroundings.lang)[:40] or "not declared",
    "page_title": lambda finding: _one_line(finding.surroundings.page_title),
    "url": lambda finding: finding.url,
}


@dataclass(frozen=True)
class Prompt:
    name: str
    text: str

    def __post_init__(self) -> None:
        used = VARIABLE.findall(self.text)
        for name in used:
            if name not in VARIABLES:
                hint = suggestion(name, VARIABLES) or f" It can use: {', '.join(VARIABLES)}."
                raise UsageError(f"The prompt {self.name} uses the unknown variable {{{{{name}}}}}.{hint}")
        if len(DIVIDER.findall(self.text)) > 1:
            raise UsageError(f"The prompt {self.name} has more than one `--- user ---` line.")
        if not {"element", "html"} & set(used):
            raise UsageError(f"The prompt {self.name} never shows the element. Add {{{{element}}}}.")

    @classmethod
    def load(cls, path: Path | None) -> "Prompt":
        if path is None:
            # In a wheel, prompts/ is inside the package; in a checkout, beside it.
            path = next(p for p in (PACKAGE / "prompts/fix.md", PACKAGE.parent / "prompts/fix.md") if p.is_file())
        return cls(path.name, read_text(path))

    @property
    def info(self) -> PromptInfo:
        return PromptInfo(name=self.name, sha256=hashlib.sha256(self.text.encode()).hexdigest())

    def render(self, finding: Finding) -> tuple[str, str]:
        """The system and user texts. Substitution is one pass, so braces in a page stay text."""
        *system, user = DIVIDER.split(self.text)

        def fill(part: str) -> str:
            return VARIABLE.sub(lambda variable: VARIABLES[variable[1]](finding), part.strip())

        return fill("".join(system)), fill(user)
