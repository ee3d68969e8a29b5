"""Finds the questions that have no answer yet, and puts them to each run's fixer."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from itertools import zip_longest

from rammendo.ask import rules
from rammendo.ask.batches import Batcher
from rammendo.ask.budget import Budget
from rammendo.ask.calling import Caller
from rammendo.ask.cause_controls import cheat_on_all
from rammendo.ask.controls import CONTROLS
from rammendo.ask.custom import Fixer, ask_custom
from rammendo.ask.ledger import FEEDBACK, Ledger, Question
from rammendo.ask.offline import answer_offline
from rammendo.ask.pages import RunPages
from rammendo.ask.providers.opening import open_batch_provider, open_provider
from rammendo.model.records import Call, Reply, Request, Verdict
from rammendo.model.settings import FixerKind
from rammendo.model.values import Blame
from rammendo.store.writer import RunWriter
from rammendo.util.seeded import spread
from rammendo.workers.progress import Progress


def spent_by(runs: Sequence[RunWriter]) -> float:
    return sum(max(call.cost, 0) for run in runs for call in run.read(Call))


def _failures(run: RunWriter) -> dict[tuple[str, int, int], str]:
    """Why an attempt failed. In element scope the model saw one element, and is told only about that one."""
    told_about = {found for r in run.read(Request) for found in r.finding_ids[: None if r.cause_id else 1]}
    failures: dict[tuple[str, int, int], str] = {}
    for verdict in run.read(Verdict):
        if verdict.blame is Blame.MODEL and verdict.finding_id in told_about:
            failures.setdefault((verdict.request_id, verdict.epoch, verdict.attempt), verdict.reason)
    return failures


def open_questions(run: RunWriter, retry_errors: bool) -> list[Question]:
    """In a seeded order that rotates through sites and rules, so that a capped run is a fair sample."""
    settings = run.manifest.settings
    requests = [(r.id, offset, r.site, r.rule) for offset, r in run.located(Request)]
    order = spread(requests, settings.seed, lambda r: r[0], [lambda r: r[2], lambda r: r[3]])
    attempts: dict[tuple[str, int], list[tuple[int, bool]]] = defaultdict(list)
    for offset, reply in run.located(Reply):
        attempts[reply.request_id, reply.epoch].append((offset, reply.error is not None))
    failures = {}
    if settings.ask.attempts > 1:
        failures = _failures(run)

    def question(request_id: str, offset: int, epoch: int) -> Iterator[Question]:
        earlier = attempts.get((request_id, epoch), [])
        reason = failures.get((request_id, epoch, len(earlier)))
        unanswered = bool(earlier) and earlier[-1][1]
        if not earlier or (unanswered and retry_errors) or (reason and len(earlier) < settings.ask.attempts):
            replies = [run.at(Reply, at) for at, _ in earlier]
            told = [reply.feedback or "" for reply in replies[1:]] + (
                [] if unanswered else [FEEDBACK.format(reason=reason)]
            )
            yield Question(request_id, offset, epoch, tuple(zip((reply.text for reply in replies), told, strict=False)))

    epochs = range(1, settings.ask.epochs + 1)
    return [q for epoch in epochs for id_, offset, _, _ in order for q in question(id_, offset, epoch)]


class Asker:
    """Asks for all the runs that share one cap."""

    def __init__(self, runs: Sequence[RunWriter], concurrency: int, progress: Progress, custom: Fixer | None) -> None:
        self._concurrency, self._progress, self._custom = concurrency, progress, custom
        self.budget = Budget(runs[0].manifest.settings.ask.max_cost, spent_by(runs))
        asking = [
            run for run in runs if not run.manifest.rejudged and run.manifest.settings.ask.kind is not FixerKind.REPLIES
        ]
        self._ledgers = [Ledger(run, self.budget) for run in asking]
        self._first_round = True

    async def ask(self, cancel: bool = False) -> bool:
        """One round. False if there was nothing to ask, or no money left. Raises ServiceStopped.

        With `cancel`, the open batches are cancelled and collected, and no model is asked anything more.
        """
        rounds = {ledger: open_questions(ledger.run, self._first_round) for ledger in self._ledgers}
        rounds = {ledger: questions for ledger, questions in rounds.items() if questions}
        self._first_round = False
        if not rounds or self.budget.refused is not None:
            return False
        paid = {ledger: questions for ledger, questions in rounds.items() if ledger.ask.kind is FixerKind.MODEL}
        for ledger in (ledger for ledger in rounds if ledger not in paid):
            self._progress.stage(f"Asking {ledger.ask.model}", len(rounds[ledger]))
            if ledger.ask.kind is FixerKind.CUSTOM and self._custom:
                await ask_custom(self._custom, ledger, rounds[ledger], self._progress.advance)
            else:
                await _ask_offline(ledger, rounds[ledger], self._progress.advance)
        if paid:
            await self._ask_models(paid, cancel)
        return True

    async def _ask_models(self, rounds: dict[Ledger, list[Question]], cancel: bool) -> None:
        # Models take turns, so that when the cap is reached they have answered the same questions.
        turns = zip_longest(*([(ledger, question) for question in questions] for ledger, questions in rounds.items()))
        questions = [entry for turn in turns for entry in turn if entry]
        self._progress.stage(f"Asking {', '.join(ledger.ask.model for ledger in rounds)}", len(questions))
        ask, progress = next(iter(rounds)).ask, self._progress
        async with AsyncExitStack() as opened:
            if ask.batch:  # then all the models are served by one service
                opened.push_async_callback((provider := open_batch_provider(ask)).close)
                await Batcher(provider, progress.advance, progress.say).ask_all(questions, cancel)
                return
            providers = {}
            for ledger in rounds:
                providers[ledger] = open_provider(ledger.ask)
                opened.push_async_callback(providers[ledger].close)
            await Caller(providers, self._concurrency, progress.advance).ask_all(questions)


async def _ask_offline(ledger: Ledger, questions: list[Question], advance: Callable[[], None]) -> None:
    run, model, pages = ledger.run, ledger.ask.model, RunPages(ledger.run)
    cause_rules = rules.CauseRules(pages)

    def answer(request: Request) -> str:
        if request.cause_id is None:
            return CONTROLS.get(model, rules.answer)(pages.finding(request.finding_ids[0]))
        if model in CONTROLS:
            return cheat_on_all(CONTROLS[model], [pages.finding(one) for one in request.finding_ids])
        return cause_rules.answer(pages.causes[request.cause_id])

    # In the order of the file, which keeps a site's requests together, and so its pages open.
    for question in sorted(questions, key=lambda question: question.offset):
        request = run.at(Request, question.offset)
        reply = Reply(
            request_id=question.request_id,
            finding_ids=request.finding_ids,
            epoch=question.epoch,
            **dict(answer_offline(answer, request)),
            fixer=model,
            control=model in CONTROLS,
        )
        run.append(reply)
        advance()
        await asyncio.sleep(0)  # lets Ctrl-C in
