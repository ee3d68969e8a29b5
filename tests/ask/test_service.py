"""The service's faults, through the real SDK."""

import socket

import pytest

from rammendo.ask import pacing, retries
from rammendo.ask.failures import Failure
from tests.support.commands import rammendo, records, refusal, summary
from tests.support.service import (
    COST,
    NOW,
    Service,
    as_json,
    as_stream,
    element_in,
    error,
    message,
    message_events,
    natural_order,
    number_of,
    verify,
)
from tests.support.sites import Response

KEY = "sk-ant-made-up-for-this-test"


def misbehave(payload, tries):
    thinking = [{"type": "thinking", "thinking": "Hm.", "signature": "x"}]
    once = {
        1: error(429, "rate_limit_error", "Slow down", **NOW),
        2: error(529, "overloaded_error", "Overloaded", **NOW),
        3: Response("<html><body>Gateway</body></html>"),
        4: Response('{"type": "message", "cont', headers={"Content-Length": 500}),
        5: as_json(message(payload, "", content=None)),
        6: Response('{"content": [', headers={"Content-Type": "application/json"}),
    }
    always = {
        7: error(500, "api_error", f"Broken for {KEY}", **NOW),
        8: error(400, "invalid_request_error", "The prompt is too long"),
        9: message(payload, "", content=[], stop_reason="refusal"),
        10: message(payload, "", content=thinking, stop_reason="max_tokens"),
        11: message(payload, "BEFORE:\n```html\n<a \ud83d", stop_reason="max_tokens"),
        12: message(
            payload,
            "",
            content=[
                *thinking,
                *({"type": "text", "text": part} for part in natural_order(payload).partition("AFTER")),
            ],
        ),
    }
    number = number_of(element_in(payload))
    return always.get(number) or (once[number] if tries == 1 else natural_order(payload))


@pytest.fixture(scope="module")
def troubled(links_scan, tmp_path_factory):
    out = tmp_path_factory.mktemp("troubled") / "run"
    with Service(misbehave) as service:
        done = verify(links_scan, out, service, "--api-key-env", "SHOP_KEY", status=3, env={"SHOP_KEY": KEY})
        numbers = {finding["id"]: number_of(finding["html"]) for finding in records(out, "findings")}
        verdicts = {numbers[verdict["findingId"]]: verdict for verdict in records(out, "verdicts")}
        calls = {number: [c for c in records(out, "calls") if id_ in c["subject"]] for id_, number in numbers.items()}
        yield out, done, service, verdicts, calls


@pytest.mark.parametrize(
    ("number", "detail", "may_be_billed"),
    [
        (1, "429", False),
        (2, "529", False),
        (3, "HTML", True),
        (4, "cut off", True),
        (5, "not a message", True),
        (6, "broken JSON", True),
    ],
)
def test_a_passing_fault_is_logged_and_retried(troubled, number, detail, may_be_billed):
    *_, verdicts, calls = troubled
    failed, succeeded = calls[number]
    assert (failed["status"], succeeded["status"], verdicts[number]["trial"]) == ("error", "ok", "verified")
    assert detail in failed["detail"]
    assert (failed["cost"] > COST, failed["costKnown"]) == (may_be_billed, not may_be_billed)


@pytest.mark.parametrize(
    ("number", "classification", "reason", "tries"),
    [
        (7, "api_error", "HTTP 500", retries.TRIES),
        (8, "api_error", "too long", 1),
        (9, "no_text", "refused", 1),
        (10, "no_text", "thinking", 1),
        (11, "truncated", "max_tokens", 1),
        (12, "valid_applicable", "", 1),
    ],
)
def test_each_lasting_outcome_lands_in_its_class(troubled, number, classification, reason, tries):
    *_, verdicts, calls = troubled
    assert (verdicts[number]["classification"], len(calls[number])) == (classification, tries)
    assert reason in verdicts[number]["reason"]


def test_an_outage_is_not_counted_against_the_model(troubled):
    assert summary(troubled[0])["funnel"]["fault"] == {"model": 3, "service": 2, "ours": 0}


