"""What the findings of contrast ask of a project's tokens and utility classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rammendo.ask.pages import RunPages
from rammendo.ask.rules.recolour import shades
from rammendo.checks.rules import rule_of
from rammendo.model.colour import Colour, contrast
from rammendo.model.records import Cause, Finding
from rammendo.model.values import CauseKind
from rammendo.patch.parse.project import Project
from rammendo.patch.tokens import Token, find_class
from rammendo.render.words import counted
from rammendo.store.run import StoredRun
from rammendo.style.at_fault import data_of
from rammendo.style.measured import measured_contrast

# A marker differs from its colour by up to this much in each of two channels.
MARKER_LEVELS = 6
# In Oklab. A shade goes this much further than the median finding needs, if that serves more of them.
MOST_EXTRA_LIGHTNESS = 0.05
# Such as .text-gray-400. A higher number is darker.
SCALE_CLASS = re.compile(r"\.(?P<name>(?P<stem>[a-z][a-z-]*-)(?P<step>[1-9]00))")


class Need(NamedTuple):
    """What one finding asks of the colour that is to change."""

    colour: Colour
    against: Colour
    ratio: float
    is_ground: bool


@dataclass(frozen=True)
class Recolouring:
    """The places that spell one colour and reach findings with it, and its new shade."""

    tokens: tuple[Token, ...]
    # A utility class is given the name of another, and not a colour.
    shade: Colour | str
    finding_ids: tuple[str, ...]

    def spelling_for(self, token: Token) -> str:
        return self.shade if isinstance(self.shade, str) else token.spelling_of(self.shade)

    def __str__(self) -> str:
        token = self.tokens[0]
        if isinstance(self.shade, str):
            return f"{token.name} to {self.shade} in {counted(len(self.tokens), 'place')}"
        return f"{token.name} in {token.location} from {token.colour.hex} to {self.shade.hex}"


@dataclass(frozen=True)
class ScaleClass:
    uses: tuple[Token, ...]
    stem: str
    step: int
    must_darken: bool
    finding_ids: tuple[str, ...]

    def moved(self, steps: int) -> Recolouring | None:
        """None past the end of the scale."""
        step = self.step + 100 * (steps if self.must_darken else -steps)
        return Recolouring(self.uses, f"{self.stem}{step}", self.finding_ids) if 100 <= step <= 900 else None


def scale_classes(scan: StoredRun, needs: dict[str, Need], project: Project) -> Iterator[ScaleClass]:
    by_class, pages = defaultdict[str, list[str]](list), RunPages(scan)
    for cause in pages.causes.values():
        for name in (name for name in cause.finding_ids if name in needs):
            for selector in {
                *(source.selector for source in cause.declarations),
                *_painted_by(pages, name, needs[name]),
            }:
                by_class[selector].append(name)
    for selector, names in sorted(by_class.items()):
        if match := SCALE_CLASS.fullmatch(selector):
            need = needs[names[0]]
            if uses := tuple(find_class(project, match["name"], need.colour)):
                must_darken = need.colour.luminance < need.against.luminance
                yield ScaleClass(uses, match["stem"], int(match["step"]), must_darken, tuple(names))


def _painted_by(pages: RunPages, finding_id: str, need: Need) -> Iterator[str]:
    """The rule that gives the colour. Its cause is another declaration where that rule only names a custom property."""
    if (finding := pages.finding(finding_id)).node >= 0 and rule_of(finding.rule).cause == "colour":
        paint = pages.locate(finding).survey.at_rest(finding.node).paint
        value = paint.ground if need.is_ground else paint.ink
        if value and value.written.rule:
            yield value.written.rule.selector


def needs_in(scan: StoredRun) -> Iterator[tuple[str, Need]]:
    kinds = {name: cause.kind for cause in scan.read(Cause) for name in cause.finding_ids}
    for finding in scan.read(Finding):
        seen = measured_contrast(finding)
        cause = rule_of(finding.rule).cause
        # A field that has only a fill needs a border, and not a darker fill.
        is_recoloured = cause == "colour" or (cause == "field_edge" and data_of(finding)["isLine"])
        if seen and finding.third_party is False and is_recoloured:
            if kinds[finding.id] is CauseKind.BACKGROUND_COLOUR:
                yield finding.id, Need(seen.ground, seen.text, seen.needed, is_ground=True)
            else:
                yield finding.id, Need(seen.text, seen.ground, seen.needed, is_ground=False)


def markers_for(tokens: Sequence[Token]) -> Iterator[tuple[Token, Colour]]:
    """Each gets a colour of its own, so close to its real one that its findings stay."""
    counts = Counter[Colour]()
    for token in tokens:
        counts[token.colour] += 1
        more_red, more_blue = divmod(counts[token.colour], MARKER_LEVELS)
        red, green, blue = token.colour.rgb
        if more_red < MARKER_LEVELS:
            yield token, Colour(_nudged(red, more_red), green, _nudged(blue, more_blue))


def _nudged(level: int, by: int) -> int:
    return level + by if level + MARKER_LEVELS <= 255 else level - by


def recolourings(reaching: dict[str, Token], needs: dict[str, Need]) -> list[Recolouring]:
    by_colour = defaultdict[Colour, list[str]](list)
    for name, token in reaching.items():
        by_colour[token.colour].append(name)
    found = []
    for colour, names in sorted(by_colour.items(), key=lambda one: (-len(one[1]), one[0])):
        if shade := _shade(colour, [needs[name] for name in names]):
            found.append(Recolouring(tuple(dict.fromkeys(reaching[name] for name in names)), shade, tuple(names)))
    return found


def _shade(colour: Colour, needs: Sequence[Need]) -> Colour | None:
    """The nearest that serves most findings. Those that need much more, or the other way, are mended in their rules."""
    ways = [colour.luminance > need.against.luminance for need in needs]
    lighter = ways.count(True) > ways.count(False)

    def nearest(need: Need) -> Colour | None:
        return shades.nearest_shade(
            colour, lighter, lambda one: contrast(one, need.against) >= need.ratio + shades.MARGIN
        )

    by_need = {need: nearest(need) for need, way in zip(needs, ways, strict=True) if way == lighter}
    found = sorted(filter(None, map(by_need.get, needs)), key=shades.lightness, reverse=not lighter)
    usual = shades.lightness(found[len(found) // 2]) if found else 0
    return next((one for one in reversed(found) if abs(shades.lightness(one) - usual) <= MOST_EXTRA_LIGHTNESS), None)
