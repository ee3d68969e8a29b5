"""React's names for HTML's attributes and CSS's properties."""

import re

CAMEL_CASE = """accessKey allowFullScreen autoCapitalize autoComplete autoFocus autoPlay cellPadding cellSpacing
    charSet colSpan contentEditable crossOrigin dateTime encType enterKeyHint fetchPriority formAction formEncType
    formMethod formNoValidate formTarget frameBorder hrefLang inputMode itemID itemProp itemRef itemScope itemType
    marginHeight marginWidth maxLength minLength noValidate playsInline popoverTarget preserveAspectRatio readOnly
    referrerPolicy rowSpan spellCheck srcDoc srcLang srcSet tabIndex useMap viewBox""".split()
HYPHENATED = re.compile(r"(accept|http|stroke|fill|clip|stop|font|text|dominant|flood|marker|vector|shape)[A-Z]")
REACT_NAMES = {"class": "className", "for": "htmlFor", **{name.lower(): name for name in CAMEL_CASE}}
HTML_NAMES = {"className": "class", "htmlFor": "for", "defaultValue": "value", "defaultChecked": "checked"}
# React drops these when they are given an empty string.
BOOLEAN = frozenset(
    """allowfullscreen async autofocus autoplay checked controls default defer disabled formnovalidate hidden inert
    itemscope loop multiple muted novalidate open playsinline readonly required reversed selected""".split()
)
NUMERIC = frozenset("colspan cols maxlength minlength rows rowspan size span start tabindex aria-level".split())


def _hyphenated(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", name)


def _camel(name: str) -> str:
    return re.sub("[-:]([a-z])", lambda letter: letter[1].upper(), name)


def html_name(name: str) -> str:
    if re.match("(xml|xlink|xmlns)[A-Z]", name):
        return _hyphenated(name).replace("-", ":", 1)
    return HTML_NAMES.get(name) or (_hyphenated(name) if HYPHENATED.match(name) else name.lower())


def react_name(name: str) -> str:
    return name if name.startswith(("aria-", "data-")) else REACT_NAMES.get(name.lower()) or _camel(name)


def css_name(key: str) -> str:
    return key if key.startswith("--") else _hyphenated(key)


def style_key(name: str) -> str:
    return f'"{name}"' if name.startswith("--") else _camel(name)
