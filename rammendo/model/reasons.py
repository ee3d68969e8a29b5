"""Why a verdict is what it is: a code for programs, and words for people."""

from enum import StrEnum
from typing import NamedTuple


class ReasonCode(StrEnum):
    # --- What the text of an answer shows
    NO_ANSWER = "no_answer"
    REFUSED = "refused"
    LIMIT_SPENT_ON_THINKING = "limit_spent_on_thinking"
    EMPTY_ANSWER = "empty_answer"
    TOKEN_LIMIT = "token_limit"
    NOT_IN_FORMAT = "not_in_format"
    DECLINED = "declined"
    NO_CHANGE = "no_change"
    OTHER_ELEMENT = "other_element"
    PART_SENT = "part_sent"
    FITS = "fits"
    NOT_SAMPLED = "not_sampled"

    # --- Why a fix is not tried, or its trial says nothing
    ADDS_CODE = "adds_code"
    FINDING_NOT_SHOWN = "finding_not_shown"
    COPY_DIFFERS = "copy_differs"
    MISFIT = "misfit"
    UNPAIRED = "unpaired"
    REBUILT = "rebuilt"
    CRASHED = "crashed"

    # --- Harm: something that is still on the page can no longer be seen, read, reached or operated
    HIDDEN = "hidden"
    FADED = "faded"
    SHRUNK = "shrunk"
    CLIPPED = "clipped"
    CUT_OFF = "cut_off"
    SCROLL_LOCKED = "scroll_locked"
    BLANK_SCROLL = "blank_scroll"
    PILED = "piled"
    COVERED = "covered"
    UNCLICKABLE = "unclickable"
    CONTRAST_FELL = "contrast_fell"
    FOCUS_SIGN_FADED = "focus_sign_faded"
    EDGE_FADED = "edge_faded"
    PLACEHOLDER_FADED = "placeholder_faded"
    GENERATED_TEXT_FADED = "generated_text_faded"
    ICON_FADED = "icon_faded"
    LINK_BLENDS = "link_blends"
    FOCUS_NOT_SHOWN = "focus_not_shown"
    NOT_ANNOUNCED = "not_announced"
    TAB_STOP_LOST = "tab_stop_lost"
    DISABLED = "disabled"
    LABEL_LOST = "label_lost"
    LABEL_MISLEADS = "label_misleads"
    GROUP_LOST = "group_lost"
    STATE_LOST = "state_lost"
    NOT_SUBMITTED = "not_submitted"
    CAPTIONS_LOST = "captions_lost"
    TARGET_LOST = "target_lost"
    SKIP_LINK_LOST = "skip_link_lost"
    WRONG_VALUE = "wrong_value"

    # --- Harm that shows when the page is used
    EFFECT_LOST = "effect_lost"
    NEW_ERROR = "new_error"
    NEW_SUBMISSION = "new_submission"
    NEW_NAVIGATION = "new_navigation"
    NEW_TRAP = "new_trap"
    FOCUS_LOST = "focus_lost"

    # --- Harm: something is lost, or says something else
    ELEMENT_LOST = "element_lost"
    CONTROL_REPLACED = "control_replaced"
    SENSE_CHANGED = "sense_changed"
    RESOURCE_LOST = "resource_lost"
    TEMPLATE_CHANGED = "template_changed"
    ROLE_CHANGED = "role_changed"
    DESCRIPTION_LOST = "description_lost"
    FIELD_CHANGED = "field_changed"
    GENERATED_CONTENT_CHANGED = "generated_content_changed"
    DIRECTION_CHANGED = "direction_changed"

    # --- Harm in a reply: the page is reworded or reworked
    TEXT_REWORDED = "text_reworded"
    TEXT_INVENTED = "text_invented"
    NAME_REPLACED = "name_replaced"
    ELEMENT_INVENTED = "element_invented"
    ENLARGED = "enlarged"
    REDUCED = "reduced"
    REORDERED = "reordered"
    BEHAVIOUR_CHANGED = "behaviour_changed"
    ID_REUSED = "id_reused"

    # --- What the rules say of the changed page
    STILL_FAILS = "still_fails"
    RULE_CRASHED = "rule_crashed"
    UNDECIDED = "undecided"
    DEFECT_REMAINS = "defect_remains"
    ELEMENT_REMOVED = "element_removed"
    NO_LONGER_APPLIES = "no_longer_applies"
    NEW_FAILURE = "new_failure"
    FILLER = "filler"

    # --- What is left to a person
    TO_CONFIRM = "to_confirm"
    RETIRED = "retired"
    CUE_LOST = "cue_lost"
    OTHER_MARKUP = "other_markup"
    OTHER_TEXT = "other_text"
    OTHER_MEANING = "other_meaning"
    OTHER_STYLE = "other_style"
    OTHER_LOOK = "other_look"
    OTHER_EFFECT = "other_effect"
    POSSIBLE_HARM = "possible_harm"
    STYLE_RULE_NOT_TRIED = "style_rule_not_tried"
    VARIANT_NOT_TRIED = "variant_not_tried"
    SCRIPT_MAY_NOTICE = "script_may_notice"
    NOT_OBSERVED = "not_observed"

    # --- What helps a visitor, though no rule asked for it
    KEYBOARD_GAINED = "keyboard_gained"
    EFFECT_GAINED = "effect_gained"
    FOCUS_SIGN_GAINED = "focus_sign_gained"
    STATE_GAINED = "state_gained"
    ROLE_GAINED = "role_gained"
    NAME_GAINED = "name_gained"
    CUE_GAINED = "cue_gained"

    PASSES = "passes"


GAINS = frozenset(code for code in ReasonCode if code.endswith("_gained"))


# Using the page has neither shown harm nor ruled it out.
MAY_BE_HARM = (ReasonCode.POSSIBLE_HARM, ReasonCode.OTHER_EFFECT, ReasonCode.SCRIPT_MAY_NOTICE)


class Reason(NamedTuple):
    code: ReasonCode
    words: str

    def led_by(self, words: str) -> "Reason":
        return Reason(self.code, f"{words} {self.words}") if words else self
