"""Repairs each instance of a component, and joins the edits that are the same."""

from collections.abc import Callable

import orjson

from rammendo.ask.pages import Located, distinct_elements
from rammendo.ask.rules import landmarks, names, sheets
from rammendo.ask.rules.element import repair_for
from rammendo.ask.rules.repair import Decline, Edit, Edited
from rammendo.ask.tags import ElementText
from rammendo.checks.rules import rule_of
from rammendo.model.reply_edits import MOST_EDITS

# The repairs that read the element's page, by the names that the rule table gives them.
PAGE_REPAIRS: dict[str, Callable[[Located], Edited]] = {
    repair.__name__: repair
    for repair in (
        names.name_control,
        names.label_field,
        names.name_by_caption,
        names.name_image,
        names.declare_language,
        landmarks.name_landmark,
        sheets.darken_edge,
        sheets.draw_ring,
        sheets.let_grow,
        sheets.pad_scrolling,
        sheets.shade_or_scrim,
    )
}


def repair_instances(located: list[Located]) -> Edited:
    # Where several ask for a shade in one rule, the first stands, so it must be that of the faintest.
    instances = sorted(distinct_elements(located), key=lambda one: one.finding.contrast_ratio or 0)
    edits: list[Edit] = []
    reasons: dict[str, None] = {}
    declined: list[Decline] = []
    for place in instances:
        name = rule_of(place.finding.rule).page_repair
        try:
            own, reason = PAGE_REPAIRS[name](place) if name else _replacement(place)
        except Decline as decline:
            declined.append(decline)
        else:
            edits += own
            reasons[reason] = None
    if not edits:
        raise declined[0]
    sentences = list(reasons)[:3]
    if declined:
        sentences.append(f"{len(declined)} of the {len(instances)} elements are left as they are: {declined[0]}.")
    return _joined(edits)[:MOST_EDITS], " ".join(sentences)


def _replacement(place: Located) -> Edited:
    """An element's own repair, as edits."""
    finding = place.finding
    before = ElementText.read(finding.html)
    after, reason = repair_for(finding.rule)(before, finding)
    if isinstance(after, str) or after.inner != before.inner:
        return [{"select": place.selector, "html": str(after)}], reason
    changed = after.changes_from(before)
    if after.tag != before.tag:
        # After one edit the selector may no longer match, so a new tag and new attributes go in together.
        edit = {"html": str(after)} if changed else {"tag": after.tag}
        return [{"select": place.selector, **edit}], reason
    if not changed:
        raise Decline("the repair would change nothing")
    return [{"select": place.selector, "set": changed}], reason


def _joined(edits: list[Edit]) -> list[Edit]:
    """Elements that get the same attributes share one edit, and a style rule is edited or added once."""
    alike: dict[bytes, list[Edit]] = {}
    styles: dict[object, Edit] = {}
    for edit in edits:
        if "select" not in edit:
            styles.setdefault(edit.get("addCss") or (edit["css"], edit.get("at"), next(iter(edit["set"]))), edit)
        elif "set" in edit:
            alike.setdefault(orjson.dumps(edit["set"]), []).append(edit)
    joined = [{**same[0], "select": ", ".join(edit["select"] for edit in same)} for same in alike.values()]
    return [*joined, *(edit for edit in reversed(edits) if "select" in edit and "set" not in edit), *styles.values()]
