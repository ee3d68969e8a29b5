"""The state of a page in which a picture shows a finding."""

from rammendo.browser.replay.evidence import Environment, Pose
from rammendo.checks.rules import rule_of
from rammendo.model.records import Finding
from rammendo.model.records.findings import RAMMENDO, Switch


def pose_of(finding: Finding) -> Pose:
    """With its menu open, with the focus on it, or in the window that it does not fit."""
    if opening := finding.opening:
        return Pose(node=finding.node, environment=Environment(width=opening.width), switches=opening.switches)
    if rule_of(finding.rule).cause == "focus_ring":
        return Pose(node=finding.node, switches=(Switch("pseudo", "focus", None, True, (finding.node,)),))
    data = finding.checks[0].data if finding.checker == RAMMENDO else None
    return Pose(node=finding.node, environment=Environment(width=data and data.get("width")))
