"""One finding's results as plain sentences, for the formats that give each finding one message."""

from collections.abc import Sequence

from rammendo.model.records import Finding
from rammendo.report.answers import FindingResult
from rammendo.report.wording import OUTCOMES


def reason_of(result: FindingResult) -> str:
    return result.verdict.reason.removeprefix("declined: ") if result.verdict else OUTCOMES[result.outcome][1]


def describe(finding: Finding, results: Sequence[FindingResult]) -> str:
    def sentence(result: FindingResult) -> str:
        label = f"Fix, epoch {result.epoch}" if len(results) > 1 else "Fix"
        return f"{label}: {result.outcome} ({reason_of(result).removesuffix('.')})."

    variants = [f"Variants: {', '.join(finding.variants)}."] if finding.variants else []
    return " ".join([*variants, *map(sentence, results)])
