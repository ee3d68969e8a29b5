"""Terminal output in which text from pages and models is only ever text."""

import os
import re
import sys

from rich.console import Console
from rich.text import Text

# Control characters could move the cursor or retitle the window, and these marks could reverse a line.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """rich would exit 1, which means a failed gate. A closed standard error must not stop a run either."""
        if not self.stderr:
            raise BrokenPipeError
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def console(stderr: bool = False) -> Console:
    """Markup is off, so a string with square brackets is printed as it is."""
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return _Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=None if is_terminal else 120)
