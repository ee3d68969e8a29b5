"""However a run is stopped, `resume` brings it to the result of one that was not."""

import os
import resource
import signal
import threading

from tests.support.commands import rammendo, refusal, results, start, summary, wait_until
from tests.support.service import Service, element_in, error, natural_order, verify


def test_ctrl_c_prints_the_totals_keeps_what_was_paid_for_and_holds_off_a_second_process(links_scan, tmp_path):
    run, whole, gate = tmp_path / "run", tmp_path / "whole", threading.Event()
    with Service(lambda payload, _: (len(service.payloads) < 6 or gate.wait()) and natural_order(payload)) as service:
        options = ("--base-url", service.url, "--pictures", 0, "--concurrency", 1, "--out", run)
        process = start("verify", links_scan, *options, judge=False)
        wait_until(lambda: len(service.payloads) == 6, process)
        assert "Another process" in refusal("resume", run)
        os.killpg(process.pid, signal.SIGINT)
        gate.set()
        printed, errors = process.communicate()
        assert (process.returncode, "Traceback" in errors) == (3, False)
        assert "INCOMPLETE" in printed and "not asked" in printed and "rammendo resume" in errors
        rammendo("resume", run, judge=False)
        assert len(service.payloads) == 12
        verify(links_scan, whole, service)
    assert results(run) == results(whole)


def test_a_full_disk_stops_the_run_and_loses_nothing(links_scan, tmp_path):
    run, limited = tmp_path / "run", threading.Event()
    with Service(lambda payload, _: limited.wait() and natural_order(payload) + " " * 20_000) as service:
        process = start(
            "verify",
            links_scan,
            "--base-url",
            service.url,
            "--pictures",
            0,
            "--concurrency",
            1,
            "--out",
            run,
            judge=False,
        )
        wait_until(lambda: service.payloads, process)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (150_000, 150_000))
        limited.set()
        errors = process.communicate()[1]
        assert (process.returncode, "Traceback" in errors) == (3, False)
        assert "could not be written" in errors
        rammendo("resume", run, judge=False)
    assert (summary(run)["funnel"]["verified"], len(service.payloads)) == (12, 13)


def test_resume_asks_again_only_where_no_answer_came(links_scan, tmp_path):
    run = tmp_path / "run"

    def behave(payload, tries):
        down = tries <= 5 and "Shelf 4" in element_in(payload)
        return error(500, "api_error", "Oops", retry_after="0") if down else natural_order(payload)

    with Service(behave) as service:
        verify(links_scan, run, service, status=3)
        rammendo("resume", run, judge=False)
    assert (summary(run)["funnel"]["verified"], len(service.payloads)) == (12, 12 + 5)
    assert "Recovered: call" in rammendo("audit", run).stdout
    rammendo("audit", run, "--strict", status=1)
