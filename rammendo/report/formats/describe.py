"""One finding's results as plain sentences, for the formats that give each finding one message."""

from collections.abc import Sequence

from rammendo.report.answers import Result
from rammendo.report.wording import OUTCOMES


def reason_of(result: Result) -> str:
    return result.verdict.reason.removeprefix("declined: ") if result.verdict else OUTCOMES[result.outcome][1]


def describe(results: Sequence[Result]) -> str:
    def sentence(result: Result) -> str:
        label = f"Fix, epoch {result.epoch}" if len(results) > 1 else "Fix"
        return f"{label}: {result.outcome} ({reason_of(result).removesuffix('.')})."

    return " ".join(map(sentence, results))
