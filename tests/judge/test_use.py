"""Fixes are judged by using the page: on its recording, and never on the site."""

import asyncio
import json
from itertools import count

import pytest

from rammendo.browser.use import player
from tests.support.cases import CASES
from tests.support.commands import fix_reply, judge, records, refusal, scan, stored_bytes, summary
from tests.support.sites import Response, Site, page
from tests.support.trials import Case, on_replays, read_cases, scan_cases, try_case

USED = read_cases([CASES / "use.toml"])
SAMPLE = ("delegated-add", "gift-switch", "token-in-toast", "made-and-looked-up", "data-from-an-api")
STYLES = "<style>.soft{color:#999} .firm{color:#595959}</style>"
SOFT = '<p class="soft">Open daily</p>'
OTHER_CLASS = fix_reply(SOFT, SOFT.replace("soft", "firm"))
TOKEN = "q7Zp2LmX9vB4kT1wRs8d"
ACCOUNT = '<p id="name"></p><script>fetch("/me").then(r => r.json()).then(me => self.name = me.token)</script>'


def outcomes_of(cases, folder, thorough=False):
    found = {}

    async def work(name, case, findings, replay):
        replay.thorough = thorough
        found[name] = await try_case(case, findings, replay)

    asyncio.run(on_replays(scan_cases(folder, cases.values()), cases, work))
    return found


def misses(cases, found):
    return {name: miss for name, case in cases.items() if (miss := case.miss(found[name]))}


def test_a_sample_of_fixes_get_their_verdicts_in_a_persons_words(tmp_path):
    cases = {name: case for name, case in USED.items() if case.page["name"] in SAMPLE}
    found = outcomes_of(cases, tmp_path / "scan")
    assert not misses(cases, found)
    [broken] = found["delegated-add/span-takes-the-click"]
    assert broken.reason == 'a click on "Add to basket" no longer shows "Added rye"'


@pytest.mark.slow
@pytest.mark.parametrize("thorough", [False, True])
def test_every_fix_gets_its_verdict(tmp_path, thorough):
    assert not misses(USED, outcomes_of(USED, tmp_path / "scan", thorough))


@pytest.mark.slow
def test_a_click_that_never_ends_is_harm_and_costs_no_other_trial(tmp_path, monkeypatch):
    monkeypatch.setattr(player, "ACTION_DEADLINE", 10)
    body = f"""{SOFT}<button onclick="while (!document.querySelector('.soft'));">Go</button>"""
    looping = {"name": "loop", "rule": "color-contrast", "head": STYLES, "body": body}
    cases = {
        "hangs": Case("use", looping, "hangs", "harmful", ["soft", "firm"]),
        "sound": Case("use", looping, "sound", "accepted", ['"soft"', '"soft firm"']),
    }
    found = outcomes_of(cases, tmp_path / "scan")
    assert not misses(cases, found) and "makes the page hang" in found["hangs"][0].reason


def verdict_on(url, folder, *options, reply=OTHER_CLASS):
    run = scan(folder / "scan", url, "--rules", "color-contrast", *options)
    [finding] = records(run, "findings")
    [verdict] = judge(folder / "judged", run, [(finding, reply)])
    return verdict, summary(folder / "judged")["notes"]


def test_using_a_page_sends_the_site_nothing(tmp_path):
    body = f"""{SOFT}<a href="/hit/out">Log out</a><form action="/hit/order" method="post"><button>Order</button></form>
    <button onclick="fetch('/hit/delete', {{method: 'POST'}}); navigator.sendBeacon('/hit/beacon');
    new Image().src = '/hit/pixel'; new WebSocket(`ws://${{location.host}}/hit/socket`); window.open('/hit/window')">Pay</button>"""
    with Site() as site:
        verdict, notes = verdict_on(site.add("/", page(body, STYLES)), tmp_path)
        assert [path for path in site.paths_asked() if "/hit/" in path] == []
    assert verdict["trial"] == "verified" and not {"not_run", "replay_differs"} & notes.keys()


@pytest.mark.slow
def test_a_replay_that_differs_is_counted_and_verifies_no_edit_of_the_markup(tmp_path):
    loads = count()

    def stream(_):
        return Response(f"data: {next(loads)} guests\n\n", headers={"Content-Type": "text/event-stream"})

    script = """<p id="guests" aria-busy="true">Loading</p><script>const live = new EventSource("/live");
    const waiting = setInterval(() => document.body.dataset.beat = Date.now(), 20);
    live.onmessage = (e) => { live.close(); clearInterval(waiting); guests.outerHTML = `<p>${e.data}</p>` }</script>"""
    with Site() as site:
        site.add("/live", stream)
        verdict, notes = verdict_on(site.add("/", page(SOFT + script, STYLES)), tmp_path)
    assert (verdict["trial"], verdict["reasonCode"]) == ("needs_review", "script_may_notice")
    assert notes["replay_differs"]["count"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("is_asked_for", [False, True])
def test_a_private_page_is_recorded_only_on_request_and_without_its_tokens(tmp_path, is_asked_for):
    me = json.dumps({"surname": "Lovelace", "accessToken": TOKEN})
    options = ["--basic-auth", "ada:analytical-1843", *(["--record-private"] if is_asked_for else [])]
    with Site() as site:
        site.add("/me", Response(me, headers={"Content-Type": "application/json"}))
        verdict, notes = verdict_on(site.add("/", page(SOFT + ACCOUNT, STYLES)), tmp_path, *options)
    stored = stored_bytes(tmp_path / "scan")
    assert TOKEN.encode() not in stored and (b"Lovelace" in stored) is is_asked_for
    assert verdict["trial"] == ("verified" if is_asked_for else "needs_review")
    assert ({"not_recorded", "not_run"} <= notes.keys()) is not is_asked_for


@pytest.mark.slow
@pytest.mark.parametrize(("unused", "trial"), [([], "needs_review"), ([".night"], "verified")])
def test_a_state_that_the_site_never_has_can_be_named(tmp_path, unused, trial):
    (tmp_path / "rammendo.toml").write_text(f"unused_states = {json.dumps(unused)}")
    inline = fix_reply(SOFT, SOFT.replace(">", ' style="color:#595959">', 1))
    with Site() as site:
        url = site.add("/", page(SOFT, STYLES + "<style>.night .soft{background:#222}</style>"))
        verdict, _ = verdict_on(url, tmp_path, "--config", tmp_path / "rammendo.toml", reply=inline)
    assert verdict["trial"] == trial


def test_an_unused_state_must_be_one_class_or_attribute(tmp_path):
    (tmp_path / "rammendo.toml").write_text('unused_states = ["dark mode"]')
    assert "one class or attribute" in refusal("scan", "http://127.0.0.1:9/", "--dry-run", cwd=tmp_path)
