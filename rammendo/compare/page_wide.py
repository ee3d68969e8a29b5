"""Defects of a whole page or site. More of one that OLD already had is not new."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rules_with
from rammendo.compare.snapshot import FindingEntry, PageEntry, Snapshot


def lacks_main(side: Snapshot, page: PageEntry) -> bool:
    """If the rule that would say so was off, it is taken to."""
    rules = set(rules_with(Trait.NO_MAIN_LANDMARK))
    return rules.isdisjoint(side.apparatus.rules) or any(finding.rule in rules for finding in page.findings)


class Template:
    """The findings that most pages of a site had and still have, and that any new page of it gets too."""

    def __init__(
        self,
        new: Snapshot,
        unchanged: Iterable[tuple[FindingEntry, FindingEntry, PageEntry]],
        pairs: Sequence[tuple[PageEntry, PageEntry]],
    ) -> None:
        self._new = new
        self._lacks_main: dict[PageEntry, bool] = {}
        self._sizes = Counter(page.coverage.site for _, page in pairs)
        self._found = defaultdict[Hashable, dict[PageEntry, FindingEntry]](dict)
        for was, now, page in unchanged:
            self._found[self._key(now, page)].setdefault(page, was)

    def finding_like(self, finding: FindingEntry, page: PageEntry) -> FindingEntry | None:
        """One of OLD's, if a new page's finding comes from the template."""
        by_page = self._found.get(self._key(finding, page), {})
        is_common = len(by_page) > 1 and 2 * len(by_page) > self._sizes[page.coverage.site]
        return next(iter(by_page.values())) if is_common else None

    def _key(self, finding: FindingEntry, page: PageEntry) -> Hashable:
        """A missing main landmark is one defect, whatever the page holds."""
        if page not in self._lacks_main:
            self._lacks_main[page] = lacks_main(self._new, page)
        is_about_main = has_trait(finding.rule, Trait.NO_MAIN_LANDMARK) or (
            has_trait(finding.rule, Trait.BLAMES_OUTERMOST) and self._lacks_main[page]
        )
        return page.coverage.site, finding.rule, None if is_about_main else (finding.markup, finding.measures)
