"""The comparison of fixers, in words and tables."""

from collections.abc import Iterable
from pathlib import Path

from rammendo.compare.changes import Changes
from rammendo.compare.fixers import Contest, Entrant, RateDifference
from rammendo.compare.flip_rows import FlipRows
from rammendo.compare.ranking import Place, Ranking
from rammendo.render.outline import Cell, Notice, Outline, Tile, Tiles, Tone, Words, grid
from rammendo.render.words import counted, dollars
from rammendo.report.rate_words import percent, span, too_few
from rammendo.report.statistics import SIGNIFICANT

HOW_PAIRED = "a verified fix beats one that needs review, which beats any other outcome"


def add_contest(outline: Outline, contest: Contest, changes: Changes, limit: int | None) -> None:
    paired = contest.wins + contest.losses + contest.ties
    sides = [("OLD", contest.old), ("NEW", contest.new)]
    gaps = [
        ("Verified", contest.verified),
        ("Needs review", contest.needs_review),
        ("Wins less losses", contest.net_wins),
    ]
    outline.add(
        "fixers",
        "Which fixer did better",
        _on_these_pages(contest),
        _conclusion(contest),
        Tiles(
            [
                Tile("good", contest.wins, "wins", "NEW did better"),
                Tile("bad", contest.losses, "losses", "OLD did better"),
                Tile("neutral", contest.ties, "ties", "neither did better"),
                Tile("unknown", contest.unpaired, "unpaired", "not measured in both"),
            ]
        ),
        Words(f"Paired on {_basis(paired, contest.causes, contest.sites)}; {HOW_PAIRED}."),
        _cautions(sides),
        grid(
            "The two fixers",
            ("Run", "Fixer", "#Verified", "#Needs review", "#Harmful", "#Cost"),
            sides,
            lambda side: (side[0], Cell(side[1].fixer, below=side[1].caveat or ""), *_counts(side[1], paired)),
        ),
        grid(
            "The difference, on the average site",
            ("Rate, by cause", "#NEW less OLD", "#95% interval"),
            gaps if paired else (),
            lambda named: (named[0], *_gap(named[1])),
        ),
        grid(
            "Wins and losses by rule",
            ("Rule", "#Wins", "#Losses", "#Ties", "#Unpaired"),
            sorted(contest.rules.items(), key=lambda rule: -rule[1].wins - rule[1].losses),
            lambda rule: (rule[0], *(number or "·" for _, number in rule[1])),
        ),
    )
    flips = sorted(contest.flipped, key=lambda flip: (flip.result, flip.rule))
    if flips:
        headings = ("For NEW", "Rule and id", "Element and page", "OLD's fix", "NEW's fix")
        outline.add("flipped", "Flipped", grid("Findings that flipped", headings, flips, FlipRows(changes).row, limit))


def _basis(findings: int, causes: int, sites: int) -> str:
    return f"{counted(findings, 'finding')} ({counted(causes, 'cause')} on {counted(sites, 'site')})"


def _names(contest: Contest) -> tuple[str, str]:
    """Runs with fixers of one name, such as two files of replies, are told apart by their folders."""
    old, new = contest.old, contest.new
    if old.fixer != new.fixer:
        return f"OLD ({old.fixer})", f"NEW ({new.fixer})"
    short = Path(old.run).name, Path(new.run).name
    names = short if short[0] != short[1] else (old.run, new.run)
    return f"OLD ({names[0]})", f"NEW ({names[1]})"


def _on_these_pages(contest: Contest) -> Words | None:
    """Who won on these pages. `_conclusion` says whether that can be expected on other sites."""
    if not contest.sites:
        return None
    old, new = _names(contest)
    if contest.wins == contest.losses:
        return Words(f"On these pages it is a draw: {old} and {new} each won {contest.wins:,}.", "neutral")
    winner, loser = (new, old) if contest.wins > contest.losses else (old, new)
    most, fewest = max(contest.wins, contest.losses), min(contest.wins, contest.losses)
    text = f"On these pages {winner} beat {loser}: better on {counted(most, 'finding')}, and worse on {fewest:,}."
    # The table's difference weighs each cause and each site alike, so it can point the other way.
    if (contest.net_wins.difference or 0) * (contest.wins - contest.losses) < 0:
        text = (
            f"On these pages the result is mixed. {winner} did better on more findings, {most:,} against {fewest:,}, "
            f"but {loser} leads when each cause and each site counts once."
        )
        return Words(text, "neutral")
    return Words(text, "good" if winner is new else "bad")


