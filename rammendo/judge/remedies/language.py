from rammendo.judge.remedies.base import Claim, Confirm, Remedy
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.markup import quoted

TWINS = {"lang": "xml:lang", "xml:lang": "lang"}
RIGHT_TO_LEFT = frozenset("ar ckb dv fa he iw ks ps sd ug ur yi".split())
# The browser chooses these by the language.
BY_LANGUAGE = ("-webkit-locale", "quotes", "font-family")


class Language(Remedy):
    """Set `lang` or `xml:lang`. That is verified where the page already names the language: in the other of the two
    attributes, or in another spelling such as `en_US`. `dir="rtl"` may come with a language that is written that
    way."""

    title = "Language"
    rules = ("html-has-lang", "html-lang-valid", "html-xml-lang-mismatch", "valid-lang")

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        pair, node = scene.pair, change.node
        languages = {
            _tag(pair.new[one].attributes.get("lang")).split("-")[0] for one in scene.failing if one in pair.new
        }
        turned = any(one.name == "dir" for one in scene.of(c.Attribute)) and bool(languages & RIGHT_TO_LEFT)
        match change:
            case c.Attribute(name="lang" | "xml:lang" as name, old=old, new=new) if node in scene.failing:
                twin = pair.old[node].attributes.get(TWINS[name])
                # Where the two disagree, the page proves nothing.
                proven = bool(new) and _tag(new) in (
                    _tag(old),
                    _tag(twin) if scene.rule != "html-xml-lang-mismatch" else "",
                )
                return proven or Confirm(
                    f"{name}={quoted(new)} is right" if new else f"the {pair.label(node)} can do without {name}"
                )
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

    def way_out(self, scene: Scene, node: int) -> str | None:
        dropped = any(one.name == "xml:lang" and one.new is None for one in scene.of(c.Attribute, node))
        return "the attribute at fault is gone" if dropped and scene.rule == "html-xml-lang-mismatch" else None


def _tag(text: str | None) -> str:
    return (text or "").strip().lower().replace("_", "-")
