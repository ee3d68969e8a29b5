"""Renders the interactive report's template, with its style sheets and scripts."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import orjson
from jinja2 import Environment
from markupsafe import Markup

from rammendo.render import html
from rammendo.report.rate_words import percent, span

MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def inert_json(value: object) -> Markup:
    """JSON for a <script> element, in which nothing can close the element or open a comment."""
    return Markup(orjson.dumps(value).decode().replace("<", "\\u003c"))


@cache
def _environment() -> Environment:
    environment = html.environment_for(__package__)
    environment.filters.update(inert_json=inert_json, percent=percent, span=span)
    return environment


def _joined(names: Sequence[str]) -> str:
    return "\n".join(html.asset(__package__, name) for name in names)


def render_page(template: str, styles: Sequence[str], scripts: Sequence[str], **context: Any) -> Iterator[bytes]:
    """`styles` and `scripts` name files in assets/. The scripts are modules, which are joined in that order."""
    script = MODULE_SYNTAX.sub("", _joined(scripts))
    return html.render_page(_environment().get_template(template), _joined(styles), script, **context)
