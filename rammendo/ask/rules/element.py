"""The repairs that replace one element, by the names that the rule table gives them."""

from rammendo.ask.rules import aria, attributes, colour, structure
from rammendo.ask.rules.repair import Decline, Repair
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of
from rammendo.model.records.findings import RAMMENDO

REPAIRS: dict[str, Repair] = {
    repair.__name__: repair
    for repair in (
        aria.drop_role,
        aria.drop_stray_attributes,
        aria.replace_deprecated_role,
        aria.respell_attributes,
        aria.respell_role,
        aria.respell_values,
        aria.unhide,
        attributes.align_languages,
        attributes.allow_zoom,
        attributes.empty_redundant_alt,
        attributes.mend_scope,
        attributes.natural_tab_order,
        attributes.promote_title,
        attributes.release_spacing,
        attributes.respell_autocomplete,
        attributes.respell_language,
        colour.nearest_passing,
        colour.underline,
        structure.make_items,
        structure.next_heading_level,
        structure.wrap_in_list,
    )
}


def repair_for(rule: str) -> Repair:
    """Raises Decline for a rule that has none."""
    if name := rule_of(rule).repair:
        return REPAIRS[name]
    if rule_of(rule).checker == RAMMENDO:
        raise Decline(
            "it needs a style rule, so use --scope cause"
            if rule_of(rule).page_repair
            else "it needs a script, which you or your coding agent must write"
        )
    needs_words = rule_of(rule).page_repair or has_trait(rule, Trait.NEEDS_WORDS) or has_trait(rule, Trait.WRONG_NAME)
    raise Decline("it needs wording" if needs_words else "no fixed rule covers it")
