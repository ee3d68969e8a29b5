"""The judge's cases: tried in a browser, or judged again from what the browser observed.

Usage: python -m tests.support.trials [--write] [PATTERN]
It prints each case that does not get its expected verdict. --write stores the observations of all cases.
"""

import asyncio
import gzip
import json
import re
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from rammendo.checks.rules import rules_run_by
from rammendo.fix.replacement import compile_replacement
from rammendo.judge import trial
from rammendo.judge.after.edited_copy import EditedCopy
from rammendo.judge.compare_pages import changes_of
from rammendo.judge.experiment import Experiment, FrameChanges
from rammendo.judge.observe.observation import Observation
from rammendo.judge.subtract.pair import PagePair
from rammendo.judge.trial import Attempt, TrialResult
from rammendo.judge.unsafe import added_risk
from rammendo.judge.verdict import outcome_of, read
from rammendo.model.fix import Fix
from rammendo.model.records import Answer, Finding, Page
from rammendo.model.reply import Replacement, sheet_edits
from rammendo.model.results import Results
from rammendo.model.tree import Tree
from rammendo.model.values import PASSING, Trial
from rammendo.pipeline.from_run import replay_setup
from rammendo.store.frozen import FrameEvidence, load_fix, parse_frozen
from rammendo.store.run import StoredRun
from rammendo.trials.shared_sheets import JoinedTrials
from rammendo.workers.local import open_local_workers
from tests.support.cases import CASES, publish
from tests.support.commands import fix_reply, scan
from tests.support.sites import Site

OBSERVED = CASES / "remedies/observed.json.gz"
SCANNED = datetime(2026, 3, 9, 14, 5, tzinfo=UTC)
OURS = {Trial.NOT_REPRODUCED, Trial.HARNESS_ERROR}
LABELS = {
    "accepted": set(PASSING),
    "doubtful": set(Trial) - {Trial.VERIFIED, *OURS},
    "rejected": set(Trial) - PASSING - OURS,
    **{one.value: {one} for one in Trial},
}


@dataclass(frozen=True)
class Case:
    remedy: str
    page: dict
    name: str
    label: str
    fix: object

    @property
    def expected(self):
        """The exact trial, and the code of its reason."""
        exact, _, code = self.page.get("expect", {}).get(self.name, self.label).partition(": ")
        return exact, code

    def reply(self, finding):
        if isinstance(self.fix, list) and isinstance(self.fix[0], dict):
            text = "EDITS:\n```json\n" + json.dumps(self.fix).replace('"null"', "null") + "\n```\nEXPLANATION: Fixed."
        else:
            text = fix_reply(
                finding.html, self.fix if isinstance(self.fix, str) else finding.html.replace(*self.fix, 1)
            )
        judgement, reply = read(finding, Answer(text=text))
        assert reply, judgement.reason
        return reply

    def miss(self, outcomes, by_reason=True):
        """Of several equal reasons, which comes first depends on whether the observation was stored."""
        exact, code = self.expected
        for outcome in outcomes:
            is_other_reason = by_reason and code and outcome.reason_code != code
            if outcome.trial not in LABELS[self.label] & LABELS[exact] or is_other_reason:
                got = f"{outcome.trial}: {outcome.reason_code}: {outcome.reason}"
                return f"expected {self.label} ({exact}: {code}), got {got}"
        return None


def read_cases(files):
    return {
        f"{page['name']}/{name}": Case(file.stem, page, name, label, fix)
        for file in files
        for page in tomllib.loads(file.read_text(encoding="utf-8"))["page"]
        for label in LABELS
        for name, fix in page.get(label, {}).items()
    }


FIXES = read_cases(sorted(CASES.glob("remedies/*.toml")))


def scan_cases(out, cases):
    """The site is gone when this returns."""
    with Site() as site:
        pages = {case.page["name"]: case.page for case in cases}
        urls = [publish(site, page) for page in pages.values()]
        own = {page["rule"] for page in pages.values()} & set(rules_run_by("rammendo"))
        return StoredRun(scan(out, *urls, *(["--checks", "all"] if own else [])))


async def on_replays(run, cases, work, lanes=1):
    """Awaits `work(name, case, findings, replay)` for each case, with the findings of its page's rule."""
    frozen = {page.url.split("/")[-2]: page.frozen for page in run.read(Page)}
    findings = list(run.read(Finding))
    pages = iter(frozen)

    async def in_lane(lane):
        for page in pages:
            for name, case in cases.items():
                if case.page["name"] == page:
                    own = [f for f in findings if f.url.split("/")[-2] == page and f.rule == case.page["rule"]]
                    assert own, f"{page} has no finding"
                    await work(name, case, own, await lane.replay(run.blobs, frozen[page], run.manifest.enabled_rules))

    async with open_local_workers(replay_setup(run), lanes, None) as workers:
        await asyncio.gather(*map(in_lane, workers.lanes))


