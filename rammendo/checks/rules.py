"""All that rammendo knows of each rule. Other code asks this table, and spells no rule's id.

The table only names a rule's remedy, cause and repairs. The folders that hold those look them up by the name.
"""

from collections.abc import Iterable
from dataclasses import replace

from rammendo.checks import barriers as b
from rammendo.checks.rule import Barrier, Rule, Trait
from rammendo.model.records.findings import RAMMENDO

T = Trait
_ROWS = (
    Rule("color-contrast", "1.4.3", b.FAINT_TEXT, "contrast", T.DEPENDS_ON_LAYOUT | T.SETTLED_BY_PIXELS,
         cause="colour", repair="nearest_passing", measure="contrast"),
    Rule("color-contrast-enhanced", "1.4.6", b.FAINT_TEXT, "contrast", T.DEPENDS_ON_LAYOUT | T.ENHANCED_CONTRAST,
         cause="colour", repair="nearest_passing", measure="contrast"),

    Rule("link-in-text-block", "1.4.1", b.COLOUR_ONLY_LINKS, "links_in_text", T.DEPENDS_ON_LAYOUT, cause="link_style",
         repair="underline", measure="link_contrast"),

    Rule("area-alt", "2.4.4 4.1.2", b.UNNAMED_LINKS, "naming", T.NEEDS_WORDS),
    Rule("aria-braille-equivalent", "4.1.2", b.WRONGLY_ANNOUNCED, "naming", T.WRONG_NAME, attribute="aria-braille"),
    Rule("aria-command-name", "4.1.2", b.UNNAMED_BUTTONS, "naming", T.UNNAMED_CONTROL | T.NEEDS_WORDS,
         page_repair="name_control"),
    Rule("aria-dialog-name", "", b.UNNAMED_WIDGETS, "naming", T.NEEDS_WORDS),
    Rule("aria-input-field-name", "4.1.2", b.UNLABELLED_FIELDS, "naming", T.NEEDS_WORDS, page_repair="label_field"),
    Rule("aria-meter-name", "1.1.1", b.UNNAMED_METERS, "naming", T.NEEDS_WORDS, page_repair="name_by_caption"),
    Rule("aria-progressbar-name", "1.1.1", b.UNNAMED_METERS, "naming", T.NEEDS_WORDS, page_repair="name_by_caption"),
    Rule("aria-tab-name", "4.1.2", b.UNNAMED_WIDGETS, "naming", T.NEEDS_WORDS),
    Rule("aria-toggle-field-name", "4.1.2", b.UNLABELLED_FIELDS, "naming", T.NEEDS_WORDS),
    Rule("aria-tooltip-name", "4.1.2", b.UNNAMED_WIDGETS, "naming", T.NEEDS_WORDS),
    Rule("aria-treeitem-name", "", b.UNNAMED_WIDGETS, "naming", T.NEEDS_WORDS),
    Rule("button-name", "4.1.2", b.UNNAMED_BUTTONS, "naming", T.UNNAMED_CONTROL | T.NEEDS_WORDS,
         page_repair="name_control"),
    Rule("document-title", "2.4.2", b.NO_TITLE, "naming", T.UNNAMED_PAGE | T.NEEDS_WORDS),
    Rule("form-field-multiple-labels", "3.3.2", b.SEVERAL_LABELS, "naming", T.WRONG_NAME),
    Rule("frame-title", "4.1.2", b.UNNAMED_FRAMES, "naming", T.NEEDS_WORDS, page_repair="name_by_caption"),
    Rule("frame-title-unique", "4.1.2", b.UNNAMED_FRAMES, "naming", T.BLAMES_ONE_OF_A_SET | T.WRONG_NAME),
    Rule("image-alt", "1.1.1", b.UNDESCRIBED_IMAGES, "naming", T.ABOUT_PICTURE | T.NEEDS_WORDS,
         page_repair="name_image"),
    Rule("image-redundant-alt", "", b.REPEATED_DESCRIPTION, "naming", T.ABOUT_PICTURE | T.WRONG_NAME,
         repair="empty_redundant_alt"),
    Rule("input-button-name", "4.1.2", b.UNNAMED_BUTTONS, "naming", T.WRONG_NAME | T.NEEDS_WORDS, attribute="value"),
    Rule("input-image-alt", "1.1.1 4.1.2", b.UNNAMED_BUTTONS, "naming", T.WRONG_NAME | T.NEEDS_WORDS),
    Rule("label", "4.1.2", b.UNLABELLED_FIELDS, "naming", T.NEEDS_WORDS, page_repair="label_field"),
    Rule("label-content-name-mismatch", "2.5.3", b.NAME_DIFFERS, "naming", T.WRONG_NAME),
    Rule("label-title-only", "", b.UNLABELLED_FIELDS, "naming", T.WRONG_NAME, repair="promote_title",
         page_repair="label_field"),
    Rule("link-name", "2.4.4 4.1.2", b.UNNAMED_LINKS, "naming", T.UNNAMED_CONTROL | T.NEEDS_WORDS,
         page_repair="name_control"),
    Rule("object-alt", "1.1.1", b.UNDESCRIBED_IMAGES, "naming", T.ABOUT_PICTURE | T.NEEDS_WORDS),
    Rule("role-img-alt", "1.1.1", b.UNDESCRIBED_IMAGES, "naming", T.ABOUT_PICTURE | T.NEEDS_WORDS),
    Rule("select-name", "4.1.2", b.UNLABELLED_FIELDS, "naming", T.NEEDS_WORDS, page_repair="label_field"),
    Rule("summary-name", "4.1.2", b.UNNAMED_BUTTONS, "naming", T.NEEDS_WORDS, page_repair="name_control"),
    Rule("svg-img-alt", "1.1.1", b.UNDESCRIBED_IMAGES, "naming", T.ABOUT_PICTURE | T.NEEDS_WORDS),
    Rule("table-duplicate-name", "", b.WRONG_HEADERS, "naming", T.WRONG_NAME, attribute="summary"),

    Rule("empty-heading", "", b.WRONG_OUTLINE, "headings", T.EMPTY_ELEMENT | T.NEEDS_WORDS),
    Rule("heading-order", "", b.WRONG_OUTLINE, "headings", T.MAY_LOSE_ROLE, cause="outline",
         repair="next_heading_level"),
    Rule("p-as-heading", "1.3.1", b.WRONG_OUTLINE, "headings", T.FIXED_BY_ANOTHER_ROLE),
    Rule("page-has-heading-one", "", b.WRONG_OUTLINE, "headings", T.UNNAMED_PAGE | T.NEEDS_WORDS, cause="outline"),

    Rule("definition-list", "1.3.1", b.BROKEN_LISTS, "lists", cause="children"),
    Rule("dlitem", "1.3.1", b.BROKEN_LISTS, "lists", cause="parent"),
    Rule("list", "1.3.1", b.BROKEN_LISTS, "lists", cause="children", repair="make_items"),
    Rule("listitem", "1.3.1", b.BROKEN_LISTS, "lists", T.MAY_LOSE_ROLE, cause="parent", repair="wrap_in_list"),

    Rule("bypass", "2.4.1", b.NO_SKIPPING, "landmarks", T.ABOUT_POSITION | T.FIXED_BY_A_HEADING),
    Rule("landmark-banner-is-top-level", "", b.UNCLEAR_LANDMARKS, "landmarks",
         T.BLAMES_ONE_OF_A_SET | T.ABOUT_POSITION | T.MAY_LOSE_ROLE),
    Rule("landmark-complementary-is-top-level", "", b.UNCLEAR_LANDMARKS, "landmarks",
         T.BLAMES_ONE_OF_A_SET | T.ABOUT_POSITION | T.MAY_LOSE_ROLE),
    Rule("landmark-contentinfo-is-top-level", "", b.UNCLEAR_LANDMARKS, "landmarks",
         T.BLAMES_ONE_OF_A_SET | T.ABOUT_POSITION | T.MAY_LOSE_ROLE),
    Rule("landmark-main-is-top-level", "", b.UNCLEAR_LANDMARKS, "landmarks",
         T.BLAMES_ONE_OF_A_SET | T.ABOUT_POSITION | T.MAY_LOSE_ROLE),
    Rule("landmark-no-duplicate-banner", "", b.UNCLEAR_LANDMARKS, "landmarks",
         T.BLAMES_ONE_OF_A_SET | T.LISTS_ITS_SET | T.ABOUT_POSITION | T.MAY_LOSE_ROLE),
    Rule("landmark-no-duplicate-contentinfo", "", b.UNCLEAR_LANDMARKS, "landmarks",
         T.BLAMES_ONE_OF_A_SET | T.LISTS_ITS_SET | T.ABOUT_POSITION | T.MAY_LOSE_ROLE),
    Rule("landmark-no-duplicate-main", "", b.UNCLEAR_LANDMARKS, "landmarks",
         T.BLAMES_ONE_OF_A_SET | T.LISTS_ITS_SET | T.ABOUT_POSITION | T.MAY_LOSE_ROLE),
    Rule("landmark-one-main", "", b.NO_LANDMARK, "landmarks", T.ABOUT_POSITION | T.NO_MAIN_LANDMARK, cause="wrapper"),
    Rule("landmark-unique", "", b.UNCLEAR_LANDMARKS, "landmarks",
         T.BLAMES_ONE_OF_A_SET | T.LISTS_ITS_SET | T.ABOUT_POSITION | T.WRONG_NAME, page_repair="name_landmark"),
    Rule("region", "", b.NO_LANDMARK, "landmarks", T.BLAMES_OUTERMOST | T.ABOUT_POSITION, cause="wrapper"),

    Rule("tabindex", "", b.CONFUSING_KEYBOARD, "tab_order", T.SAME_FIX_ANYWHERE, repair="natural_tab_order"),

    Rule("frame-focusable-content", "2.1.1", b.MOUSE_ONLY, "keyboard_reach", T.FIXED_BY_DROPPING_ATTRIBUTE),
    Rule("scrollable-region-focusable", "2.1.1 2.1.3", b.MOUSE_ONLY, "keyboard_reach", T.SAME_FIX_ANYWHERE,
         repair="natural_tab_order"),

    Rule("aria-hidden-body", "1.3.1 4.1.2", b.WRONGLY_ANNOUNCED, "hidden_focus", repair="unhide"),
    Rule("aria-hidden-focus", "4.1.2", b.HIDDEN_STOPS, "hidden_focus", T.MAY_LOSE_TAB_STOP),

    Rule("aria-allowed-role", "", b.WRONGLY_ANNOUNCED, "roles", repair="drop_role"),
    Rule("aria-deprecated-role", "4.1.2", b.WRONGLY_ANNOUNCED, "roles", repair="replace_deprecated_role"),
    Rule("aria-required-children", "1.3.1", b.WRONGLY_ANNOUNCED, "roles", cause="children"),
    Rule("aria-required-parent", "1.3.1", b.WRONGLY_ANNOUNCED, "roles", cause="parent_role"),
    Rule("aria-roles", "4.1.2", b.WRONGLY_ANNOUNCED, "roles", repair="respell_role"),
    Rule("aria-text", "", b.WRONGLY_ANNOUNCED, "roles", T.FIXED_BY_UNWRAPPING),
    Rule("nested-interactive", "4.1.2", b.NESTED_CONTROLS, "roles", T.MAY_LOSE_TAB_STOP),
    Rule("presentation-role-conflict", "", b.WRONGLY_ANNOUNCED, "roles",
         T.ATTRIBUTES_CANCEL_ROLE | T.MAY_LOSE_TAB_STOP, repair="drop_role"),

    Rule("aria-allowed-attr", "4.1.2", b.WRONGLY_ANNOUNCED, "aria_attributes", T.FIXED_BY_ANOTHER_ROLE,
         repair="drop_stray_attributes", measure="faulty_attributes"),
    Rule("aria-conditional-attr", "4.1.2", b.WRONGLY_ANNOUNCED, "aria_attributes", repair="drop_stray_attributes",
         attribute="checked"),
    Rule("aria-prohibited-attr", "4.1.2", b.WRONGLY_ANNOUNCED, "aria_attributes", T.FIXED_BY_ANOTHER_ROLE),
    Rule("aria-required-attr", "4.1.2", b.WRONGLY_ANNOUNCED, "aria_attributes", T.MUST_KEEP_ROLE,
         measure="faulty_attributes"),
    Rule("aria-valid-attr", "4.1.2", b.WRONGLY_ANNOUNCED, "aria_attributes", repair="respell_attributes",
         measure="faulty_attributes"),
    Rule("aria-valid-attr-value", "4.1.2", b.WRONGLY_ANNOUNCED, "aria_attributes", T.MUST_KEEP_ROLE,
         repair="respell_values", measure="faulty_attributes"),

    Rule("html-has-lang", "3.1.1", b.WRONG_LANGUAGE, "language", page_repair="declare_language"),
    Rule("html-lang-valid", "3.1.1", b.WRONG_LANGUAGE, "language", repair="respell_language"),
    Rule("html-xml-lang-mismatch", "3.1.1", b.WRONG_LANGUAGE, "language", T.ATTRIBUTES_DISAGREE,
         repair="align_languages"),
    Rule("valid-lang", "3.1.2", b.WRONG_LANGUAGE, "language", repair="respell_language"),

    Rule("empty-table-header", "", b.WRONG_HEADERS, "tables", T.EMPTY_ELEMENT | T.NEEDS_WORDS),
    Rule("scope-attr-valid", "", b.WRONG_HEADERS, "tables", repair="mend_scope"),
    Rule("td-has-header", "1.3.1", b.WRONG_HEADERS, "tables"),
    Rule("td-headers-attr", "1.3.1", b.WRONG_HEADERS, "tables"),
    Rule("th-has-data-cells", "1.3.1", b.WRONG_HEADERS, "tables"),

    Rule("meta-viewport", "1.4.4", b.NO_ZOOM, "zoom", T.SAME_FIX_ANYWHERE, repair="allow_zoom"),
    Rule("meta-viewport-large", "", b.NO_ZOOM, "zoom", T.SAME_FIX_ANYWHERE, repair="allow_zoom"),

    Rule("avoid-inline-spacing", "1.4.12", b.FIXED_SPACING, "text_spacing", repair="release_spacing"),

    Rule("target-size", "2.5.8", b.SMALL_TARGETS, "target_size", T.DEPENDS_ON_LAYOUT, measure="size"),

    Rule("blink", "2.2.2", b.MOVING_CONTENT, "motion"),
    Rule("marquee", "2.2.2", b.MOVING_CONTENT, "motion"),

    Rule("meta-refresh", "2.2.1", b.MOVING_CONTENT, "refresh", T.FIXED_BY_REMOVAL),
    Rule("meta-refresh-no-exceptions", "2.2.4 3.2.5", b.MOVING_CONTENT, "refresh", T.FIXED_BY_REMOVAL),

    Rule("no-autoplay-audio", "1.4.2", b.AUTOPLAY, "autoplay"),

    Rule("audio-caption", "1.2.1", b.NO_CAPTIONS, "captions", T.NEEDS_WORDS),
    Rule("video-caption", "1.2.2", b.NO_CAPTIONS, "captions", T.NEEDS_WORDS),

    Rule("duplicate-id", "4.1.1", b.WRONGLY_ANNOUNCED, "repeated_ids",
         T.BLAMES_ONE_OF_A_SET | T.FIXED_BY_DROPPING_ATTRIBUTE, attribute="id"),
    Rule("duplicate-id-active", "4.1.1", b.WRONGLY_ANNOUNCED, "repeated_ids",
         T.BLAMES_ONE_OF_A_SET | T.FIXED_BY_DROPPING_ATTRIBUTE, attribute="id"),
    Rule("duplicate-id-aria", "4.1.2", b.WRONGLY_ANNOUNCED, "repeated_ids",
         T.BLAMES_ONE_OF_A_SET | T.FIXED_BY_DROPPING_ATTRIBUTE, attribute="id"),

    Rule("accesskeys", "", b.CONFUSING_KEYBOARD, "values", T.BLAMES_ONE_OF_A_SET | T.FIXED_BY_DROPPING_ATTRIBUTE,
         attribute="accesskey"),
    Rule("autocomplete-valid", "1.3.5", b.NO_AUTOFILL, "values", repair="respell_autocomplete",
         attribute="autocomplete"),
    Rule("frame-tested", "", b.UNCHECKED_FRAME, "values"),
    Rule("server-side-image-map", "2.1.1", b.MOUSE_ONLY, "values", T.FIXED_BY_DROPPING_ATTRIBUTE, attribute="ismap"),
    Rule("skip-link", "", b.NO_SKIPPING, "values", attribute="href"),

    Rule("aria-roledescription", "4.1.2", b.WRONGLY_ANNOUNCED),
    Rule("css-orientation-lock", "1.3.4", b.ONE_ORIENTATION),
    Rule("focus-order-semantics", "", b.CONFUSING_KEYBOARD),
    Rule("hidden-content", "", b.UNCHECKED_CONTENT),
    Rule("identical-links-same-purpose", "2.4.9", b.AMBIGUOUS_LINKS),
    Rule("table-fake-caption", "1.3.1", b.WRONG_HEADERS),
)  # fmt: skip
_OWN_ROWS = (
    Rule("focus-visible", "2.4.7", b.UNSEEN_FOCUS, "focus_ring", cause="focus_ring", page_repair="draw_ring"),
    Rule("focus-obscured", "2.4.11", b.COVERED_FOCUS, "scroll_padding", page_repair="pad_scrolling"),
    Rule("keyboard-trap", "2.1.2", b.TRAPPED_FOCUS, "operable", T.FOUND_BY_USE),
    Rule("keyboard-operable", "2.1.1", b.MOUSE_ONLY, "operable", T.FOUND_BY_USE | T.FIXED_BY_ANOTHER_ROLE),
    Rule("dialog-focus", "2.4.3", b.UNGUIDED_DIALOGS, "operable", T.FOUND_BY_USE | T.FIXED_BY_ANOTHER_ROLE),
    Rule("state-announced", "4.1.2", b.UNTOLD_STATE, "operable", T.FOUND_BY_USE | T.FIXED_BY_ANOTHER_ROLE),
    Rule("reflow", "1.4.10", b.NO_REFLOW, "growing_box", cause="box", page_repair="let_grow"),
    Rule("text-resize", "1.4.4", b.NO_LARGER_TEXT, "growing_box", cause="box", page_repair="let_grow"),
    Rule("text-spacing", "1.4.12", b.CUT_BY_SPACING, "growing_box", cause="box", page_repair="let_grow"),
    Rule("pixel-contrast", "1.4.3", b.FAINT_TEXT, "scrim", T.SETTLES_BY_PIXELS, cause="ink",
         page_repair="shade_or_scrim", measure="contrast"),
    Rule("control-contrast", "1.4.11", b.FAINT_FIELDS, "field_edge", cause="field_edge", page_repair="darken_edge",
         measure="contrast"),
)  # fmt: skip
RULES = {rule.id: rule for rule in _ROWS} | {rule.id: replace(rule, checker=RAMMENDO) for rule in _OWN_ROWS}


def rule_of(rule_id: str) -> Rule:
    """A rule without a row, such as one of a newer axe, is taken as axe's, and has no remedy, repair or trait."""
    return RULES.get(rule_id) or Rule(rule_id, "", Barrier(f"The rule {rule_id} fails", ()))


def has_trait(rule_id: str, trait: Trait) -> bool:
    return trait in rule_of(rule_id).traits


def rules_run_by(checker: str) -> list[str]:
    return [rule.id for rule in RULES.values() if rule.checker == checker]


def rules_with(trait: Trait) -> list[str]:
    return [rule.id for rule in RULES.values() if trait in rule.traits]


def uses_the_page(rule_ids: Iterable[str]) -> bool:
    """A run that does also runs axe on what opens."""
    return any(has_trait(rule_id, Trait.FOUND_BY_USE) for rule_id in rule_ids)
