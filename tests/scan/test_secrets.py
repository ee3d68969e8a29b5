"""Credentials stay out of runs, requests and baselines."""

import base64
import json
import stat

import pytest

from rammendo.model.records import Page
from rammendo.model.settings import ScanSettings
from rammendo.scan.redaction import Redactor
from rammendo.scan.secret_values import header_secrets, secret_parameters, secrets_in
from rammendo.scan.secrets import Secrets
from rammendo.util.errors import UsageError
from tests.support.commands import rammendo, records, refusal, scan, stored_bytes, summary
from tests.support.plans import Fix, patched
from tests.support.sites import Response, Site, page

FIRST = {
    "stored": "eyJhbGciOi.J9x7Kq2.mZ4pL8",
    "header": "open-sesame",
    "cookie": "9f8e7d6c5b4a39281706",
    "field": "Zk3/vQ9+xT1w==",
    "listed": "b7c1-preview-link",
}
SECOND = {name: value.replace("9", "2").replace("e", "a") for name, value in FIRST.items()}


def scan_echoing(site, folder, secret):
    """A page that shows each of the secrets in an element that fails a rule."""

    def account(request):
        if secret["listed"] not in request.path:
            return Response(status=403)
        body = (
            f'<a href="/orders;jsessionid={secret["cookie"]}?share={secret["listed"]}"></a>'
            f'<img src="a.png" data-preview="{request.headers["X-Preview"]}">'
            f'<form aria-roledescriptio="x"><input type="hidden" name="authenticity_token" value="{secret["field"]}">'
            '<input type="hidden" name="product" value="rye-loaf-2026-large"></form><a id="file"></a>'
            "<script>file.href = `/file?jwt=${JSON.parse(localStorage.user).login.access}`</script>"
        )
        return Response(page(body), headers={"Set-Cookie": f"id={secret['cookie']}; HttpOnly"})

    user = json.dumps({"name": "Ada Lovelace", "login": {"access": secret["stored"]}})
    folder.mkdir()
    (folder / "auth.json").write_text(
        json.dumps(
            {"cookies": [], "origins": [{"origin": site.own, "localStorage": [{"name": "user", "value": user}]}]}
        )
    )
    # Only the login page needs this variable, and it is not set.
    (folder / "rammendo.toml").write_text(
        f'[sites."{site.own}/login"]\nsteps = [{{ fill = "#password", value = "${{UNSET_PASSWORD}}" }}]'
    )
    url = f"{site.add('/account', account)}?token={secret['listed']}"
    return scan(folder / "run", url, "--auth", "auth.json", "--header", f"X-Preview: {secret['header']}", cwd=folder)


@pytest.fixture(scope="module")
def echoed(tmp_path_factory):
    with Site() as site:
        yield site, scan_echoing(site, tmp_path_factory.mktemp("secrets") / "first", FIRST)


@pytest.mark.parametrize("kind", FIRST)
def test_an_echoed_secret_is_nowhere_in_the_run(echoed, kind):
    assert FIRST[kind].encode() not in stored_bytes(echoed[1])


def test_the_rest_of_the_page_is_kept_and_the_replacements_are_counted(echoed):
    site, run = echoed
    assert [record["url"] for record in records(run, "pages")] == [f"{site.own}/account?token=REDACTED"]
    assert sorted(found["html"].count("REDACTED") for found in records(run, "findings")) == [1, 1, 1, 2]
    assert b"rye-loaf-2026-large" in (run / "requests.jsonl").read_bytes()
    assert summary(run)["notes"]["secrets_replaced"]["count"] == 6


def test_a_logged_in_run_is_its_owners_alone(echoed):
    assert stat.S_IMODE(echoed[1].stat().st_mode) == 0o700


def test_a_page_that_needs_a_variable_still_asks_for_it(echoed):
    site, run = echoed
    assert "UNSET_PASSWORD" in refusal("scan", f"{site.own}/login", "--dry-run", "--local-only", cwd=run.parent)


@pytest.mark.slow
def test_other_secrets_give_the_same_findings_and_a_clean_baseline(echoed, tmp_path):
    site, first = echoed
    second = scan_echoing(site, tmp_path / "second", SECOND)
    assert records(second, "findings") == records(first, "findings")
    rammendo("baseline", second, "--output", tmp_path / "base.jsonl")
    assert not [secret for secret in SECOND.values() if secret in (tmp_path / "base.jsonl").read_text()]


