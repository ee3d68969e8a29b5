"""The focus cannot leave by the usual keys."""

import re
from collections.abc import Sequence

from rammendo.browser.use.keyboard import Keyboard, Stop
from rammendo.checks.own.subject import Remark, Subject
from rammendo.model.markup import quoted
from rammendo.render.words import counted

WAYS_OUT = ("Escape", "ArrowDown", "ArrowRight", "ArrowUp", "ArrowLeft")
NAMED_KEY = re.compile(r"\b(ctrl|control|alt|shift)\s*[+-]\s*(\w)\b", re.IGNORECASE)
MODIFIERS = {"ctrl": "Control", "control": "Control", "alt": "Alt", "shift": "Shift"}
# A dialog's button to close it is among so many.
MOST_PRESSED = 12


async def check(subject: Subject) -> list[Remark]:
    if not subject.has_scripts:
        return []
    page = await subject.running()
    walk = await page.tab_walk()
    if not walk.is_whole:
        subject.left_out["Tab stops"] += 1
    if not walk.cycle:
        return []
    named = NAMED_KEY.findall(await subject.frozen.probe("pageText"))
    keys = list(dict.fromkeys(f"{MODIFIERS[modifier.lower()]}+{key.lower()}" for modifier, key in named))
    return await page.player.use_keys(page.performance, None, lambda keyboard: _try_to_leave(keyboard, keys))


async def _try_to_leave(keyboard: Keyboard, named_keys: list[str]) -> list[Remark]:
    cycle = (await keyboard.walk("Tab")).cycle
    if not cycle or await _leaves(keyboard, cycle):
        return []
    for key in WAYS_OUT:
        if await _leaves(keyboard, cycle, key):
            return []
    for stop in cycle[:MOST_PRESSED]:
        await keyboard.focus(stop)
        if await _leaves(keyboard, cycle, "Enter"):
            return []
    # What a script made later is known only by the root of its page.
    first = next((stop for stop in cycle if stop.node is not None), cycle[0])
    name = quoted(first.name, 40) if first.name else "this element"
    where = f"stays on {name}" if len(cycle) == 1 else f"goes round {counted(len(cycle), 'element')}, from {name}"
    remark = Remark(first.node or 0, f"The focus {where}. Tab, Shift+Tab, Escape, Enter and the arrows do not free it.")
    for key in named_keys:
        if await _leaves(keyboard, cycle, key):
            return [remark.doubted(f"the page names {key}, which does")]
    return [remark]


async def _leaves(keyboard: Keyboard, cycle: Sequence[Stop], first_key: str | None = None) -> bool:
    """Whether the focus gets out with the key, or with Tab or Shift+Tab after it."""
    inside, turns = {stop.index for stop in cycle}, len(cycle) + 1
    for key in [*filter(None, [first_key]), *["Tab"] * turns, *["Shift+Tab"] * turns]:
        stop = await keyboard.press(key)
        if stop is None or stop.index not in inside:
            return True
    return False
