"""Asks the browser what a reply's selectors match, so that they mean just what they would in a style sheet."""

from collections.abc import Sequence

import tinycss2

from rammendo.browser.replay.page import Replay
from rammendo.fix.edit_list import FoundRule
from rammendo.fix.parsing import Misfit
from rammendo.model.fix import Edit, RulePlace
from rammendo.model.markup import quoted
from rammendo.model.reply_edits import SetStyles


class PageSelectors:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay

    async def select(self, frame: int, root: int, selector: str, edits: Sequence[Edit]) -> list[int]:
        made = [edit.model_dump(mode="json") for edit in edits]
        if (found := await self._replay.call(frame, "select", root, selector, made)) is None:
            raise Misfit(f"{quoted(selector)} is not a valid selector")
        return list(found)

    async def find_rules(self, frame: int, root: int, styles: SetStyles) -> list[FoundRule]:
        found = await self._replay.call(frame, "findRules", root, styles.css, styles.at, list(styles.set))
        if found is None:
            raise Misfit(f"{quoted(f'{styles.at} {styles.css}'.strip())} is not a valid selector list")
        for name, value in styles.set.items():
            if value is not None and not await self._replay.call(frame, "isValid", name, value):
                raise Misfit(f"the browser does not accept {quoted(f'{name}: {value}')}")
        return [
            FoundRule(RulePlace(**rule["place"]), {name: tuple(both) for name, both in rule["declared"].items()})
            for rule in found
        ]

    async def check_css(self, frame: int, css: str) -> None:
        """What the browser drops would be patched without having been tried."""
        written = tinycss2.parse_stylesheet(f"{css} end {{}}", skip_comments=True, skip_whitespace=True)
        kept = await self._replay.call(frame, "countRules", css)
        if not kept or kept != len(written) - 1:
            raise Misfit("addCss must be whole rules that the browser accepts, with no @import")