def test_a_key_that_was_named_is_sent_but_never_stored_or_printed(troubled):
    out, done, service, *_ = troubled
    assert all(KEY in str(headers) for headers in service.headers)
    assert KEY not in done.stdout + done.stderr
    assert not [path for path in out.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_the_audit_fails_on_a_server_error_that_was_never_recovered(troubled):
    assert "a real HTTP 500" in rammendo("audit", troubled[0], status=1).stdout


def test_what_is_sent_is_what_the_dry_run_wrote_and_no_ambient_credential(links_scan, tmp_path):
    ambient = {
        "ANTHROPIC_API_KEY": KEY,
        "ANTHROPIC_AUTH_TOKEN": KEY,
        "ANTHROPIC_CUSTOM_HEADERS": f"X-Gateway-Key: {KEY}",
    }
    with Service() as service:
        done = verify(links_scan, tmp_path / "run", service, env=ambient)
    assert sorted(service.payloads, key=element_in) == sorted(
        (r["payload"] for r in records(links_scan, "requests")), key=element_in
    )
    assert service.payloads[0]["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert KEY not in str(service.headers)
    spend = summary(tmp_path / "run")["spend"]
    assert (spend["cost"], spend["costPerVerified"], spend["usage"]["outputTokens"]) == (12 * COST, COST, 2400)
    assert "for each verified fix" in done.stdout


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(401, "authentication_error", "invalid x-api-key"), "the key was refused"),
        (error(404, "not_found_error", "model: claude-sonnet-5-6"), "no such model"),
        (error(400, "invalid_request_error", "Your credit balance is too low"), "no credit"),
        (
            as_json(
                {
                    "error": {
                        "type": "rate_limit_error",
                        "message": "Limit",
                        "details": {"error_code": "enforced_spend_limit_reached"},
                    }
                },
                429,
            ),
            "no credit",
        ),
        (Response(status=307, headers={"Location": "/elsewhere"}), "redirects"),
        (error(400, "invalid_request_error", "anthropic-workspace-id is required with this key"), "--workspace-id"),
    ],
)
def test_a_wrong_set_up_stops_the_run_at_its_first_call(links_scan, tmp_path, response, cause):
    with Service(lambda *_: response) as service:
        done = verify(links_scan, tmp_path / "run", service, status=2)
    assert len(service.payloads) == 1
    assert cause in done.stderr.splitlines()[-1]
    assert records(tmp_path / "run", "verdicts") == []
    assert summary(tmp_path / "run")["funnel"]["notAsked"] == 12


def test_an_unknown_bad_request_that_every_call_gets_stops_the_run_at_its_second(links_scan, tmp_path):
    with Service(lambda *_: error(400, "invalid_request_error", "max_tokens: 8000 > 4096")) as service:
        assert "8000 > 4096" in verify(links_scan, tmp_path / "run", service, status=2).stderr
    assert (len(service.payloads), records(tmp_path / "run", "replies")) == (2, [])


def test_a_bad_request_that_only_the_first_call_gets_is_that_questions_own(links_scan, tmp_path):
    refused = error(400, "invalid_request_error", "Not this one")
    with Service(lambda payload, _: refused if len(service.payloads) == 1 else natural_order(payload)) as service:
        verify(links_scan, tmp_path / "run", service, status=3)
    funnel = summary(tmp_path / "run")["funnel"]
    assert (funnel["verified"], funnel["classification"]["api_error"]) == (11, 1)


def test_the_workspace_is_sent_with_every_call_and_kept_for_resume(links_scan, tmp_path):
    run = tmp_path / "run"
    with Service() as service:
        verify(links_scan, run, service, "--max-cost", 0.11, env={"ANTHROPIC_WORKSPACE_ID": "wrkspc_1"}, status=3)
        rammendo("resume", run, "--max-cost", 5, judge=False)
        assert {headers.get("anthropic-workspace-id") for headers in service.headers} == {"wrkspc_1"}
        service.headers.clear()
        verify(links_scan, tmp_path / "batched", service, "--batch", "--workspace-id", "wrkspc_2")
    assert {headers.get("anthropic-workspace-id") for headers in service.headers} == {"wrkspc_2"}


@pytest.mark.parametrize(
    ("ending", "tries"), [([], 2), ([{"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}], 5)]
)
def test_a_long_answer_is_streamed_and_one_that_breaks_off_counts_at_its_worst(links_scan, tmp_path, ending, tries):
    def behave(payload, _):
        return as_stream([*message_events(message(payload, natural_order(payload)))[:4], *ending])

    with Service(behave) as service:
        verify(links_scan, tmp_path / "run", service, "--max-tokens", 128_000, "--sample", 1, "--max-cost", 9, status=3)
    assert service.streamed == len(service.payloads) == tries
    assert all(call["cost"] > 1.28 and not call["costKnown"] for call in records(tmp_path / "run", "calls"))


def test_a_long_outage_stops_the_run(links_scan, tmp_path):
    with Service(lambda *_: error(503, "api_error", "Down", **NOW)) as service:
        done = verify(links_scan, tmp_path / "run", service, "--concurrency", 1, status=3)
    assert "8 questions in a row" in done.stderr
    assert summary(tmp_path / "run")["funnel"]["notAsked"] == 4


def test_a_server_that_is_not_there_costs_nothing(links_scan, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        done = rammendo("verify", links_scan, "--base-url", url, "--out", tmp_path / "run", status=2, judge=False)
    assert "no connection" in done.stderr
    assert sum(call["cost"] for call in records(tmp_path / "run", "calls")) == 0


def test_no_key_is_said_before_any_page_is_loaded(site, tmp_path):
    line = refusal("verify", site.add("/", "<p>Hello"), "--local-only", "--out", tmp_path / "run")
    assert "--dry-run" in line and "--model rules" in line
    assert not site.requests and not (tmp_path / "run").exists()


@pytest.mark.parametrize(("asked", "waited"), [(2, 2), (3600, retries.LONGEST_WAIT)])
def test_retry_after_is_honoured_within_reason(asked, waited):
    failure = Failure("HTTP 429", 429, retry=True)
    failure.wait = asked
    assert retries.retry_wait([failure], "q") == waited


def test_a_rate_limit_halves_the_calls_at_once_and_answers_win_them_back():
    throttle = pacing.Throttle(8)
    assert throttle.allowed == 1
    throttle.answered()
    throttle.limited(0)
    assert throttle.allowed == 4
    for _ in range(40):
        throttle.answered()
    assert throttle.allowed == 8
