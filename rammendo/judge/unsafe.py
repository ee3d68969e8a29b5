"""Finds code and remote resources that a fix adds. It reads text only: nothing is run."""

import re
from collections import Counter
from collections.abc import Iterator

from rammendo.model import markup
from rammendo.model.css import urls_in
from rammendo.model.fix import Create, Fix, Move, Retag, SetAttribute
from rammendo.model.markup import quoted
from rammendo.model.records import Surroundings
from rammendo.model.reply import EditList
from rammendo.model.reply_edits import AddRules, SetStyles
from rammendo.model.tree import Tree, start_tag

FETCHED = frozenset("src srcset imagesrcset poster data background ping manifest codebase archive lowsrc".split())
FOLLOWED = frozenset({"href", "xlink:href", "action", "formaction", "cite", "longdesc"})
# SVG animation can write any attribute, a link's address too.
ANIMATED = frozenset({"to", "from", "by", "values"})
STYLED = frozenset("style fill stroke filter mask clip-path cursor marker-start marker-mid marker-end".split())
HANDLER = re.compile(r"on[a-z]+|(v-on:|x-on:|hx-on|@|ng-click|data-ng-click|wire:click).*|x-init|x-html|v-html")
SCRIPT_URL = re.compile(r"(javascript|vbscript):|data:(text/(html|xml|javascript)|application/(x|javascript))")
REMOTE = re.compile(r"[/\\]{2}|(?!data:|about:)[a-z][a-z0-9+.-]*:")


def added_risk(before: str, after: str, where: Surroundings) -> str | None:
    added = Counter(_risks(after, where)) - Counter(_risks(before, where))
    return f"AFTER adds {next(iter(added))[0]}" if added else None


def risk_in_styles(reply: EditList) -> str | None:
    for edit in reply.edits:
        texts = [edit.css] if isinstance(edit, AddRules) else edit.set.values() if isinstance(edit, SetStyles) else []
        for what, _ in _in_urls([url for text in texts for url in urls_in(text or "")], fetched=True):
            return f"the edits add {what}"
    return None


def risk_in_edits(fix: Fix, before: Tree) -> str | None:
    """Compares the elements that the edits touch, one by one."""
    after = before.edited(fix.edits)
    touched = {edit.node for edit in fix.edits if isinstance(edit, Create | Retag | SetAttribute)}
    touched |= {edit.parent for edit in fix.edits if isinstance(edit, Move)}

    def risks(tree: Tree) -> Counter[tuple[str, str]]:
        nodes = (tree[number] for number in sorted(touched) if number in tree and tree[number].is_element)
        whole = (tree.html(node.number) if node.tag in ("style", "noscript") else start_tag(node) for node in nodes)
        # Inside a <template> the parser keeps any element, and <html> and <body> are read as plain ones.
        plain = (re.sub(r"\A<(html|head|body|frameset)\b", "<div", html) for html in whole)
        return Counter(risk for html in plain for risk in _risks(html, Surroundings(parent_tag="template")))

    added = risks(after) - risks(before)
    return f"the edits add {next(iter(added))[0]}" if added else None


def _risks(html: str, where: Surroundings) -> Iterator[tuple[str, str]]:
    """Each as its description, and the whole of what makes it this risk and no other."""
    for element in markup.elements(html, where):
        tag, attributes = (element.tag or "").lower(), markup.attributes(element)
        if tag == "script":
            yield "a script", repr((sorted(attributes.items()), "".join(element.text().split())))
        if tag == "style":
            yield from _in_urls(list(urls_in(element.text())), fetched=True)
        if tag == "noscript":  # text to this parser, but markup to a browser without scripts
            yield from _risks(element.text(), Surroundings())
        if tag == "meta" and attributes.get("http-equiv", "").lower() == "refresh":
            yield from _in_urls(
                re.findall(r"(?i)[;,]\s*(?:url\s*=\s*)?['\"]?(.+)", attributes.get("content", "")), True
            )
        for name, value in attributes.items():
            yield from _in_attribute(tag, name.lower(), value)


def _in_attribute(tag: str, name: str, value: str) -> Iterator[tuple[str, str]]:
    if HANDLER.fullmatch(name):
        yield f"the handler {name}={quoted(value)}", value
    elif name == "srcdoc":
        yield "a document in srcdoc", value
    elif name in STYLED:
        yield from _in_urls(list(urls_in(value)), fetched=True)
    elif name.endswith("srcset"):
        yield from _in_urls(re.split(r",\s+|(?<=\d[wx]),", value), fetched=True)
    elif name in FETCHED or name in FOLLOWED:
        if tag in ("iframe", "frame", "object", "embed") and _bare(value).startswith("data:"):
            yield "a document in a data: URL", value
        # Where a link or a form leads is its destination, which the comparison in the page looks after.
        yield from _in_urls([value], fetched=name in FETCHED or (name.endswith("href") and tag not in ("a", "area")))
    elif name in ANIMATED and tag in ("set", "animate"):
        yield from _in_urls(value.split(";"), fetched=True)


def _bare(url: str) -> str:
    # Browsers skip control characters, tabs and line ends in a URL.
    return re.sub(r"[\x00-\x20]", "", url).lower()


def _in_urls(urls: list[str], fetched: bool) -> Iterator[tuple[str, str]]:
    for url in urls:
        if SCRIPT_URL.match(_bare(url)):
            yield f"the script URL {quoted(url.strip())}", url.strip()
        elif fetched and REMOTE.match(_bare(url)):
            yield f"the remote resource {quoted(url.strip())}", url.strip()
