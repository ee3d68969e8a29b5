"""Who answers the questions of a scan, and how the answers are judged. Each fixer gets a run of its own."""

import re
from dataclasses import dataclass

from rammendo.ask.custom import Fixer
from rammendo.ask.providers.keys import key_for
from rammendo.ask.replies_file import GivenReplies
from rammendo.model.settings import AskSettings, FixerKind, JudgeSettings
from rammendo.plan import resolve
from rammendo.plan.models import ask_settings
from rammendo.plan.options import Options
from rammendo.util.errors import UsageError


@dataclass(frozen=True)
class PlannedFixer:
    # The name of its run's folder.
    label: str
    ask: AskSettings
    judge: JudgeSettings


@dataclass(frozen=True)
class AnswerPlan:
    fixers: tuple[PlannedFixer, ...]
    replies: GivenReplies | None = None
    custom: Fixer | None = None
    # Whether the stored replies are judged again, and nobody is asked.
    rejudge: bool = False


def plan_answers(
    options: Options, stored: AskSettings | None, custom: Fixer | None, dry_run: bool = False
) -> AnswerPlan:
    """`stored` is that of the run whose requests are to be sent, if there is one."""
    if options.rejudge and stored:
        return AnswerPlan(_labelled([stored], options), rejudge=True)
    name = custom and f"custom:{getattr(custom, '__name__', type(custom).__name__)}"
    asks = ask_settings(options, stored, name)
    if dry_run and (len(asks) > 1 or options.replies):
        raise UsageError("A dry run is priced for one --model, and judges no --replies. Give those to `verify`.")
    for ask in asks:
        if ask.kind is FixerKind.MODEL and not dry_run:
            key_for(ask)
    replies = GivenReplies.read(options.replies) if options.replies else None
    return AnswerPlan(_labelled(asks, options), replies, custom)


def _labelled(asks: list[AskSettings], options: Options) -> tuple[PlannedFixer, ...]:
    labels = [re.sub(r"[^\w.]+", "-", ask.model).strip("-.")[:60] or "model" for ask in asks]
    # The scan that several fixers share lies beside their runs, in a folder named "scan".
    labels = [label if [*labels, "scan"].count(label) == 1 else f"{label}-{n}" for n, label in enumerate(labels, 1)]
    return tuple(
        PlannedFixer(
            label,
            ask.model_copy(update={"shares_cap_with": tuple(other for other in labels if other != label)}),
            resolve.judge_settings(options, ask),
        )
        for ask, label in zip(asks, labels, strict=True)
    )
