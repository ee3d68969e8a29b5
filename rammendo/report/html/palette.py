"""A run's colour fixes as one palette: a swatch for each new colour, however many fixes write it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rammendo.model.colour import Colour, contrast, is_grey
from rammendo.model.fix import Fix, SetDeclaration
from rammendo.model.records import Finding
from rammendo.model.reply import EditList, Replacement
from rammendo.model.reply_edits import AddRules, Instruction, SetStyles
from rammendo.patch.reply_parts import colours_of, parts_of
from rammendo.patch.styles.selectors import list_key
from rammendo.render.words import cut
from rammendo.report.problems import Problem
from rammendo.style.colours import colours_in
from rammendo.style.measured import MeasuredContrast, measured_contrast

Json = dict[str, Any]
MOST_PAIRS = 3
STATES = {"hover": "on hover", "focus": "with the focus", "active": "when pressed", "disabled": "when disabled"}
# In Oklab. A yellow that is darkened by this much reads as brown.
LARGE_CHANGE = 0.2


@dataclass(frozen=True)
class Recolouring:
    """One colour that a reply writes. `was` is unknown for a rule that it adds, and for a style attribute."""

    selector: str
    name: str
    was: Colour | None
    now: Colour


@dataclass
class Swatch:
    site: str
    now: Colour
    was: dict[str, Colour] = field(default_factory=dict)
    problems: dict[str, Problem] = field(default_factory=dict)
    findings: set[str] = field(default_factory=set)
    pairs: dict[tuple[str, str], Json] = field(default_factory=dict)
    # By their new colour: the other colours that its fixes write, such as those on hover.
    shades: dict[str, Recolouring] = field(default_factory=dict)

    @property
    def is_large_change(self) -> bool:
        """A grey stays a grey."""
        moved = (
            math.dist(was.coordinates("oklab"), self.now.coordinates("oklab"))
            for was in self.was.values()
            if not is_grey(was)
        )
        return max(moved, default=0) > LARGE_CHANGE


class Palette:
    def __init__(self) -> None:
        self.swatches: list[Swatch] = []
        self._numbers: dict[tuple[str, str], int] = {}

    def add(
        self, reply: Replacement | EditList, tried: Fix | None, findings: Sequence[Finding], problem: Problem | None
    ) -> int | None:
        """The number of the fix's swatch, if it changes a colour."""
        measured = [(one, found) for one in findings if (found := measured_contrast(one))]
        written = list(_recolourings(reply, tried))
        # A rule that repeats an old colour only keeps some text as it was.
        old = {one.was for one in written}
        if not (changes := [one for one in written if one.now not in old]):
            return None
        traced = {
            (list_key(one.selector), one.property)
            for one in (problem.cause.declarations if problem and problem.cause else ())
        }
        main = max(changes, key=lambda one: ((list_key(one.selector), one.name) in traced, one.was is not None))
        site = findings[0].site
        number = self._numbers.setdefault((site, main.now.hex), len(self.swatches))
        if number == len(self.swatches):
            self.swatches.append(Swatch(site, main.now))
        swatch = self.swatches[number]
        swatch.findings.update(finding.id for finding in findings)
        if problem:
            swatch.problems[problem.id] = problem
        if was := main.was or next((_changed_side(main, found) for _, found in measured), None):
            swatch.was.setdefault(was.hex, was)
        for change in (one for one in changes if one.now.hex != main.now.hex):
            swatch.shades.setdefault(change.now.hex, change)
        for finding, found in measured:
            if pair := _pair(main, changes, found):
                swatch.pairs.setdefault(
                    (found.text.hex, found.ground.hex), pair | {"words": cut(finding.traits.text, 24)}
                )
        return number


def swatch_data(swatch: Swatch, token: str | None, place: str | None) -> Json:
    pairs = sorted(swatch.pairs.values(), key=lambda pair: pair["ratio"])
    return {
        "site": swatch.site,
        "was": [_css(one) for one in swatch.was.values()],
        "now": swatch.now.hex,
        "alpha": swatch.now.alpha,
        "token": token,
        "place": place,
        "cause": next(iter(swatch.problems), None),
        "findings": len(swatch.findings),
        "large": swatch.is_large_change,
        "pairs": pairs[:MOST_PAIRS],
        "morePairs": max(len(pairs) - MOST_PAIRS, 0),
        "shades": [
            {
                "was": one.was and _css(one.was),
                "now": one.now.hex,
                "use": _use(one),
            }
            for one in swatch.shades.values()
        ],
    }


def _use(change: Recolouring) -> str:
    """Such as "background-color of .btn, on hover"."""
    first = change.selector.split(",")[0]
    states = [
        words
        for state, words in STATES.items()
        if re.search(rf"[:.]{state}\b", re.sub(r":not\(.*?\)", "", change.selector))
    ]
    element = re.sub(rf":not\(.*?\)|[:.]({'|'.join(STATES)})[\w-]*", "", first).strip()
    return ", ".join([f"{change.name} of {cut(element, 60) or 'the element'}", *states])


def _css(colour: Colour) -> str:
    return colour.hex + (f"{round(colour.alpha * 255):02x}" if colour.alpha < 1 else "")


def _recolourings(reply: Replacement | EditList, tried: Fix | None) -> Iterator[Recolouring]:
    if isinstance(reply, Replacement):
        yield from (Recolouring("", name, None, colour) for name, _, colour in colours_of(reply))
        return
    declared = [edit for edit in (tried.edits if tried else ()) if isinstance(edit, SetDeclaration)]
    old = {(list_key(edit.rule.selector), edit.name): edit.old or "" for edit in declared}
    for part in parts_of(reply):
        selector = _selector(part)
        for name, _, colour in colours_of(EditList((part,), "")):
            was = (
                next(colours_in(old.get((list_key(selector), name), "")), None) if isinstance(part, SetStyles) else None
            )
            yield Recolouring(selector, name, was and was[1], colour)


def _selector(part: Instruction) -> str:
    if isinstance(part, SetStyles):
        return part.css
    return part.css.rpartition("{")[0].rpartition("{")[2].strip() if isinstance(part, AddRules) else part.select


def _is_ground(change: Recolouring, measured: MeasuredContrast) -> bool:
    return change.was.is_near(measured.ground) if change.was else "background" in change.name


def _changed_side(change: Recolouring, measured: MeasuredContrast) -> Colour:
    return measured.ground if _is_ground(change, measured) else measured.text


def _pair(main: Recolouring, changes: Sequence[Recolouring], measured: MeasuredContrast) -> Json | None:
    """None where the new pair cannot be worked out from the colours alone, as under an opacity."""
    is_ground = _is_ground(main, measured)
    if main.was and not is_ground and not main.was.over(measured.ground).is_near(measured.text):
        return None
    other = measured.text if is_ground else measured.ground
    other = next((one.now for one in changes if one.was and one.was.is_near(other)), other)
    return {
        "text": measured.text.hex,
        "ground": measured.ground.hex,
        "ratio": contrast(measured.text, measured.ground),
        "needed": measured.needed,
        "isGround": is_ground,
        "other": other.hex,
    }