def _conclusion(contest: Contest) -> Words:
    if not contest.sites:
        return Words("No conclusion is possible: no finding was measured in both.", "unknown")
    if contest.p_value is None:
        return Words(too_few(contest.sites), "unknown")
    chance = "p < 0.001" if contest.p_value < 0.001 else f"p = {contest.p_value:.3f}"
    test = f"({chance}, by a sign-flip test over {contest.sites:,} sites)"
    if contest.conclusion == "not_shown":
        if contest.p_value < SIGNIFICANT:
            test += ", as the interval of wins less losses includes zero"
        return Words(
            f"On the average site, neither is shown to be better {test}. That does not make them equal.", "neutral"
        )
    tone: Tone = "good" if contest.conclusion == "better" else "bad"
    old, new = _names(contest)
    return Words(f"On the average site, {new} is {contest.conclusion} than {old} {test}.", tone)


def _cautions(sides: Iterable[tuple[str, Entrant]]) -> Notice:
    return Notice("review", "About these runs", [f"{name}: {line}" for name, side in sides for line in side.cautions])


def _counts(side: Entrant, paired: int) -> tuple[str, str, int, Cell]:
    def of_all(count: float) -> str:
        return f"{count:,.2f}".rstrip("0").rstrip(".") + f" of {paired:,}"

    each = f"{dollars(side.cost_per_verified)} a verified fix" if side.cost_per_verified else ""
    cost = "unknown" if side.cost is None else dollars(side.cost)
    return of_all(side.verified), of_all(side.needs_review), side.harmful, Cell(cost, below=each)


def _gap(gap: RateDifference) -> tuple[str, str]:
    interval = f"{gap.interval.low * 100:+.1f} to {gap.interval.high * 100:+.1f}" if gap.interval else "too few sites"
    return f"{(gap.difference or 0) * 100:+.1f} points", interval


def ranking_outline(ranking: Ranking) -> Outline:
    outline = Outline("Fixers ranked", f"{counted(len(ranking.ranking), 'run')}.")
    differing = [(run, one) for run, found in ranking.apparatus.items() for one in found]
    outline.add(
        "apparatus",
        "Apparatus",
        grid(
            "What differs from the first run named",
            ("Run", "Setting", "The first", "This one"),
            differing,
            lambda item: (item[0], item[1].what, item[1].old, item[1].new),
        ),
    )
    basis = _basis(ranking.findings, ranking.causes, ranking.sites)
    outline.add(
        "ranking",
        "Ranking",
        _leader(ranking),
        Words(f"By the verified rate on the average site, over the {basis} measured for all."),
        _cautions((place.run, place) for place in ranking.ranking),
        grid(
            "Fixers, best first",
            (
                "#Rank",
                "Fixer and run",
                "#Average site",
                "#Verified",
                "#Needs review",
                "#Harmful",
                "#Cost",
                "Against the first",
            ),
            ranking.ranking,
            lambda place: _place(place, ranking.findings),
        ),
        Notice("neutral", "What they are", [*{f"{p.fixer}: {p.caveat}.": None for p in ranking.ranking if p.caveat}]),
        Notice(
            "unknown",
            "Left out, as not measured for all",
            [f"{p.run}: {counted(p.left_out, 'finding')}" for p in ranking.ranking if p.left_out],
        ),
    )
    return outline


def _leader(ranking: Ranking) -> Words:
    ranked = [place for place in ranking.ranking if place.rank]
    if len(ranked) < 2:
        return Words("No conclusion is possible: no finding was measured for two or more of them.", "unknown")
    if ranked[1].conclusion == "too_few_sites":
        return Words(too_few(ranking.sites), "unknown")
    # Two prompts for one model are told apart by their runs.
    distinct = len({place.fixer for place in ranked}) == len(ranked)
    first, *others = (place.fixer if distinct else place.run for place in ranked)
    if close := [name for name, place in zip(others, ranked[1:], strict=True) if place.conclusion != "worse"]:
        return Words(f"{first} comes first, but is not shown to be better than {', '.join(close)}.", "neutral")
    return Words(f"{first} is better than each of the others that were measured.", "good")


def _place(place: Place, findings: int) -> tuple[Cell | str | int, ...]:
    name = Cell(place.fixer, below=place.run)
    if place.rank is None or place.site_mean is None:
        return "·", name, "not measured", "·", "·", *_counts(place, findings)[2:], "·"
    rate = Cell(percent(place.site_mean), below=span(place.interval) if place.interval else "")
    verdict = {
        "better": "better",
        "worse": "worse",
        "not_shown": "not shown to differ",
        "too_few_sites": "too few sites",
    }
    against = place.conclusion and Cell(f"{place.wins:,} won, {place.losses:,} lost", below=verdict[place.conclusion])
    return place.rank, name, rate, *_counts(place, findings), against or "·"
