"""Several changes to one site in order, each judged on the same findings: the work of agents, tools or people."""

from collections import Counter
from collections.abc import Sequence

from rammendo.compare.changes import Changes, MatchedFinding
from rammendo.compare.fixers import Score, clusters
from rammendo.compare.judged import Judged
from rammendo.compare.ranking import Standing, standings
from rammendo.model.records import Model
from rammendo.model.values import OUR_FAULTS, PASSING, Trial
from rammendo.render.outline import Cell, Notice, Outline, Words, grid
from rammendo.render.words import counted
from rammendo.report.rate_words import percent, span
from rammendo.report.statistics import FEWEST_SITES


class Agent(Standing):
    run: str
    # These four add up to the findings that are compared.
    verified: int
    needs_review: int
    not_passing: int
    untouched: int
    # Of the whole change.
    harmful: int
    harmed_pages: int
    new: int
    worse: int
    warnings: tuple[str, ...]


class AgentRanking(Model):
    old: str
    findings: int
    sites: int
    # OLD's own findings that one of the others did not look for, or that rammendo could not judge in one.
    left_out: int
    ranking: tuple[Agent, ...]


def rank_agents(entries: Sequence[tuple[Changes, Judged]]) -> AgentRanking:
    """All must have the same OLD. A finding that is still there counts against the change."""
    old = entries[0][0].old
    trials: list[dict[str, Trial | None]] = [
        {pair.old.id: None for pair in changes.unchanged}
        | {verdict.finding_id: verdict.trial for verdict in judged.findings if verdict.trial not in OUR_FAULTS}
        for changes, judged in entries
    ]
    own = [
        MatchedFinding(finding, finding, page)
        for page in old.pages
        for finding in page.findings
        if not finding.third_party
    ]
    common = [pair for pair in own if all(pair.old.id in known for known in trials)]
    outcomes = [[known[pair.old.id] for pair in common] for known in trials]
    scores = [[Score(one is Trial.VERIFIED, one is Trial.NEEDS_REVIEW) for one in some] for some in outcomes]
    grouped, agents = clusters(common), []
    for number, standing in standings(scores, grouped) if common else ((n, Standing()) for n in range(len(entries))):
        (changes, judged), counts = entries[number], Counter(outcomes[number])
        agents.append(
            Agent(
                **dict(standing),
                run=changes.new.name,
                verified=counts[Trial.VERIFIED],
                needs_review=counts[Trial.NEEDS_REVIEW],
                not_passing=sum(count for trial, count in counts.items() if trial and trial not in PASSING),
                untouched=counts[None],
                harmful=len(judged.harmful),
                harmed_pages=len(judged.harmed_pages),
                new=len(changes.added),
                worse=len(changes.worse),
                warnings=(*(f"its {one.what} differs" for one in changes.apparatus), *changes.warnings, *changes.gaps),
            )
        )
    left_out = len(own) - len(common)
    return AgentRanking(
        old=old.name, findings=len(common), sites=len(grouped), left_out=left_out, ranking=tuple(agents)
    )


def agents_outline(ranking: AgentRanking) -> Outline:
    outline = Outline("Changes ranked", f"{counted(len(ranking.ranking), 'change')} to {ranking.old}.")
    basis = f"{counted(ranking.findings, 'finding')} on {counted(ranking.sites, 'site')}"
    left_out = f" {ranking.left_out:,} more were not measured for all." if ranking.left_out else ""
    damage = [f"{agent.run}: {what}" for agent in ranking.ranking if (what := _damage(agent))]
    headings = ("#Rank", "Run", "#Average site", "#verified", "#needs_review", "#Bad fix", "#Left", "Against the first")
    outline.add(
        "ranking",
        "Ranking",
        _leader(ranking),
        Words(f"By the verified rate on the average site, over {basis}.{left_out}"),
        grid("Changes, best first", headings, ranking.ranking, _row),
        Notice("bad", "Damage, which the rank does not weigh", damage),
        Notice("review", "Bear in mind", [f"{one.run}: {text}" for one in ranking.ranking for text in one.warnings]),
    )
    return outline


def _damage(agent: Agent) -> str:
    parts = (
        agent.harmful and counted(agent.harmful, "harmful fix", "harmful fixes"),
        agent.harmed_pages and f"other harm on {counted(agent.harmed_pages, 'page')}",
        agent.new and counted(agent.new, "new finding"),
        agent.worse and counted(agent.worse, "worse finding"),
    )
    return ", ".join(part for part in parts if part)


def _leader(ranking: AgentRanking) -> Words:
    first, *others = ranking.ranking
    if not ranking.findings:
        return Words("No finding was measured for all of them.", "unknown")
    if level := [agent.run for agent in others if agent.rank == 1]:
        return Words(f"{first.run} did as well on these pages as {', '.join(level)}.", "neutral")
    if ranking.sites < FEWEST_SITES:
        return Words(f"{first.run} did best on these pages. It takes {FEWEST_SITES} sites to say more.", "neutral")
    if close := [agent.run for agent in others if agent.conclusion != "worse"]:
        return Words(f"{first.run} comes first, but is not shown to be better than {', '.join(close)}.", "neutral")
    return Words(f"{first.run} is better than each of the others.", "good")


def _row(agent: Agent) -> tuple[Cell | str | int, ...]:
    rate = "·" if agent.site_mean is None else percent(agent.site_mean)
    counts = (agent.verified, agent.needs_review, agent.not_passing, agent.untouched)
    against = f"{agent.wins:,} won, {agent.losses:,} lost" if agent.conclusion else "·"
    return (
        agent.rank or "·",
        agent.run,
        Cell(rate, below=span(agent.interval) if agent.interval else ""),
        *counts,
        against,
    )
