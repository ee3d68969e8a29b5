"""The declarations behind a finding of our own rules: what takes a focus ring, draws an edge or holds a box."""

import re
from collections.abc import Iterator
from typing import Any, Literal, TypeGuard, get_args

from rammendo.model.records import Finding
from rammendo.style.cascade import Cascade, StyleState
from rammendo.style.switches import FOCUS
from rammendo.style.values import Written

Fault = Literal["focus_ring", "field_edge", "box", "ink"]
# The rules that can bear on any of them.
AT_FAULT = re.compile(r"outline|border|background|height|width|white-space|overflow|font|color", re.IGNORECASE)
FOCUSED = frozenset({FOCUS})
NO_OUTLINE = re.compile(r"\b(none|0|0px|transparent)\b")
NO_LIMIT = ("auto", "none", "initial", "inherit", "unset", "100%", "0", "normal")
EDGES = ("border-color", "border", "border-bottom-color", "border-bottom", "background-color")


def is_fault(cause: str) -> TypeGuard[Fault]:
    """Whether a rule's cause, as the table names it, is looked for here."""
    return cause in get_args(Fault)


def data_of(finding: Finding) -> dict[str, Any]:
    return finding.checks[0].data or {}


def at_fault(cascade: Cascade, finding: Finding, fault: Fault) -> list[Written]:
    """The page's own declarations, the likeliest first. `cascade` must hold the rules of AT_FAULT."""
    data, style = data_of(finding), cascade.style(finding.node)
    state = StyleState(cascade.rest.screen._replace(width=data.get("width") or cascade.rest.screen.width))
    if fault == "ink":
        found = [value.written for value in [style.value("color", state)] if value]
    elif fault == "focus_ring":
        declared = {} if data else style.declared(state._replace(on=FOCUSED))
        lines = (declared.get(name) for name in ("outline", "outline-style", "outline-width", "outline-color"))
        found = [one for one in lines if one and NO_OUTLINE.search(one.declaration.value)]
    else:
        declared = style.declared(state)
        names = EDGES if fault == "field_edge" else _holding(data)
        found = [declared[name] for name in names if name in declared]
        found = [one for one in found if one.declaration.value.strip().lower() not in NO_LIMIT]
    return [one for one in found if one.slot]


def _holding(data: dict[str, Any]) -> Iterator[str]:
    """The properties that can keep a box, or its letters, from growing."""
    if "fontSize" in data:
        yield "font-size"
    elif data.get("side") in ("top", "bottom"):
        yield from ("max-height", "height", "line-height")
    else:
        yield from ("min-width", "white-space", "width")
