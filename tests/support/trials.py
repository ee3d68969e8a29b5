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
from functools import cache
from pathlib import Path

from rammendo.fix.parsing import Misfit
from rammendo.fix.replacement import compile_replacement
from rammendo.judge.experiment import Experiment, ReplyExperiment
from rammendo.judge.observe.observation import Observation
from rammendo.judge.scene import scenes_of
from rammendo.judge.subtract import subtract
from rammendo.judge.subtract.pair import PagePair
from rammendo.judge.unsafe import added_risk
from rammendo.judge.verdict import outcome_of, read
from rammendo.model.fix import Fix
from rammendo.model.records import Answer, Finding, Page
from rammendo.model.reply import Replacement
from rammendo.model.results import Results
from rammendo.model.tree import Tree
from rammendo.model.values import PASSING, Trial
from rammendo.pipeline.from_run import replay_setup
from rammendo.store.frozen import FrameEvidence, parse_frozen
from rammendo.store.run import StoredRun
from rammendo.workers.local import open_local_workers
from tests.support.cases import CASES, publish
from tests.support.commands import fix_reply, scan
from tests.support.sites import Site

OBSERVED = CASES / "remedies/observed.json.gz"
OURS = {Trial.NOT_REPRODUCED, Trial.HARNESS_ERROR}
LABELS = {
    "accepted": set(PASSING),
    "doubtful": set(Trial) - {Trial.VERIFIED, *OURS},
    "rejected": set(Trial) - PASSING - OURS,
    **{trial.value: {trial} for trial in Trial},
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
        """The exact trial, and some words of the reason."""
        trial, _, words = self.page.get("expect", {}).get(self.name, self.label).partition(": ")
        return trial, words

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
        trial, words = self.expected[0], self.expected[1] * by_reason
        for outcome in outcomes:
            if outcome["trial"] not in LABELS[self.label] & LABELS[trial] or words not in outcome["reason"]:
                return f"expected {self.label} ({trial}: {words}), got {outcome['trial']}: {outcome['reason']}"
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
        return StoredRun(scan(out, *(publish(site, page) for page in pages.values())))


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
    """The outcomes, and all that the browser had to say about the case."""
    async with ReplyExperiment(findings, case.reply(findings[0]), replay) as experiment:
        outcomes = [await outcome_of(finding, experiment) for finding in findings]
        observed = {"stopped": [outcomes[0]["trial"], outcomes[0]["reason"]]}
        if experiment.scenes:
            [scene] = experiment.scenes.values()
            parts = {"fix": experiment.fix, "seen": scene.pair.seen, "results": await experiment.results()}
            observed = {
                name: part.model_dump(mode="json", exclude_defaults=name != "fix") for name, part in parts.items()
            }
    return outcomes, observed


async def page_record(findings, replay):
    frame = findings[0].frame
    evidence = replay.evidence(frame).model_copy(update={"paints": (), "rendering": {}, "served": None})
    return {
        "findings": [finding.model_dump(mode="json") for finding in findings],
        "nodes": parse_frozen(replay.blobs.get(replay.page.frame(frame).tree))["nodes"],
        "evidence": evidence.model_dump(mode="json"),
        "baseline": (await replay.baseline()).model_dump(mode="json"),
    }


@cache
def stored():
    return json.loads(gzip.decompress(OBSERVED.read_bytes()))


class StoredExperiment(Experiment):
    """A case's trial, with the browser's part read from the file."""

    def __init__(self, name):
        self.case, self.observed = FIXES[name], stored()["cases"][name]
        self.page = stored()["pages"][self.case.page["name"]]
        self.findings = [Finding.model_validate(one) for one in self.page["findings"]]
        self.reply = self.case.reply(self.findings[0])

    def _stopped(self, trial):
        """Only the browser can compile a list of edits."""
        stop, reason = self.observed.get("stopped", (None, None))
        return reason if stop == trial else None

    async def risk(self):
        first = self.findings[0]
        if isinstance(self.reply, Replacement):
            return added_risk(first.html, self.reply.after, first.surroundings)
        return self._stopped(Trial.UNSAFE)

    async def not_reproduced(self, _):
        return self._stopped(Trial.NOT_REPRODUCED)

    async def prepare(self):
        before = Tree.of(self.page["nodes"])
        if isinstance(self.reply, Replacement):
            try:
                fix = compile_replacement(before, self.findings[0], self.reply.after)
            except Misfit as misfit:
                return str(misfit)
            assert fix == Fix.model_validate(self.observed["fix"]), "Store the observations again."
        elif misfit := self._stopped(Trial.APPLY_FAILED):
            return misfit
        after = before.edited(Fix.model_validate(self.observed["fix"]).edits)
        evidence = FrameEvidence.model_validate(self.page["evidence"])
        pair = PagePair(before, after, Observation.model_validate(self.observed["seen"]), evidence)
        self.scenes = scenes_of(pair, subtract(pair), self.findings, Results.model_validate(self.page["baseline"]))
        return None

    async def results(self):
        return Results.model_validate(self.observed["results"])

    def outcomes(self):
        async def judge():
            return [await outcome_of(finding, self) for finding in self.findings]

        return asyncio.run(judge())


def main():
    pattern = next((word for word in sys.argv[1:] if word != "--write"), "")
    cases = {name: case for name, case in FIXES.items() if re.search(pattern, f"{case.remedy}/{name}")}
    found, misses = stored() if pattern and OBSERVED.exists() else {"pages": {}, "cases": {}}, []

    async def work(name, case, findings, replay):
        found["pages"][case.page["name"]] = await page_record(findings, replay)
        outcomes, found["cases"][name] = await try_case(case, findings, replay)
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
