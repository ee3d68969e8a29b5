"""What axe measured on a finding, and whether a finding that both runs have got worse."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from rammendo.checks.rule import Measure
from rammendo.checks.rules import rule_of
from rammendo.model.records import DEFAULT_VARIANT

# By variant. None where the rule measures nothing.
Measures = tuple[tuple[str, float | None], ...]
UNMEASURED: Measures = ((DEFAULT_VARIANT, None),)


class Scale(NamedTuple):
    name: str
    unit: str
    # The least change for the worse that is more than rounding. It is negative where less is worse.
    step: float


SCALES: dict[Measure | None, Scale] = {
    "contrast": Scale("contrast", ":1", -0.02),
    "link_contrast": Scale("contrast with the text around it", ":1", -0.02),
    "size": Scale("its shorter side", " px", -1),
    "faulty_attributes": Scale("the number of faulty attributes", "", 1),
}


def measures_of(finding: dict[str, Any]) -> Measures:
    """`finding` is a line of findings.jsonl."""
    variants = finding.get("variants")
    if not rule_of(finding["rule"]).measure:
        return tuple((name, None) for name in variants) if variants else UNMEASURED
    others = finding.get("variantChecks", {})
    return tuple((name, _measure(others.get(name, finding["checks"]))) for name in variants or [DEFAULT_VARIANT])


def _measure(checks: Iterable[dict[str, Any]]) -> float | None:
    for data in (check["data"] for check in checks):
        if isinstance(data, list):
            return len(data)
        if isinstance(data, dict) and data.get("contrastRatio"):
            return float(data["contrastRatio"])
        if isinstance(data, dict) and {"width", "height"} <= data.keys():
            return float(min(data["width"], data["height"]))
    return None


def how_it_worsened(rule: str, old: Measures, new: Measures, scanned_before: Iterable[str]) -> str:
    """In words, or empty if it did not. `scanned_before` names the variants that the old run looked at."""
    before, scale, found = dict(old), SCALES.get(rule_of(rule).measure), []
    for variant, now in new:
        where = "" if variant == DEFAULT_VARIANT else f" in the variant {variant}"
        if variant not in before and variant in scanned_before:
            found.append(f"it now also fails in the variant {variant}")
        elif (
            scale
            and now is not None
            and (was := before.get(variant)) is not None
            and round((now - was) / scale.step, 3) >= 1
        ):
            verb = "fell" if now < was else "rose"
            found.append(f"{scale.name} {verb} from {was:g}{scale.unit} to {now:g}{scale.unit}{where}")
    return "; ".join(found)


def is_measured(measures: Measures) -> bool:
    return any(value is not None for _, value in measures)
