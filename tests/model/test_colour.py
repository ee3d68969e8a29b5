import pytest

from rammendo.model.colour import BLACK, WHITE, Colour, alpha_of, contrast, hue_distance, read_colour, rgb_of


@pytest.mark.parametrize(
    ("text", "colour"),
    [
        ("#0af", Colour(0, 170, 255)),
        ("rgba(1, 2, 3, 0.5)", Colour(1, 2, 3, 0.5)),
        ("color(srgb 1.2 -0.1 none / 0.5)", Colour(255, 0, 0, 0.5)),
        ("oklch(1 0 0)", WHITE),
        ("none", None),
        ("rgb(0, 0, 0) 0px 1px", None),
        ("", None),
    ],
)
def test_reads_one_css_colour(text, colour):
    assert read_colour(text) == colour


def test_a_translucent_colour_has_the_channels_of_its_opaque_twin():
    assert rgb_of("rgba(1, 2, 3, 0.5)") == rgb_of("#010203")
    assert alpha_of("rgba(1, 2, 3, 0.5)") == 0.5


def test_contrast_falls_on_the_side_of_the_threshold_that_wcag_gives():
    assert contrast(BLACK, WHITE) == pytest.approx(21)
    # With coloraide's own weights, each of these is on the other side.
    assert contrast(rgb_of("#118a10"), WHITE) < 4.5 < contrast(rgb_of("#cf24c0"), WHITE)


def test_hues_are_compared_the_short_way_round():
    assert hue_distance(rgb_of("hsl(350 100% 50%)"), rgb_of("hsl(10 100% 50%)")) == pytest.approx(20, abs=0.5)
