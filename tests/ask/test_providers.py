"""`--provider openai` through the real SDK, alone and beside Anthropic's."""

import base64
import socket
import socketserver
import threading
from asyncio import run as run_async
from contextlib import suppress

import pytest

from rammendo.ask.failures import Failure
from rammendo.ask.providers import transport
from rammendo.ask.providers.keys import key_for
from rammendo.ask.providers.opening import open_provider
from rammendo.ask.providers.thinking import without_thinking
from rammendo.model.conversation import Conversation
from rammendo.model.settings import AskSettings
from rammendo.plan.models import ask_settings, base_url
from rammendo.plan.options import Options
from rammendo.util.errors import UsageError
from tests.support.commands import rammendo, records, refusal, summary
from tests.support.service import (
    NOW,
    Service,
    as_json,
    as_stream,
    completion,
    completion_chunks,
    element_in,
    error,
    natural_order,
    number_of,
    spends_it_all,
    verify,
)
from tests.support.sites import Response

OPENAI = ("--provider", "openai", "--model", "local")
KEYS = {"OPENAI_API_KEY": "made-up-openai-key", "ANTHROPIC_API_KEY": "made-up-anthropic-key"}
AMBIENT = {"OPENAI_ADMIN_KEY": "made-up-admin", "OPENAI_ORG_ID": "made-up-org", "OPENAI_PROJECT_ID": "made-up-project"}
QUESTION = '<element>\n```html\n<a tabindex="1">A</a>\n```\n</element>'
REASONED = {"prompt_tokens": 1000, "completion_tokens": 500, "completion_tokens_details": {"reasoning_tokens": 500}}


def misbehave(payload, tries):
    fix = natural_order(payload)
    once = {
        1: error(429, "rate_limit_exceeded", "Slow down", **NOW),
        2: as_stream(completion_chunks(completion(payload, fix))[:2]),
        3: as_stream([{"error": {"code": 502, "message": "The upstream went away"}}]),
        4: as_json({"choices": []}),
    }
    cached = {"prompt_tokens": 1000, "completion_tokens": 200, "prompt_tokens_details": {"cached_tokens": 900}}
    always = {
        5: completion(payload, None, refusal="I cannot help with that."),
        6: completion(payload, "", "content_filter"),
        7: completion(payload, "", "length", REASONED),
        8: completion(payload, "<think>\nBEFORE: let me see", "length"),
        9: completion(payload, fix[:40], "length"),
        10: completion(payload, f"<think>{fix}</think>\n{fix}", usage=cached),
        11: as_json(completion(payload, fix, reasoning_content="Hm.", usage={})),
        12: error(400, "invalid_request_error", "This model's maximum context length is 4096"),
    }
    number = number_of(element_in(payload))
    return always.get(number) or (once[number] if tries == 1 else fix)


@pytest.fixture(scope="module")
def troubled(links_scan, tmp_path_factory):
    out = tmp_path_factory.mktemp("chat") / "run"
    env = KEYS | AMBIENT | {"OPENAI_CUSTOM_HEADERS": "X-Gateway: made-up\nAuthorization: Bearer made-up"}
    with Service(misbehave) as service:
        verify(links_scan, out, service, *OPENAI, "--price", "2,10", "--effort", "low", status=3, env=env)
    numbers = {finding["id"]: number_of(finding["html"]) for finding in records(out, "findings")}
    verdicts = {numbers[verdict["findingId"]]: verdict for verdict in records(out, "verdicts")}
    calls = {number: [c for c in records(out, "calls") if id_ in c["subject"]] for id_, number in numbers.items()}
    return out, service, verdicts, calls


@pytest.mark.parametrize(
    ("number", "classification", "reason", "costs_known"),
    [
        (1, "valid_applicable", "", [True, True]),
        (2, "valid_applicable", "", [False, True]),
        (3, "valid_applicable", "", [False, True]),
        (4, "valid_applicable", "", [False, True]),
        (5, "no_text", "refused", [True]),
        (6, "no_text", "refused", [True]),
        (7, "no_text", "thinking", [True]),
        (8, "no_text", "thinking", [True]),
        (9, "truncated", "max_tokens", [True]),
        (10, "valid_applicable", "", [True]),
        (11, "valid_applicable", "", [False]),
        (12, "api_error", "context length", [True]),
    ],
)
def test_each_outcome_lands_in_its_class(troubled, number, classification, reason, costs_known):
    *_, verdicts, calls = troubled
    assert verdicts[number]["classification"] == classification and reason in verdicts[number]["reason"]
    assert [call["costKnown"] for call in calls[number]] == costs_known


def test_reasoning_and_cached_tokens_are_counted_once(troubled):
    out, *_, calls = troubled
    assert (calls[7][0]["cost"], summary(out)["spend"]["usage"]["reasoningTokens"]) == (0.007, 500)
    usage = calls[10][0]["usage"]
    assert (usage["inputTokens"], usage["cacheReadInputTokens"], calls[10][0]["cost"]) == (100, 900, 0.004)
    assert "I cannot help with that." in [reply["refusal"] for reply in records(out, "replies")]
    rammendo("audit", out)


