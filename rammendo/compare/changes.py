"""What changed on the site. A finding is fixed only where the new run looked for it and did not find it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.compare.conditions import Difference, differences
from rammendo.compare.likeness import Likeness, checksum
from rammendo.compare.matching import Matcher, pair_by_key
from rammendo.compare.measures import how_it_worsened, is_measured
from rammendo.compare.pages import Move, pair_pages
from rammendo.compare.snapshot import Coverage, FindingEntry, PageEntry, Snapshot, undecided_kind
from rammendo.model.values import FrameStatus, PageStatus
from rammendo.render.words import counted
from rammendo.report.cautions import NOTE_TITLES
from rammendo.util.urls import host_of

FRAME_NOT_SCANNED = "its frame was not scanned in"
# Findings without a partner, by their index among those of their page, frame and rule.
Unpaired = dict[int, FindingEntry]


class Item(NamedTuple):
    """A finding of one side, with what there is to say about it."""

    side: Snapshot
    sheet: PageEntry
    mark: FindingEntry
    note: str = ""


class MatchedFinding(NamedTuple):
    old: FindingEntry
    new: FindingEntry
    # In the new run.
    sheet: PageEntry


@dataclass
class Changes:
    old: Snapshot
    new: Snapshot
    apparatus: list[Difference]
    warnings: list[str]
    added: list[Item] = field(default_factory=list)
    fixed: list[Item] = field(default_factory=list)
    unchanged: list[MatchedFinding] = field(default_factory=list)
    not_compared: list[Item] = field(default_factory=list)
    # The unchanged findings that got worse, as NEW has them, and how many others OLD holds no measurement for.
    worse: list[Item] = field(default_factory=list)
    unmeasured: int = 0
    # The unchanged findings that were paired on weak evidence.
    ambiguous: list[str] = field(default_factory=list)
    # The addresses in OLD and in NEW of each page that both scanned.
    pages_paired: list[tuple[str, str]] = field(default_factory=list)
    # Each page that could not be compared, and why.
    pages_left: list[tuple[str, str]] = field(default_factory=list)
    # Why a new violation could have gone unseen.
    gaps: list[str] = field(default_factory=list)

    @property
    def pages_compared(self) -> int:
        return len(self.pages_paired)


def compare_sites(old: Snapshot, new: Snapshot, moves: Sequence[Move] = ()) -> Changes:
    pages = pair_pages(old.sheets, new.sheets, moves)
    changes = Changes(old, new, [*differences(old.apparatus, new.apparatus), *pages.differences], pages.warnings)
    for one, other in pages.pairs:
        _compare_page(changes, one, other)
    for sheet in pages.old_left:
        changes.pages_left.append((sheet.url, "not listed in NEW"))
        changes.not_compared += (Item(old, sheet, mark, "its page was not listed in NEW") for mark in sheet.marks)
    for sheet in pages.new_left:
        if sheet.cover.status is not PageStatus.SCANNED:
            changes.pages_left.append((sheet.url, f"not scanned in NEW ({sheet.cover.status})"))
        for mark in sheet.marks:
            if mark.rule in old.apparatus.rules:
                changes.added.append(Item(new, sheet, mark, "on a page that OLD did not list"))
            else:
                changes.not_compared.append(Item(new, sheet, mark, "its rule was switched off in OLD"))
    changes.warnings += _unusual(pages.pairs)
    changes.gaps += _gaps(changes, pages.pairs)
    return changes


def _compare_page(changes: Changes, old: PageEntry, new: PageEntry) -> None:
    missed = [(name, s.cover.status) for name, s in (("NEW", new), ("OLD", old)) if not _scanned(s)]
    changes.pages_left += [(new.url, f"not scanned in {name} ({status})") for name, status in missed[:1]]
    changes.pages_paired += [] if missed else [(old.url, new.url)]
    groups: dict[tuple[str, str], tuple[list[FindingEntry], list[FindingEntry]]] = defaultdict(lambda: ([], []))
    for side, sheet in enumerate((old, new)):
        for mark in sheet.marks:
            groups[mark.rule, mark.frame][side].append(mark)
    undecided = Counter(new.cover.undecided) - Counter(old.cover.undecided)
    for (rule, _), (were, are) in groups.items():
        pairs = list(_match(changes, old, new, were, are).items())
        moves_inward = has_trait(rule, Trait.BLAMES_OUTERMOST)
        if moves_inward or has_trait(rule, Trait.LISTS_ITS_SET):
            gone, come = _left(were, {one for one, _ in pairs}), _left(are, {other for _, other in pairs})
            blamed_anew = list((_moved_inward if moves_inward else _next_in_clash)(changes, gone, come))
            changes.ambiguous += (come[index].id for _, index in blamed_anew)
            pairs += blamed_anew
        matched = [MatchedFinding(were[one], are[other], new) for one, other in pairs]
        changes.unchanged += matched
        _add_worse(changes, matched, old.cover)
        for mark in _left(were, {one for one, _ in pairs}).values():
            why = _blind(changes.new, new.cover, old.cover, rule, "NEW") or _lost_sight(old.cover, new.cover, mark)
            why = why or _now_undecided(changes.old, mark, undecided)
            (changes.not_compared if why else changes.fixed).append(Item(changes.old, old, mark, why))
        for mark in _left(are, {other for _, other in pairs}).values():
            why = _blind(changes.old, old.cover, new.cover, rule, "OLD") or _unseen(old.cover, new.cover, mark)
            (changes.not_compared if why else changes.added).append(Item(changes.new, new, mark, why))


def _left(marks: list[FindingEntry], taken: set[int]) -> Unpaired:
    return {index: mark for index, mark in enumerate(marks) if index not in taken}


def _moved_inward(changes: Changes, gone: Unpaired, come: Unpaired) -> Iterator[tuple[int, int]]:
    """axe blames content outside the landmarks on its outermost holder that has no landmark inside.

    Once a part of that holder becomes a landmark, its other parts are blamed one by one. They are the same barrier.
    """
    if not (gone and come):
        return
    likenesses = zip(gone, changes.old.likenesses(gone.values()), strict=True)
    holders = {(likeness.parts.path, likeness.parts.outline): index for index, likeness in likenesses}
    for index, mark in come.items():
        yield from ((holders[place], index) for place in changes.new.places_around(mark) if place in holders)


def _next_in_clash(changes: Changes, gone: Unpaired, come: Unpaired) -> Iterator[tuple[int, int]]:
    """Of landmarks that clash, axe blames the first and names the others. Once it is mended, the next is blamed."""
    named = {index: changes.old.related(mark) for index, mark in gone.items()}
    for index, mark in come.items():
        others = changes.new.related(mark)
        if others and (first := min((one for one in named if others < named[one]), default=None)) is not None:
            del named[first]
            yield first, index


def _add_worse(changes: Changes, matched: list[MatchedFinding], before: Coverage) -> None:
    differing = [pair for pair in matched if pair.old.measures != pair.new.measures]
    # Identical twins can be paired crosswise. Then one seems to have got better just as the other got worse.
    crosswise = Counter((pair.old.markup, pair.new.measures, pair.old.measures) for pair in differing)
    for old, new, sheet in differing:
        changes.unmeasured += is_measured(new.measures) and not is_measured(old.measures)
        if how := how_it_worsened(new.rule, old.measures, new.measures, before.variants_scanned):
            crosswise[old.markup, old.measures, new.measures] -= 1
            if crosswise[old.markup, old.measures, new.measures] < 0:
                changes.worse.append(Item(changes.new, sheet, new, how))


def _match(
    changes: Changes, old: PageEntry, new: PageEntry, were: list[FindingEntry], are: list[FindingEntry]
) -> dict[int, int]:
    def paired(key: Callable[[FindingEntry], Hashable]) -> list[tuple[int, int]]:
        return pair_by_key(zip(map(key, were), count()), zip(map(key, are), count()))

    same = paired(attrgetter("markup", "exact"))
    if len(same) == min(len(were), len(are)):
        return dict(same)
    # If the quick keys pair every finding, there is no need to read the findings again for their clues.
    for key in (attrgetter("exact"), attrgetter("name")) if len(were) == len(are) else ():
        if len(keys := set(map(key, were)) - {0}) == len(were) and keys == set(map(key, are)):
            return dict(paired(key))
    # A link to the site itself is the same link on either host.
    own = {checksum(host_of(sheet.cover.address).removeprefix("www.")) for sheet in (old, new)}

    def clues(side: Snapshot, marks: list[FindingEntry]) -> list[Likeness]:
        return [one._replace(host=0) if one.host in own else one for one in side.likenesses(marks)]

    matcher = Matcher(clues(changes.old, were), clues(changes.new, are), same).run()
    changes.ambiguous += (are[index].id for index in sorted(matcher.ambiguous))
    return matcher.pairs


def _scanned(sheet: PageEntry) -> bool:
    return sheet.cover.status is PageStatus.SCANNED


def _blind(side: Snapshot, cover: Coverage, other: Coverage, rule: str, name: str) -> str:
    """Why this side could not have seen a finding that the other has."""
    if cover.status is not PageStatus.SCANNED:
        return f"its page was not scanned in {name} ({cover.status})"
    if rule not in side.apparatus.rules:
        return f"its rule was switched off in {name}"
    if rule in cover.crashed:
        return f"its rule crashed on that page in {name}"
    includes_less = cover.include and not (other.include and set(other.include) <= set(cover.include))
    if includes_less or set(cover.exclude) - set(other.exclude):
        return f"--include or --exclude left out more of its page in {name}"
    return ""


def _frames_scanned(cover: Coverage, name: str) -> int:
    return sum(frame.name == name and frame.status is FrameStatus.SCANNED for frame in cover.frames)


def _lost_sight(old: Coverage, new: Coverage, mark: FindingEntry) -> str:
    for variant in sorted(set(mark.variants) - set(new.variants_scanned)):
        return f"the variant {variant} was not scanned in NEW"
    old, new, frame = old.in_variant(mark.variants[0]), new.in_variant(mark.variants[0]), mark.frame
    if new.final_path and new.final_path != old.final_path:
        return f"its page now redirects to {new.final_path}"
    if {"loading_indicator", "requests_pending"} & set(new.unusual) - set(old.unusual):
        return "its page was still loading in NEW"
    if _frames_scanned(new, frame) < _frames_scanned(old, frame):
        missed = any(one.status is not FrameStatus.SCANNED for one in new.frames)
        return f"{FRAME_NOT_SCANNED} NEW" if missed else "its frame was not on the page in NEW"
    return ""


def _unseen(old: Coverage, new: Coverage, mark: FindingEntry) -> str:
    variant = next((name for name in mark.variants if name in old.variants_scanned), None)
    if variant is None:
        return f"the variant {mark.variants[0]} was not scanned in OLD"
    return _unseen_frame(old.in_variant(variant), new.in_variant(variant), mark.frame)


def _unseen_frame(old: Coverage, new: Coverage, name: str) -> str:
    """A frame that was not there before, or was hidden, brings new barriers. One that failed to load may not."""
    if _frames_scanned(new, name) <= _frames_scanned(old, name):
        return ""
    selectors = [frame.selector for frame in new.frames if frame.name == name]
    for frame in old.frames:
        holds_it = f"{name}>".startswith(f"{frame.name}>") or any(
            f"{selector} > ".startswith(f"{frame.selector} > ") for selector in selectors
        )
        if holds_it and frame.status not in (FrameStatus.SCANNED, FrameStatus.HIDDEN):
            return f"{FRAME_NOT_SCANNED} OLD"
    return ""


def _now_undecided(old: Snapshot, mark: FindingEntry, more_undecided: Counter[str]) -> str:
    """A gradient behind faint text makes axe give up, which is not a fix."""
    if not any(kind.startswith(f"{mark.rule} ") for kind in more_undecided):
        return ""
    kind = undecided_kind(mark.rule, old.excerpt(mark))
    if more_undecided[kind] <= 0:
        return ""
    more_undecided[kind] -= 1
    return "axe could not decide such an element in NEW"


def _unusual(pairs: Sequence[tuple[PageEntry, PageEntry]]) -> Iterator[str]:
    pages = defaultdict(list)
    for old, new in pairs:
        for kind in sorted(set(old.cover.unusual) ^ set(new.cover.unusual)) if _scanned(old) and _scanned(new) else ():
            pages[kind, "NEW" if kind in new.cover.unusual else "OLD"].append(new.url)
    for (kind, name), urls in pages.items():
        yield f"Only in {name}, {NOTE_TITLES[kind]} ({len(urls):,}), which can hide or cause findings: {urls[0]}"


def _gaps(changes: Changes, pairs: Sequence[tuple[PageEntry, PageEntry]]) -> Iterator[str]:
    def frames_lost(old: Coverage, new: Coverage) -> int:
        failed = (
            f for f in new.frames if f.status not in (FrameStatus.SCANNED, FrameStatus.HIDDEN, FrameStatus.EXCLUDED)
        )
        return sum(_frames_scanned(new, frame.name) < _frames_scanned(old, frame.name) for frame in failed)

    if missed := sum(not _scanned(sheet) for sheet in changes.new.sheets):
        yield f"{counted(missed, 'page')} not scanned in NEW, which is not the same as clean."
    if variants := sum(len(sheet.cover.variants_missed) for sheet in changes.new.sheets):
        yield f"{counted(variants, 'variant')} of a page not scanned in NEW."
    if frames := sum(frames_lost(old.cover, new.cover) for old, new in pairs):
        yield f"{counted(frames, 'frame')} scanned in OLD but not in NEW."
    if crashes := sum(len(set(new.cover.crashed) - set(old.cover.crashed)) for old, new in pairs):
        yield f"An axe rule crashed {counted(crashes, 'time')} in NEW but not in OLD."
    if unknown := sum(item.side is changes.new for item in changes.not_compared):
        yield f"{counted(unknown, 'finding')} in NEW may be new: OLD did not look there."
    if not changes.pages_compared:
        yield "No page was scanned in both."
