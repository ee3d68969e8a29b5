"""The cap, prices, and the other ways to ask."""

import asyncio
import base64
import json
import shutil
from typing import get_args

import genai_prices
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rammendo.ask.budget import Budget
from rammendo.ask.prices import Size, cost_of, listed_prices, price_for, worst_case
from rammendo.model.conversation import Conversation
from rammendo.model.records import Usage
from rammendo.util.errors import UsageError
from rammendo.util.seeded import spread
from tests.support.commands import fix_reply, rammendo, records, refusal, results, scan, summary
from tests.support.service import Service, element_in, natural_order, number_of, spends_it_all, verify
from tests.support.sites import page

SONNET = price_for("claude-sonnet-5-6", None)


def test_the_cap_holds_at_any_concurrency_and_a_higher_one_finishes_the_run(links_scan, tmp_path):
    run = tmp_path / "run"
    with Service(spends_it_all) as service:
        done = verify(links_scan, run, service, "--max-cost", 0.45, "--concurrency", 16, status=3)
        figures = summary(run)
        assert (len(service.payloads), figures["funnel"]["notAsked"], figures["status"]) == (5, 7, "incomplete")
        assert figures["spend"]["cost"] == pytest.approx(0.41)
        assert "cap of $0.45" in done.stderr and "INCOMPLETE" in done.stdout
        rammendo("resume", run, status=3, judge=False)
        assert len(service.payloads) == 5
        assert "--epochs would change" in refusal("resume", run, "--epochs", 2)
        rammendo("resume", run, "--max-cost", 2, "--model", "claude-sonnet-5-6", judge=False)
    assert sorted(number_of(element_in(payload)) for payload in service.payloads) == list(range(1, 13))
    rammendo("audit", run, "--strict")


@given(st.lists(st.tuples(st.floats(0.01, 1), st.floats(0, 1), st.integers(0, 5)), max_size=30), st.floats(0, 5))
def test_no_order_of_calls_spends_past_the_cap(calls, cap):
    budget = Budget(cap)

    async def call(worst, share, turns):
        if await budget.reserve(worst):
            for _ in range(turns):
                await asyncio.sleep(0)
            budget.settle(worst, worst * share)

    async def main():
        await asyncio.gather(*(call(*arguments) for arguments in calls))

    asyncio.run(main())
    assert budget.spent <= cap + 1e-9
    assert budget.refused is None or budget.spent + budget.refused > cap


@given(st.text(max_size=300))
def test_the_worst_case_covers_a_token_for_each_byte_written_to_the_cache(text):
    payload = {"max_tokens": 100, "messages": [{"role": "user", "content": text}]}
    dearest = Usage(cache_creation_input_tokens=len(text.encode()), output_tokens=100, inference_geo="us")
    assert worst_case(Size.of(Conversation.of(payload)), SONNET) >= cost_of(dearest, SONNET)


def test_any_prefix_of_the_order_is_spread_over_sites():
    items = [(site, number) for site, size in (("big", 90), ("small", 5), ("tiny", 2)) for number in range(size)]
    order = spread(items, 7, str, [lambda item: item[0]])
    assert sorted(site for site, _ in order[:6]) == ["big", "big", "small", "small", "tiny", "tiny"]
    assert (
        order
        == spread(reversed(items), 7, str, [lambda item: item[0]])
        != spread(items, 8, str, [lambda item: item[0]])
    )


def test_prices_go_by_the_name_and_can_be_overridden(tmp_path):
    usage = Usage(
        input_tokens=10**6, output_tokens=10**6, cache_creation_input_tokens=10**6, cache_read_input_tokens=10**6
    )
    assert (cost_of(usage, SONNET), cost_of(usage, SONNET, batch=True)) == (14.6, 7.3)
    assert price_for("claude-sonnet-5-6", "http://127.0.0.1:9").output == 10
    assert price_for("smol", "http://127.0.0.1:9").output == 0
    assert price_for("other", None, "1,3").output == 3
    (tmp_path / "prices.toml").write_text('[models]\n"claude-sonnet-5-6" = { input = 1, output = 7 }')
    assert price_for("claude-sonnet-5-6", None, None, tmp_path / "prices.toml").output == 7
    with pytest.raises(UsageError, match="--price"):
        price_for("smol", "https://models.example")


def test_each_model_that_the_sdk_names_has_a_price_of_its_own():
    from anthropic.types import Model

    prices = {name: price_for(name, None) for name in get_args(get_args(Model)[0])}
    assert len(prices) > 20
    read = Usage(cache_read_input_tokens=10**6)
    assert (cost_of(read, prices["claude-fable-5-1"]), cost_of(read, prices["claude-fable-5"])) == (0.25, 1)
    short, long = (cost_of(Usage(input_tokens=n), prices["claude-haiku-5-5"]) for n in (100_000, 200_000))
    assert (short, long) == (0.01, 0.1)


def test_the_list_agrees_with_genai_prices():
    for name in listed_prices().keys() - {"claude-mythos-5", "claude-mythos-5-1"}:
        for tokens in (1000, 200_000):
            ours = Usage(input_tokens=tokens, cache_read_input_tokens=tokens, output_tokens=tokens)
            theirs = genai_prices.Usage(input_tokens=2 * tokens, cache_read_tokens=tokens, output_tokens=tokens)
            expected = float(genai_prices.calc_price(theirs, name).total_price)
            assert cost_of(ours, price_for(name, None)) == pytest.approx(expected), name


