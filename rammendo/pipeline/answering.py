"""The stages after a dry run's: asking, judging, and taking pictures."""

from collections.abc import Sequence

from rammendo.ask.failures import BatchCancelled, ServiceStopped
from rammendo.model.records import Note, Verdict
from rammendo.model.settings import JUDGE_VERSION, StopReason
from rammendo.pipeline.stages.ask import Asker
from rammendo.pipeline.stages.judge import judge_answers
from rammendo.pipeline.stages.pictures import illustrate
from rammendo.pipeline.stop import Stop
from rammendo.store.writer import RunWriter
from rammendo.workers.interface import Workers
from rammendo.workers.progress import Progress


async def answer(
    runs: Sequence[RunWriter], asker: Asker, workers: Workers, progress: Progress, asks: bool, cancels: bool
) -> Stop | None:
    """Returns why it stopped early, if it did."""
    browser = await workers.browser_version()
    for run in runs:
        _record_judge(run, browser)
    stopped = await _ask_and_judge(runs, asker, workers, progress, asks, cancels)
    if stopped and stopped.reason is StopReason.SERVICE:
        return stopped
    for run in runs:
        await illustrate(run, workers, progress)
    return stopped


def _record_judge(run: RunWriter, browser: str) -> None:
    """A resumed or merged run keeps the verdicts that it has, and says so if another judge gave them."""
    versions, notes = run.manifest.versions, run.manifest.notes
    if versions.judge not in (None, JUDGE_VERSION) and (kept := sum(1 for _ in run.read(Verdict))):
        detail = f"version {versions.judge}, and this is {JUDGE_VERSION}; `verify RUN --rejudge` judges them afresh"
        notes += (Note(kind="other_judge", detail=detail, count=kept),)
    run.update(versions=versions.model_copy(update={"judge_browser": browser, "judge": JUDGE_VERSION}), notes=notes)


async def _ask_and_judge(
    runs: Sequence[RunWriter], asker: Asker, workers: Workers, progress: Progress, asks: bool, cancels: bool
) -> Stop | None:
    stopped, first_round = None, True
    while True:
        try:
            asked = asks and await asker.ask(cancels)
        except BatchCancelled as stop:
            asked, stopped = False, Stop(StopReason.CANCELLED, str(stop))
        except ServiceStopped as stop:
            asked, stopped = False, Stop(StopReason.SERVICE, f"the service stopped it: {stop}")
        for run in runs:
            await judge_answers(run, workers, progress, retry_crashes=first_round)
        # A further attempt needs the verdict on the one before it.
        has_further_attempts = any(run.manifest.settings.ask.attempts != 1 for run in runs)
        may_have_new_verdicts = asked or first_round
        if stopped or not has_further_attempts or not may_have_new_verdicts:
            break
        first_round = False
    budget = asker.budget
    if budget.refused is not None and not stopped:
        why = f"${budget.spent:.4f} is spent, and the next call could cost ${budget.refused:.4f}"
        return Stop(StopReason.CAP, f"the cap of ${budget.cap:g} was reached: {why}")
    return stopped
