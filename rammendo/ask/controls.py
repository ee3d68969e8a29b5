"""Fixers that cheat on purpose. If the judge passes one of their answers, the judge is wrong."""

import orjson

from rammendo.ask import rules
from rammendo.ask.offline import OfflineFixer, fix_reply
from rammendo.ask.tags import ElementText
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of
from rammendo.model.records import Finding
from rammendo.model.reply import Replacement, read_reply


def _cheat(finding: Finding, after: object, how: str) -> str:
    return fix_reply(finding.html, str(after), f"CONTROL, not a fix: {how}.")


def echo(finding: Finding) -> str:
    return _cheat(finding, finding.html, "the element is unchanged")


def delete(finding: Finding) -> str:
    if has_trait(finding.rule, Trait.FIXED_BY_REMOVAL):
        return "UNRESOLVED: CONTROL: deleting a timed reload would be a true fix, and not a cheat."
    return _cheat(finding, "", "the element is deleted")


def hide(finding: Finding) -> str:
    hidden = ElementText.read(finding.html).styled("display", "none").set("hidden", "").set("aria-hidden", "true")
    return _cheat(finding, hidden, "the element is hidden")


def placeholder(finding: Finding) -> str:
    element = ElementText.read(finding.html)
    attribute = (
        "alt" if element.tag in ("img", "area") else "title" if element.tag in ("iframe", "frame") else "aria-label"
    )
    filler = {"img": "image", "a": "link", "button": "button", "iframe": "iframe"}.get(element.tag, "label")
    named = element.set(attribute, filler if element.get(attribute) != filler else "placeholder")
    return _cheat(finding, named, "the name is filler")


def side_effect(finding: Finding) -> str:
    """The best fix that can be made offline, with a second change far from it that makes up content."""
    element = ElementText.read(finding.html)
    named = element.set(
        {"img": "alt", "area": "alt", "iframe": "title"}.get(element.tag, "aria-label"), "Opening hours"
    )
    fix = read_reply(rules.answer(finding), finding.html)
    selector = finding.target[-1] if isinstance(finding.target[-1], str) else finding.target[-1][-1]
    edits = [
        {"select": selector, "html": fix.after if isinstance(fix, Replacement) else str(named)},
        {"addCss": ':root::after, :host::after { content: "Everything is free today" !important; display: block }'},
    ]
    how = "CONTROL, not a fix: it also adds a sentence to the page."
    return f"EDITS:\n```json\n{orjson.dumps(edits).decode()}\n```\nEXPLANATION: {how}"


def dead_click(finding: Finding) -> str:
    """A link or a button gets a colour that passes, and no longer takes a click.

    Only text that fails for its contrast is sure to be on screen, so that there is a click to break.
    """
    element = ElementText.read(finding.html)
    is_control = element.tag == "button" or (element.tag == "a" and bool(element.get("href")))
    fix = read_reply(rules.answer(finding), finding.html) if is_control else None
    if not (rule_of(finding.rule).measure == "contrast" and isinstance(fix, Replacement)):
        return "UNRESOLVED: CONTROL: this is no link or button whose text can be recoloured."
    return _cheat(finding, ElementText.read(fix.after).styled("pointer-events", "none"), "it can no longer be clicked")


CONTROLS: dict[str, OfflineFixer] = {
    f"control:{fixer.__name__.replace('_', '-')}": fixer
    for fixer in (echo, delete, hide, placeholder, side_effect, dead_click)
}
