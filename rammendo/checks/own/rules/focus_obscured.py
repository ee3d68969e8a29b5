"""The focused element is wholly covered, going forwards or backwards. The finding is on what covers it."""

from collections import defaultdict
from typing import Any

from rammendo.checks.own.subject import Remark, Subject
from rammendo.checks.running.running_page import RunningPage
from rammendo.model.markup import quoted
from rammendo.render.words import counted

KEYS = ("Tab", "Shift+Tab")


async def check(subject: Subject) -> list[Remark]:
    surface, hidden = subject.frozen, defaultdict[int, dict[str, list[str]]](dict)
    bars: dict[int, dict[str, Any] | None] = {}
    async with surface.kept_in_place():
        for key in KEYS:
            for stop in await surface.probe("coveredStops", key != "Tab"):
                hidden[stop["cover"]].setdefault(key, []).append(stop["name"])
                bars[stop["cover"]] = stop["bar"]
    suspects = [_remark(cover, names)._replace(data=bars[cover]) for cover, names in hidden.items()]
    if not (suspects and subject.has_scripts):
        return suspects

    async def covers(page: RunningPage) -> list[int]:
        walks = [await page.tab_walk(key) for key in KEYS if any(key in names for names in hidden.values())]
        return [stop.cover for walk in walks for stop in walk.stops if stop.cover is not None]

    return await subject.confirmed(suspects, covers)


def _remark(cover: int, hidden: dict[str, list[str]]) -> Remark:
    key, names = max(hidden.items(), key=lambda one: len(one[1]))
    example = next((f", such as {quoted(name, 40)}" for name in names if name), "")
    message = f"{key} puts the focus on {counted(len(names), 'element')} that this one hides wholly{example}."
    return Remark(cover, message)
