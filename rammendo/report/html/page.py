"""Renders a template into one self-contained page. Every HTML report extends templates/base.html."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import orjson
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rammendo import __version__
from rammendo.report.cautions import counted
from rammendo.report.console import dollars, printable
from rammendo.report.rate_words import percent, span

MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def inert_json(value: object) -> Markup:
    """JSON for a <script> element, in which nothing can close the element or open a comment."""
    return Markup(orjson.dumps(value).decode().replace("<", "\\u003c"))


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,}".format, counted=counted, dollars=dollars, inert_json=inert_json)
    environment.filters.update(percent=percent, span=span)
    return environment


def _joined(names: Sequence[str]) -> str:
    return "\n".join((files(__package__) / "assets" / name).read_text(encoding="utf-8") for name in names)


def render_page(
    template: str, styles: Sequence[str] = (), scripts: Sequence[str] = (), **context: Any
) -> Iterator[bytes]:
    """Streams the page. `styles` and `scripts` name files in assets/; the scripts are modules, joined in that order."""
    script = MODULE_SYNTAX.sub("", _joined(scripts))
    page = _environment().get_template(template)
    pieces = page.generate(
        style=Markup(_joined(["base.css", *styles])),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
        **context,
    )
    return (piece.encode() for piece in pieces)