def test_the_stored_question_is_sent_with_its_limits_and_no_ambient_credential(troubled, links_scan):
    service = troubled[1]
    sent = service.payloads[0]
    [stored] = [r["payload"] for r in records(links_scan, "requests") if element_in(r["payload"]) == element_in(sent)]
    assert sent["messages"] == [{"role": "system", "content": stored["system"][0]["text"]}, *stored["messages"]]
    assert (sent["model"], sent["max_tokens"], sent["reasoning_effort"]) == ("local", 8000, "low")
    assert "made-up" not in str(service.headers)


def test_both_providers_share_one_cap_and_each_key_goes_to_its_own_service(links_scan, tmp_path):
    out, models = tmp_path / "both", ("--model", "anthropic:claude-sonnet-5-6", "--price", "2,10")
    with Service(spends_it_all) as chat, Service(spends_it_all) as messages:
        where = {"env": KEYS | {"ANTHROPIC_BASE_URL": messages.url}, "judge": False}
        verify(
            links_scan,
            out,
            chat,
            *OPENAI,
            *models,
            "--api-key-env",
            "OPENAI_API_KEY",
            "--max-cost",
            0.7,
            status=3,
            **where,
        )
        assert len(chat.payloads) == len(messages.payloads) == 4 and chat.bill + messages.bill <= 0.7
        assert "Say which" in refusal("resume", out, "--api-key-env", "OPENAI_API_KEY", **where)
        rammendo("resume", out, "--max-cost", 3, "--provider", "openai", "--api-key-env", "OPENAI_API_KEY", **where)
    assert [summary(out / name)["funnel"]["verified"] for name in ("local", "claude-sonnet-5-6")] == [12, 12]
    assert len(chat.payloads) == len(messages.payloads) == 12
    assert {headers["authorization"] for headers in chat.headers} == {"Bearer made-up-openai-key"}
    assert "made-up" not in str(messages.headers) and "anthropic" not in str(chat.headers)


def like_other_servers(payload, tries):
    fix, number = natural_order(payload), number_of(element_in(payload))
    flagged = {"code": 403, "message": "Your input was flagged", "metadata": {"flagged_input": "limit exceeded"}}
    retry_info = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0s"}
    once = {
        1: as_json({"error": {"code": 402, "message": "Retry after in-flight requests settle"}}, 402, **NOW),
        2: as_json([{"error": {"code": 429, "message": "Check your billing details", "details": [retry_info]}}], 429),
        3: completion(payload, "Hm?", usage={"prompt_tokens": 514, "completion_tokens": 2}),
        4: completion(payload, fix[:40], "length", {"prompt_tokens": 2000, "completion_tokens": 48}),
    }
    always = {
        5: as_json({"error": flagged}, 403),
        6: f"A draft:\n{fix}\n</think>\n\n{fix}",
        7: completion(payload, fix, usage={"prompt_tokens": 4096, "completion_tokens": 80}),
    }
    return always.get(number) or (once.get(number, fix) if tries == 1 else fix)


def test_other_servers_habits_cost_no_run_and_are_never_the_models_fault(links_scan, tmp_path):
    def lost():
        numbers = {finding["id"]: number_of(finding["html"]) for finding in records(out, "findings")}
        failed = [one for one in records(out, "verdicts") if one["classification"] != "valid_applicable"]
        assert {one["classification"] for one in failed} == {"api_error"}
        return {numbers[one["findingId"]]: one["reason"] for one in failed}

    out = tmp_path / "run"
    with Service(like_other_servers) as service:
        verify(links_scan, out, service, *OPENAI, "--effort", "none", status=3)
        reasons = lost()
        assert reasons.keys() == {3, 4, 5}
        assert "read only 514 tokens" in reasons[3] and "2,048 tokens was full" in reasons[4]
        rammendo("resume", out, status=3, judge=False)
    assert lost().keys() == {5} and service.payloads[0]["reasoning_effort"] == "none"
    rammendo("audit", out)


def test_a_closing_tag_in_the_page_is_not_the_end_of_thinking():
    element = '<a title="</think>">A</a>'
    question = Conversation.of({"messages": [{"role": "user", "content": element}]})
    assert without_thinking(element, question) == element
    assert without_thinking(f"I see {element}\n</think>\n{element}", question) == element


def test_geminis_wait_is_read_from_its_body():
    body = [{"error": {"code": 429, "message": "Quota", "details": [{"@type": "Help"}, {"retryDelay": "17s"}]}}]
    with Service(lambda *_: as_json(body, 429)) as service, pytest.raises(Failure) as raised:
        ask(service)
    assert (raised.value.retry, raised.value.wait, str(raised.value)) == (True, 18, "HTTP 429: Quota")


