"""What each of axe's rules means for a visitor, in plain words."""

from functools import cache
from typing import NamedTuple

SCREEN_READER = "use a screen reader"
LOW_VISION = "have low vision"
COLOUR_BLIND = "are colour-blind"
KEYBOARD = "use a keyboard"
VOICE = "use voice control"
DEAF = "are deaf or hard of hearing"
MOTOR = "have limited movement"
SLOW_READING = "need more time to read"


class Barrier(NamedTuple):
    what: str
    # Each completes "people who ...".
    who: tuple[str, ...]


# By the rules' ids. An id that ends in * stands for all that start so, and the first match counts.
_BARRIERS = {
    "color-contrast*": ("Text is too faint to read", LOW_VISION, COLOUR_BLIND),
    "link-in-text-block": ("Links differ from the text only by colour", COLOUR_BLIND, LOW_VISION),
    "image-alt role-img-alt svg-img-alt object-alt": ("Images have no description", SCREEN_READER),
    "image-redundant-alt": ("An image's description repeats the text beside it", SCREEN_READER),
    "link-name area-alt": ("Links do not say where they lead", SCREEN_READER, VOICE),
    "identical-links*": ("Links with the same name lead to different places", SCREEN_READER),
    "button-name input-button-name input-image-alt aria-command-name summary-name": (
        "Buttons do not say what they do",
        SCREEN_READER,
        VOICE,
    ),
    "label label-title-only select-name aria-input-field-name aria-toggle-field-name": (
        "Form fields have no label",
        SCREEN_READER,
        VOICE,
    ),
    "form-field-multiple-labels": ("Form fields have several labels", SCREEN_READER),
    "label-content-name-mismatch": ("A control's spoken name differs from its visible text", VOICE),
    "autocomplete-valid": ("Browsers cannot fill in a field", MOTOR),
    "aria-progressbar-name aria-meter-name": ("Progress bars do not say what they measure", SCREEN_READER),
    "aria-dialog-name aria-tooltip-name aria-treeitem-name aria-tab-name": ("Widgets have no name", SCREEN_READER),
    "aria-hidden-focus": ("The keyboard stops on things that are hidden", SCREEN_READER, KEYBOARD),
    "aria-* presentation-role-conflict duplicate-id*": ("Elements are announced wrongly", SCREEN_READER),
    "nested-interactive": ("Controls lie inside other controls", SCREEN_READER, KEYBOARD),
    "region landmark-one-main": ("Parts of the page cannot be jumped to", SCREEN_READER),
    "landmark-*": ("The page's regions are hard to tell apart", SCREEN_READER),
    "bypass skip-link": ("The navigation cannot be skipped", KEYBOARD, SCREEN_READER),
    "heading-order page-has-heading-one empty-heading p-as-heading": (
        "Headings give a wrong outline of the page",
        SCREEN_READER,
    ),
    "list listitem definition-list dlitem": ("Lists are not announced as lists", SCREEN_READER),
    "td-* th-* table-* scope-attr-valid empty-table-header": ("Table cells lack the right headers", SCREEN_READER),
    "html-* valid-lang": ("The text may be read aloud in the wrong language", SCREEN_READER),
    "document-title": ("The page has no title", SCREEN_READER),
    "frame-title*": ("Frames do not say what they hold", SCREEN_READER),
    "scrollable-region-focusable frame-focusable-content server-side-image-map": (
        "Some content needs a mouse",
        KEYBOARD,
    ),
    "tabindex accesskeys focus-order-semantics": ("The keyboard moves in a confusing way", KEYBOARD),
    "meta-viewport*": ("The page cannot be zoomed", LOW_VISION),
    "avoid-inline-spacing": ("The text's spacing cannot be changed", LOW_VISION),
    "css-orientation-lock": ("The page works in one orientation only", MOTOR),
    "target-size": ("Controls are too small to hit", MOTOR),
    "video-caption audio-caption": ("Sound has no captions", DEAF),
    "no-autoplay-audio": ("Sound plays by itself", SCREEN_READER),
    "blink marquee meta-refresh*": ("Content moves or reloads by itself", SLOW_READING, LOW_VISION),
}


@cache
def barrier_of(rule: str) -> Barrier:
    """A rule that is not listed, such as one of a newer axe, names nobody."""
    for names, (what, *who) in _BARRIERS.items():
        if any(rule.startswith(name[:-1]) if name.endswith("*") else rule == name for name in names.split()):
            return Barrier(what, tuple(who))
    return Barrier(f"The rule {rule} fails", ())
