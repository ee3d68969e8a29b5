"""Runs are killed at seeded points. The mock's bill never passes the cap, and never exceeds what the runs record."""

import json
import random
import signal

import pytest

from tests.support.commands import lines_in, rammendo, results, start, wait_until
from tests.support.service import Service, spends_it_all
from tests.support.sites import Response, Site, page

pytestmark = pytest.mark.slow

KILLS = 20


@pytest.fixture(scope="module")
def urls():
    with Site() as site:
        links = '<p><a href="/{0}/{1}" tabindex="{1}">Shelf {0}.{1}</a></p>'
        yield [site.add(f"/{p}", page("".join(links.format(p, n) for n in range(1, 6)))) for p in range(6)]


def work_done(run, names=("findings", "replies", "verdicts")):
    return sum(lines_in(run, name) for name in names)


def calls_of(run):
    """A killed run's journal: a later line replaces an earlier one, and a torn one does not count."""
    lines = (run / "calls.jsonl").read_bytes().split(b"\n")[:-1]
    return {call["number"]: call for call in map(json.loads, lines)}.values()


def recorded(run):
    return sum(call["cost"] for call in calls_of(run)) + 1e-9


def kill_at(reached, run, first, resume=(), judge=False):
    """Starts or resumes the run, and kills it once this process has begun on it and `reached` holds."""
    manifest = run / "run.json"
    stamp = manifest.stat().st_mtime_ns if manifest.exists() else 0
    process = start(*(["resume", run, *resume] if stamp else [*first, "--out", run]), judge=judge)
    wait_until(
        lambda: (
            process.poll() is not None or (manifest.exists() and manifest.stat().st_mtime_ns != stamp and reached())
        ),
        every=0.0005,
    )
    process.kill()
    errors = process.communicate()[1]
    assert process.returncode in (-signal.SIGKILL, 0, 3) and "Traceback" not in errors, errors
    return process.returncode == -signal.SIGKILL


def test_a_run_killed_at_twenty_seeded_points_equals_the_uninterrupted_one(urls, tmp_path):
    whole, run = tmp_path / "whole", tmp_path / "run"
    with Service() as service:
        arguments = ["verify", *urls, "--local-only", "--base-url", service.url, "--concurrency", 2, "--pictures", 0]
        rammendo(*arguments, "--lanes", 1, "--out", whole)
        before, service.bill = len(service.payloads), 0
        # Findings, then replies, then verdicts: the points fall in the scan, the questions and the trials.
        for point in sorted(random.Random(5).sample(range(1, work_done(whole) - 10), KILLS)):
            assert kill_at(lambda at=point: work_done(run) >= at, run, arguments, ["--concurrency", 2], judge=True)
            assert service.bill <= recorded(run) <= 5
        assert "INCOMPLETE" in rammendo("show", run).stdout
        rammendo("resume", run)
    assert results(run) == results(whole)
    cut_off = sum(call["status"] == "in_flight" for call in calls_of(run))
    assert before <= len(service.payloads) - before <= before + cut_off
    rammendo("audit", run)


@pytest.mark.parametrize("seed", range(3))
def test_batches_behind_a_flaky_gateway_are_killed_and_stay_under_the_cap(links_scan, tmp_path, seed):
    run, chance, cap = tmp_path / "run", random.Random(seed), 1.2

    def gateway(create):
        luck = faults.random()
        made = create() if luck > 0.1 else None
        return made if luck > 0.5 else Response("Gateway Timeout", 504)

    faults = random.Random(seed)
    with Service(spends_it_all) as service:
        service.gateway = gateway
        arguments = ["verify", links_scan, "--base-url", service.url, "--batch", "--epochs", 3, "--max-cost", cap]
        kills = 0
        for _ in range(8):
            # A point is a call at the service, such as a send or a look, or else a number of lines in the journal.
            calls, lines = len(service.headers) + chance.randint(1, 3), lines_in(run, "calls") + chance.randint(1, 40)
            kills += kill_at(
                lambda calls=calls, lines=lines: len(service.headers) >= calls or lines_in(run, "calls") >= lines,
                run,
                arguments,
            )
            assert service.bill <= recorded(run) <= cap + 1e-8
        rammendo("resume", run, status=3, judge=False)
        assert kills and service.bill <= recorded(run) <= cap + 1e-8
        service.gateway = lambda create: create()
        rammendo("resume", run, "--max-cost", 10, judge=False)
    assert (len(service.payloads), lines_in(run, "replies")) == (36, 36) and service.bill <= recorded(run)
    rammendo("audit", run)


def test_merges_killed_at_seeded_points_pay_nothing_more(urls, tmp_path):
    with Service() as service:
        for index in "12":
            shard = ("--shard", f"{index}/2", "--out", tmp_path / "shards" / index)
            rammendo("verify", *urls, "--local-only", "--base-url", service.url, "--max-cost", 1, *shard, judge=False)
        bill, whole = service.bill, tmp_path / "whole"
        rammendo("merge", tmp_path / "shards", "--out", whole, judge=False)
        written = ("requests", "replies", "verdicts", "controls")
        kills = 0
        for number, point in enumerate([0, *random.Random(5).sample(range(work_done(whole, written)), 5)]):
            run = tmp_path / str(number)
            kills += kill_at(
                lambda run=run, at=point: work_done(run, written) >= at, run, ["merge", tmp_path / "shards"]
            )
            rammendo("resume", run, judge=False)
            assert results(run) == results(whole)
            assert bill == service.bill <= recorded(run) <= 2
    assert kills
