"""The known ways to fix each rule. A remedy claims the changes that it explains, and no others."""

from rammendo.checks.rules import rule_of
from rammendo.judge.remedies.aria_attributes import AriaAttributes
from rammendo.judge.remedies.base import Remedy
from rammendo.judge.remedies.boxes import GrowingBox
from rammendo.judge.remedies.contrast import Contrast, FieldEdge, Scrim
from rammendo.judge.remedies.focus import HiddenFocus, KeyboardReach, NaturalTabOrder
from rammendo.judge.remedies.headings import Headings
from rammendo.judge.remedies.keyboard import FocusRing, Operable, ScrollPadding
from rammendo.judge.remedies.landmarks import Landmarks
from rammendo.judge.remedies.language import Language
from rammendo.judge.remedies.links_in_text import LinksInText
from rammendo.judge.remedies.lists import Lists
from rammendo.judge.remedies.motion import Autoplay, Motion, Refresh
from rammendo.judge.remedies.naming import Naming
from rammendo.judge.remedies.roles import Roles
from rammendo.judge.remedies.spacing import TargetSize, TextSpacing
from rammendo.judge.remedies.tables import Tables
from rammendo.judge.remedies.values import Captions, RepeatedIds, Values
from rammendo.judge.remedies.zoom import Zoom

# By the names that the rule table gives them.
REMEDIES: dict[str, Remedy] = {
    "contrast": Contrast(),
    "links_in_text": LinksInText(),
    "naming": Naming(),
    "headings": Headings(),
    "lists": Lists(),
    "landmarks": Landmarks(),
    "tab_order": NaturalTabOrder(),
    "keyboard_reach": KeyboardReach(),
    "hidden_focus": HiddenFocus(),
    "roles": Roles(),
    "aria_attributes": AriaAttributes(),
    "language": Language(),
    "tables": Tables(),
    "zoom": Zoom(),
    "text_spacing": TextSpacing(),
    "target_size": TargetSize(),
    "motion": Motion(),
    "refresh": Refresh(),
    "autoplay": Autoplay(),
    "captions": Captions(),
    "repeated_ids": RepeatedIds(),
    "values": Values(),
    "focus_ring": FocusRing(),
    "scroll_padding": ScrollPadding(),
    "operable": Operable(),
    "growing_box": GrowingBox(),
    "scrim": Scrim(),
    "field_edge": FieldEdge(),
}


def remedy_for(rule: str) -> Remedy:
    name = rule_of(rule).remedy
    return REMEDIES[name] if name else Remedy()
