"""Names states, and turns a page's media and container queries into the windows to try."""

import math
import re
from collections.abc import Iterable, Iterator

from rammendo.browser.replay.evidence import Environment
from rammendo.judge.observe.side import State
from rammendo.judge.thresholds import MOST_WINDOW_SIZES, NARROWEST_WINDOW_PX, WIDEST_WINDOW_PX
from rammendo.model.records.findings import Switch

# A container's width is unknown until the page is laid out, so these stand in for what its queries tell apart.
CONTAINER_WIDTHS = (320, 480, 768, 1024, 1920)
LENGTH = r"([\d.]+)(px|r?em)"
TOUCH_SCREEN = (Environment(touch=True), "on a touch screen")
FEATURES: dict[str, tuple[Environment, str]] = {
    "forced-colors": (Environment(forced_colors="active"), "in forced colours"),
    "prefers-reduced-motion": (Environment(reduced_motion="reduce"), "with reduced motion"),
    "prefers-contrast": (Environment(contrast="more"), "with more contrast"),
    "hover": TOUCH_SCREEN,
    "pointer": TOUCH_SCREEN,
}
PSEUDO_LABELS = {
    "hover": "on hover",
    "focus": "on focus",
    "focus-within": "with the focus inside",
    "active": "on press",
}


def environments(
    conditions: Iterable[str], window: tuple[int, int], scheme: str, resized: bool
) -> dict[Environment, str]:
    """Each with its label. What was `resized` may not fit a narrow window, whether or not a query names one."""
    text = "\n".join(conditions)
    found = {environment: label for word, (environment, label) in FEATURES.items() if word in text}
    if "prefers-color-scheme" in text:
        other = Environment(color_scheme="light") if scheme == "dark" else Environment(color_scheme="dark")
        found[other] = f"in {other.color_scheme} mode"
    widths = _sizes("width", text, window[0]) | ({*CONTAINER_WIDTHS} if "@container" in text else set())
    if resized:
        widths.add(NARROWEST_WINDOW_PX)
    if "orientation" in text or "aspect-ratio" in text:
        widths.add(window[1] // 2 if window[0] > window[1] else window[1] * 2)
    found |= {Environment(width=width): f"at a width of {width} px" for width in sorted(widths - {window[0]})}
    heights = _sizes("height", text, window[1])
    found |= {Environment(height=height): f"at a height of {height} px" for height in sorted(heights)}
    # A change is named by the first state that shows it, and it matters least in print.
    if "print" in text:
        found[Environment(media="print")] = "in print"
    return found


def _sizes(axis: str, text: str, now: int) -> set[int]:
    """One size from each range that the queries tell apart, but for the range that the page is in."""
    starts = sorted(
        {
            NARROWEST_WINDOW_PX,
            *(start for start in _breakpoints(axis, text) if NARROWEST_WINDOW_PX < start <= WIDEST_WINDOW_PX),
        }
    )
    own = max((start for start in starts if start <= now), default=None)
    sizes = [start for start in starts if start != own]
    # Queries that differ by a pixel leave a range that nobody's window is in.
    sizes = [size for size, following in zip(sizes, [*sizes[1:], math.inf], strict=False) if following - size > 2]
    return {sizes[index * len(sizes) // MOST_WINDOW_SIZES] for index in range(MOST_WINDOW_SIZES)} if sizes else set()


def _breakpoints(axis: str, text: str) -> Iterator[int]:
    """The first whole size on the far side of each limit."""
    for side, number, unit in re.findall(rf"(min|max)-(?:device-)?{axis}:\s*{LENGTH}", text):
        yield _first_size(number, unit, included=side == "min")
    for operator, number, unit in re.findall(rf"{axis}\s*([<>]=?)\s*{LENGTH}", text):
        yield _first_size(number, unit, included=operator in (">=", "<"))
    for number, unit, operator in re.findall(rf"{LENGTH}\s*([<>]=?)\s*{axis}", text):
        yield _first_size(number, unit, included=operator in ("<=", ">"))


def _first_size(number: str, unit: str, included: bool) -> int:
    pixels = float(number) * (1 if unit == "px" else 16)
    return math.ceil(pixels) if included else math.floor(pixels) + 1


def is_tried_in(environment: Environment, switches: Iterable[Switch], is_conditional: bool) -> bool:
    """Whether a state can be reached in a window, and can look otherwise there than in the page's own window."""
    pseudo_classes = {switch.name for switch in switches if switch.kind == "pseudo"}
    if environment.touch and "hover" in pseudo_classes:
        return False
    # Forced colours drop shadows and fills, which may be all that shows the focus.
    if environment.forced_colors and pseudo_classes == {"focus"}:
        return True
    return is_conditional or environment == Environment() or environment.color_scheme is not None


def label_of(switches: Iterable[Switch]) -> str:
    def one(switch: Switch) -> str:
        if switch.kind == "pseudo":
            return PSEUDO_LABELS.get(switch.name, f"when :{switch.name}")
        value = "" if switch.value is None else f'="{switch.value[:40]}"'
        what = f"the class {switch.name}" if switch.kind == "class" else f"{switch.name}{value}"
        return f"{'with' if switch.on else 'without'} {what}"

    return " and ".join(dict.fromkeys(map(one, switches)))


def kind_of(state: State) -> str:
    if not state.switches:
        return "" if state == State() else "window"
    names = {switch.name.removeprefix("aria-") for switch in state.switches if switch.on}
    if "disabled" in names:
        return "disabled"
    return names.pop() if names in ({"focus"}, {"hover"}) else ""
