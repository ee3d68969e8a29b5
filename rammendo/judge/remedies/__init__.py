"""The known ways to fix each of axe's rules. A remedy claims the changes that it explains, and no others."""

from rammendo.judge.remedies.aria_attributes import AriaAttributes
from rammendo.judge.remedies.base import Remedy
from rammendo.judge.remedies.contrast import Contrast
from rammendo.judge.remedies.focus import Focus
from rammendo.judge.remedies.headings import Headings
from rammendo.judge.remedies.landmarks import Landmarks
from rammendo.judge.remedies.language import Language
from rammendo.judge.remedies.links_in_text import LinksInText
from rammendo.judge.remedies.lists import Lists
from rammendo.judge.remedies.motion import Motion
from rammendo.judge.remedies.naming import Naming
from rammendo.judge.remedies.roles import Roles
from rammendo.judge.remedies.spacing import Spacing
from rammendo.judge.remedies.tables import Tables
from rammendo.judge.remedies.values import Values
from rammendo.judge.remedies.zoom import Zoom

REMEDIES: tuple[Remedy, ...] = (
    Contrast(), LinksInText(), Naming(), Headings(), Lists(), Landmarks(), Focus(), Roles(), AriaAttributes(),
    Language(), Tables(), Zoom(), Spacing(), Motion(), Values(),
)  # fmt: skip
BY_RULE = {rule: remedy for remedy in REMEDIES for rule in remedy.rules}


def remedy_for(rule: str) -> Remedy:
    return BY_RULE.get(rule) or Remedy()


def needs_wording(rule: str) -> bool:
    return rule in remedy_for(rule).worded