def test_a_call_that_ran_in_the_us_costs_more_and_stays_under_the_cap(links_scan, tmp_path):
    def in_the_us(payload, tries):
        body = spends_it_all(payload, tries)
        return body | {"usage": body["usage"] | {"inference_geo": "us"}}

    with Service(in_the_us) as service:
        verify(links_scan, tmp_path / "run", service, "--max-cost", 0.45, status=3)
    assert summary(tmp_path / "run")["spend"]["cost"] == pytest.approx(service.bill * 1.1)
    assert service.bill * 1.1 <= 0.45


def test_the_dry_run_gives_a_range(links_scan):
    estimate = summary(links_scan)["estimate"]
    assert 0 < estimate["low"] < estimate["high"] < estimate["worst"]
    assert "estimated range" in " ".join(rammendo("show", links_scan).stdout.split())


def test_a_second_attempt_gets_the_reason_and_is_reported_apart(links_scan, tmp_path):
    def behave(payload, _):
        element = element_in(payload)
        careless = number_of(element) <= 3 and (len(payload["messages"]) == 1 or number_of(element) == 1)
        return fix_reply(element, element) if careless else natural_order(payload)

    run = tmp_path / "run"
    with Service(behave) as service:
        done = verify(links_scan, run, service, "--attempts", 3, "--epochs", 2, "--effort", "low")
    assert len(service.payloads) == 2 * (12 + 3 + 1)
    assert all(payload["output_config"] == {"effort": "low"} for payload in service.payloads)
    last = max(service.payloads, key=lambda payload: len(payload["messages"]))
    assert [turn["role"] for turn in last["messages"]] == ["user", "assistant"] * 2 + ["user"]
    [reason] = {verdict["reason"] for verdict in records(run, "retried")}
    assert reason and reason in last["messages"][-1]["content"]
    funnel = summary(run)["funnel"]
    assert (funnel["due"], funnel["firstTryVerified"], funnel["verified"]) == (24, 18, 22)
    assert "At the first of 3 attempts: 18 verified" in done.stdout
    rammendo("audit", run)
    rammendo("verify", run, "--rejudge", "--pictures", 0, "--out", tmp_path / "again", judge=False)
    assert results(tmp_path / "again") == results(run)
    assert records(tmp_path / "again", "calls") == []


def test_several_models_share_one_scan_and_one_cap(links_scan, tmp_path):
    models = ["--model", "claude-sonnet-5-6", "--model", "claude-opus-5-6", "--model", "rules"]
    with Service(spends_it_all) as service:
        verify(links_scan, tmp_path / "all", service, *models, "--max-cost", 1.05, status=3)
        sonnet, opus, rules = (tmp_path / "all" / name for name in models[1::2])
        assert [reply["requestId"] for reply in records(sonnet, "replies")] == [
            reply["requestId"] for reply in records(opus, "replies")
        ]
        assert 0.9 < summary(sonnet)["spend"]["cost"] + summary(opus)["spend"]["cost"] <= 1.05
        assert "shares its cap" in refusal("resume", shutil.copytree(opus, tmp_path / "moved"))
        rammendo("resume", tmp_path / "all", "--max-cost", 5, judge=False)
    assert [summary(run)["funnel"]["verified"] for run in (sonnet, opus, rules)] == [12, 12, 12]
    assert len(service.payloads) == 24


def test_screenshots_go_only_with_questions_that_need_wording(site, tmp_path):
    url = site.add("/", page('<img src="a.png" width="80" height="60"><a href="/a" tabindex="3">Rye</a>'))
    requests = {
        r["rule"]: r["payload"]["messages"][0]["content"]
        for r in records(scan(tmp_path / "run", url, "--screenshots"), "requests")
    }
    assert isinstance(requests["tabindex"], str)
    assert base64.b64decode(requests["image-alt"][0]["source"]["data"])[8:12] == b"WEBP"


def test_injected_faults_confess_and_a_recovered_one_passes_the_audit(links_scan, tmp_path):
    run = tmp_path / "run"
    with Service() as service:
        done = verify(links_scan, run, service, "--inject-fault", "api:0.3")
    calls = records(run, "calls")
    assert len(service.payloads) == 12 < len(calls)
    assert all(call["injected"] == (call["status"] == "error") for call in calls)
    assert "INJECTED" in done.stdout and "INJECTED" in rammendo("show", run).stdout
    assert "INJECTED" in json.loads(rammendo("show", run, "--json").stdout)["alarms"][0]
    rammendo("audit", run, "--strict")


def test_an_injected_page_fault_that_is_never_recovered_fails_the_audit(site, tmp_path):
    run = scan(tmp_path / "run", site.add("/", page("")), "--inject-fault", "page:1", status=3)
    assert [call["injected"] for call in records(run, "calls")] == [True, True]
    assert not site.requests
    assert "an INJECTED HTTP 503" in rammendo("audit", run, status=1).stdout
