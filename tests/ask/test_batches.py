"""Batches: each is paid for once, and under the cap, whatever becomes of its sending. The mock's bill is the truth."""

import json
import signal
import threading

import pytest

from tests.support.commands import rammendo, records, refusal, start, summary, wait_until
from tests.support.service import COST, Service, element_in, error, natural_order, number_of, spends_it_all, verify
from tests.support.sites import Response

GATEWAY_TIMEOUT = Response("<h1>Gateway Timeout</h1>", 504)


def recorded(run):
    return sum(call["cost"] for call in records(run, "calls"))


def sizes(service):
    return [len(lines) for lines in service.batches.values()]


def started(scan, run, service):
    return start("verify", scan, "--base-url", service.url, "--batch", "--pictures", 0, "--out", run, judge=False)


def left_waiting(scan, run, service):
    """Stops the run with Ctrl-C while it waits for its batch."""
    service.batches_end.clear()
    process = started(scan, run, service)
    wait_until(lambda: (run / "calls.jsonl").exists() and b"msgbatch_0" in (run / "calls.jsonl").read_bytes(), process)
    process.send_signal(signal.SIGINT)
    assert "INCOMPLETE" in process.communicate()[0]


def test_a_batch_costs_half_is_resumed_while_waiting_and_retries_what_expired(links_scan, tmp_path):
    def behave(payload, tries):
        first = {
            1: error(408, "", ""),
            2: error(529, "overloaded_error", "Busy"),
            3: error(400, "invalid_request_error", "No"),
        }
        return (tries == 1 and first.get(number_of(element_in(payload)))) or natural_order(payload)

    run = tmp_path / "run"
    with Service(behave) as service:
        left_waiting(links_scan, run, service)
        service.batches_end.set()
        rammendo("resume", run, status=3, judge=False)
    assert sizes(service) == [12, 2]
    figures = summary(run)
    assert (figures["funnel"]["verified"], figures["funnel"]["classification"]["api_error"]) == (11, 1)
    assert (figures["spend"]["cost"], figures["spend"]["costUnknown"]) == (pytest.approx(11 * COST / 2), 0)


@pytest.mark.parametrize("lost", [GATEWAY_TIMEOUT, error(500, "api_error", "Oops"), Response("<p>Welcome")])
def test_a_batch_that_was_accepted_behind_an_error_is_found_and_not_sent_again(links_scan, tmp_path, lost):
    run = tmp_path / "run"
    with Service(spends_it_all) as service:
        service.gateway = lambda create: create() and lost
        verify(links_scan, run, service, "--batch", "--max-cost", 0.11, status=3)
    assert len(service.batches) == 1
    assert 0 < service.bill == pytest.approx(recorded(run)) and service.bill <= 0.11
    assert lost.status in {call["httpStatus"] for call in records(run, "calls") if call["status"] == "error"}
    assert summary(run)["funnel"]["verified"] == sizes(service)[0]


def test_another_runs_batch_with_the_same_questions_is_not_taken_for_ours(links_scan, tmp_path):
    with Service() as service:
        for name in "abc":
            verify(links_scan, tmp_path / name, service, "--batch")
        service.gateway = lambda _: setattr(service, "gateway", lambda create: create()) or GATEWAY_TIMEOUT
        verify(links_scan, tmp_path / "run", service, "--batch")
    calls = records(tmp_path / "run", "calls")
    assert {call["batchId"] for call in calls if call["status"] == "ok"} == {"msgbatch_3"}
    assert summary(tmp_path / "run")["spend"]["costUnknown"] > 12 * COST  # the first may yet turn up
    rammendo("audit", tmp_path / "run")


def test_a_gateway_that_always_fails_stops_the_run_inside_the_cap(links_scan, tmp_path):
    with Service(spends_it_all) as service:
        service.gateway = lambda create: create() and service.batches.clear() or GATEWAY_TIMEOUT  # noqa: RUF021
        verify(links_scan, tmp_path / "run", service, "--batch", "--max-cost", 0.2, status=3)
    assert 0 < service.bill <= recorded(tmp_path / "run") <= 0.2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_run_stopped_while_its_batch_is_being_sent_does_not_pay_for_a_second(links_scan, tmp_path, number):
    run, answer = tmp_path / "run", threading.Event()
    with Service() as service:
        service.gateway = lambda create: [create(), answer.wait()][0]
        process = started(links_scan, run, service)
        wait_until(lambda: service.batches, process)
        process.send_signal(number)
        answer.set()
        process.communicate()
        rammendo("resume", run, judge=False)
    assert (sizes(service), summary(run)["funnel"]["verified"]) == ([12], 12)
    assert service.bill == pytest.approx(recorded(run))
    rammendo("audit", run)


def test_a_batch_that_someone_cancelled_is_not_sent_again(links_scan, tmp_path):
    run = tmp_path / "run"
    with Service() as service:
        service.gateway = lambda create: [made := create(), service.cancel(json.loads(made.body)["id"])][0]
        done = verify(links_scan, run, service, "--batch", status=3)
    assert (sizes(service), summary(run)["funnel"]["verified"], summary(run)["funnel"]["notAsked"]) == ([12], 2, 10)
    assert "msgbatch_0 was cancelled" in done.stderr and service.bill == pytest.approx(recorded(run))


def test_cancel_keeps_what_was_answered_and_resume_asks_the_rest(links_scan, tmp_path):
    run = tmp_path / "run"
    with Service() as service:
        left_waiting(links_scan, run, service)
        rammendo("cancel", run, status=3, judge=False)
        assert (sizes(service), summary(run)["funnel"]["verified"]) == ([12], 2)
        assert json.loads((run / "run.json").read_text())["stoppedBy"] == "cancelled"
        assert "no batch that is still open" in refusal("cancel", run)
        service.batches_end.set()
        rammendo("resume", run, judge=False)
    assert sizes(service) == [12, 10] and service.bill == pytest.approx(recorded(run))


def test_a_batch_that_is_gone_is_named_and_then_given_up(links_scan, tmp_path):
    run = tmp_path / "run"
    with Service() as service:
        left_waiting(links_scan, run, service)
        service.batches.clear()
        service.batches_end.set()
        errors = rammendo("resume", run, status=3, judge=False).stderr
        assert "does not have batch msgbatch_0" in errors and "no such model" not in errors and not service.batches
        rammendo("resume", run, judge=False)
    assert summary(run)["funnel"]["verified"] == 12 and service.bill <= recorded(run)


def test_a_batch_whose_requests_are_all_refused_alike_stops_the_run(links_scan, tmp_path):
    with Service(lambda *_: error(400, "invalid_request_error", "max_tokens: 8000 > 4096")) as service:
        assert "8000 > 4096" in verify(links_scan, tmp_path / "run", service, "--batch", status=2).stderr
    assert records(tmp_path / "run", "replies") == []
