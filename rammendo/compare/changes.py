"""What changed on the site. A finding is fixed only where the new run looked for it and did not find it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of, uses_the_page
from rammendo.compare.broken import Breakage, breakage, missing_pages
from rammendo.compare.conditions import ChangedCondition, differences
from rammendo.compare.likeness import Likeness, checksum
from rammendo.compare.matching import FindingMatcher, pair_by_key
from rammendo.compare.measures import how_it_worsened, is_measured
from rammendo.compare.page_wide import Template, lacks_main
from rammendo.compare.pages import Move, pair_pages
from rammendo.compare.snapshot import Coverage, FindingEntry, PageEntry, Snapshot, undecided_kind
from rammendo.model.records.findings import RAMMENDO
from rammendo.model.values import FrameStatus, PageStatus
from rammendo.render.words import counted
from rammendo.report.cautions import NOTE_TITLES
from rammendo.util.urls import host_of

FRAME_NOT_SCANNED = "its frame was not scanned in"
# Findings without a partner, by their index among those of their page, frame and rule.
Unpaired = dict[int, FindingEntry]


class ComparedFinding(NamedTuple):
    """A finding of one side, with what there is to say about it."""

    side: Snapshot
    page: PageEntry
    finding: FindingEntry
    note: str = ""


class MatchedFinding(NamedTuple):
    old: FindingEntry
    new: FindingEntry
    # In the new run.
    page: PageEntry


@dataclass
class Changes:
    old: Snapshot
    new: Snapshot
    apparatus: list[ChangedCondition]
    warnings: list[str]
    added: list[ComparedFinding] = field(default_factory=list)
    fixed: list[ComparedFinding] = field(default_factory=list)
    unchanged: list[MatchedFinding] = field(default_factory=list)
    not_compared: list[ComparedFinding] = field(default_factory=list)
    # The unchanged findings that got worse, as NEW has them, and how many others OLD holds no measurement for.
    worse: list[ComparedFinding] = field(default_factory=list)
    unmeasured: int = 0
    # The unchanged findings that were paired on weak evidence.
    ambiguous: list[str] = field(default_factory=list)
    # The unchanged findings that are only in NEW, but are more of a defect of the whole page or site that OLD had.
    more_of_the_same: list[str] = field(default_factory=list)
    # The addresses in OLD and in NEW of each page that both scanned.
    pages_paired: list[tuple[str, str]] = field(default_factory=list)
    # Each page that could not be compared, and why.
    pages_left: list[tuple[str, str]] = field(default_factory=list)
    # By URL in NEW, the pages that seem to come from a broken build.
    broken: dict[str, Breakage] = field(default_factory=dict)
    # The pages of OLD that NEW lacks and does not seem to have retired, each with why.
    missing: dict[PageEntry, str] = field(default_factory=dict)
    # Why a new violation could have gone unseen.
    gaps: list[str] = field(default_factory=list)

    @property
    def pages_compared(self) -> int:
        return len(self.pages_paired)


def compare_sites(old: Snapshot, new: Snapshot, moves: Sequence[Move] = ()) -> Changes:
    paired = pair_pages(old.pages, new.pages, moves)
    changes = Changes(old, new, [*differences(old.apparatus, new.apparatus), *paired.differences], paired.warnings)
    for one, other in paired.pairs:
        _compare_page(changes, one, other)
    changes.missing = dict(missing_pages(new, paired.pairs, list(filter(_scanned, paired.old_left))))
    for page in paired.old_left:
        why = f", though {changes.missing[page]}" if page in changes.missing else ""
        changes.pages_left.append((page.url, f"not listed in NEW{why}"))
        changes.not_compared += (
            ComparedFinding(old, page, finding, "its page was not listed in NEW") for finding in page.findings
        )
    template = Template(new, changes.unchanged, paired.pairs) if paired.new_left else None
    for page in paired.new_left:
        if page.coverage.status is not PageStatus.SCANNED:
            changes.pages_left.append((page.url, f"not scanned in NEW ({page.coverage.status})"))
        for finding in page.findings:
            if template and (twin := template.finding_like(finding, page)):
                changes.unchanged.append(MatchedFinding(twin, finding, page))
                changes.more_of_the_same.append(finding.id)
            elif finding.rule in old.apparatus.rules:
                changes.added.append(ComparedFinding(new, page, finding, "on a page that OLD did not list"))
            else:
                changes.not_compared.append(ComparedFinding(new, page, finding, "its rule was switched off in OLD"))
    changes.warnings += _unusual(paired.pairs)
    changes.gaps += _gaps(changes, paired.pairs)
    return changes


def _compare_page(changes: Changes, old: PageEntry, new: PageEntry) -> None:
    if not _scanned(new):
        changes.pages_left.append((new.url, f"not scanned in NEW ({new.coverage.status})"))
    elif not _scanned(old):
        changes.pages_left.append((new.url, f"not scanned in OLD ({old.coverage.status})"))
    else:
        changes.pages_paired.append((old.url, new.url))
        if broken := breakage(changes.old, old, changes.new, new):
            changes.broken[new.url] = broken
    broken = changes.broken.get(new.url)
    why_broken = f"in NEW, {broken.words}" if broken and broken.hides_findings else ""
    groups: dict[tuple[str, str], tuple[list[FindingEntry], list[FindingEntry]]] = defaultdict(lambda: ([], []))
    for side, page in enumerate((old, new)):
        for finding in page.findings:
            groups[finding.rule, finding.frame][side].append(finding)
    undecided = Counter(new.coverage.undecided) - Counter(old.coverage.undecided)
    for (rule, _), (in_old, in_new) in groups.items():
        pairs = list(_match(changes, old, new, in_old, in_new).items())
        moves_inward = has_trait(rule, Trait.BLAMES_OUTERMOST)
        if moves_inward or has_trait(rule, Trait.LISTS_ITS_SET):
            gone, appeared = (
                _unpaired(in_old, {one for one, _ in pairs}),
                _unpaired(in_new, {other for _, other in pairs}),
            )
            blamed_anew = list((_moved_inward if moves_inward else _next_in_clash)(changes, gone, appeared))
            changes.ambiguous += (appeared[index].id for _, index in blamed_anew)
            pairs += blamed_anew
        if moves_inward and in_old and lacks_main(changes.old, old):
            # Any finding of OLD can stand for the defect. One that is paired already cannot be a fixed one.
            partner, more = pairs[0][0] if pairs else 0, _unpaired(in_new, {other for _, other in pairs})
            changes.more_of_the_same += (finding.id for finding in more.values())
            pairs += ((partner, index) for index in more)
        matched = [MatchedFinding(in_old[one], in_new[other], new) for one, other in pairs]
        changes.unchanged += matched
        _add_worse(changes, matched, old.coverage)
        for finding in _unpaired(in_old, {one for one, _ in pairs}).values():
            why = (
                _why_not_checked(changes.new, new.coverage, old.coverage, finding, "NEW")
                or why_broken
                or _why_new_missed(old.coverage, new.coverage, finding)
                or _why_undecided(changes.old, finding, undecided)
            )
            (changes.not_compared if why else changes.fixed).append(ComparedFinding(changes.old, old, finding, why))
        for finding in _unpaired(in_new, {other for _, other in pairs}).values():
            why = _why_not_checked(changes.old, old.coverage, new.coverage, finding, "OLD")
            why = why or _why_old_missed(old.coverage, new.coverage, finding)
            (changes.not_compared if why else changes.added).append(ComparedFinding(changes.new, new, finding, why))


def _unpaired(findings: list[FindingEntry], taken: set[int]) -> Unpaired:
    return {index: finding for index, finding in enumerate(findings) if index not in taken}


def _moved_inward(changes: Changes, gone: Unpaired, appeared: Unpaired) -> Iterator[tuple[int, int]]:
    """For content outside landmarks, axe reports the outermost container that has no landmark inside.

    Once a part of that container becomes a landmark, axe reports each of its other parts. They are the same barrier.
    """
    if not (gone and appeared):
        return
    likenesses = zip(gone, changes.old.likenesses(gone.values()), strict=True)
    containers = {(likeness.parts.path, likeness.parts.outline): index for index, likeness in likenesses}
    for index, finding in appeared.items():
        yield from ((containers[place], index) for place in changes.new.places_around(finding) if place in containers)


def _next_in_clash(changes: Changes, gone: Unpaired, appeared: Unpaired) -> Iterator[tuple[int, int]]:
    """Of landmarks that clash, axe reports the first and lists the others. Once that is fixed, it reports the next."""
    named = {index: changes.old.related(finding) for index, finding in gone.items()}
    for index, finding in appeared.items():
        others = changes.new.related(finding)
        if others and (first := min((one for one in named if others < named[one]), default=None)) is not None:
            del named[first]
            yield first, index


def _add_worse(changes: Changes, matched: list[MatchedFinding], before: Coverage) -> None:
    differing = [pair for pair in matched if pair.old.measures != pair.new.measures]
    # Two elements with the same markup can be paired the wrong way round. Then one seems better and the other worse.
    crosswise = Counter((pair.old.markup, pair.new.measures, pair.old.measures) for pair in differing)
    for old, new, page in differing:
        changes.unmeasured += is_measured(new.measures) and not is_measured(old.measures)
        if how := how_it_worsened(new.rule, old.measures, new.measures, before.variants_scanned):
            crosswise[old.markup, old.measures, new.measures] -= 1
            if crosswise[old.markup, old.measures, new.measures] < 0:
                changes.worse.append(ComparedFinding(changes.new, page, new, how))


def _match(
    changes: Changes, old: PageEntry, new: PageEntry, in_old: list[FindingEntry], in_new: list[FindingEntry]
) -> dict[int, int]:
    def paired(key: Callable[[FindingEntry], Hashable]) -> list[tuple[int, int]]:
        return pair_by_key(zip(map(key, in_old), count()), zip(map(key, in_new), count()))

    same = paired(attrgetter("markup", "exact"))
    if len(same) == min(len(in_old), len(in_new)):
        return dict(same)
    # If the quick keys pair every finding, there is no need to read the findings again for their clues.
    for key in (attrgetter("exact"), attrgetter("name")):
        keys = set(map(key, in_old)) - {0}
        if len(keys) == len(in_old) == len(in_new) and keys == set(map(key, in_new)):
            return dict(paired(key))
    # A link to the site itself is the same link on either host.
    own = {checksum(host_of(page.coverage.address).removeprefix("www.")) for page in (old, new)}

    def clues(side: Snapshot, findings: list[FindingEntry]) -> list[Likeness]:
        return [one._replace(host=0) if one.host in own else one for one in side.likenesses(findings)]

    matcher = FindingMatcher(clues(changes.old, in_old), clues(changes.new, in_new), same).run()
    changes.ambiguous += (in_new[index].id for index in sorted(matcher.ambiguous))
    return matcher.pairs


def _scanned(page: PageEntry) -> bool:
    return page.coverage.status is PageStatus.SCANNED


def _why_not_checked(side: Snapshot, coverage: Coverage, other: Coverage, finding: FindingEntry, name: str) -> str:
    """Why this side could not have seen a finding that the other has."""
    if coverage.status is not PageStatus.SCANNED:
        return f"its page was not scanned in {name} ({coverage.status})"
    if finding.rule not in side.apparatus.rules:
        return f"its rule was switched off in {name}"
    if finding.is_opened and not uses_the_page(side.apparatus.rules):
        return f"nothing was opened in {name}, which ran without --checks all"
    if finding.rule in coverage.crashed or (finding.is_opened and uses_the_page(coverage.crashed)):
        return f"its rule crashed or could not be run on that page in {name}"
    includes_less = coverage.include and not (other.include and set(other.include) <= set(coverage.include))
    if includes_less or set(coverage.exclude) - set(other.exclude):
        return f"--include or --exclude left out more of its page in {name}"
    return ""


def _frames_scanned(coverage: Coverage, name: str) -> int:
    return sum(frame.name == name and frame.status is FrameStatus.SCANNED for frame in coverage.frames)


def _why_new_missed(old: Coverage, new: Coverage, finding: FindingEntry) -> str:
    """Why NEW may have missed a finding of OLD, though it scanned the page."""
    if unscanned := set(finding.variants) - set(new.variants_scanned):
        return f"the variant {min(unscanned)} was not scanned in NEW"
    old, new, frame = old.in_variant(finding.variants[0]), new.in_variant(finding.variants[0]), finding.frame
    if new.final_path and new.final_path != old.final_path:
        return f"its page now redirects to {new.final_path}"
    if {"loading_indicator", "requests_pending"} & set(new.unusual) - set(old.unusual):
        return "its page was still loading in NEW"
    if _frames_scanned(new, frame) < _frames_scanned(old, frame):
        missed = any(one.status is not FrameStatus.SCANNED for one in new.frames)
        return f"{FRAME_NOT_SCANNED} NEW" if missed else "its frame was not on the page in NEW"
    return ""


def _why_old_missed(old: Coverage, new: Coverage, finding: FindingEntry) -> str:
    """Why OLD may have missed a finding of NEW, though it scanned the page."""
    variant = next((name for name in finding.variants if name in old.variants_scanned), None)
    if variant is None:
        return f"the variant {finding.variants[0]} was not scanned in OLD"
    return _why_old_missed_frame(old.in_variant(variant), new.in_variant(variant), finding.frame)


def _why_old_missed_frame(old: Coverage, new: Coverage, name: str) -> str:
    """Findings in a frame are new if OLD lacked or hid that frame, but not if it failed to load there."""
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


def _why_undecided(old: Snapshot, finding: FindingEntry, more_undecided: Counter[str]) -> str:
    """A finding that became undecided is not fixed. A gradient behind faint text does that, for example."""
    if not any(kind.startswith(f"{finding.rule} ") for kind in more_undecided):
        return ""
    kind = undecided_kind(finding.rule, old.excerpt(finding))
    if more_undecided[kind] <= 0:
        return ""
    more_undecided[kind] -= 1
    return f"{rule_of(finding.rule).checker} could not decide such an element in NEW"


def _unusual(pairs: Sequence[tuple[PageEntry, PageEntry]]) -> Iterator[str]:
    pages = defaultdict(list)
    for old, new in pairs:
        for kind in (
            sorted(set(old.coverage.unusual) ^ set(new.coverage.unusual)) if _scanned(old) and _scanned(new) else ()
        ):
            pages[kind, "NEW" if kind in new.coverage.unusual else "OLD"].append(new.url)
    for (kind, name), urls in pages.items():
        yield f"Only in {name}, {NOTE_TITLES[kind]} ({len(urls):,}), which can hide or cause findings: {urls[0]}"


def _was_asked_of(side: Snapshot, finding: FindingEntry) -> bool:
    """A run with our own rules and one without them are compared on what both checked, and that is no gap."""
    rules = side.apparatus.rules
    if finding.is_opened:
        return uses_the_page(rules)
    return finding.rule in rules or rule_of(finding.rule).checker != RAMMENDO


def _gaps(changes: Changes, pairs: Sequence[tuple[PageEntry, PageEntry]]) -> Iterator[str]:
    def frames_lost(old: Coverage, new: Coverage) -> int:
        failed = (
            f for f in new.frames if f.status not in (FrameStatus.SCANNED, FrameStatus.HIDDEN, FrameStatus.EXCLUDED)
        )
        return sum(_frames_scanned(new, frame.name) < _frames_scanned(old, frame.name) for frame in failed)

    if missed := sum(not _scanned(page) for page in changes.new.pages):
        yield f"{counted(missed, 'page')} not scanned in NEW, which is not the same as clean."
    by_breakage = defaultdict(list)
    for url, broken in changes.broken.items():
        by_breakage[broken.words].append(url)
    for words, (first, *others) in by_breakage.items():
        more = f" and {counted(len(others), 'more page')}" if others else ""
        yield f"On {first}{more} in NEW, {words}."
    if variants := sum(len(page.coverage.variants_missed) for page in changes.new.pages):
        yield f"{counted(variants, 'variant')} of a page not scanned in NEW."
    if frames := sum(frames_lost(old.coverage, new.coverage) for old, new in pairs):
        yield f"{counted(frames, 'frame')} scanned in OLD but not in NEW."
    if crashes := sum(len(set(new.coverage.crashed) - set(old.coverage.crashed)) for old, new in pairs):
        yield f"A rule crashed or could not be run {counted(crashes, 'time')} in NEW but not in OLD."
    unknown = sum(one.side is changes.new and _was_asked_of(changes.old, one.finding) for one in changes.not_compared)
    if unknown:
        yield f"{counted(unknown, 'finding')} in NEW may be new: OLD did not look there."
    if not changes.pages_compared:
        yield "No page was scanned in both."
