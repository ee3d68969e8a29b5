"""A second checker needs a class, a place among the members and rows in the table. Nothing else knows of it."""

import json

import pytest

from rammendo import api
from rammendo.checks import checkers
from rammendo.checks.axe import Axe
from rammendo.checks.catalogue import ListedRule, RuleList
from rammendo.checks.checker import Checker
from rammendo.checks.rule import Barrier, Rule, Trait
from rammendo.checks.rules import RULES
from rammendo.model.results import Result, Results
from rammendo.plan.options import Options
from rammendo.util.errors import UsageError
from tests.support.commands import fix_reply, records
from tests.support.sites import page

VAGUE_LINK = Rule(
    "vague-link", "2.4.4", Barrier("Links say only 'here'", ()), "naming", Trait.WRONG_NAME, checker="tiny"
)
BODY = '<p><a href="/rye">here</a></p><p><a href="/oats">more</a></p><p tabindex="2">Open daily</p>'


class Tiny(Checker):
    """Fails a link that the browser announces as "here", and cannot decide one that it announces as "more"."""

    name = "tiny"

    async def list_rules(self, process):
        return RuleList("1.0", (ListedRule(VAGUE_LINK.id, ("wcag244",), by_default=True),))

    async def check(self, replay, rules, findings):
        assert rules == (VAGUE_LINK.id,) and all(finding.checker == "tiny" for finding in findings)
        tree = replay.tree(0).edited(replay.fix.edits) if replay.fix else replay.tree(0)
        found = {"violations": [], "undecided": [], "passes": []}
        for node, link in (await replay.accessibility_tree(0, tree)).items():
            if link.role == "link":
                result = Result(rule=VAGUE_LINK.id, frame=0, node=node, impact="serious", message=f"Says {link.name}")
                found[{"here": "violations", "more": "undecided"}.get(link.name, "passes")].append(result)
        return Results(**found)


@pytest.fixture(autouse=True)
def plugged_in(monkeypatch):
    monkeypatch.setitem(RULES, VAGUE_LINK.id, VAGUE_LINK)
    monkeypatch.setattr(checkers, "members", lambda script: [Axe(script), Tiny()])


def scan(url, out, **options):
    api.scan([url], Options(local_only=True, lanes=1, pictures=0, out=out, **options))
    return records(out, "findings")


def test_its_findings_are_recorded_and_their_fixes_judged_beside_axes(site, tmp_path):
    order, link = scan(site.add("/", page(BODY)), tmp_path / "scan")
    assert [(one["checker"], one["rule"]) for one in (order, link)] == [("axe", "tabindex"), ("tiny", "vague-link")]
    assert (link["html"], link["sourceKind"], link["tags"]) == ('<a href="/rye">here</a>', "refetched", ["wcag244"])
    assert (link["help"], link["checks"][0]["message"]) == ("Links say only 'here'", "Says here")
    [undecided] = records(tmp_path / "scan", "undecided")
    assert (undecided["checker"], undecided["reason"]) == ("tiny", "Says more")

    fixes = [
        (link, '<a href="/rye" aria-label="Order rye here">here</a>'),
        (link, '<a href="/rye" title="Order rye">here</a>'),
        (order, '<p tabindex="0">Open daily</p>'),
    ]
    lines = (json.dumps({"findingId": one["id"], "text": fix_reply(one["html"], after)}) for one, after in fixes)
    (tmp_path / "replies.jsonl").write_text("\n".join(lines))
    api.verify(
        tmp_path / "scan", Options(replies=tmp_path / "replies.jsonl", lanes=1, pictures=0, out=tmp_path / "judged")
    )
    trials = {(one["findingId"], one["epoch"]): one["trial"] for one in records(tmp_path / "judged", "verdicts")}
    assert trials == {(link["id"], 1): "needs_review", (link["id"], 2): "still_failing", (order["id"], 1): "verified"}


def test_its_rules_can_run_without_any_of_axes(site, tmp_path):
    findings = scan(site.add("/", page(BODY)), tmp_path / "scan", rules=["vague-link"])
    assert [finding["rule"] for finding in findings] == ["vague-link"]


def test_a_misspelt_rule_is_looked_for_in_every_checker(site, tmp_path):
    with pytest.raises(UsageError, match=r"and tiny 1\.0 have no rule 'vague-lnk'.*vague-link"):
        scan(site.add("/", page(BODY)), tmp_path / "scan", rules=["vague-lnk"])
