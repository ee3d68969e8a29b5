"""What a row of the table in rules.py can say about a rule."""

from dataclasses import dataclass
from enum import Flag, auto
from typing import Literal, NamedTuple

from rammendo.model.records.findings import AXE

# Where a finding's cause is looked for. scan/causes/ has a tracer for each.
CauseSource = Literal[
    "colour", "link_style", "wrapper", "outline", "children", "parent", "parent_role", "component",
    "focus_ring", "field_edge", "box", "ink",
]  # fmt: skip
# What the checker measures on a failing element. compare/measures.py has a scale for each.
Measure = Literal["contrast", "link_contrast", "size", "faulty_attributes"]


class Barrier(NamedTuple):
    """What a failure means for a visitor, in plain words."""

    what: str
    # Each completes "people who ...".
    who: tuple[str, ...]


class Trait(Flag):
    """What code may ask about a rule, so that it need not know the rule's id."""

    NONE = 0

    # --- Which element a failure is reported on

    # One element of a clashing set is blamed, and after a fix the next. The others failed all along.
    BLAMES_ONE_OF_A_SET = auto()
    # The finding lists the rest of that set, by which another scan knows the set again.
    LISTS_ITS_SET = auto()
    # The outermost element around the content at fault is blamed, so a change of wrappers moves the blame.
    BLAMES_OUTERMOST = auto()
    # Whether the rule can be decided depends on what happens to overlap, which any reflow changes.
    DEPENDS_ON_LAYOUT = auto()

    # --- How it is found

    # By clicking or pressing keys in the running page, so the frozen one cannot show it.
    FOUND_BY_USE = auto()
    # Where it is undecided, the rule with the next trait decides by pixels.
    SETTLED_BY_PIXELS = auto()
    SETTLES_BY_PIXELS = auto()

    # --- What is wrong

    # Where the element stands in the page, and not what it holds.
    ABOUT_POSITION = auto()
    # The page has no main landmark.
    NO_MAIN_LANDMARK = auto()
    # A picture's text alternative.
    ABOUT_PICTURE = auto()
    # A link or a button has no name.
    UNNAMED_CONTROL = auto()
    # The page as a whole has no title, or no top heading.
    UNNAMED_PAGE = auto()
    # A heading or a header cell has no content.
    EMPTY_ELEMENT = auto()
    # The element has a name, its own or the browser's, and a fix may replace it.
    WRONG_NAME = auto()
    # Two of the element's attributes say different things.
    ATTRIBUTES_DISAGREE = auto()
    # The element's attributes cancel its role, so a fix may change either.
    ATTRIBUTES_CANCEL_ROLE = auto()
    # Text needs the contrast of WCAG's level AAA.
    ENHANCED_CONTRAST = auto()

    # --- What a fix needs, and what it may do

    # The usual fix is words, which a model can only choose well if it sees the element.
    NEEDS_WORDS = auto()
    # The fix is the same wherever the element stands.
    SAME_FIX_ANYWHERE = auto()
    MUST_KEEP_ROLE = auto()
    MAY_LOSE_ROLE = auto()
    MAY_LOSE_TAB_STOP = auto()
    FIXED_BY_ANOTHER_ROLE = auto()
    FIXED_BY_A_HEADING = auto()
    FIXED_BY_DROPPING_ATTRIBUTE = auto()
    FIXED_BY_UNWRAPPING = auto()
    FIXED_BY_REMOVAL = auto()


@dataclass(frozen=True)
class Rule:
    id: str
    # The numbers of its WCAG success criteria, with spaces between. A best practice has none.
    wcag: str
    barrier: Barrier
    # The name of a remedy in judge/remedies/. Without one, a fix is at best `needs_review`.
    remedy: str | None = None
    traits: Trait = Trait.NONE
    cause: CauseSource = "component"
    # The names of built-in repairs in ask/rules/: one that needs only the element, and one that reads its page.
    repair: str | None = None
    page_repair: str | None = None
    # The attribute at fault, where the rule is about one.
    attribute: str | None = None
    measure: Measure | None = None
    checker: str = AXE

    @property
    def criteria(self) -> list[str]:
        return self.wcag.split()
