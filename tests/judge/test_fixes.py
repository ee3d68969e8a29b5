"""The judge's policy, on stored observations: bad fixes are rejected, good ones accepted, and each says why."""

from functools import cache

import pytest

from rammendo.judge import chain
from rammendo.judge.describe import describe
from rammendo.judge.remedies import REMEDIES, remedy_for
from rammendo.judge.subtract import changes
from rammendo.model.values import PASSING, Trial
from tests.support.trials import FIXES, stored_trial

judged = cache(stored_trial)


@pytest.mark.parametrize("name", FIXES)
def test_a_fix_gets_its_verdict(name):
    assert FIXES[name].miss(judged(name)[0]) is None


def test_every_case_that_is_held_back_states_its_exact_verdict():
    vague = [name for name, case in FIXES.items() if case.expected[0] in ("doubtful", "rejected")]
    assert not vague


def file_of(remedy):
    return type(remedy).__module__.rpartition(".")[2]


@pytest.mark.parametrize("file", sorted({*map(file_of, REMEDIES.values())}))
def test_a_file_of_remedies_has_docs_a_fix_that_passes_and_one_that_does_not(file):
    own = {name: case for name, case in FIXES.items() if case.remedy == file}
    assert all(remedy.__doc__ for remedy in REMEDIES.values() if file_of(remedy) == file)
    assert {file_of(remedy_for(case.page["rule"])) for case in own.values()} == {file}
    assert {judged(name)[0][0].trial in PASSING for name in own} == {True, False}


def test_every_kind_of_change_occurs_in_some_case_and_can_be_put_in_words():
    met = {
        type(change): describe(change, frame.pair)
        for _, frame in map(judged, FIXES)
        if frame
        for change in frame.changes
    }
    # Only two live pages can show a lost listener.
    assert {*changes.Change.__subclasses__()} <= met.keys()
    assert all(reason.words for reason in met.values())


def test_the_trial_has_the_documented_order_and_a_case_for_each_step():
    steps = [outcome for outcome, _ in chain.TRIAL]
    assert steps == [outcome for outcome in Trial if outcome is not Trial.HARNESS_ERROR]
    assert {*steps} - {judged(name)[0][0].trial for name in FIXES} <= {Trial.NOT_REPRODUCED}


def test_reasons_and_names_can_be_acted_on():
    [swapped], [own], [made_up] = (
        judged(name)[0] for name in ("chart/other-source", "untitled-page/titled", "icon-button/labelled")
    )
    assert 'the src of the picture "chart.png" changed from "chart.png" to "other.png"' in swapped.reason
    assert (made_up.name_before, made_up.name_after, made_up.name_from_page) == ("", "Search", False)
    assert (own.name_after, own.name_from_page) == ("Rye bread", True)
