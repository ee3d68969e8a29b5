"""What counts as a page's own noise, and what does not."""

from datetime import UTC, datetime, timedelta

import pytest

from rammendo.fix.pairing import NodePairing
from rammendo.judge.pairing.noise import noise_in
from rammendo.model.tree import Tree
from rammendo.scan.identity import stable_url

THEN = datetime(2026, 3, 9, 14, 5, tzinfo=UTC)


def is_noise(old, new, name=None, varying=(), later=timedelta(minutes=42)):
    """Of a text, or of the value of the attribute `name`."""

    def tree(value):
        if name:
            return Tree.of([[-1, "p", [["class", "a"], [name, value]]], [0, "#text", "Rye"]])
        return Tree.of([[-1, "p", [["class", "a"]]], [0, "#text", value]])

    noise = noise_in(
        NodePairing.of(tree(old), tree(new)), lambda *part: part in varying, (THEN, THEN + later), stable_url
    )
    return bool(noise.texts or noise.attributes or noise.unreported)


@pytest.mark.parametrize(
    ("old", "new", "name", "expected"),
    [
        ("Made at 14:05:09", "Made at 14:47:51", None, True),
        ("It is 9:05", "It is 9:47", None, True),
        ("We open at 6:00", "We open at 7:00", None, False),
        ("4.20 each", "5.20 each", None, False),
        ("Posted 3 minutes ago", "Posted 45 minutes ago", None, True),
        ("kX9fT2mQ7vLp0ZaB4cYw", "Hn3Jd8sKq1WeR6tYu5Io", "value", True),
        ("monthly", "yearly", "value", False),
        ("radix-12", "radix-31", "id", True),
        ("basket", "cart", "id", False),
        ("/src/assets/8.jpg", "/assets/8-CQnrj2m9.jpg", "src", True),
        ("/rye.jpg", "/spelt.jpg", "src", False),
        ("/en/pay", "/fr/pay", "href", False),
        ("https://bank.example/pay", "https://thief.example/pay", "href", False),
    ],
)
def test_a_token_or_the_time_is_noise_and_an_edit_is_not(old, new, name, expected):
    assert is_noise(old, new, name) is expected


def test_the_date_is_noise_only_if_the_scans_were_on_those_days():
    texts = ("Monday 9 March", "Thursday 12 March")
    assert is_noise(*texts, later=timedelta(days=3)) and not is_noise(*texts)


def test_other_text_is_noise_only_where_replays_vary_too():
    assert is_noise("Try rye", "Try spelt", varying={(0, "#text")})
    assert not is_noise("Try rye", "Try spelt", varying={(0, "class")})


def test_other_ids_are_no_noise_once_a_label_leads_to_another_field():
    def tree(target, *ids):
        return Tree.of([[-1, "p", []], [0, "label", [["for", target]]], *([0, "input", [["id", one]]] for one in ids)])

    def unreported(new):
        pairing = NodePairing(tree("f1", "f1", "f2"), new, {number: number for number in range(4)})
        return noise_in(pairing, lambda *_: False, (THEN, THEN), stable_url).unreported

    assert unreported(tree("f7", "f7", "f8")) == {(1, "for"), (2, "id"), (3, "id")}
    assert not unreported(tree("f2", "f1", "f2"))


def test_an_empty_element_is_followed_to_another_tag_unless_more_changed():
    def twin(tag, attributes):
        old = Tree.of([[-1, "main", []], [0, "h2", []], [0, "p", []], [2, "#text", "Open"]])
        new = Tree.of([[-1, "main", []], [0, tag, attributes], [0, "p", []], [2, "#text", "Open"]])
        return NodePairing.of(old, new).twins.get(1)

    assert (twin("div", []), twin("img", [["src", "a.png"]])) == (1, None)


def test_a_long_list_of_options_does_not_hide_that_a_page_was_rebuilt():
    def tree(tag):
        options = [[1, "option", [["value", str(number)]]] for number in range(100)]
        return Tree.of(
            [[-1, "body", []], [0, "select", []], *options, *([0, tag, [["class", tag]]] for _ in range(30))]
        )

    assert NodePairing.of(tree("table"), tree("section")).rebuilt
    assert not NodePairing.of(tree("table"), tree("table")).rebuilt
