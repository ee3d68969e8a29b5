"""A verifier that knows only a run's folder. It says what it checked, and claims no more."""

from collections.abc import Callable, Iterator
from itertools import islice

from rich.text import Text

from rammendo.audit import checks
from rammendo.audit.index import AuditedRun
from rammendo.model.records import Model
from rammendo.render.console import plain
from rammendo.store.run import StoredRun
from rammendo.util.errors import DamagedRunError

PROBLEMS_SHOWN = 5
CHECKS: dict[str, tuple[str, Callable[[AuditedRun], Iterator[str]]]] = {
    "finished": ("The run is sealed, and ran to its end", checks.finished),
    "hashes": ("Each file has the hash that run.json records, and the prompt the hash in the settings", checks.hashes),
    "records": (
        "Each line is a record, each value is in its enum, and each file is sorted with no repeats",
        checks.records,
    ),
    "blobs": ("Each frozen page, resource, picture and fix is there, and has the hash that names it", checks.blobs),
    "pages": ("Each listed page has ended, with a load in calls.jsonl and as many findings as it says", checks.pages),
    "causes": ("Each finding is in exactly one cause", checks.causes),
    "answers": (
        "Each finding in scope has a request, each request its replies, each reply its verdicts",
        checks.answers,
    ),
    "summary": ("Each figure in summary.json equals a recount of the records", checks.summary),
    "spend": ("Each call costs its usage times the price, each reply has its call, and the cap holds", checks.spend),
    "controls": ("Controls were tried, and none passed", checks.controls),
    "server_errors": ("Each 5xx was followed by a success, and each injected fault is declared", checks.server_errors),
}
NOT_CHECKED = (
    "that the sites look like this today, that the verdicts are right (`verify RUN --rejudge` repeats them), "
    "what the service really billed, or that nobody rewrote the records together with their hashes"
)


class CheckResult(Model):
    name: str
    claim: str
    # None when damage kept the check from running.
    passed: bool | None
    problems: tuple[str, ...]


class Audit(Model):
    passed: bool
    checks: tuple[CheckResult, ...]
    recovered: tuple[str, ...]
    not_checked: str = NOT_CHECKED


def audit_run(run: StoredRun, strict: bool = False) -> Audit:
    index = AuditedRun(run)
    checked = [_run_check(name, claim, check, index) for name, (claim, check) in CHECKS.items()]
    recovered = () if index.damage else tuple(checks.recovered_errors(index))
    if strict:
        claim = "No real 5xx came at all (--strict)"
        checked.append(
            CheckResult(name="strict", claim=claim, passed=not recovered, problems=recovered[:PROBLEMS_SHOWN])
        )
    return Audit(passed=all(check.passed for check in checked), checks=tuple(checked), recovered=recovered)


def _run_check(name: str, claim: str, check: Callable[[AuditedRun], Iterator[str]], index: AuditedRun) -> CheckResult:
    if index.damage and name not in ("finished", "hashes", "records"):
        return CheckResult(name=name, claim=claim, passed=None, problems=())
    try:
        problems = tuple(islice(check(index), PROBLEMS_SHOWN))
    except DamagedRunError as error:
        problems = (str(error),)
    return CheckResult(name=name, claim=claim, passed=not problems, problems=problems)


def render_audit(audit: Audit) -> Iterator[Text]:
    marks = {True: ("ok", "green"), False: ("FAILED", "bold red"), None: ("not run", "yellow")}
    for check in audit.checks:
        mark, style = marks[check.passed]
        yield Text.assemble((f"{mark:<9}", style), f"{check.claim}.")
        yield from (plain(f"           {problem}") for problem in check.problems)
    yield from (plain(f"Recovered: {error}", "yellow") for error in audit.recovered)
    yield plain(f"\nNot checked: {audit.not_checked}.", "dim")
    yield plain(
        "The audit passed." if audit.passed else "The audit FAILED.", "bold green" if audit.passed else "bold red"
    )
