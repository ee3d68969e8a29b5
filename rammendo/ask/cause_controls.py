"""The controls in cause scope: a control's cheat for one element is applied to all the elements of a cause."""

from collections.abc import Sequence

from rammendo.ask.offline import OfflineFixer, edits_reply
from rammendo.ask.tags import ElementText
from rammendo.model.records import Finding
from rammendo.model.reply import Replacement, read_reply


def cheat_on_all(control: OfflineFixer, findings: Sequence[Finding]) -> str:
    reply = read_reply(text := control(findings[0]), findings[0].html)
    if not isinstance(reply, Replacement):
        return text
    before, after = ElementText.read(reply.before), ElementText.read(reply.after)
    if reply.after and (before.tag, before.inner) == (after.tag, after.inner):
        # Removing an attribute that is not there is the one edit that changes nothing.
        changed = after.changes_from(before) or {"data-rammendo-control": None}
        return edits_reply([{"select": _any_of(findings), "set": changed}], reply.explanation)
    # An `html` edit must match exactly one element, so it goes to the first finding of each page.
    firsts = list({finding.url: finding for finding in reversed(findings)}.values())
    return edits_reply([{"select": _any_of(firsts), "html": reply.after}], reply.explanation)


def _any_of(findings: Sequence[Finding]) -> str:
    """A selector list, which on each page matches that page's findings."""
    targets = (finding.target[-1] for finding in findings)
    return ", ".join(dict.fromkeys(target if isinstance(target, str) else target[-1] for target in targets))
