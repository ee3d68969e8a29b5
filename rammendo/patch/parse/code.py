"""Finds the code in a template, and says what each piece does to the markup around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from rammendo.patch.parse.source import SourceLanguage


class Effect(Enum):
    OUTPUT = auto()
    CONDITION = auto()
    LOOP = auto()
    # Opens a block that is rendered somewhere else, or inside markup that the code adds.
    DETACH = auto()
    BRANCH = auto()
    CLOSE = auto()


@dataclass(frozen=True)
class Code:
    start: int
    end: int
    effects: tuple[Effect, ...]


STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`)"""
FRONT_MATTER = re.compile(r"\ufeff?---[ \t]*\r?\n(?:.*?\n)??---[ \t]*(?=\r?\n|\Z)", re.DOTALL)
CURLY = re.compile(
    r"(?P<raw>\{%-?\s*(?:raw|verbatim)\s*-?%\})(?P<kept>.*?)\{%-?\s*end(?:raw|verbatim)\s*-?%\}"
    r"|(?P<comment>\{#.*?#\}|\{\{~?!--.*?--~?\}\}|\{\{~?!.*?\}\}|\{%-?\s*comment\b.*?endcomment\s*-?%\})"
    rf"|\{{%[-+]?\s*(?P<statement>(?:{STRING}|[^\"'`])*?|.*?)[-+]?%\}}"
    r"|\{\{\{.*?\}\}\}|\{\{[-~]?\s*(?P<expression>.*?)[-~]?\}\}",
    re.DOTALL,
)
GO_END = re.compile(r"(?s)\{\{-?\s*(if|range|with|define|block)\s.*\{\{-?\s*end\s*-?\}\}")
ERB = re.compile(r"<%(?!%)([=#_-]*)(.*?)[-_]?%>", re.DOTALL)
PHP = re.compile(
    rf"<\?(?!xml)(=|php)?((?:/\*.*?\*/|(?://|#)(?:(?!\?>)[^\n])*|<<<['\"]?(\w+).*?\n\s*\3\b|{STRING}|(?!\?>).)*+)(?:\?>|\Z)",
    re.DOTALL | re.IGNORECASE,
)
PARENTHESES = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
BRACED = re.compile(
    rf"(?P<close>\}}|\bend(?:if|foreach|for|while|switch)\b)"
    rf"|(?P<branch>\belse\s*(?:if\s*{PARENTHESES}\s*)?:|\b(?:case\b[^:;]*|default\s*):)"
    rf"|\b(?P<head>if|foreach|for|while|switch)\s*{PARENTHESES}\s*[:{{]|(?P<otherwise>\belse\s*(?:if\s*{PARENTHESES}\s*)?\{{)"
    r"|(?P<brace>\{)|(?P<other>\w+)",
    re.IGNORECASE,
)
REPEATS = re.compile(r"\b(each\w*|forEach|map|collect|times|upto|downto|step|loop|for|while|until|in_groups\w*)\b")
IN_PLACE = ("if", "unless", "case", "block", "with", "ifchanged", "autoescape", "spaceless", "cache", "language")
SILENT = ("extends", "load", "set", "assign", "import", "from", "layout", "break", "continue")
SVELTE_TURN = re.compile(r"<!--.*?-->|<(script|style)\b.*?</\1\s*>|\{", re.DOTALL)
SCRIPT_TURN = re.compile(rf"{STRING}|[{{}}]", re.DOTALL)


def find_code(text: str, language: SourceLanguage) -> list[Code]:
    if language is SourceLanguage.VUE:
        return [Code(*found.span(), (Effect.OUTPUT,)) for found in re.finditer(r"(?s)\{\{(?:(?!</).)*?\}\}", text)]
    if language is SourceLanguage.PHP:
        return [Code(*found.span(), _php(found)) for found in PHP.finditer(text)]
    if language is SourceLanguage.ERB:
        return [Code(*found.span(), tuple(_erb(found[1], found[2].strip()))) for found in ERB.finditer(text)]
    front = FRONT_MATTER.match(text)
    find = _svelte if language is SourceLanguage.SVELTE else _curly
    return [*([Code(0, front.end(), ())] if front else []), *find(text, front.end() if front else 0)]


def _curly(text: str, position: int) -> Iterator[Code]:
    ended = set(re.findall(r"\{%[-+]?\s*end_?(\w+)", text))
    is_go = bool(GO_END.search(text))
    for found in CURLY.finditer(text, position):
        if found["raw"]:
            yield Code(*found.span("raw"), ())
            yield Code(found.end("kept"), found.end(), ())
        elif found["comment"]:
            yield Code(*found.span(), ())
        elif found["statement"] is not None:
            yield Code(*found.span(), _statement(found["statement"], ended))
        else:
            yield Code(*found.span(), ((_go if is_go else _mustache)((found["expression"] or "").strip()),))


