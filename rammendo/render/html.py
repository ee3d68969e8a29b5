"""Draws an outline, or any other template, as one self-contained page. Each template extends base.html."""

import base64
import hashlib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from rammendo import __version__
from rammendo.render.console import printable
from rammendo.render.outline import Outline, spans_of
from rammendo.render.words import counted, dollars


def as_html(outline: Outline) -> Iterator[bytes]:
    template = environment_for().get_template("outline.html")
    return render_page(template, style=asset(__package__, "outline.css"), outline=outline)


def environment_for(*packages: str) -> Environment:
    """It finds the templates of these packages, and the shared ones."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, __package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,}".format, counted=counted, dollars=dollars, spans=spans_of)
    return environment


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def asset(package: str, name: str) -> str:
    return (files(package) / "assets" / name).read_text(encoding="utf-8")


def render_page(template: Template, style: str, script: str = "", **context: Any) -> Iterator[bytes]:
    """Streams the page. `style` follows the shared style sheet, and `script` is the only one that may run."""
    pieces = template.generate(
        style=Markup(f"{asset(__package__, 'base.css')}\n{style}"),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
        **context,
    )
    return (piece.encode() for piece in pieces)
