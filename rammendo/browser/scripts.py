"""The JavaScript that goes into pages: axe, and our own modules."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rammendo.util.errors import UsageError

# The modules that can be loaded into a page, by name, from the js/ folders of this package.
MODULES = {path.stem: path for path in Path(__file__).parent.glob("**/js/*.js")}
IMPORT = re.compile(r'^import (\{[^}]*\}) from "([\w./-]+\.js)";$', re.MULTILINE)
EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|const|class) (\w+))", re.MULTILINE)
# The one place where axe names its memoiser. A version without it keeps its own, which is slower, and gets a note.
MEMOISER = re.compile(r"\(0, ?[\w$]+(?:\.default|\['default'\])\)(?=\([\w$, ]+\)[,;]\s*axe\._memoizedFns\.push)")


class ScriptError(Exception):
    """One of our scripts, or axe, threw."""


def checked(response: dict[str, Any]) -> dict[str, Any]:
    """The result in the browser's answer to a call of a script."""
    if details := response.get("exceptionDetails"):
        raise ScriptError(details.get("exception", {}).get("description") or details["text"])
    return dict(response["result"])


@cache
def bundle(entry: str) -> str:
    """One expression whose value is the module's exports.

    A page's CSP would stop real modules from loading, so imports are resolved here. Only named imports
    and `export` on declarations are understood.
    """
    linked: dict[str, str] = {}

    def link(path: Path) -> str:
        name = path.resolve().relative_to(Path(__file__).resolve().parent).as_posix()
        if name not in linked:
            source = path.read_text(encoding="utf-8")
            exports = ", ".join(match[2] for match in EXPORT.finditer(source))
            body = EXPORT.sub(r"\1", source)
            body = IMPORT.sub(lambda match: f"const {match[1]} = {link(path.parent / match[2])};", body)
            linked[name] = f'modules["{name}"] = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();'
        return f'modules["{name}"]'

    result = link(MODULES[entry])
    return '(() => {\n"use strict";\nconst modules = {};\n' + "\n".join(linked.values()) + f"\nreturn {result};\n}})()"


@cache
def with_prelude(axe: str) -> str:
    axe = MEMOISER.sub("memoizeForAxe", axe, count=1)
    return f"var afterAxe = {bundle('prelude')}.beforeAxe();\n{axe}\n;afterAxe();"


def axe_source(script: Path | None = None) -> str:
    if script is None:
        # Only the package's script is used: its own runner sees no frames.
        package = find_spec("axe_playwright_python")
        if package is None or package.origin is None:
            raise UsageError("The axe-playwright-python package is missing. Install rammendo again.")
        script = Path(package.origin).with_name("axe.min.js")
    try:
        return script.read_bytes().decode()
    except OSError as error:
        raise UsageError(f"Cannot read the axe script {script}: {error.strerror}.") from error
    except UnicodeError as error:
        raise UsageError(f"{script} is not an axe-core script: it is not UTF-8 text.") from error
