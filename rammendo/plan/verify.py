"""The plan of runs that start from the scan that another run holds."""

from dataclasses import dataclass
from pathlib import Path

from rammendo.ask.custom import Fixer
from rammendo.ask.prompt import Prompt
from rammendo.model.records import Reply
from rammendo.model.settings import Settings
from rammendo.plan import resolve
from rammendo.plan.answers import AnswerPlan, plan_answers
from rammendo.plan.options import PAGES, QUESTIONS, RULES, SITES, Options, spelled
from rammendo.plan.privacy import asks_a_model, check_run_may_be_sent
from rammendo.plan.resources import Resources
from rammendo.store.frozen_check import check_frozen_pages
from rammendo.store.run import StoredRun
from rammendo.store.writer import check_free
from rammendo.util.errors import UsageError


@dataclass(frozen=True)
class VerifyPlan:
    source: StoredRun
    out: Path | None
    resources: Resources
    answers: AnswerPlan
    # Those of the new runs, except that each fixer brings its own `ask` and `judge`.
    settings: Settings
    prompt_text: str
    # Whether the requests are written again from the findings, because the questions were changed.
    new_questions: bool = False
    dry_run: bool = False


def shaping_a_scan(options: Options) -> list[str]:
    """The given options that mean nothing once the pages are scanned."""
    return [*options.given(PAGES, SITES, RULES), *(name for name in ("config", "shard") if name in options.given())]


def plan_verify(source: StoredRun, options: Options, custom: Fixer | None = None, dry_run: bool = False) -> VerifyPlan:
    resolve.check(options)
    if dry_run and options.rejudge:
        raise UsageError("--rejudge makes verdicts, and --dry-run makes none.")
    check_free(options.out)
    for name in shaping_a_scan(options):
        raise UsageError(f"{spelled(name)} shapes a scan, and {source.folder} is scanned already. Scan again with it.")
    if not source.manifest.planned:
        raise UsageError(f"The scan in {source.folder} is not finished. Run `rammendo resume {source.folder}` first.")
    if options.rejudge:
        if next(source.read(Reply), None) is None:
            raise UsageError(f"{source.folder} holds no replies to judge again.")
        for name in options.given(QUESTIONS):
            raise UsageError(f"{spelled(name)} changes the questions, so the stored replies would not answer them.")
    check_frozen_pages(source)
    old = source.manifest.settings
    scope = options.scope or old.questions.scope
    if old.shard and scope == "cause" and not old.shards_by_site:
        raise UsageError(
            "A cause spans a site's pages, and this shard may have only some of them. "
            "Merge the shards first, or scan them with --scope cause, which deals out whole sites."
        )
    answers = plan_answers(options, old.ask, custom, dry_run)
    if asks_a_model(answers) and not dry_run:
        check_run_may_be_sent(source, options)
    prompt = Prompt.load(options.prompt, scope) if options.prompt or scope != old.questions.scope else None
    return VerifyPlan(
        source=source,
        out=options.out,
        resources=Resources.of(options),
        answers=answers,
        settings=_settings(old, options, prompt),
        prompt_text=prompt.text if prompt else source.prompt_text(),
        new_questions=bool(options.given(QUESTIONS)),
        dry_run=dry_run,
    )


def _settings(old: Settings, options: Options, prompt: Prompt | None) -> Settings:
    given = options.given() | {"prompt": prompt.info if prompt else old.questions.prompt}
    # The new run takes over pages, and with --rejudge replies too, so it must declare the faults injected into them.
    inherited = (fault for fault in old.faults if fault.where == "page" or options.rejudge)
    changed = {
        "questions": resolve.laid_over(old.questions, _either_pictures_or_none(options) | given),
        "seed": given.get("seed", old.seed),
        "faults": tuple(dict.fromkeys([*inherited, *resolve.faults(options)])),
    }
    return old.model_copy(update=changed)


def _either_pictures_or_none(options: Options) -> dict[str, bool]:
    """One of these flags takes back the other, which the run may have been made with."""
    return {"screenshots": False, "text_only": False} if options.screenshots or options.text_only else {}
