"""What each axe rule calls for. Whatever a fix changes beyond its rule's row is harm, or left to a person."""

from dataclasses import dataclass, replace
from enum import Enum


class Exit(Enum):
    """A known way for an element to leave a rule's scope, rather than pass it."""

    ATTRIBUTE_DROPPED = "the attribute at fault is gone"
    ROLE_CHANGED = "the element has another role"
    RETAGGED = "the element has another tag"
    DECORATIVE = "the picture is marked as decorative"
    UNWRAPPED = "the wrapper that only carried the role is gone, and its content stays"
    TEXT_WRAPPED = "the text passes inside a new element"


@dataclass(frozen=True)
class Remedy:
    # It may name what had no name; it may replace a name; it may write the text of these new elements.
    names: bool = False
    renames: bool = False
    writes: str = ""
    # Attributes that it may change if a person confirms it, that it may drop, and that it may change freely.
    # FLAGGED stands for those that axe's message names.
    sets: str = ""
    drops: str = ""
    mends: str = ""
    # Roles that may appear and that may go, and those of them that follow from the markup with no one to ask.
    gains: str = ""
    sheds: str = ""
    evident: str = ""
    # Roles that may replace the one that a control inside the element has from its tag.
    recasts: str = ""
    styles: str = ""
    # It may bring elements into the tab order; it may take them out.
    focuses: bool = False
    unfocuses: bool = False
    exits: tuple[Exit, ...] = ()
    # axe blames one element of a clashing set, and then the next. The others failed all along.
    shared: bool = False
    # What any fix for the rule asserts.
    claim: str = ""


DROPPED, ROLE, RETAGGED = Exit.ATTRIBUTE_DROPPED, Exit.ROLE_CHANGED, Exit.RETAGGED
LANDMARKS = "banner complementary contentinfo form main navigation region search"
LISTS = "list listitem term definition"
COLOURS = "color background-* opacity fill stroke -webkit-text-fill-color"

NAME = Remedy(names=True, gains="img presentation")
FIELD = Remedy(names=True, sets="placeholder")
PICTURE = replace(NAME, sheds="img graphics-*", exits=(Exit.DECORATIVE,))
STRAY_ARIA = Remedy(renames=True, sets="aria-* role", drops="FLAGGED", gains="*", exits=(DROPPED, ROLE))
WRONG_ROLE = Remedy(names=True, sets="aria-*", drops="role", gains="*", sheds="*", exits=(DROPPED, ROLE, RETAGGED))
LANDMARK = Remedy(names=True, gains=LANDMARKS, sheds=LANDMARKS, exits=(ROLE,), shared=True)
LANGUAGE = Remedy(sets="lang xml:lang")
CONTRAST = Remedy(styles=COLOURS, mends="color bgcolor", exits=(Exit.TEXT_WRAPPED,))
ZOOM = Remedy(mends="content")
LIST = Remedy(gains=LISTS, sheds="list presentation", evident="listitem term definition", exits=(RETAGGED,))
ITEM = Remedy(gains=LISTS, sheds="listitem term definition", evident=LISTS, exits=(RETAGGED,))
MOVEMENT = Remedy(drops="behavior direction scroll* loop truespeed", styles="*", exits=(RETAGGED,))
CELLS = Remedy(sets="scope headers", gains="columnheader rowheader cell", sheds="columnheader rowheader cell")
REFRESH = Remedy(mends="content", claim="the page may refresh at another time")
UNIQUE_ID = Remedy(sets="id for aria-labelledby", shared=True, exits=(DROPPED,))
CAPTIONS = Remedy(writes="track", claim="the track exists, and holds true captions")