async def try_case(case, findings, replay):
    """The outcomes, as they are once the reply's only page has been tried."""
    attempt = Attempt(EditedCopy(case.reply(findings[0])), tuple(findings))
    replay.scanned = SCANNED
    return joined_outcomes(attempt.after.reply, await trial.try_change(replay, attempt))


def joined_outcomes(reply, result):
    joined = dict(JoinedTrials(results=[("the page", result)]).outcomes()) if sheet_edits(reply) else result.outcomes
    return list(joined.values())


def observed_in(experiment, fix):
    """All that the browser had to say about a case."""
    if not experiment.frames:
        return {"risk": experiment.risk, "misfit": experiment.misfit}
    [frame] = experiment.frames.values()
    return {
        "fix": fix.model_dump(mode="json"),
        "seen": frame.pair.seen.model_dump(mode="json", exclude_defaults=True),
        "results": experiment.results.model_dump(mode="json", exclude_defaults=True),
        "new": [failure.key for failure in experiment.new_failures],
    }


async def page_record(findings, replay):
    frame = findings[0].frame
    evidence = replay.evidence(frame).model_copy(update={"paints": (), "rendering": {}})
    return {
        "findings": [finding.model_dump(mode="json") for finding in findings],
        "nodes": parse_frozen(replay.blobs.get(replay.page.frame(frame).tree))["nodes"],
        "evidence": evidence.model_dump(mode="json"),
        "baseline": (await replay.baseline(findings)).model_dump(mode="json"),
    }


@cache
def stored():
    return json.loads(gzip.decompress(OBSERVED.read_bytes()))


def stored_trial(name):
    """A case's outcomes and its changes, with the browser's part read from the file."""
    case, observed = FIXES[name], stored()["cases"][name]
    page = stored()["pages"][case.page["name"]]
    findings = [Finding.model_validate(one) for one in page["findings"]]
    reply, before, first = case.reply(findings[0]), Tree.of(page["nodes"]), findings[0]
    experiment, result = Experiment(True, observed.get("risk"), observed.get("misfit")), TrialResult()
    if isinstance(reply, Replacement):  # only the browser can compile a list of edits
        experiment.risk = added_risk(first.html, reply.after, first.surroundings)
    if "fix" in observed:
        fix, seen = Fix.model_validate(observed["fix"]), Observation.model_validate(observed["seen"])
        if isinstance(reply, Replacement):
            assert fix == compile_replacement(before, first, reply.after), "Store the observations again."
        pair = PagePair(before, before.edited(fix.edits), seen, FrameEvidence.model_validate(page["evidence"]))
        changes = [one for one in changes_of(pair, {}, True) if not EditedCopy(reply).ignores(first.frame, one)]
        baseline = Results.model_validate(page["baseline"])
        experiment.frames[first.frame] = FrameChanges(pair, changes, findings, baseline, True)
        experiment.results = Results.model_validate(observed["results"])
        experiment.new_failures = [experiment.results.failing[tuple(key)] for key in observed["new"]]
        result.rule_use.note(seen.rules)
    result.outcomes = {finding.id: outcome_of(finding, experiment) for finding in findings}
    return joined_outcomes(reply, result), experiment.frames.get(first.frame)


def main():
    pattern = next((word for word in sys.argv[1:] if word != "--write"), "")
    cases = {name: case for name, case in FIXES.items() if re.search(pattern, f"{case.remedy}/{name}")}
    found, misses = stored() if pattern and OBSERVED.exists() else {"pages": {}, "cases": {}}, []

    experiments = {}

    def keeping_the_experiment(finding, experiment):
        experiments[finding.id] = experiment
        return outcome_of(finding, experiment)

    trial.outcome_of = keeping_the_experiment

    async def work(name, case, findings, replay):
        found["pages"][case.page["name"]] = await page_record(findings, replay)
        outcomes = await try_case(case, findings, replay)
        fix = outcomes[0].fix and load_fix(replay.blobs, outcomes[0].fix)
        found["cases"][name] = observed_in(experiments[findings[0].id], fix)
        if miss := case.miss(outcomes, by_reason=False):
            misses.append(name)
            print(f"{name}: {miss}", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(on_replays(scan_cases(Path(scratch, "scan"), cases.values()), cases, work, lanes=2))
    if "--write" in sys.argv:
        text = re.sub(r"(127\.0\.0\.1|localhost):\d+", r"\1:8000", json.dumps(found, sort_keys=True))
        OBSERVED.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"{len(cases) - len(misses)} of {len(cases)} cases got their verdicts.")


if __name__ == "__main__":
    main()
