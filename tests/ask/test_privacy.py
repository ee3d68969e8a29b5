"""A page behind a login goes to no model until the user says so."""

import pytest

from rammendo.mcp.session import ServerOptions, Session
from rammendo.util.errors import UsageError
from tests.support.commands import rammendo, refusal, scan, stored_bytes
from tests.support.service import Service
from tests.support.sites import page

LOGIN = ("--basic-auth", "maria:correct-horse")
TOKEN = "k3J9x0Qm2LpA7vTz4b"


def test_a_private_page_is_sent_only_with_the_users_leave(site, tmp_path, monkeypatch):
    url = site.add("/account", page(f'<a href="/out?token={TOKEN}" tabindex="1">Maria Rossi</a>'))
    here = {"cwd": tmp_path, "judge": False}
    with Service() as service:
        model = ("--base-url", service.url, "--pictures", 0)
        assert "--dry-run" in refusal("scan", url, *LOGIN, "--local-only", *model, **here)
        assert not site.requests and not (tmp_path / "runs").exists()
        run = scan(tmp_path / "runs/dry", url, *LOGIN)
        assert TOKEN.encode() not in stored_bytes(run)
        assert f"show {run} --requests" in refusal("verify", run, *model, **here)
        rammendo("verify", run, "--model", "rules", "--pictures", 0, **here)
        assert not service.payloads
        monkeypatch.chdir(tmp_path)
        with pytest.raises(UsageError, match="--send-private"):
            Session(ServerOptions()).open("dry")
        assert Session(ServerOptions(send_private=True)).open("dry")

        rammendo("verify", run, *model, "--send-private", "--out", "sent", **here)
        assert "personal data" in refusal("verify", "sent", *model, **here)
        (tmp_path / "rammendo.toml").write_text("send_private = true")
        rammendo("verify", run, *model, **here)
    assert ["Maria Rossi" in str(payload) for payload in service.payloads] == [True, True]
