"""Starts runs from the scan that another run holds. The sites are never visited."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from rammendo.ask.custom import Fixer
from rammendo.ask.prompt import Prompt
from rammendo.ask.replies_file import GivenReplies
from rammendo.ask.requests import addressed
from rammendo.ask.service import key_for
from rammendo.model.records import Finding, Page, Record, Reply, Request, Undecided
from rammendo.model.settings import AskSettings, FixerKind, Manifest
from rammendo.pipeline.runner import Runner
from rammendo.plan import resolve
from rammendo.plan.options import PAGES, QUESTIONS, RULES, SITES, Options, spelled
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter, check_free, make_folder, now
from rammendo.util.errors import UsageError
from rammendo.workers.lane import WorkerSetup
from rammendo.workers.opening import open_workers
from rammendo.workers.progress import Progress

ABOUT_THE_SCAN = ("config", "shard")


@dataclass(frozen=True)
class Plan:
    """Who is to answer."""

    asks: list[AskSettings]
    replies: GivenReplies | None

    @classmethod
    def make(cls, options: Options, source: StoredRun | None, fixer: Fixer | None, dry_run: bool = False) -> "Plan":
        resolve.check(options)
        check_free(options.out)
        stored = source.manifest.settings.ask if source else None
        if options.rejudge and stored:
            return cls([stored.model_copy(update={"shares_cap_with": ()})], None)
        name = fixer and f"custom:{getattr(fixer, '__name__', type(fixer).__name__)}"
        asks = resolve.ask_settings(options, stored, name)
        if dry_run and (len(asks) > 1 or options.replies):
            raise UsageError("A dry run is priced for one --model, and judges no --replies. Give those to `verify`.")
        for ask in asks:
            if ask.kind is FixerKind.MODEL and not dry_run:
                key_for(ask)
        return cls(asks, GivenReplies.read(options.replies) if options.replies else None)


def label_of(ask: AskSettings) -> str:
    return re.sub(r"[^\w.]+", "-", ask.model).strip("-.")[:60] or "model"


def replay_setup(run: StoredRun) -> WorkerSetup:
    manifest = run.manifest
    return WorkerSetup(run.blobs.get(manifest.versions.axe_sha256).decode(), manifest.settings.scan, scans=False)


async def from_run(source: StoredRun, options: Options, progress: Progress, fixer: Fixer | None = None) -> list[Path]:
    """Returns the folders of the new runs: one, or one for each model."""
    given = options.given(PAGES, SITES, RULES) | {k: v for k, v in options.given().items() if k in ABOUT_THE_SCAN}
    for name in given:
        raise UsageError(f"{spelled(name)} shapes a scan, and {source.folder} is scanned already. Scan again with it.")
    if not source.manifest.planned:
        raise UsageError(f"The scan in {source.folder} is not finished. Run `rammendo resume {source.folder}` first.")
    if options.rejudge:
        if next(source.read(Reply), None) is None:
            raise UsageError(f"{source.folder} holds no replies to judge again.")
        for name in options.given(QUESTIONS):
            raise UsageError(f"{spelled(name)} changes the questions, so the stored replies would not answer them.")
    plan = Plan.make(options, source, fixer)
    prompt = Prompt.load(options.prompt) if options.prompt else None
    async with open_workers(replay_setup(source), options.lanes, options.browser, options.cluster) as workers:
        await workers.browser_version()
        top = make_folder(options.out, "models") if len(plan.asks) > 1 and not plan.replies else options.out
        runs = derive_runs(source, plan, options, top, prompt, replan=bool(options.given(QUESTIONS)))
        await Runner(workers, options, progress, fixer=fixer).finish(runs)
    return [run.folder for run in runs]


def derive_runs(
    source: StoredRun, plan: Plan, options: Options, out: Path | None, prompt: Prompt | None, replan: bool = False
) -> list[RunWriter]:
    """With several fixers, `out` is the folder that holds a run for each."""
    if plan.replies:
        plan.replies.check_against(finding.id for finding in source.read(Finding))
    labels = [label_of(ask) for ask in plan.asks]
    labels = [label if [*labels, "scan"].count(label) == 1 else f"{label}-{n}" for n, label in enumerate(labels, 1)]
    runs = []
    for ask, label in zip(plan.asks, labels, strict=True):
        ask = ask.model_copy(update={"shares_cap_with": tuple(other for other in labels if other != label)})
        manifest = _manifest(source, ask, options, prompt, replan)
        folder = make_folder(out / label if out and len(labels) > 1 else out, label)
        requests: Iterable[Record] = () if replan or options.rejudge else _readdressed(source, ask)
        copied: list[type[Record]] = [Page, Finding, Undecided]
        copied += (Request, Reply) if options.rejudge else ()
        records = chain(requests, plan.replies.records() if plan.replies else ())
        runs.append(
            RunWriter.create(folder, manifest, prompt.text if prompt else source.prompt_text(), records, source, copied)
        )
    return runs


def _readdressed(source: StoredRun, ask: AskSettings) -> Iterable[Request]:
    return (request.model_copy(update={"payload": addressed(request.payload, ask)}) for request in source.read(Request))


def _manifest(source: StoredRun, ask: AskSettings, options: Options, prompt: Prompt | None, replan: bool) -> Manifest:
    old, given = source.manifest, options.given()
    questions = resolve.laid_over(
        old.settings.questions, given | {"prompt": prompt.info if prompt else old.settings.questions.prompt}
    )
    # A fault that was injected into what this run takes over still has to confess.
    inherited = (fault for fault in old.settings.faults if fault.where == "page" or options.rejudge)
    changed = {
        "dry_run": False,
        "ask": ask,
        "questions": questions,
        "judge": resolve.judge_settings(options, ask),
        "seed": given.get("seed", old.settings.seed),
        "faults": tuple(dict.fromkeys([*inherited, *resolve.faults(options)])),
    }
    return Manifest(
        created=now(),
        scanned_in=old.scanned_in or source.folder.resolve().name,
        rejudged=options.rejudge,
        settings=old.settings.model_copy(update=changed),
        versions=old.versions,
        enabled_rules=old.enabled_rules,
        notes=old.notes,
        planned=not replan,
    )
