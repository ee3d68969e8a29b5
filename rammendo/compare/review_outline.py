"""The review of a judged change, in the order in which it matters: harm, new findings, credit, and the rest in sum."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from rammendo.checks.rules import rule_of
from rammendo.compare.changes import Changes, ComparedFinding
from rammendo.compare.judged import Judged
from rammendo.compare.review import ROUTINE, CauseGroup, GoneGroup, Harm, Review, SharedChanges
from rammendo.compare.waivers import Ruling
from rammendo.model.reasons import ReasonCode
from rammendo.model.values import IMPACTS, Trial, gravity
from rammendo.render.outline import (
    Block,
    Details,
    Inline,
    ItemList,
    ListItem,
    Outline,
    PicturePair,
    Pictures,
    Span,
    Words,
)
from rammendo.render.words import counted, cut

T = TypeVar("T")
# How many pages, elements or changes one line names, unless every one is asked for.
NAMED = 3
LONGEST_REASON = 400
GONE = {
    Trial.VERIFIED: "really fixed",
    Trial.NEEDS_REVIEW: "fixed if a person agrees",
    Trial.NEW_VIOLATIONS: "traded for another violation",
    Trial.PLACEHOLDER: "given filler for a name",
    Trial.STILL_FAILING: "still there",
    Trial.CANNOT_TELL: "not shown to be fixed",
}
GAIN_TITLES = {
    ReasonCode.KEYBOARD_GAINED: "Reach by keyboard",
    ReasonCode.EFFECT_GAINED: "Keys and clicks that now work",
    ReasonCode.FOCUS_SIGN_GAINED: "Visible focus",
    ReasonCode.STATE_GAINED: "States that are announced",
    ReasonCode.ROLE_GAINED: "Roles and structure",
    ReasonCode.NAME_GAINED: "Names and descriptions",
    ReasonCode.CUE_GAINED: "Links that stand out",
}


def tally(review: Review, judged: Judged) -> Words:
    """All that the sections below hold, in a sentence or two."""
    gone = Counter[str]()
    for trial, group, _ in review.fixed:
        gone[GONE[trial]] += len(group.findings)
    for trial, group, _ in review.not_fixed:
        gone[_without_credit(trial)] += len(group.findings)
    gone["silenced by harm"] = len(judged.harmful)
    changed = sum(page.trial is not None for page in judged.pages)
    if not changed:
        return Words(f"No page changed, of the {len(judged.pages):,} compared.")
    sentences = [f"{changed:,} of {counted(len(judged.pages), 'page')} changed."]
    if judged.findings:
        parts = ", ".join(f"{count:,} {phrase}" for phrase, count in gone.items() if count)
        sentences.append(f"{counted(len(judged.findings), 'finding')} gone: {parts}.")
    if gains := sum(map(len, review.gains.values())):
        sentences.append(f"{counted(gains, 'improvement')} that no rule asked for.")
    return Words(" ".join(sentences))


@dataclass(frozen=True)
class ReviewSections:
    review: Review
    changes: Changes
    judged: Judged
    ruling: Ruling
    # The most entries of a list. Harm is never cut. With None, each entry also names all that it covers.
    limit: int | None

    def add_to(self, outline: Outline) -> None:
        review = self.review
        outline.add("harm", "Harm", *self._harms())
        outline.add("new", "New findings", self._list(self._gravest_first(review.new), self._failing))
        outline.add("worse", "Findings that got worse", self._list(self._gravest_first(review.worse), self._failing))
        outline.add("fixed", "Fixed", self._list(review.fixed, self._fixed))
        outline.add("gains", "Also improved", ItemList(list(self._gains())))
        outline.add("not-fixed", "Gone, without credit", self._list(review.not_fixed, self._not_fixed))
        outline.add("other-changes", "To review", self._list(review.others, self._others))
        outline.add("pictures", "Before and after", Pictures(list(self._pictures())))

    def _list(self, entries: Sequence[T], item: Callable[[T], ListItem]) -> ItemList:
        shown = entries[: self.limit]
        return ItemList(list(map(item, shown)), left_off=len(entries) - len(shown))

    def _harms(self) -> Iterator[Block]:
        """A long run of one kind is folded away, so that it cannot bury another kind."""
        first, further = list[ListItem](), list[ListItem]()
        met = Counter[tuple[ReasonCode, str]]()
        for harm in self.review.harms:
            met[kind := (harm.code, harm.pages[0])] += 1
            is_further = self.limit is not None and met[kind] > NAMED
            (further if is_further else first).append(self._harm(harm))
        yield ItemList(first)
        if further:
            yield Details(f"{len(further):,} more of the same kinds", [ItemList(further)])

    def _harm(self, harm: Harm) -> ListItem:
        rules = ", ".join(sorted({item.finding.rule for item in harm.silenced}))
        silenced = f" It silences {counted(len(harm.silenced), 'finding')} of {rules}." if rules else ""
        waived = "" if self._fails_the_gate(harm) else " It is waived."
        where = Span(f" On {self._pages(harm.pages)}.{silenced}{waived}", quiet=True)
        return ListItem((Span(_sentence(harm.words), "bad", strong=True), where))

    def _fails_the_gate(self, harm: Harm) -> bool:
        if harm.silenced:
            return any(item.finding.id not in self.ruling.waived for item in harm.silenced)
        return not self.ruling.waived_pages.issuperset(harm.pages)

    def _gravest_first(self, groups: Sequence[CauseGroup]) -> list[CauseGroup]:
        def rank(group: CauseGroup) -> tuple[bool, int]:
            impact = group.findings[0].finding.impact
            is_waived = all(item.finding.id in self.ruling.waived for item in group.findings)
            return is_waived, -IMPACTS.index(impact) if impact in IMPACTS else -len(IMPACTS)

        return sorted(groups, key=rank)

    def _failing(self, group: CauseGroup) -> ListItem:
        first = group.findings[0].finding
        notes = dict.fromkeys(note for item in group.findings for note in self.ruling.notes_on(item))
        ids = self._some([item.finding.id for item in group.findings])
        details = (f"{first.rule}, {first.impact or 'unknown impact'}", *list(notes)[:NAMED], f"id {ids}")
        return self._finding_item(group, "", [Span("; ".join(details), quiet=True)])

    def _fixed(self, gone: GoneGroup) -> ListItem:
        return self._finding_item(gone.group, GONE[gone.trial], [] if gone.trial is Trial.VERIFIED else self._why(gone))

    def _not_fixed(self, gone: GoneGroup) -> ListItem:
        return self._finding_item(gone.group, _without_credit(gone.trial), self._why(gone))

    def _why(self, gone: GoneGroup) -> list[Inline]:
        shown = gone.reasons[: 1 if self.limit else None]
        more = f" ({counted(len(gone.reasons) - 1, 'more reason')})" if len(shown) < len(gone.reasons) else ""
        return [Span(_sentence(reason) + more, quiet=True) for reason in shown]

    def _finding_item(self, group: CauseGroup, outcome: str, below: list[Inline]) -> ListItem:
        items, cause = group.findings, group.cause
        title = Span(rule_of(items[0].finding.rule).barrier.what, strong=True)
        count = f"{len(items):,} {outcome}" if outcome else counted(len(items), "finding")
        # A component's title only repeats its tag and its rule.
        source = f" From {cause.title}." if cause and cause.kind != "component" else ""
        where = f"{self._elements(items)}, on {self._pages([item.page.url for item in items])}"
        return ListItem((title, f": {count}.{source}"), [_sentence(where, longest=None), *below])

    def _elements(self, items: list[ComparedFinding]) -> str:
        alike = list({item.finding.markup: item for item in items}.values())
        shown = alike[:NAMED] if self.limit else alike
        names = ", ".join(dict.fromkeys(item.side.element_name(item.finding) for item in shown))
        return f"{names} and {len(alike) - len(shown):,} more" if len(shown) < len(alike) else names

    def _gains(self) -> Iterator[ListItem]:
        for code, title in GAIN_TITLES.items():
            if gains := self.review.gains.get(code):
                pages = self._pages([url for urls in gains.values() for url in urls])
                words = _sentence(self._some(list(gains), "; "), longest=None)
                yield ListItem((Span(title, "good", strong=True), f", on {pages}"), [words])

    def _others(self, shared: SharedChanges) -> ListItem:
        kinds = Counter(ROUTINE.get(change.reason_code, "to check") for change in shared.changes)
        parts = [f"{count:,} {kind}" for kind, count in kinds.items()]
        title = Span(self._pages(shared.pages), strong=True)
        if self.limit is None:
            every = [ListItem(_sentence(change.what)) for change in shared.changes]
            return ListItem((title, f": {counted(len(every), 'change')}"), parts=every)
        # Each kind gets a word before any gets a second, but nothing that is to be checked waits for the routine.
        urgent = [change for change in shared.changes if change.reason_code not in ROUTINE]
        firsts = {change.reason_code: change for change in reversed(shared.changes)}
        in_turn = dict.fromkeys([*urgent, *sorted(firsts.values(), key=shared.changes.index), *shared.changes])
        chosen = list(in_turn)[:NAMED]
        named = [cut(change.what, LONGEST_REASON) for change in shared.changes if change in chosen]
        words = _sentence("; ".join(named), longest=None)
        if len(named) == len(shared.changes):
            return ListItem((title, f": {words}"))
        of_kinds = f"({', '.join(parts)})" if len(kinds) > 1 else next(iter(kinds))
        return ListItem((title, f": {counted(len(shared.changes), 'change')} {of_kinds}"), [words])

    def _pictures(self) -> Iterator[PicturePair]:
        items = {item.finding.id: item for item in self.changes.fixed}
        for verdict in sorted(self.judged.findings, key=lambda verdict: gravity(verdict.trial)):
            if pictures := self.judged.pictures.get(verdict.finding_id):
                item = items[verdict.finding_id]
                yield PicturePair(f"{item.finding.rule} on {item.page.url}: {verdict.trial}", verdict.reason, *pictures)

    def _pages(self, urls: Sequence[str]) -> str:
        distinct = list(dict.fromkeys(urls))
        if len(distinct) == len(self.changes.new.pages) > NAMED:
            return f"all {len(distinct):,} pages"
        if self.limit and len(distinct) > NAMED:
            return f"{cut(distinct[0], LONGEST_REASON)} and {len(distinct) - 1:,} more pages"
        return self._some(distinct)

    def _some(self, names: Sequence[str], separator: str = ", ") -> str:
        shown = [cut(name, LONGEST_REASON) for name in (names[:NAMED] if self.limit else names)]
        more = f"{separator}and {len(names) - len(shown):,} more" if len(shown) < len(names) else ""
        return separator.join(shown) + more


def _without_credit(trial: Trial) -> str:
    return "removed with a section" if trial is Trial.NEEDS_REVIEW else GONE.get(trial, "not judged")


def _sentence(words: str, longest: int | None = LONGEST_REASON) -> str:
    words = cut(words, longest) if longest else words
    return words[:1].upper() + words[1:].removesuffix(".") + "."
