"""Repairs of stray and misspelt ARIA."""

from rammendo.ask.rules.repair import Decline, Repaired, closest
from rammendo.ask.tags import ElementText
from rammendo.model.records import Finding

STATES = """activedescendant atomic autocomplete busy checked colcount colindex colspan controls current
    describedby description details disabled errormessage expanded flowto haspopup hidden invalid
    keyshortcuts label labelledby level live modal multiline multiselectable orientation owns
    placeholder posinset pressed readonly relevant required roledescription rowcount rowindex rowspan
    selected setsize sort valuemax valuemin valuenow valuetext""".split()
ROLES = """alert alertdialog application article banner button cell checkbox columnheader combobox
    complementary contentinfo definition dialog document feed figure form grid gridcell group heading
    img link list listbox listitem log main marquee math menu menubar menuitem menuitemcheckbox
    menuitemradio meter navigation none note option presentation progressbar radio radiogroup region
    row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status switch tab
    table tablist tabpanel term textbox timer toolbar tooltip tree treegrid treeitem""".split()
ROLE_FOR_TAG_NAME = {
    "nav": "navigation",
    "header": "banner",
    "footer": "contentinfo",
    "aside": "complementary",
    "image": "img",
}
OTHER_SPELLINGS = {"aria-role": "role"}
BOOLEANS = {"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}
TOKENS = ("true", "false", "mixed", "polite", "assertive", "horizontal", "vertical", "ascending", "descending", "page")
REFERENCES = ("aria-controls", "aria-describedby", "aria-owns", "aria-activedescendant", "aria-details", "aria-flowto")


def _flagged(element: ElementText, finding: Finding) -> list[str]:
    """The element's ARIA attributes that axe's messages name."""
    messages = " ".join(f"{check.message} {check.data}" for check in finding.checks)
    words = messages.replace("=", " ").replace(",", " ").replace("'", " ").replace('"', " ").split()
    if not (names := [name for name, _ in element.attributes if name.startswith("aria-") and name in words]):
        raise Decline("axe did not name the attribute")
    return names


def drop_stray_attributes(element: ElementText, finding: Finding) -> Repaired:
    names = _flagged(element, finding)
    return element.without(*names), f"Removed {', '.join(names)}, which this element does not support."


def drop_role(element: ElementText, _: Finding) -> Repaired:
    if element.get("role") is None:
        raise Decline("the element has no role attribute to remove")
    return element.without("role"), "Removed the role, so the element keeps its own."


def unhide(element: ElementText, _: Finding) -> Repaired:
    return element.without("aria-hidden"), "The page is no longer hidden from assistive technology."


def replace_deprecated_role(element: ElementText, finding: Finding) -> Repaired:
    if element.get("role") == "directory":
        return element.set("role", "list"), "The role list replaces directory."
    return drop_role(element, finding)


def respell_role(element: ElementText, _: Finding) -> Repaired:
    written = (element.get("role") or "").strip().lower()
    if meant := ROLE_FOR_TAG_NAME.get(written) or closest(written, ROLES):
        return element.set("role", meant), f"The role {meant} was meant."
    return element.without("role"), "Removed a role that does not exist, and that browsers ignore."


def respell_attributes(element: ElementText, finding: Finding) -> Repaired:
    for name in _flagged(element, finding):
        state, value = closest(name.removeprefix("aria-"), STATES), element.get(name) or ""
        meant = f"aria-{state}" if state else OTHER_SPELLINGS.get(name)
        element = element.without(name)
        if meant and element.get(meant) is None:
            element = element.set(meant, value)
    return element, "Respelt the attributes that were misspelt, and removed those that mean nothing."


def respell_values(element: ElementText, finding: Finding) -> Repaired:
    for name in _flagged(element, finding):
        written = (element.get(name) or "").strip().lower()
        if name in REFERENCES or name == "aria-labelledby":
            raise Decline(f"{name} points at an element that is not there, and the right one is unknown")
        if not (meant := BOOLEANS.get(written) or closest(written, TOKENS)):
            raise Decline(f"the value meant for {name} is unknown")
        element = element.set(name, meant)
    return element, "Spelt the value as ARIA requires."
