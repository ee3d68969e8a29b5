from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge.remedies.base import (
    ATTRIBUTE_GONE,
    Claim,
    Confirm,
    Remedy,
    confirm_attribute,
    was_dropped,
)
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c

OTHER_ATTRIBUTE = {"lang": "xml:lang", "xml:lang": "lang"}
RIGHT_TO_LEFT = frozenset("ar ckb dv fa he iw ks ps sd ug ur yi".split())
# The browser chooses these by the language.
BY_LANGUAGE = ("-webkit-locale", "quotes", "font-family")


class Language(Remedy):
    """Set `lang` or `xml:lang`. That is verified where the page already names the language: in the other of the two
    attributes, or in another spelling such as `en_US`. `dir="rtl"` may come with a language that is written that
    way."""

    title = "Language"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        turned = _is_turned_right_to_left(scene)
        match change:
            case c.Attribute(name="lang" | "xml:lang") if change.node in scene.failing:
                return _was_already_stated(change, scene) or confirm_attribute(scene, change)
            case c.Attribute(name="dir", new="rtl") if turned:
                return Confirm("the text runs from right to left")
            case (
                c.Style(name="direction" | "unicode-bidi" | "text-align")
                | c.Style(name="padding-left" | "padding-right")
            ):
                return turned
            case c.Style(name=name):
                return name in BY_LANGUAGE
            case c.Reflow():
                return True  # the language chooses fallback fonts and hyphenation
        return None

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        if has_trait(scene.rule, Trait.ATTRIBUTES_DISAGREE) and was_dropped(scene, node, "xml:lang"):
            return ATTRIBUTE_GONE
        return None


def _was_already_stated(change: c.Attribute, scene: Scene) -> bool:
    """Whether the element named the new language before: in another spelling, or in the other attribute."""
    stated = [change.old]
    # Where the two attributes disagree, the other one proves nothing.
    if not has_trait(scene.rule, Trait.ATTRIBUTES_DISAGREE):
        stated.append(scene.pair.old[change.node].attributes.get(OTHER_ATTRIBUTE[change.name]))
    return bool(_language_tag(change.new)) and _language_tag(change.new) in map(_language_tag, stated)


def _is_turned_right_to_left(scene: Scene) -> bool:
    """Whether the fix changes `dir`, and gives a failing element a language that is written from right to left."""
    kept = (scene.pair.new[node] for node in scene.failing if node in scene.pair.new)
    languages = {_language_tag(element.attributes.get("lang")).split("-")[0] for element in kept}
    return any(one.name == "dir" for one in scene.of(c.Attribute)) and not languages.isdisjoint(RIGHT_TO_LEFT)


def _language_tag(text: str | None) -> str:
    return (text or "").strip().lower().replace("_", "-")
