"""Pictures of whole pages, before and after all the fixes that passed."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rammendo.model.records import Finding, Page, Picture, Reply, Verdict
from rammendo.model.reply import EditList, read_reply, sheet_edits
from rammendo.model.reply_edits import Instruction
from rammendo.model.values import PASSING
from rammendo.store.frozen import load_fix
from rammendo.store.writer import RunWriter
from rammendo.workers.interface import Workers
from rammendo.workers.progress import Progress
from rammendo.workers.whole_page_job import WholePageJob

# Those with the most fixed findings.
PAGES_OF_A_SITE, MOST_PAGES = 3, 30


async def picture_whole_pages(run: RunWriter, workers: Workers, progress: Progress) -> None:
    def take(pictures: list[Picture]) -> None:
        run.append(*pictures)
        progress.advance()

    # An earlier pass, or a shard, may have had other fixes and chosen other pages.
    none = dict.fromkeys(("page_before", "page_after", "page_problem"))
    run.append(*[one.model_copy(update=none) for one in run.read(Picture) if one.page_before or one.page_problem])
    if jobs := list(_jobs(run)):
        progress.stage("Taking pictures of pages", len(jobs))
        await workers.run(jobs, run.blobs, take)


def _jobs(run: RunWriter) -> Iterator[WholePageJob]:
    passed = {one.finding_id: one for one in run.read(Verdict) if one.epoch == 1 and one.trial in PASSING and one.fix}
    pictures = {one.finding_id: one for one in run.read(Picture)}
    # By site, page and variant.
    fixes: dict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    counts, pictured, site_of_reply = Counter[tuple[str, str, str]](), dict[tuple[str, str, str], Picture](), {}
    for finding in run.read(Finding):
        place = finding.site, finding.url, finding.variant
        if (verdict := passed.get(finding.id)) and verdict.fix and not finding.in_iframe:
            counts[place] += 1
            pictured.setdefault(place, pictures.get(finding.id, Picture(finding_id=finding.id)))
            fixes[place][verdict.fix] = None
            site_of_reply[verdict.request_id, verdict.epoch, verdict.attempt] = finding.site
    styles: dict[str, dict[str, Instruction]] = defaultdict(dict)
    for reply in run.read(Reply):
        if reply.key() in site_of_reply and isinstance(edits := read_reply(reply.text), EditList):
            styles[site_of_reply[reply.key()]] |= {repr(edit): edit for edit in sheet_edits(edits)}
    pages, taken = {page.url: page for page in run.read(Page)}, Counter[str]()
    for place, _ in counts.most_common():
        site, url, variant = place
        if taken[site] < PAGES_OF_A_SITE and taken.total() < MOST_PAGES:
            taken[site] += 1
            frozen, own = (
                pages[url].in_variant(variant).frozen or "",
                (load_fix(run.blobs, one) for one in fixes[place]),
            )
            yield WholePageJob(
                frozen, run.manifest.enabled_rules, pictured[place], tuple(own), tuple(styles[site].values())
            )
