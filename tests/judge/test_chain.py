"""The validity chain, on text alone."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rammendo.ask.offline import fix_reply
from rammendo.judge import chain
from rammendo.judge.text_checks import Submission
from rammendo.judge.verdict import read
from rammendo.model.records import Answer, Finding, Surroundings
from rammendo.model.reply import Replacement, read_reply
from rammendo.model.values import Classification, SourceKind
from tests.support.cases import CASES

BEFORE = '<a href="/help" class="nav link" tabindex="5">Help &amp; advice</a>'
AFTER = BEFORE.replace('"5"', '"0"')
GOOD = fix_reply(BEFORE, AFTER, "Natural order.")


def finding(html=BEFORE, **fields):
    known = {
        "children_omitted": False,
        "attributes_elided": False,
        "source_kind": SourceKind.REFETCHED,
        "surroundings": Surroundings(),
    }
    return Finding.model_construct(html=html, html_length=len(html), **known | fields)


def shared_cases():
    for expected, group in tomllib.loads((CASES / "replies.toml").read_text()).items():
        for name, reply in group.items():
            fields = reply if isinstance(reply, dict) else {"text": reply}
            yield (
                name,
                (
                    expected,
                    finding(),
                    Answer.model_validate(fields | {"text": fields["text"].format(before=BEFORE, after=AFTER)}),
                ),
            )


FENCED = '<pre tabindex="5">a\n```\nAFTER:\n```\nb</pre>'
SUBMISSIONS = dict(shared_cases()) | {
    "error": ("api_error", finding(), Answer(error="HTTP 500")),
    "part-sent": ("source_truncated", finding(children_omitted=True), Answer(text=GOOD)),
    "summary-sent": ("source_truncated", finding(source_kind=SourceKind.AXE_FALLBACK), Answer(text=GOOD)),
    "context-window": ("truncated", finding(), Answer(text=GOOD, stop_reason="model_context_window_exceeded")),
    "headings": (
        "valid_applicable",
        finding(),
        Answer(text=GOOD.replace("BEFORE:", "## Before").replace("AFTER:", "## After")),
    ),
    "fenced-whole": ("valid_applicable", finding(), Answer(text=f"```markdown\n{GOOD}\n```")),
    "tildes": ("valid_applicable", finding(), Answer(text=GOOD.replace("```", "~~~"))),
    "label-as-a-word": ("valid_applicable", finding(), Answer(text=f"{GOOD}\nAfter: the link is in order.")),
    "code-in-explanation": ("valid_applicable", finding(), Answer(text=f'{GOOD}\n```\ntabindex="0"\n```')),
    "fence-in-the-element": (
        "valid_applicable",
        finding(FENCED),
        Answer(
            text=f"BEFORE:\n```html\n{FENCED}\n```\nAFTER:\n```html\n{FENCED.replace('5', '0')}\n```\nEXPLANATION: x"
        ),
    ),
    "deletion": ("valid_applicable", finding(), Answer(text=fix_reply(BEFORE, "", "Gone."))),
    "bold-decline": ("unresolved", finding(), Answer(text="I looked.\n\n**UNRESOLVED:** I cannot see the order.")),
    "fix-and-decline": ("malformed", finding(), Answer(text=f"{GOOD}\nUNRESOLVED: Not sure.")),
    "two-replies": ("malformed", finding(), Answer(text=f"{GOOD}\n{GOOD}")),
    "two-blocks": (
        "malformed",
        finding(),
        Answer(text=GOOD.replace("EXPLANATION", f"or\n```html\n{BEFORE}\n```\nEXPLANATION")),
    ),
    "no-explanation": ("malformed", finding(), Answer(text=GOOD.partition("EXPLANATION")[0])),
    "cell-in-context": (
        "valid_applicable",
        finding("<td>4</td>", surroundings=Surroundings(parent_tag="tr")),
        Answer(text=fix_reply("<td>4</td>", "<th>4</th>", "x")),
    ),
    "empty-alt-is-a-change": (
        "valid_applicable",
        finding('<img src="a">'),
        Answer(text=fix_reply('<img src="a">', '<img src="a" alt>', "x")),
    ),
}


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_an_answer_gets_its_class(name):
    expected, sent, answer = SUBMISSIONS[name]
    classification, reason = chain.classify(Submission(sent, answer))
    assert classification == expected, reason


def test_the_chain_has_the_documented_order():
    assert [classification for classification, _ in chain.CHAIN] == list(Classification)


@pytest.mark.parametrize("step", chain.CHAIN, ids=lambda step: step[0].value)
def test_no_step_can_be_done_without(step, monkeypatch):
    monkeypatch.setattr(chain, "CHAIN", [other for other in chain.CHAIN if other is not step])
    assert any(read(sent, answer)[0].classification != expected for expected, sent, answer in SUBMISSIONS.values())


def test_only_a_declared_omission_is_tried():
    assert read(*SUBMISSIONS["part-sent"][1:])[1].after == AFTER
    judgement, after = read(*SUBMISSIONS["summary-sent"][1:])
    assert (after, judgement.blame) == (None, "ours")


PIECES = st.lists(
    st.sampled_from(
        [
            "BEFORE:",
            "AFTER:",
            "EXPLANATION:",
            "UNRESOLVED:",
            "```",
            "```html",
            "~~~",
            "\n",
            "\n",
            " ",
            "**",
            ">",
            BEFORE,
            "<",
            "\0",
        ]
    ),
    max_size=25,
).map("".join)


@given(PIECES)
def test_any_text_gets_a_class_without_a_crash(text):
    assert read(finding(), Answer(text=text))[0].trial is None


@given(PIECES, PIECES)
def test_whatever_an_element_holds_survives_the_format(one, other):
    before, after = f"<pre>{one}</pre>", f"<pre>{other}</pre>"
    assert read_reply(fix_reply(before, after, "Why."), before) == Replacement(before, after, "Why.")
