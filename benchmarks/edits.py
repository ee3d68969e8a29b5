"""Edits to try on any finding: a plausible fix, and seeded random ones of every quality."""

import random

from rammendo.ask import rules
from rammendo.ask.tags import ElementText
from rammendo.model.records import Finding
from rammendo.model.reply import Replacement, read_reply

STYLES = [
    ("color", "#111"),
    ("color", "#999"),
    ("background", "#222"),
    ("background", "#eee"),
    ("font-size", "28px"),
    ("margin-top", "40px"),
    ("margin-bottom", "-30px"),
    ("display", "block"),
    ("display", "inline"),
    ("padding", "20px"),
    ("position", "relative"),
    ("float", "right"),
    ("height", "30px"),
    ("overflow", "auto"),
    ("width", "120px"),
]
ATTRIBUTES = [
    ("title", "Opening hours"),
    ("lang", "de"),
    ("lang", "xx-wrong"),
    ("id", "content"),
    ("id", "new-id"),
    ("tabindex", "0"),
    ("role", "navigation"),
    ("role", "main"),
    ("role", "list"),
    ("role", "presentation"),
    ("aria-describedby", "nowhere"),
    ("aria-labelledby", "main"),
    ("aria-label", "Opening hours"),
    ("class", "hidden"),
]
WRAPPERS = ["div", "span", "nav", "ul", "li", "main", "footer", "label", "h2"]


def plausible(finding: Finding) -> str:
    """What a competent fixer might try, so that the trial runs to its end."""
    if isinstance(fix := read_reply(rules.answer(finding), finding.html), Replacement):
        return fix.after
    element, name = ElementText.read(finding.html), f"Shelf {finding.node}"
    if finding.rule == "region":
        return f'<section aria-label="{name}">{element}</section>'
    if finding.rule == "html-has-lang":
        return str(element.set("lang", "en"))
    return str(element.set({"img": "alt", "iframe": "title"}.get(element.tag, "aria-label"), name))


def mutated(finding: Finding, chance: random.Random) -> str:
    """The plausible fix with one random change. An edit that fixes nothing would end its trial early."""
    element = ElementText.read(plausible(finding))
    match chance.choice(["style", "style", "attribute", "wrap", "sheet"]):
        case "style":
            return str(element.styled(*chance.choice(STYLES)))
        case "attribute":
            return str(element.set(*chance.choice(ATTRIBUTES)))
        case "wrap":
            return f"<{(tag := chance.choice(WRAPPERS))}>{element}</{tag}>"
    selector, (name, value) = chance.choice(["h2", "footer", "nav a", "li:first-child"]), chance.choice(STYLES)
    return f"{element}<style>{selector} {{ {name}: {value} }}</style>"
