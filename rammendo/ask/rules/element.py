"""The repairs that replace one element, by rule."""

from rammendo.ask.rules import aria, attributes, colour, structure
from rammendo.ask.rules.repair import Decline, Repair

REPAIRS: dict[str, Repair] = {
    "aria-allowed-attr": aria.drop_stray_attributes,
    "aria-allowed-role": aria.drop_role,
    "aria-conditional-attr": aria.drop_stray_attributes,
    "aria-deprecated-role": aria.replace_deprecated_role,
    "aria-hidden-body": aria.unhide,
    "aria-roles": aria.respell_role,
    "aria-valid-attr": aria.respell_attributes,
    "aria-valid-attr-value": aria.respell_values,
    "autocomplete-valid": attributes.respell_autocomplete,
    "avoid-inline-spacing": attributes.release_spacing,
    "color-contrast": colour.nearest_passing,
    "color-contrast-enhanced": colour.nearest_passing,
    "heading-order": structure.next_heading_level,
    "html-lang-valid": attributes.respell_language,
    "html-xml-lang-mismatch": attributes.align_languages,
    "image-redundant-alt": attributes.empty_redundant_alt,
    "label-title-only": attributes.promote_title,
    "link-in-text-block": colour.underline,
    "list": structure.make_items,
    "listitem": structure.wrap_in_list,
    "meta-viewport": attributes.allow_zoom,
    "meta-viewport-large": attributes.allow_zoom,
    "presentation-role-conflict": aria.drop_role,
    "scope-attr-valid": attributes.mend_scope,
    "scrollable-region-focusable": attributes.natural_tab_order,
    "tabindex": attributes.natural_tab_order,
    "valid-lang": attributes.respell_language,
}
WORDING = ("name", "alt", "title", "label", "empty", "unique", "has-lang", "heading-one")


def no_repair(rule: str) -> Decline:
    return Decline("it needs wording" if any(word in rule for word in WORDING) else "no fixed rule covers it")
