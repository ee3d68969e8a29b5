"""Repairs of one plain attribute."""

import re

from rammendo.ask.rules.repair import Decline, Repaired, closest
from rammendo.ask.tags import ElementText
from rammendo.model.css import declarations
from rammendo.model.records import Finding

LANGUAGES = {
    "en": "english eng", "de": "german deutsch ger deu", "fr": "french français francais fre fra",
    "es": "spanish español espanol spa", "it": "italian italiano ita", "pt": "portuguese português por",
    "nl": "dutch nederlands dut nld", "ja": "japanese jp jpn", "zh": "chinese cn chi zho", "ko": "korean kor",
    "ru": "russian rus", "ar": "arabic ara", "pl": "polish pol", "sv": "swedish swe", "da": "danish dk dan",
    "cs": "czech cz", "el": "greek gr", "uk": "ukrainian ua",
}  # fmt: skip
AUTOFILL = """name given-name family-name username new-password current-password organization street-address
    postal-code country email tel url bday off on""".split()
AUTOFILL_ALIASES = {
    "phone": "tel", "telephone": "tel", "mail": "email", "zip": "postal-code", "zipcode": "postal-code",
    "postcode": "postal-code", "firstname": "given-name", "first-name": "given-name", "lastname": "family-name",
    "last-name": "family-name", "surname": "family-name", "company": "organization", "address": "street-address",
}  # fmt: skip


def allow_zoom(element: ElementText, _: Finding) -> Repaired:
    content = element.get("content") or ""
    parts = [
        part
        for part in re.split("[,;]", content)
        if not re.match(r"\s*(user-scalable|maximum-scale)\s*=", part, re.IGNORECASE)
    ]
    return element.set("content", ",".join(parts).strip()), "Removed the limits on zooming."


def natural_tab_order(element: ElementText, _: Finding) -> Repaired:
    return element.set("tabindex", "0"), "The keyboard reaches it in the order of the document."


def release_spacing(element: ElementText, _: Finding) -> Repaired:
    style = element.get("style") or ""
    for one in reversed(declarations(style)):
        if one.name in ("letter-spacing", "word-spacing", "line-height"):
            style = style[: one.value_start + len(one.value)] + style[one.end :]
    return element.set("style", style), "Without !important, readers can set their own spacing."


def respell_language(element: ElementText, _: Finding) -> Repaired:
    for name in ("lang", "xml:lang"):
        if not (written := (element.get(name) or "").strip()):
            continue
        first, _dash, region = written.replace("_", "-").partition("-")
        code = next((code for code, names in LANGUAGES.items() if first.lower() in (code, *names.split())), None)
        if code is None:
            raise Decline(f"the language meant by {written!r} is unknown")
        element = element.set(name, f"{code}-{region}" if region else code)
    return element, "Wrote the language as its standard code."


def align_languages(element: ElementText, _: Finding) -> Repaired:
    return element.set("xml:lang", element.get("lang") or ""), "xml:lang now repeats lang, which browsers go by."


def respell_autocomplete(element: ElementText, _: Finding) -> Repaired:
    written = (element.get("autocomplete") or "").strip().lower().replace("_", "-")
    if not (meant := AUTOFILL_ALIASES.get(written) or closest(written, AUTOFILL)):
        raise Decline("the purpose of the field is unknown")
    return element.set("autocomplete", meant), f"The standard token is {meant}."


def empty_redundant_alt(element: ElementText, _: Finding) -> Repaired:
    return element.set("alt", ""), "The text beside the image already says this."


def promote_title(element: ElementText, _: Finding) -> Repaired:
    if not (title := element.get("title")):
        raise Decline("it needs wording")
    return element.set("aria-label", title), "The field's own title is now its label."


def mend_scope(element: ElementText, _: Finding) -> Repaired:
    written = (element.get("scope") or "").lower()
    scope = {"column": "col", "cols": "col", "rows": "row"}.get(written, written)
    if scope not in ("row", "col", "rowgroup", "colgroup"):
        raise Decline("whether the cell heads a row or a column is unknown")
    return element.renamed("th").set("scope", scope), "A cell with a scope is a header cell."
