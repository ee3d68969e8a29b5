"""Rates in words, and the go or no-go decision. Every output takes its wording from here."""

from enum import StrEnum

from rammendo.model.records import Model
from rammendo.render.words import counted
from rammendo.report.figures import Interval, Rate, Summary
from rammendo.report.statistics import FEWEST_SITES
from rammendo.util.errors import UsageError


def percent(share: float) -> str:
    """A share between 0 and 1 is never shown as 0% or 100%."""
    text = f"{share:.0%}"
    return "<1%" if text == "0%" and share > 0 else ">99%" if text == "100%" and share < 1 else text


def span(interval: Interval) -> str:
    return f"{percent(interval.low)} to {percent(interval.high)}"


def plain_rate(rate: Rate) -> str:
    """Such as: 20 of 34 measured (59%); 50% if all 6 unmeasured had failed, 65% if they had passed."""
    share = "" if rate.share is None else f" ({percent(rate.share)})"
    bounds = (
        f"{percent(rate.if_unmeasured_failed)} if all {rate.unmeasured:,} unmeasured had failed, "
        f"{percent(rate.if_unmeasured_passed)} if they had passed"
    )
    return f"{rate.count:,} of {rate.measured:,} measured{share}; {bounds if rate.unmeasured else 'none unmeasured'}."


def clustered_rate(rate: Rate) -> str:
    if rate.interval is None or rate.site_mean is None:
        return too_few(rate.sites)
    return (
        f"{percent(rate.site_mean)} on the average site, 95% interval {span(rate.interval)} "
        f"({counted(rate.causes, 'question')} on {rate.sites:,} sites, worth {rate.effective_size:,.0f} observations)."
    )


def too_few(sites: int) -> str:
    return f"No conclusion is possible beyond these pages: too few sites ({sites} measured, {FEWEST_SITES} needed)."


class GateDecision(StrEnum):
    GO = "go"
    NO_GO = "no-go"
    UNDECIDED = "undecided"


class Gate(Model):
    min_verified: float
    decision: GateDecision
    reason: str


def read_rate(text: str) -> float:
    try:
        rate = float(text.strip().removesuffix("%")) / (100 if text.strip().endswith("%") else 1)
    except ValueError:
        rate = -1
    if not 0 <= rate <= 1:
        raise UsageError(f"--min-verified is a rate from 0 to 1, such as 0.8 or 80%, not {text!r}.")
    return rate


def gate(summary: Summary, least: float) -> Gate:
    """Only `verified` counts. A go must hold even if all lost answers had failed, and a no-go if they had passed."""
    rate = summary.rates and summary.rates.verified
    if summary.alarms:
        return Gate(min_verified=least, decision=GateDecision.UNDECIDED, reason=summary.alarms[0])
    if not rate or not rate.measured:
        return Gate(min_verified=least, decision=GateDecision.UNDECIDED, reason="no fix was measured.")
    if rate.cautious.low >= least:
        decision, where = GateDecision.GO, "reaches"
    elif rate.cautious.high < least:
        decision, where = GateDecision.NO_GO, "is below"
    else:
        decision, where = GateDecision.UNDECIDED, "straddles"
    reason = f"the verified rate's 95% interval, {span(rate.cautious)}, {where} {least * 100:g}%."
    if rate.interval is None:
        reason += f" With only {counted(rate.sites, 'site')}, each counts as one observation."
    elif rate.cautious != rate.interval:
        reason += " It is widened for the answers that were not measured."
    return Gate(min_verified=least, decision=decision, reason=reason)