@pytest.mark.parametrize(
    ("name", "value", "found"),
    [
        ("sessionid", "abc12345", ["abc12345"]),
        ("_ga", "x7Kq2mZ4pL8r0T5vW", ["x7Kq2mZ4pL8r0T5vW"]),
        ("state", "%7B%22token%22%3A%22quite-a-secret%22%7D", ["quite-a-secret"]),
        ("persist", json.dumps({"auth": json.dumps({"refreshToken": "r-12345678"})}), ["r-12345678"]),
        ("auth_state", "authenticated", []),
        ("author", "ada-lovelace-1815", []),
        ("theme", "dark-high-contrast-2", []),
        ("avatar", "https://cdn.example/x7Kq2mZ4pL8r0T5vW", []),
        ("token_expires", "2026-12-25T10:00:00Z", []),
    ],
)
def test_a_value_is_a_secret_by_its_name_or_its_shape(name, value, found):
    assert list(secrets_in(name, value, by_shape=True)) == found


def test_ordinary_headers_and_parameters_are_no_secrets():
    assert not [*header_secrets("Accept-Language", "de-DE,de"), *header_secrets("X-Preview", "enabled")]
    assert not list(secret_parameters("https://a.example/?author=ada-lovelace-1815&key=shipping&passage=12"))


def test_addresses_are_stored_without_their_secrets_and_loaded_with_them(monkeypatch):
    real = [f"https://a.example/p?token=secret-{n}" for n in (1, 2)]
    listed = [Page(url=url, address=url, identity=url, site="a.example", listed_in="list") for url in real]
    secrets = Secrets()
    settings, pages = secrets.withhold_addresses(ScanSettings(), listed)
    assert [one.url.partition("?")[2] for one in pages] == ["token=REDACTED", "token=REDACTED-2"]
    assert "secret-" not in settings.model_dump_json()
    assert [secrets.address_to_load(settings, one.address) for one in pages] == real
    crawled = "https://a.example/q;jsessionid=REDACTED?sid=REDACTED&n=1&token=REDACTED"
    assert secrets.address_to_load(settings, crawled) == "https://a.example/q?n=1&token=secret-2"
    assert secrets.address_to_load(settings, "https://b.example/?token=REDACTED") == "https://b.example/"
    with pytest.raises(UsageError, match="RAMMENDO_SECRET_1"):
        Secrets().address_to_load(settings, pages[0].address)
    monkeypatch.setenv("RAMMENDO_SECRET_1", real[0])
    assert Secrets().address_to_load(settings, pages[0].address) == real[0]


@pytest.mark.parametrize(
    ("change", "written"),
    [
        (("<a", '<a aria-label="Leave"'), '<a id="out" href="/out?csrf=a1b2c3d4" aria-label="Leave"></a>'),
        (("/out?", "/leave?"), None),
    ],
)
def test_a_patch_finds_an_element_with_a_secret_and_never_writes_over_the_secret(change, written):
    link = '<a id="out" href="/out?csrf=a1b2c3d4"></a>'
    result = patched({"index.html": page(link)}, page(link.replace("a1b2c3d4", "REDACTED")), Fix("a", change))
    assert result.files == ({"index.html": page(written)} if written else {})
    details = [refusal.detail for refusal in result.refusals]
    assert details == ([] if written else ["it would write REDACTED in place of a secret"])


@pytest.mark.parametrize("lead", [b"", b"a", b"a:"])
def test_a_secret_is_found_in_the_spellings_that_pages_give_it(lead):
    secret = "r'yé/Loaf+4711?"
    data = secret.encode()
    spelled = [
        "r&#039;yé/Loaf+4711?",
        "r'y%c3%a9%2fLoaf%2b4711%3f",
        "r'y\\u00e9\\/Loaf+4711?",
        data.hex(),
        base64.b64encode(lead + data + b"!").decode(),
        base64.urlsafe_b64encode(lead + data).decode(),
    ]
    redactor = Redactor([secret])
    assert [text for text in spelled if "REDACTED" not in redactor.redact(text)] == []
    assert redactor.redact("r'yé/Loaf") == "r'yé/Loaf"
