"""The rule table: every name in it leads somewhere, it agrees with axe, and no other Python spells a rule's id."""

import ast
import asyncio
from typing import get_args

import pytest

from rammendo.ask.rules.components import PAGE_REPAIRS
from rammendo.ask.rules.element import REPAIRS
from rammendo.browser.scripts import axe_source
from rammendo.checks.checkers import members
from rammendo.checks.rule import CauseSource, Trait
from rammendo.checks.rules import RULES, rule_of, rules_with
from rammendo.checks.wcag import TITLES, criteria_of, tags_of
from rammendo.compare.measures import SCALES
from rammendo.judge.remedies import REMEDIES
from rammendo.model.settings import ScanSettings
from rammendo.workers.lane import WorkerSetup
from rammendo.workers.local import open_local_workers
from tests.support.commands import ROOT


@pytest.fixture(scope="module")
def axe_rules():
    async def read():
        async with open_local_workers(WorkerSetup(axe_source(), ScanSettings(), scans=False), 1, None) as workers:
            return (await workers.catalogue([])).by_checker["axe"].rules

    return asyncio.run(read())


@pytest.mark.parametrize(
    ("column", "names"),
    [
        ("remedy", REMEDIES),
        ("repair", REPAIRS),
        ("page_repair", PAGE_REPAIRS),
        ("measure", SCALES),
        ("cause", get_args(CauseSource)),
        ("checker", [checker.name for checker in members("")]),
    ],
)
def test_the_table_names_all_that_there_is_and_nothing_else(column, names):
    assert {getattr(rule, column) for rule in RULES.values()} - {None} == set(names)


def test_every_criterion_has_a_title_and_every_trait_a_rule():
    assert {number for rule in RULES.values() for number in rule.criteria} == TITLES.keys()
    assert [trait for trait in Trait if not rules_with(trait)] == []


def test_every_rule_of_axe_has_a_row_and_every_default_rule_a_remedy(axe_rules):
    assert {rule.id for rule in axe_rules} == {rule.id for rule in RULES.values() if rule.checker == "axe"}
    assert [rule.id for rule in axe_rules if rule.by_default and not RULES[rule.id].remedy] == []


def test_the_criteria_are_those_of_axes_tags(axe_rules):
    for rule in axe_rules:
        assert criteria_of(rule.id) == criteria_of("not-in-the-table", rule.tags), rule.id
        assert set(tags_of(criteria_of(rule.id))) <= set(rule.tags), rule.id


def test_a_rule_of_a_newer_axe_has_a_title_and_the_criteria_of_its_tags():
    criteria = criteria_of("newer", ["wcag2aa", "wcag143", "wcag1412", "wcag21a", "wcag111"])
    assert [one.url.rpartition("/")[2] for one in criteria] == ["contrast-minimum", "text-spacing", "non-text-content"]
    assert rule_of("newer").barrier.what == "The rule newer fails"


def test_only_the_table_spells_the_ids():
    # Ids of one word, such as `list` and `label`, are also roles and tags. Two others are also an attribute
    # and a pseudo-class.
    ids = {name for name in RULES if "-" in name} - {"aria-roledescription", "focus-visible"}
    spelled_in = {
        path.relative_to(ROOT).as_posix()
        for path in ROOT.glob("rammendo/**/*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and node.value in ids
    }
    assert spelled_in == {"rammendo/checks/rules.py"}
