"""The plan of a run that starts from sites."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rammendo.ask.custom import Fixer
from rammendo.ask.prompt import Prompt
from rammendo.browser.scripts import axe_source
from rammendo.model.settings import Settings
from rammendo.plan import resolve
from rammendo.plan.answers import AnswerPlan, plan_answers
from rammendo.plan.options import Options
from rammendo.plan.privacy import asks_a_model, may_send_private
from rammendo.plan.resources import Resources
from rammendo.scan.config import read_config
from rammendo.scan.secrets import Secrets
from rammendo.scan.sources import Sources
from rammendo.store.run import StoredRun
from rammendo.store.writer import check_free
from rammendo.upgrade.runs import open_run
from rammendo.util.errors import UsageError

DEFAULT_LIST = "sites.txt"


@dataclass(frozen=True)
class ScanPlan:
    out: Path | None
    resources: Resources
    sources: Sources
    secrets: Secrets
    axe: str
    prompt: Prompt
    settings: Settings
    answers: AnswerPlan
    # Several fixers, or replies that name findings, need the scan as a dry run of its own first.
    in_two_steps: bool
    # Whether a private page must stop it, because a model would get that page without the user's leave.
    refuses_private: bool = False
    # The run from which unchanged pages are taken over.
    since: StoredRun | None = None


def plan_scan(
    sites: Sequence[str],
    options: Options,
    dry_run: bool,
    custom: Fixer | None = None,
    within: Sequence[Path] | None = None,
    usual_checks: str = "axe",
) -> ScanPlan:
    """`within` has the only folders from which sites and lists may be read.

    `usual_checks` holds unless --checks or the config says otherwise.
    """
    resolve.check(options)
    check_free(options.out)
    if options.rejudge:
        raise UsageError("--rejudge needs a run that holds replies: rammendo verify RUN --rejudge.")
    if not sites and not Path(DEFAULT_LIST).is_file():
        raise UsageError(f"Name the pages to scan, or list them in {DEFAULT_LIST}. `rammendo demo` shows an example.")
    prompt = Prompt.load(options.prompt, options.scope)
    config, sources = read_config(options.config), Sources(options.web_root, within)
    sources.read(sites or [DEFAULT_LIST])
    answers = plan_answers(options, None, custom, dry_run)
    secrets = Secrets()
    scan = secrets.withhold(resolve.scan_settings(options, config, sources, usual_checks))
    secrets.check(scan, (page.address for page in sources.page_list.pages.values() if page.pending))
    in_two_steps = not dry_run and (len(answers.fixers) > 1 or answers.replies is not None)
    ask = answers.fixers[0].ask.model_copy(update={"shares_cap_with": ()})
    return ScanPlan(
        out=options.out,
        resources=Resources.of(options),
        sources=sources,
        secrets=secrets,
        axe=axe_source(options.axe_script),
        prompt=prompt,
        settings=resolve.new_settings(options, scan, prompt, ask, dry_run or in_two_steps),
        answers=answers,
        in_two_steps=in_two_steps,
        refuses_private=asks_a_model(answers) and not dry_run and not may_send_private(options),
        since=open_run(options.since) if options.since else None,
    )
