"""Settings for each site, logins, and a browser that dies."""

import base64
import os
import signal
import stat
import threading
from functools import partial
from pathlib import Path

import pytest

from rammendo.scan.config import read_config
from rammendo.util.errors import UsageError
from tests.support.commands import ROOT, rammendo, records, results, scan, start, stored_bytes, summary, wait_until
from tests.support.sites import Response, links, page

MODULES = ROOT / "scripts/node/node_modules"
SESSION, PASSWORD, TOKEN = "session-5f0c2b7e91d4", "correct-horse-battery", "token-8a31c6d0b2"


@pytest.mark.slow
def test_one_host_gets_no_more_loads_at_once_than_allowed(site, tmp_path):
    slot, crowded = threading.Semaphore(1), []

    def slow(_):
        crowded.append(not slot.acquire(blocking=False))
        site.closing.wait(0.5)
        slot.release()
        return page("")

    scan(tmp_path / "run", *(site.add(f"/{n}", slow) for n in range(4)), "--lanes", 3, "--per-host", 1)
    assert crowded == [False] * 4


def test_settings_apply_to_their_site_and_secrets_go_nowhere_else(site, tmp_path):
    site.add("/widget", page('<img src="widget.png">'))
    site.add(
        "/",
        lambda request: page(
            f'<p>Hello {request.headers["X-Api-Token"]}</p><img alt="" src="/redirect?{site.other}/a.png"><iframe title="w" src="{site.other}/widget"></iframe>'
            '<div class="ad"><img src="ad.png"></div><label>Code <input type="password" id="code"></label><button id="go">Go</button><div id="out"></div><script>'
            'go.onclick = () => out.innerHTML = `<img src="${innerWidth}-${navigator.language}-${matchMedia("(prefers-color-scheme: dark)").matches}-${code.value.length}.png">`</script>'
        ),
    )
    site.add("/strict/step", page(""))
    site.add("/strict/part", page(""))
    (tmp_path / "rammendo.toml").write_text(f'''
        viewport = "500x400"
        timeout = 4
        [sites."{site.own}"]
        own_origins = ["{site.other}"]
        locale = "de-DE"
        color_scheme = "dark"
        headers = {{ X-Api-Token = "${{SHOP_TOKEN}}" }}
        basic_auth = "ada:{PASSWORD}"
        exclude = [".ad"]
        steps = [{{ fill = "#code", value = "${{SHOP_PASSWORD}}" }}, {{ click = "#go" }}, {{ wait_for = "#out img" }}]
        [sites."{site.own}/strict/part"]
        steps = []
        include = ["#missing"]
    ''')
    urls = [site.own + path for path in ("/", "/strict/part", "/strict/step")]
    run = scan(
        tmp_path / "run",
        *urls,
        "--viewport",
        "900x700",
        cwd=tmp_path,
        env={"SHOP_TOKEN": TOKEN, "SHOP_PASSWORD": PASSWORD},
        status=3,
    )
    found = {
        finding["html"]: finding["thirdParty"] for finding in records(run, "findings") if finding["rule"] == "image-alt"
    }
    assert found == {'<img src="900-de-DE-true-21.png">': False, '<img src="widget.png">': False}
    _, part, step = records(run, "pages")
    assert (part["status"], step["status"]) == ("failed", "failed")
    assert "#missing matches nothing" in part["reason"] and "step 1 (fill #code)" in step["reason"]
    for url, headers in site.requests:
        assert ("X-Api-Token" in headers, "Authorization" in headers) == (url.startswith(site.own),) * 2, url
    assert not [
        secret
        for secret in (TOKEN, PASSWORD, base64.b64encode(f"ada:{PASSWORD}".encode()).decode())
        if secret.encode() in stored_bytes(run)
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('viewpor = "1x1"', "Did you mean 'viewport'"),
        ('[sites."a.example"]\nsteps = [{ clik = "a" }]', "Did you mean 'click'"),
        ('viewport = "wide"', "1280x720"),
        ("timeout = -1", "above 0"),
        ("timeout =", "not valid TOML"),
        ("accept_status = 200", "from 400 to 599"),
        ('insecure = "yes"', "true or false"),
        ('[variants.menu]\nexclude = "a"', "variant 'menu': unknown key"),
        ('[variants.default]\nlocale = "de"', "other than default"),
        ('variants = ["phone"]', "must be a table"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "rammendo.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_config(tmp_path / "rammendo.toml")


@pytest.mark.slow
def test_a_react_app_behind_a_cookie_login(site, tmp_path):
    def private(response):
        return lambda request: (
            response
            if SESSION in request.headers.get("Cookie", "")
            else Response(status=302, headers={"Location": "/login"})
        )

    for name in ("react", "react-dom"):
        site.add(
            f"/{name}.js",
            Response(
                (MODULES / f"{name}/umd/{name}.production.min.js").read_bytes(),
                headers={"Content-Type": "text/javascript"},
            ),
        )
    site.add(
        "/login",
        page(
            '<form action="/session" method="post"><label>Password <input type="password" name="p"></label><button>Log in</button></form>'
        ),
    )
    site.add(
        "/session",
        Response(status=303, headers={"Location": "/orders", "Set-Cookie": f"id={SESSION}; Path=/; HttpOnly"}),
    )
    site.add("/api", private(Response('["rye.png"]')))
    url = site.add(
        "/orders",
        private(
            page("""<div id="root"></div><script src="/react.js"></script><script src="/react-dom.js"></script><script>
        function Orders() {
          const [orders, setOrders] = React.useState(null);
          React.useEffect(() => void fetch("/api").then((response) => response.json()).then(setOrders), []);
          return orders ? orders.map((src) => React.createElement("img", { key: src, src })) : "Loading…";
        }
        ReactDOM.createRoot(root).render(React.createElement(Orders));</script>""")
        ),
    )
    assert records(scan(tmp_path / "outside", url, status=3), "pages")[0]["status"] == "blocked"

    (tmp_path / "login.toml").write_text(
        'steps = [{ fill = "[name=p]", value = "${SHOP_PASSWORD}" }, { press = "Enter" }]'
    )
    auth = tmp_path / "auth.json"
    rammendo(
        "login",
        f"{site.own}/login",
        "--headless",
        "--local-only",
        "--wait-for",
        "#root img",
        "--config",
        tmp_path / "login.toml",
        "--output",
        auth,
        env={"SHOP_PASSWORD": PASSWORD},
    )
    assert stat.S_IMODE(auth.stat().st_mode) == 0o600
    run = scan(tmp_path / "inside", url, "--auth", auth)
    assert [(finding["html"], finding["markupOrigin"]) for finding in records(run, "findings")] == [
        ('<img src="rye.png">', "script")
    ]
    assert SESSION.encode() not in stored_bytes(run)


def children(pid):
    try:
        return [
            int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
        ]
    except OSError:
        return []  # it has just ended


def descendants(pid):
    return [found for child in children(pid) for found in (child, *descendants(child))]


def is_browser(pid):
    """Neither a script that wraps it, nor one of its own child processes, which must not be left behind."""
    try:
        return (
            Path(f"/proc/{pid}/exe").resolve().name.startswith("chrom")
            and b"--type=" not in Path(f"/proc/{pid}/cmdline").read_bytes()
        )
    except OSError:
        return False


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.slow
def test_a_crawl_whose_browsers_are_killed_twice_accounts_for_every_page(site, tmp_path):
    """PAGES=200 in the environment runs it at full size."""
    count, run, seen = int(os.environ.get("PAGES", 12)), tmp_path / "run", set()
    for n in range(count):
        site.add(
            f"/{n}",
            page('<a href="/0" tabindex="1">Home</a>' + links(*(f"/{(5 * n + step) % count}" for step in range(1, 6)))),
        )

    def kill_browsers(request, body):
        site.add(request.path, body)
        for runner in children(process.pid):
            for pid in descendants(runner):
                seen.add(pid)
                if is_browser(pid):
                    os.kill(pid, signal.SIGKILL)
        return body

    for path in ("/3", f"/{count - 4}"):
        site.add(path, partial(kill_browsers, body=site.routes[path]))
    process = start("scan", f"{site.own}/0", "--crawl", "--max-pages", count, "--dry-run", "--local-only", "--out", run)
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    assert summary(run)["pages"]["scanned"] == count and summary(run)["notes"]["retried"]["count"] >= 2
    assert seen
    wait_until(lambda: not any(map(is_alive, seen)))
    rammendo("audit", run)


@pytest.mark.slow
def test_one_cause_is_one_question_but_two_pictures_are_two(site, tmp_path):
    header = '<nav><a href="/" tabindex="1">Home</a><img src="logo.png" width="9" height="9"></nav>'
    urls = [site.add(f"/{n // 4}/{n}", page(header)) for n in range(8)]
    run = tmp_path / "run"
    rammendo("verify", *urls, "--local-only", "--model", "rules", "--occurrences", 3, "--pictures", 0, "--out", run)
    assert sorted((r["rule"], len(r["findingIds"])) for r in records(run, "requests")) == [
        ("image-alt", 4),
        ("image-alt", 4),
        ("tabindex", 8),
    ]
    funnel = summary(run)["funnel"]
    assert (funnel["verified"], funnel["untried"], funnel["declined"]) == (3, 5, 8)
    rammendo("verify", run, "--model", "rules", "--sample", 2, "--pictures", 0, "--out", tmp_path / "sampled")
    assert sorted(request["rule"] for request in records(tmp_path / "sampled", "requests")) == ["image-alt", "tabindex"]
    assert summary(tmp_path / "sampled")["funnel"]["notSampled"] == 4
    assert results(tmp_path / "sampled")["findings"] == results(run)["findings"]