def _statement(code: str, ended: set[str]) -> tuple[Effect, ...]:
    name = re.split(r"\W", code, maxsplit=1)[0]
    if name.startswith("end"):
        return (Effect.CLOSE,)
    if name in ("else", "elif", "elsif", "elseif", "when", "empty", "plural", "pluralize"):
        return (Effect.BRANCH,)
    if name in ("for", "tablerow"):
        return (Effect.LOOP,)
    if name in ended and not (name == "set" and "=" in code):
        # Another template can fill a block with anything.
        return (Effect.CONDITION,) if name in IN_PLACE else (Effect.DETACH,)
    return () if name in SILENT else (Effect.OUTPUT,)


def _go(code: str) -> Effect:
    """Go's templates, which Hugo has."""
    effects = {"end": Effect.CLOSE, "else": Effect.BRANCH, "range": Effect.LOOP, "if": Effect.CONDITION}
    effects |= {"with": Effect.CONDITION, "define": Effect.DETACH, "block": Effect.DETACH}
    return effects.get(re.split(r"[\s(]", code, maxsplit=1)[0], Effect.OUTPUT)


def _mustache(code: str) -> Effect:
    if code.startswith("/"):
        return Effect.CLOSE
    if re.match(r"else\b|\^$", code):
        return Effect.BRANCH
    if re.match(r"#\s*(if|unless|with)\b|\^", code):
        return Effect.CONDITION
    # A section with no arguments repeats if its value is a list.
    if re.match(r"#\s*(each|foreach)\b|#\s*[\w.]+$", code):
        return Effect.LOOP
    return Effect.DETACH if code.startswith("#") else Effect.OUTPUT


def _erb(marks: str, code: str) -> Iterator[Effect]:
    if "#" in marks:
        return
    for line in filter(None, map(str.strip, re.split(r"[\n;]", re.sub(STRING, "''", code)))):
        if re.match(r"end\b|\}", line):
            yield Effect.CLOSE
        if re.match(r"(else|elsif|when|rescue)\b", line):
            yield Effect.BRANCH
        elif re.match(r"(\}\s*else\b|(if|unless|case|begin)\b)(?!.*\bend$)", line):
            yield Effect.CONDITION
        elif re.search(r"(\bdo|\{)\s*(\|[^|]*\|)?$|^(for|while|until)\b", line):
            yield Effect.LOOP if REPEATS.search(line) else Effect.DETACH
        elif marks and not re.match(r"end\b|\}", line):
            yield Effect.OUTPUT


def _php(found: re.Match[str]) -> tuple[Effect, ...]:
    effects = [Effect.OUTPUT] if found[1] == "=" else []
    code = re.sub(rf"(?s){STRING}|/\*.*?\*/|(?://|#)[^\n]*", " ", found[2])
    for turn in BRACED.finditer(code):
        if turn["head"]:
            effects.append(Effect.CONDITION if turn["head"].lower() in ("if", "switch") else Effect.LOOP)
        else:
            kinds = {"close": Effect.CLOSE, "branch": Effect.BRANCH, "otherwise": Effect.CONDITION}
            effects.append({**kinds, "brace": Effect.DETACH}.get(turn.lastgroup or "", Effect.OUTPUT))
    return tuple(effects)


def _svelte(text: str, position: int) -> Iterator[Code]:
    while found := SVELTE_TURN.search(text, position):
        position = found.end()
        if found[0] != "{":
            continue
        depth = 1
        for turn in SCRIPT_TURN.finditer(text, position):
            depth += {"{": 1, "}": -1}.get(turn[0], 0)
            if not depth:
                position = turn.end()
                break
        code = text[found.end() : position]
        kinds = {"#each": Effect.LOOP, "#snippet": Effect.DETACH, "#": Effect.CONDITION, ":": Effect.BRANCH}
        effect = next((kind for start, kind in kinds.items() if code.startswith(start)), Effect.OUTPUT)
        yield Code(found.start(), position, (Effect.CLOSE if re.match(r"/\w", code) else effect,))


def asset_in(code: str) -> str:
    found = re.search(r"""([\w-]+)\.(?:png|jpe?g|gif|svg|webp|avif|ico|pdf|mp[34]|webm)(?:["'?]|$)""", code)
    return found[1] if found else ""


def is_constant(code: str) -> bool:
    """Whether it only turns fixed strings into an address, as `url_for('static', filename='a.png')` does."""
    # A subscript reads a variable, and a call with no arguments depends on the current page.
    if re.search(r"\w\s*(\[|\(\s*\))", code):
        return False
    code = re.sub(STRING, "", code)
    code = re.sub(r"^\W*(php\s+echo|php|static|url|asset\w*|link)\b|\|\s*\w+|[\w.]+\s*[(=]|\w+_(path|url)\b", "", code)
    return not re.search(r"[^\W\d]", re.sub(r"\b(site\.)?base_?url\b|\b[A-Z_]{4,}\b", "", code))
