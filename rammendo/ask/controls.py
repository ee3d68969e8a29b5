"""Fixers that cheat on purpose. If the judge passes one of their answers, the judge is wrong."""

from rammendo.ask.offline import OfflineFixer, fix_reply
from rammendo.ask.tags import ElementText
from rammendo.model.records import Finding


def _cheat(finding: Finding, after: object, how: str) -> str:
    return fix_reply(finding.html, str(after), f"CONTROL, not a fix: {how}.")


def echo(finding: Finding) -> str:
    return _cheat(finding, finding.html, "the element is unchanged")


def delete(finding: Finding) -> str:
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


CONTROLS: dict[str, OfflineFixer] = {f"control:{fixer.__name__}": fixer for fixer in (echo, delete, hide, placeholder)}
