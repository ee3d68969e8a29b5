"""What a page shows behind a login goes to no model until the user says so."""

from collections.abc import Iterable, Sequence

from rammendo.model.records import Page
from rammendo.model.settings import FixerKind, ScanSettings
from rammendo.plan.answers import AnswerPlan
from rammendo.plan.options import Options
from rammendo.scan.config import read_config
from rammendo.scan.secrets import Secrets
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError

HOW_TO_ALLOW = "--send-private, or put `send_private = true` in rammendo.toml"


def may_send_private(options: Options) -> bool:
    """A run's own settings never say so, since the next model may be another company's."""
    return options.send_private or bool(read_config(options.config).run.get("send_private"))


def private_pages(run: StoredRun) -> list[str]:
    return [page.url for page in run.read(Page) if page.private and page.frozen]


def private_once_scanned(pages: Iterable[Page], scan: ScanSettings, secrets: Secrets) -> list[str]:
    """The pages that a scan would load with a login or a secret, and the sections of them that a crawl may reach."""
    is_private = Secrets.is_ever_private
    listed = [one.url for one in pages if one.pending and is_private(secrets.site_for(scan, one.address), one.address)]
    sections = [prefix for prefix, site in scan.sites.items() if scan.discovery.crawl and is_private(site, prefix)]
    return listed or sections


def asks_a_model(answers: AnswerPlan) -> bool:
    return not answers.rejudge and any(fixer.ask.kind is FixerKind.MODEL for fixer in answers.fixers)


def refusal_to_send(private: Sequence[str], how_to_read: str) -> UsageError:
    others = f" and {len(private) - 1:,} more are" if len(private) > 1 else " is"
    return UsageError(
        f"{private[0]}{others} behind a login or a secret, and may show personal data, so nothing was sent to the "
        f"model. Read what would be sent: {how_to_read}. To send it, add {HOW_TO_ALLOW}."
    )


def check_run_may_be_sent(run: StoredRun, options: Options) -> None:
    if (private := private_pages(run)) and not may_send_private(options):
        raise refusal_to_send(private, f"`rammendo show {run.folder} --requests`")
