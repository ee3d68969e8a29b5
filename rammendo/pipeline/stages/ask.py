"""Finds the questions that have no answer yet, and puts them to each run's fixer."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from itertools import pairwise, zip_longest
from typing import NamedTuple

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


class _StoredRequest(NamedTuple):
    """A request without its payload, which stays in the file at `offset`."""

    id: str
    offset: int
    site: str
    rule: str


class _StoredReply(NamedTuple):
    offset: int
    is_error: bool


def _failures(run: RunWriter) -> dict[tuple[str, int, int], str]:
    """Why each attempt failed, by its request, epoch and number.

    In element scope the model saw one element, and is told only about that one.
    """
    told_about: set[str] = set()
    for request in run.read(Request):
        told_about.update(request.finding_ids if request.cause_id else request.finding_ids[:1])
    failures: dict[tuple[str, int, int], str] = {}
    for verdict in run.read(Verdict):
        if verdict.blame is Blame.MODEL and verdict.finding_id in told_about:
            failures.setdefault((verdict.request_id, verdict.epoch, verdict.attempt), verdict.reason)
    return failures


def open_questions(run: RunWriter, retry_errors: bool) -> list[Question]:
    """In a seeded order that rotates through sites and rules, so that a capped run is a fair sample."""
    settings = run.manifest.settings
    requests = [_StoredRequest(one.id, offset, one.site, one.rule) for offset, one in run.located(Request)]
    order = spread(requests, settings.seed, lambda one: one.id, [lambda one: one.site, lambda one: one.rule])
    attempts: dict[tuple[str, int], list[_StoredReply]] = defaultdict(list)
    for offset, reply in run.located(Reply):
        attempts[reply.request_id, reply.epoch].append(_StoredReply(offset, reply.error is not None))
    failures = _failures(run) if settings.ask.attempts > 1 else {}
    questions = []
    for epoch in range(1, settings.ask.epochs + 1):
        for request in order:
            earlier = attempts.get((request.id, epoch), [])
            reason = failures.get((request.id, epoch, len(earlier)))
            retries_error = retry_errors and earlier and earlier[-1].is_error
            retries_failure = reason and len(earlier) < settings.ask.attempts
            if not earlier or retries_error or retries_failure:
                replies = [run.at(Reply, one.offset) for one in earlier]
                questions.append(Question(request.id, request.offset, epoch, _history(replies, reason)))
    return questions


def _history(replies: list[Reply], last_failure: str | None) -> tuple[tuple[str, str], ...]:
    """Each earlier answer, with the feedback on it. A reply stores the feedback on the one before it."""
    history = [(reply.text, following.feedback or "") for reply, following in pairwise(replies)]
    if replies and replies[-1].error is None:
        history.append((replies[-1].text, FEEDBACK.format(reason=last_failure)))
    return tuple(history)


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
