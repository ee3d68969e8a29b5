"""Puts what the scan found into words for a prompt."""

import re

import orjson

from rammendo.model.records import Finding

LONGEST_DATA = 500
# What axe keeps in a check for its own use. It measures nothing.
WORKING_DATA = ("messageKey", "isIframe")


def fenced(html: str) -> str:
    """A fence longer than any run of backticks in the markup, so the page cannot close it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", html))])
    return f"{fence}html\n{html}\n{fence}"


def inert(text: str) -> str:
    """Page text cannot close the tags that the prompts put around it."""
    return re.sub(r"</(?=context|cause|styles|page)", r"<\\/", text, flags=re.IGNORECASE)


def one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def measurements(finding: Finding, brief: bool = False) -> str:
    """With `brief`, only axe's sentences."""
    lines = []
    for check in finding.checks:
        lines.append(f"- {one_line(check.message)}")
        if brief:
            continue
        measured = (
            {k: v for k, v in check.data.items() if v is not None and k not in WORKING_DATA}
            if isinstance(check.data, dict)
            else check.data
        )
        if measured and len(data := orjson.dumps(measured).decode()) <= LONGEST_DATA:
            lines.append(f"  Measured: {data}")
        if check.related:
            lines.append(f"  Related elements: {one_line(', '.join(check.related))}")
    return "\n".join(lines) or "- (no details)"


def context(finding: Finding) -> str:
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
    return "\n".join(f"{name}: {one_line(value)}" for name, value in facts.items() if value) or "(nothing nearby)"
