"""However a run is stopped, `resume` brings it to the result of one that was not."""

import os
import random
import resource
import signal
import threading

import pytest

from tests.support.commands import lines_in, rammendo, records, refusal, results, start, summary, wait_until
from tests.support.service import Service, element_in, error, natural_order
from tests.support.sites import Site, page

KILLS = 20


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The arguments of a whole run, its service, and the run when nothing stops it."""
    with Site() as site, Service() as service:
        urls = [
            site.add(
                f"/{p}",
                page("".join(f'<p><a href="/{p}/{n}" tabindex="{n}">Shelf {p}.{n}</a></p>' for n in range(1, 6))),
            )
            for p in range(8)
        ]
        arguments = [
            "verify",
            *urls,
            "--local-only",
            "--base-url",
            service.url,
            "--concurrency",
            2,
            "--pictures",
            0,
            "--max-cost",
            20,
        ]
        whole = tmp_path_factory.mktemp("resume") / "whole"
        rammendo(*arguments, "--lanes", 1, "--out", whole)
        yield arguments, service, whole


def work_done(run):
    return sum(lines_in(run, name) for name in ("findings", "replies", "verdicts"))


@pytest.mark.slow
def test_a_run_killed_at_twenty_seeded_points_equals_the_uninterrupted_one(shop, tmp_path):
    arguments, service, whole = shop
    run, before = tmp_path / "run", len(service.payloads)
    # Findings, then replies, then verdicts: the points fall in the scan, the questions and the trials.
    for point in sorted(random.Random(5).sample(range(1, work_done(whole) - 10), KILLS)):
        process = start(*(["resume", run, "--concurrency", 2] if run.exists() else [*arguments, "--out", run]))
        stamp = (run / "run.json").stat().st_mtime_ns if run.exists() else 0
        wait_until(
            lambda point=point, stamp=stamp: work_done(run) >= point and (run / "run.json").stat().st_mtime_ns != stamp,
            process,
        )
        process.kill()
        process.communicate()
        assert process.returncode == -signal.SIGKILL
    assert "INCOMPLETE" in rammendo("show", run).stdout
    rammendo("resume", run)
    assert results(run) == results(whole)
    cut_off = sum(call["status"] == "in_flight" for call in records(run, "calls"))
    assert 40 <= len(service.payloads) - before <= 40 + cut_off
    rammendo("audit", run)


def test_ctrl_c_prints_the_totals_keeps_what_was_paid_for_and_holds_off_a_second_process(shop, tmp_path):
    arguments, service, whole = shop
    run, before, gate = tmp_path / "run", len(service.payloads), threading.Event()
    service.behave = lambda payload, _: (len(service.payloads) - before < 10 or gate.wait()) and natural_order(payload)
    process = start(*arguments, "--out", run)
    wait_until(lambda: len(service.payloads) - before == 11, process)
    assert "Another process" in refusal("resume", run)
    os.killpg(process.pid, signal.SIGINT)
    gate.set()
    printed, errors = process.communicate()
    assert (process.returncode, "Traceback" in errors) == (3, False)
    assert "INCOMPLETE" in printed and "not asked" in printed and "rammendo resume" in errors
    rammendo("resume", run)
    assert (results(run), len(service.payloads) - before) == (results(whole), 40)


def test_a_full_disk_stops_the_run_and_loses_nothing(links_scan, tmp_path):
    run = tmp_path / "run"
    with Service(lambda payload, _: natural_order(payload) + " " * 20_000) as service:
        process = start(
            "verify", links_scan, "--base-url", service.url, "--pictures", 0, "--concurrency", 1, "--out", run
        )
        wait_until(lambda: service.payloads, process)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (150_000, 150_000))
        errors = process.communicate()[1]
        assert (process.returncode, "Traceback" in errors) == (3, False)
        assert "could not be written" in errors
        rammendo("resume", run)
    assert (summary(run)["funnel"]["verified"], len(service.payloads)) == (12, 13)


def test_resume_asks_again_only_where_no_answer_came(links_scan, tmp_path):
    run = tmp_path / "run"

    def behave(payload, tries):
        down = tries <= 5 and "Shelf 4" in element_in(payload)
        return error(500, "api_error", "Oops", retry_after="0") if down else natural_order(payload)

    with Service(behave) as service:
        rammendo("verify", links_scan, "--base-url", service.url, "--pictures", 0, "--out", run, status=3)
        rammendo("resume", run)
    assert (summary(run)["funnel"]["verified"], len(service.payloads)) == (12, 12 + 5)
    assert "Recovered: call" in rammendo("audit", run).stdout
    rammendo("audit", run, "--strict", status=1)