def test_a_server_that_ignores_the_limit_stops_the_run(links_scan, tmp_path):
    usage = {"prompt_tokens": 1000, "completion_tokens": 50_000}
    with Service(lambda payload, _: completion(payload, natural_order(payload), usage=usage)) as service:
        done = verify(links_scan, tmp_path / "run", service, *OPENAI, "--price", "2,10", status=3)
    assert len(service.payloads) == 1 and "the cap cannot be kept" in done.stderr


def ask(service, content=QUESTION, provider="openai", tries=1):
    async def work():
        opened = open_provider(
            AskSettings(provider=provider, base_url=base_url(service.url, AskSettings(provider=provider).provider))
        )
        conversation = Conversation.of(
            {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": content}]}
        )
        try:
            for _ in range(tries - 1):
                with suppress(Failure):
                    await opened.answer(conversation)
            return await opened.answer(conversation)
        finally:
            await opened.close()

    return run_async(work())


def test_a_picture_goes_as_png():
    webp = "UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA=="
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/webp", "data": webp}}
    with Service() as service:
        ask(service, [image, {"type": "text", "text": QUESTION}])
    kind, data = service.payloads[0]["messages"][0]["content"][0]["image_url"]["url"].split(",")
    assert (kind, base64.b64decode(data)[1:4]) == ("data:image/png;base64", b"PNG")


def test_a_gateway_that_wants_the_new_name_of_the_limit_gets_it():
    refused = error(400, "invalid_request_error", "Unsupported parameter. Use 'max_completion_tokens' instead.")
    with Service(lambda payload, _: refused if "max_tokens" in payload else "Fine.") as service:
        assert ask(service, tries=2).text == "Fine."
    assert service.payloads[1]["max_completion_tokens"] == 9


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(429, "insufficient_quota", "You exceeded your current quota"), "no credit"),
        (as_json({"error": {"code": 402, "message": "Add credits"}}, 402), "cannot pay"),
        (as_json({"error": {"code": 403, "message": "Budget limit exceeded"}}, 403), "its budget"),
        (as_json([{"error": {"details": [{"quotaId": "GenerateRequestsPerDay"}]}}], 429), "day's quota"),
        (as_json({"error": "model 'm' not found"}, 404), "no such model"),
        (error(500, "server_error", "image input is not supported - hint: provide the mmproj"), "no pictures"),
        (Response(status=307, headers={"Location": "/elsewhere"}), "redirects"),
    ],
)
def test_an_error_that_every_call_would_get_is_fatal(response, cause):
    with Service(lambda *_: response) as service, pytest.raises(Failure, match=cause) as raised:
        ask(service)
    assert raised.value.fatal


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"provider": "openai"}, "no default model"),
        ({"model": ["openai:gpt-5"], "batch": True}, "--batch"),
        ({"model": ["openai:gpt-5", "claude-opus-5-6"], "base_url": "http://127.0.0.1:9"}, "Say which"),
        ({"model": ["openai:unheard-of"]}, "--price"),
        ({"workspace_id": "sk-ant-made-up"}, "a workspace's id"),
    ],
)
def test_options_that_do_not_fit_are_refused(monkeypatch, given, message):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(UsageError, match=message):
        ask_settings(Options(**given))


def test_a_name_may_hold_a_colon_and_a_server_may_be_named_with_or_without_v1():
    for url in ("127.0.0.1:9", "http://127.0.0.1:9/v1/", "http://127.0.0.1:9/v1/chat/completions"):
        [chosen] = ask_settings(Options(model=["openai:llama3:8b"], base_url=url))
        assert (chosen.provider, chosen.model, chosen.base_url) == ("openai", "llama3:8b", "http://127.0.0.1:9/v1")


def test_one_services_key_is_refused_for_the_other(monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    assert key_for(AskSettings(provider="openai")) == KEYS["OPENAI_API_KEY"]
    with pytest.raises(UsageError, match="another service's key"):
        key_for(AskSettings(provider="openai", api_key_env="ANTHROPIC_API_KEY"))


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_socks_proxy_is_used(monkeypatch, provider):
    class Socks(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(99)
            self.request.sendall(b"\x05\x00")
            ports.append(int.from_bytes(self.request.recv(99)[-2:]))
            self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
            with socket.create_connection(("127.0.0.1", ports[-1])) as onward:
                threading.Thread(target=pipe, args=(self.request, onward), daemon=True).start()
                pipe(onward, self.request)

    def pipe(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    ports = []
    monkeypatch.setattr(transport, "is_loopback", lambda _: False)  # loopback is never sent through a proxy
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as proxy, Service() as service:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        assert "AFTER" in ask(service, provider=provider).text and len(ports) == 1
        monkeypatch.setenv("ALL_PROXY", f"socks4://127.0.0.1:{proxy.server_address[1]}")
        with pytest.raises(UsageError, match="ALL_PROXY"):
            ask(service, provider=provider)
