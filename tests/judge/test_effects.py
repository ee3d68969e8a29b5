"""Which differences between two effects of one action are harm, in a reply and in an edit of the source."""

import pytest

from rammendo.browser.use.actions import Action, Control, Effect, Fact, Input
from rammendo.judge.observe.observation import Observation
from rammendo.judge.subtract.pair import PagePair
from rammendo.judge.use.effects import EffectPair
from rammendo.model.tree import Tree
from rammendo.store.frozen import FrameEvidence

TREE = Tree.of([[-1, "body", []], [0, "button", []], [0, "p", []], [0, "p", []]])
PAIR = PagePair(TREE, TREE, Observation(states=()), FrameEvidence(closed_roots=(), paints=(), rendering={}))
CLICK = Action((Input("click", Control(1, "Hours", "button", "button", "press", True)),))
OPENS = Fact("shown", 2, "From six", None, "From six")
CLOSES_OTHER = Fact("shown", 3, "Prices", "Prices", None)
OTHER_STAYS = Fact("shown", 3, "Prices", None, "Prices")


def toast(words):
    return Fact("shown", None, words, None, words)


def request(address):
    return Fact("request", value=address)


def judged(before, after, is_reply, staying=()):
    ending = (*(fact for fact in after if fact.value), *staying)
    found = EffectPair(CLICK, Effect(facts=before), Effect(facts=after, state=ending), PAIR, is_reply).differences()
    return "harm" if any(one.is_harm for one in found) else "review" if found else "same"


@pytest.mark.parametrize(
    ("before", "after", "in_reply", "in_source"),
    [
        ([OPENS], [OPENS], "same", "same"),
        ([OPENS], [], "harm", "harm"),
        ([OPENS], [OPENS, Fact("error", value="TypeError")], "harm", "harm"),
        ([OPENS], [OPENS, Fact("submission", value="/order")], "harm", "harm"),
        ([toast("Saved")], [toast("Stored")], "harm", "review"),
        ([Fact("dialog", value="Saved")], [toast("Saved")], "harm", "review"),
        ([OPENS], [Fact("unanswered", value="GET /hours.js"), Fact("error", value="Failed")], "harm", "review"),
        ([request("POST /basket")], [], "harm", "harm"),
        ([OPENS, request("POST /basket")], [OPENS], "harm", "harm"),
        ([request("POST https://counter.example/click")], [], "harm", "review"),
        ([request("GET /stock?t=1767000000123")], [request("GET /stock?t=1767000099456")], "same", "same"),
    ],
)
def test_a_reply_may_change_no_effect_and_an_author_may_redo_one(before, after, in_reply, in_source):
    assert (judged(before, after, True), judged(before, after, False)) == (in_reply, in_source)


def test_what_is_now_shown_all_along_is_not_lost():
    assert judged([OPENS], [], True, staying=[OPENS]) == "same"


def test_an_author_may_let_another_panel_stay_open_but_not_the_only_one():
    assert judged([OPENS, CLOSES_OTHER], [OPENS], False, staying=[OTHER_STAYS]) == "review"
    assert judged([CLOSES_OTHER], [], False, staying=[OTHER_STAYS]) == "harm"
