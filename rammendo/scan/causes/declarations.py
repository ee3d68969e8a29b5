"""The causes of our own rules' findings that a style sheet makes. One `outline: none` is one cause."""

from rammendo.model.records import Finding
from rammendo.model.values import CauseKind
from rammendo.scan.causes.elements import trace_component
from rammendo.scan.causes.trace import Trace
from rammendo.scan.identity import stable_url
from rammendo.style.at_fault import Fault, at_fault, data_of
from rammendo.style.survey import Survey
from rammendo.style.values import INLINE

TITLES = {
    "focus_ring": "the focus ring that {} takes away",
    "field_edge": "the faint edge of {}",
    "box": "the size that {} fixes",
    "ink": "the faint text colour of {}",
}


def trace_declaration(frame: Survey, finding: Finding, fault: Fault) -> Trace:
    written = next(iter(at_fault(frame.faults, finding, fault)), None)
    if not (written and written.slot and written.slot.at != INLINE):
        return trace_component(frame, finding)
    slot, url = written.slot, written.sheet and written.sheet.url
    text = f"{slot.selector[:60]} {{ {slot.name}: {written.declaration.value[:40]} }}"
    # One colour may be too light for one ground and too dark for another.
    is_lighter = data_of(finding).get("isLighter")
    name = (fault, url and stable_url(url), *slot, is_lighter)
    return Trace(CauseKind.DECLARATION, TITLES[fault].format(text), (url, *name), name, written=written)
