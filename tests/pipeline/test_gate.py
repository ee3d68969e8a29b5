"""`rammendo gate`, in real repositories."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

from rammendo.pipeline.gate.packages import lend_packages
from rammendo.pipeline.gate.repository import Repository
from tests.support.commands import rammendo, records, refusal, start, wait_until
from tests.support.plans import write_files
from tests.support.sites import page

FORM = '<form><label>Name <input name="who"></label><button>Order</button></form>'
SHOP = {
    ".gitignore": "public\nnode_modules\n",
    "src/index.html": page(f'<p class="hint">Open on Sundays</p>{FORM}', '<link rel="stylesheet" href="site.css">'),
    "src/about.html": page("<p>Since 1921</p>"),
    "src/site.css": ".hint { color: #aaa }",
}
BUILD = 'echo built >> "$LOG" && mkdir -p public && cp src/* public'
GATE = ("gate", "public", "--base", "main", "--local-only", "--lanes", 1)


def git(folder, *arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.test", "-c", "protocol.file.allow=always"]
    return subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True, check=True).stdout.strip()


def commit(folder, files):
    write_files(folder, files)
    if not (folder / ".git").exists():
        git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--message=Work")
    return folder


def state_of(folder):
    """All of a checkout that is the user's."""
    files = (path for path in folder.rglob("*") if path.is_file())
    own = {path: path.read_bytes() for path in files if {"runs", "rammendo"}.isdisjoint(path.relative_to(folder).parts)}
    return own, git(folder, "--no-optional-locks", "status", "--porcelain")


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "tmp").mkdir()
    return commit(tmp_path / "shop", SHOP)


def where(shop):
    return {"cwd": shop, "env": {"TMPDIR": str(shop.with_name("tmp")), "LOG": str(shop.with_name("log"))}}


def test_it_passes_a_fix_fails_harm_and_builds_the_base_once(shop):
    git(shop, "branch", "topic")
    commit(shop, {"src/about.html": page("<p>Later work on main</p>")})
    git(shop, "switch", "topic")
    write_files(shop, {"src/site.css": ".hint { color: #555 }", "public/stale.html": page('<img src="a.png">')})
    before = state_of(shop)
    result = json.loads(rammendo(*GATE, "--build", BUILD, "--json", **where(shop)).stdout)
    assert state_of(shop) == before and not any(shop.with_name("tmp").iterdir())
    assert {one["url"]: one["trial"] for one in result["judged"]["pages"]} == {
        "public/about.html": None,
        "public/index.html": "verified",
    }
    [folder] = (shop / "runs").iterdir()
    assert [one["reused"] for one in records(folder / "head", "pages")] == [True, False]
    rammendo("audit", folder / "head")
    assert "1 really fixed" in (folder / "comment.md").read_text()

    write_files(shop, {"src/index.html": SHOP["src/index.html"].replace("<form", "<form hidden")})
    assert "no longer shown" in rammendo(*GATE, "--build", BUILD, status=1, **where(shop)).stdout
    assert shop.with_name("log").read_text().count("built") == 3


def test_a_failed_build_shows_the_end_of_its_output_and_leaves_nothing(shop):
    errors = rammendo(*GATE, "--build", "seq 100 && exit 7", status=2, **where(shop)).stderr
    assert (
        "In the working tree, --build exited with 7" in errors
        and errors.endswith("99\n100\n")
        and "\n50\n" not in errors
    )
    assert not (shop / "runs").exists() and not any(shop.with_name("tmp").iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_build_and_leaves_nothing(shop, number):
    before, log = state_of(shop), shop.with_name("log")
    process = start(*GATE, "--build", 'sleep 600 & echo $! > "$LOG"; wait', **where(shop))
    wait_until(lambda: log.exists() and log.read_text().strip(), process)
    process.send_signal(number)
    process.communicate()
    assert process.returncode == 130
    sleeper = Path("/proc", log.read_text().strip(), "cmdline")
    wait_until(lambda: not (sleeper.exists() and sleeper.read_bytes()))
    assert state_of(shop) == before and not (shop / "runs").exists() and not any(shop.with_name("tmp").iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("public --base trunk", "--base trunk names no commit"),
        ("public --base main", "if a build makes it, give --build"),
        ("http://127.0.0.1:9/ --base main", "takes folders and files"),
        (".. --base main", "outside the repository"),
    ],
)
def test_bad_input_gets_one_line(shop, arguments, cause):
    assert cause in refusal("gate", *arguments.split(), "--local-only", cwd=shop)
    assert not (shop / "runs").exists()


def test_a_revision_is_laid_out_with_its_submodules_and_history_and_only_with_its_own_packages(shop, tmp_path):
    theme = commit(tmp_path / "theme", {"theme.css": "old"})
    git(shop, "submodule", "add", theme, "theme")
    commit(shop, {"package-lock.json": "1", ".gitattributes": "src/* export-ignore\n"})
    git(shop, "tag", "v1")
    write_files(shop, {"theme/theme.css": "new", "node_modules/kit/index.js": "", "node_modules/.cache/page": ""})
    repository, base, head = Repository.around(shop / "src"), tmp_path / "base", tmp_path / "head"
    repository.lay_out(repository.merge_base("main"), base)
    repository.copy_working_tree(head)
    assert [(tree / "theme/theme.css").read_text() for tree in (base, head)] == ["old", "new"]
    assert (base / "src/site.css").exists() and git(base, "describe", "--tags") == "v1"
    assert lend_packages(repository, head) == [] and [*(head / "node_modules").iterdir()] == [head / "node_modules/kit"]
    write_files(shop, {"package-lock.json": "2"})
    assert lend_packages(repository, base) == [Path("package-lock.json")] and not (base / "node_modules").exists()