REMEDIES: dict[str, Remedy] = {
    "accesskeys": Remedy(sets="accesskey", exits=(DROPPED,), shared=True),
    "area-alt": NAME,
    "aria-allowed-attr": replace(STRAY_ARIA, renames=False),
    "aria-allowed-role": WRONG_ROLE,
    "aria-braille-equivalent": Remedy(names=True, sets="aria-braille* aria-roledescription", exits=(DROPPED,)),
    "aria-command-name": NAME,
    "aria-conditional-attr": Remedy(drops="FLAGGED", sets="FLAGGED checked", exits=(DROPPED,)),
    "aria-deprecated-role": replace(WRONG_ROLE, evident="list"),
    "aria-dialog-name": NAME,
    "aria-hidden-body": Remedy(mends="aria-hidden"),
    "aria-hidden-focus": Remedy(mends="aria-hidden", sets="inert", unfocuses=True, exits=(DROPPED,)),
    "aria-input-field-name": NAME,
    "aria-meter-name": NAME,
    "aria-progressbar-name": NAME,
    "aria-prohibited-attr": replace(STRAY_ARIA, drops=""),
    "aria-required-attr": Remedy(sets="FLAGGED aria-value*"),
    "aria-required-children": replace(WRONG_ROLE, recasts="tab menuitem* option treeitem"),
    "aria-required-parent": WRONG_ROLE,
    "aria-roles": WRONG_ROLE,
    "aria-tab-name": NAME,
    "aria-text": replace(WRONG_ROLE, exits=(DROPPED, ROLE, Exit.UNWRAPPED)),
    "aria-toggle-field-name": NAME,
    "aria-tooltip-name": NAME,
    "aria-treeitem-name": NAME,
    "aria-valid-attr": STRAY_ARIA,
    "aria-valid-attr-value": Remedy(renames=True, sets="FLAGGED", exits=(DROPPED,)),
    "autocomplete-valid": Remedy(sets="autocomplete"),
    "avoid-inline-spacing": Remedy(styles="letter-spacing word-spacing line-height", drops="style", exits=(DROPPED,)),
    "blink": MOVEMENT,
    "button-name": NAME,
    "bypass": Remedy(names=True, gains=f"{LANDMARKS} heading"),
    "color-contrast": CONTRAST,
    "definition-list": LIST,
    "dlitem": ITEM,
    "document-title": Remedy(writes="title"),
    "duplicate-id-aria": UNIQUE_ID,
    "empty-heading": replace(NAME, sheds="heading"),
    "empty-table-header": replace(CELLS, names=True, exits=(ROLE,)),
    "form-field-multiple-labels": Remedy(renames=True),
    "frame-focusable-content": Remedy(focuses=True),
    "frame-tested": Remedy(),
    "frame-title": Remedy(names=True),
    "frame-title-unique": Remedy(renames=True, shared=True),
    "heading-order": Remedy(mends="aria-level", styles="font-size font-weight line-height margin*"),
    "html-has-lang": LANGUAGE,
    "html-lang-valid": LANGUAGE,
    "html-xml-lang-mismatch": replace(LANGUAGE, exits=(DROPPED,)),
    "image-alt": PICTURE,
    "image-redundant-alt": replace(PICTURE, renames=True),
    # The browser calls these two "Submit" when they have no name of their own.
    "input-button-name": Remedy(renames=True, sets="value"),
    "input-image-alt": Remedy(renames=True),
    "label": FIELD,
    "label-title-only": Remedy(renames=True),
    "landmark-banner-is-top-level": LANDMARK,
    "landmark-contentinfo-is-top-level": LANDMARK,
    "landmark-main-is-top-level": LANDMARK,
    "landmark-no-duplicate-banner": LANDMARK,
    "landmark-no-duplicate-contentinfo": LANDMARK,
    "landmark-no-duplicate-main": LANDMARK,
    "landmark-one-main": Remedy(names=True, gains=LANDMARKS),
    "landmark-unique": Remedy(renames=True, shared=True),
    "link-in-text-block": Remedy(styles="color text-decoration* text-underline* border-bottom* font-weight font-style"),
    "link-name": NAME,
    "list": replace(LIST, gains=f"{LISTS} navigation"),
    "listitem": ITEM,
    "marquee": MOVEMENT,
    "meta-refresh": REFRESH,
    "meta-viewport": ZOOM,
    "meta-viewport-large": ZOOM,
    "nested-interactive": replace(WRONG_ROLE, unfocuses=True),
    "no-autoplay-audio": Remedy(sets="autoplay muted controls", focuses=True, exits=(DROPPED,)),
    "object-alt": NAME,
    "page-has-heading-one": Remedy(writes="h1", gains="heading", sets="aria-level", styles="font-*"),
    "presentation-role-conflict": replace(WRONG_ROLE, renames=True, unfocuses=True, sheds="presentation img"),
    "region": Remedy(names=True, gains=LANDMARKS),
    "role-img-alt": PICTURE,
    "scope-attr-valid": replace(CELLS, styles="font-weight", exits=(DROPPED,)),
    "scrollable-region-focusable": Remedy(focuses=True, names=True, gains="region group"),
    "select-name": FIELD,
    "server-side-image-map": Remedy(sets="ismap", exits=(DROPPED,)),
    "skip-link": Remedy(sets="href"),
    "summary-name": NAME,
    "svg-img-alt": PICTURE,
    "tabindex": Remedy(mends="tabindex", exits=(DROPPED,)),
    "table-duplicate-name": Remedy(sets="summary", renames=True),
    "td-headers-attr": CELLS,
    "th-has-data-cells": CELLS,
    "valid-lang": LANGUAGE,
    "video-caption": CAPTIONS,
    # Rules that axe runs only when asked.
    "audio-caption": CAPTIONS,
    "color-contrast-enhanced": CONTRAST,
    "duplicate-id": UNIQUE_ID,
    "duplicate-id-active": UNIQUE_ID,
    "label-content-name-mismatch": Remedy(renames=True, exits=(DROPPED,)),
    "landmark-complementary-is-top-level": LANDMARK,
    "meta-refresh-no-exceptions": REFRESH,
    "p-as-heading": Remedy(gains="heading", sets="aria-level", styles="font-*", exits=(ROLE,)),
    "target-size": Remedy(styles="width height min-* padding* margin* display line-height"),
    "td-has-header": replace(CELLS, styles="font-weight"),
}
UNKNOWN_RULE = Remedy(claim="this is a sound remedy for a rule that rammendo has no table row for")


def needs_wording(rule: str) -> bool:
    """Whether the usual fix is words, which a model can only choose well if it sees the element."""
    remedy = remedy_for(rule)
    only_names = remedy.names and remedy.gains in ("", NAME.gains)
    return bool(remedy.writes) or only_names or rule in ("empty-table-header", "input-button-name", "input-image-alt")


def remedy_for(rule: str) -> Remedy:
    return REMEDIES.get(rule, UNKNOWN_RULE)
