"""Nothing that can be seen shows that a Tab stop has the focus."""

from typing import TYPE_CHECKING, Any

from rammendo.browser.probe.surface import Surface
from rammendo.checks.own.subject import Remark, Subject
from rammendo.checks.running.running_page import RunningPage
from rammendo.model.markup import quoted

if TYPE_CHECKING:
    from PIL.Image import Image

# In levels of 0 to 255. A smaller change of colour is not noticed.
LEAST_CHANGE = 10
# About a dot of 4 by 4.
FEWEST_PIXELS = 12
# Each kind of stop takes two screenshots.
MOST_KINDS = 80


async def check(subject: Subject) -> list[Remark]:
    # By kind of stop, whether its focus shows. A stop that scripts treat otherwise is of another kind.
    shows: dict[str, bool] = {}
    suspects = await _unmarked(subject.frozen, sorted(subject.at_stake) or None, shows, subject)
    if not subject.has_scripts or subject.replay.is_patched:
        return suspects

    async def unmarked(page: RunningPage) -> list[int]:
        walk = await page.tab_walk()
        reached = {stop.node for stop in walk.stops}
        nodes = [one.node for one in suspects if one.node in reached or not walk.is_whole]
        if not nodes:
            return []
        again = await page.player.measure(page.performance, lambda surface: _unmarked(surface, nodes, shows, subject))
        return [one.node for one in again]

    remarks = await subject.confirmed(suspects, unmarked) if suspects else []
    if page := await subject.running_if_it_can():
        for stop in (await page.tab_walk()).stops:
            if stop.is_dropped and stop.node is not None:
                message = f"Tab reaches {_name(stop.name)}, and a script takes the focus away at once."
                remarks.append(Remark(stop.node, message, {"dropped": True}))
    return list({remark.node: remark for remark in remarks}.values())


async def _unmarked(surface: Surface, only: list[int] | None, shows: dict[str, bool], subject: Subject) -> list[Remark]:
    remarks = []
    async with surface.kept_in_place():
        for stop in await surface.probe("stopsWithoutPlainSign", only):
            kind, node = stop["kind"], stop["node"]
            if kind not in shows and len(shows) >= MOST_KINDS:
                subject.left_out["Tab stops"] += 1
                continue
            if kind not in shows and (seen := await _shows_focus(surface, node)) is not None:
                shows[kind] = seen
            if shows.get(kind) is False:
                remarks.append(_remark(stop, subject))
    return remarks


def _remark(stop: dict[str, Any], subject: Subject) -> Remark:
    name = _name(stop["name"])
    if stop["isOnScreen"]:
        return Remark(stop["node"], f"With the focus on {name}, nothing on the screen changes.")
    remark = Remark(stop["node"], f"Tab reaches {name}, which is not on the screen even then.", {"offScreen": True})
    failed = subject.replay.page.failed_requests
    # A link that holds only an icon has no size while the icon's font or script is missing.
    return remark.doubted(f"it is empty, and {failed[0].url} did not load") if stop["isEmpty"] and failed else remark


async def _shows_focus(surface: Surface, node: int) -> bool | None:
    """None if it refuses the focus, or if something covers it, which is for focus-obscured."""
    if not await surface.probe("focusForPicture", node):
        return None
    await surface.settle()
    focused = await surface.screenshot()
    await surface.probe("blur")
    await surface.settle()
    return looks_different(await surface.screenshot(), focused)


def looks_different(one: "Image", other: "Image") -> bool:
    """A shift by a pixel redraws thousands of them, and shows nothing. So it takes new colour, or more of one."""
    from PIL import ImageChops, ImageFilter

    def count(difference: "Image") -> int:
        red, green, blue = difference.split()
        return sum(ImageChops.lighter(red, ImageChops.lighter(green, blue)).histogram()[LEAST_CHANGE:])

    difference = ImageChops.difference(one, other)
    if not (box := difference.getbbox()) or count(difference.crop(box)) < FEWEST_PIXELS:
        return False
    around = (max(box[0] - 2, 0), max(box[1] - 2, 0), min(box[2] + 2, one.width), min(box[3] + 2, one.height))
    one, other = one.crop(around), other.crop(around)
    levels = zip(one.histogram(), other.histogram(), strict=True)
    recoloured = sum(abs(was - now) for was, now in levels) / 6  # each counts twice in each of three channels
    # A border that grows by a pixel brings no colour that was not beside it, and only this shows it.
    if recoloured < FEWEST_PIXELS / 3 or recoloured > count(difference) / 2:
        return recoloured >= FEWEST_PIXELS / 3
    for image, neighbours in ((one, other), (other, one)):
        darker = ImageChops.subtract(neighbours.filter(ImageFilter.MinFilter(3)), image)
        lighter = ImageChops.subtract(image, neighbours.filter(ImageFilter.MaxFilter(3)))
        if count(ImageChops.lighter(darker, lighter)) >= FEWEST_PIXELS:
            return True
    return False


def _name(name: str) -> str:
    return quoted(name, 40) if name else "this element"
