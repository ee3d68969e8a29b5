"""Runs rammendo as a user does, and reads what it wrote."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from filelock import FileLock

from tests.support.launcher import Launched

ROOT = Path(__file__).parent.parent.parent
COMMAND = [sys.executable, "-m", "rammendo"]


def environment(**extra):
    """Without any key or server of the developer's own."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("ANTHROPIC_", "OPENAI_"))} | extra


def start(*args, cwd=None, env=None, judge=True):
    """With `judge=False`, the judge is the stand-in of no_judge.py."""
    return Launched(list(map(str, args)), cwd, environment(**env or {}), judge)


def rammendo(*args, status=0, cwd=None, stdin=None, env=None, judge=True, fresh=False):
    """`fresh` starts a new Python, for a test of what is settled at its start, such as the order of a set."""
    if fresh:
        where = {"cwd": cwd, "env": environment(**env or {}), "input": stdin or ""}
        done = subprocess.run([*COMMAND, *map(str, args)], capture_output=True, text=True, timeout=600, **where)
    else:
        process = start(*args, cwd=cwd, env=env, judge=judge)
        printed = process.communicate(stdin or "")
        done = subprocess.CompletedProcess(args, process.returncode, *printed)
    assert "Traceback" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def refusal(*args, **keywords):
    """The one line with which a command refuses its input."""
    [line] = rammendo(*args, status=2, **keywords).stderr.splitlines()
    return line


def scan(out, *args, **keywords):
    rammendo("scan", *args, "--dry-run", "--local-only", "--out", out, **keywords)
    return out


def records(run, name):
    return [json.loads(line) for line in (run / f"{name}.jsonl").read_bytes().splitlines()]


def stored_bytes(run):
    files = (path for path in run.rglob("*") if path.is_file())
    return b"".join(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files)


def summary(run):
    return json.loads((run / "summary.json").read_bytes())


def fix_reply(before, after):
    return f"BEFORE:\n```html\n{before}\n```\nAFTER:\n```html\n{after}\n```\nEXPLANATION: Fixed."


def judge(out, run, replies, *args):
    """Judges (finding, text) pairs into a new run, and returns their verdicts in the same order."""
    file, keys = out.with_name(f"{out.name}-replies.jsonl"), []
    for finding, _ in replies:
        keys.append((finding["id"], 1 + sum(known == finding["id"] for known, _ in keys)))
    file.write_text("".join(json.dumps({"findingId": finding["id"], "text": text}) + "\n" for finding, text in replies))
    assert rammendo("verify", run, "--replies", file, "--pictures", 0, "--out", out, *args, status=None).returncode in (
        0,
        3,
    )
    verdicts = {(verdict["findingId"], verdict["epoch"]): verdict for verdict in records(out, "verdicts")}
    return [verdicts[key] for key in keys]


def wait_until(condition, process=None, every=0.005):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "the awaited state never came"
        assert process is None or process.poll() is None or condition(), process.communicate()
        time.sleep(every)


def made_once(tmp_path_factory, name, make):
    """A folder that `make(folder)` fills once for the whole session, however many processes run the tests."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(f"{folder}.lock"):
        if not (folder / ".made").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / ".made").touch()
    return folder


def lines_in(run, name):
    path = run / f"{name}.jsonl"
    return path.read_bytes().count(b"\n") if path.exists() else 0


RESULTS = ("pages", "findings", "undecided", "requests", "replies", "verdicts", "retried", "controls")


def results(run):
    """The files that must not depend on how a run was carried out."""
    return {name: (run / f"{name}.jsonl").read_text().splitlines() for name in RESULTS}
