"""Shards and a cluster give the records of a single run, with the real judge."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from rammendo.workers.cluster_worker import Toolchain
from tests.support.commands import (
    environment,
    lines_in,
    rammendo,
    records,
    refusal,
    results,
    start,
    summary,
    wait_until,
)
from tests.support.service import Service
from tests.support.sites import Response, Site, page

SHARED = '<nav><a href="/" tabindex="1">Home</a></nav>'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("machines")
    with Site() as site, Service() as service:
        urls = [site.add(f"/{n}", page(f'{SHARED}<p><a href="/{n}" tabindex="2">Shelf {n}</a></p>')) for n in range(5)]
        arguments = [
            "verify",
            *urls,
            f"{site.own}/gone",
            "--local-only",
            "--base-url",
            service.url,
            "--occurrences",
            3,
            "--pictures",
            2,
        ]
        rammendo(*arguments, "--out", folder / "single", status=3)
        yield arguments, service, folder / "single"


@pytest.fixture(scope="module")
def shards(shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    for index in (1, 2, 3):
        rammendo(*shop[0], "--shard", f"{index}/3", "--out", folder / str(index), status=None)
    return folder


@pytest.mark.slow
def test_merged_shards_equal_a_single_run_without_another_call(shop, shards, tmp_path):
    _, service, single = shop
    asked = len(service.payloads)
    assert sorted(lines_in(shards / name, "pages") for name in "123") == [2, 2, 2]
    done = rammendo("merge", shards, "--out", tmp_path / "merged", status=3)
    assert (results(tmp_path / "merged"), len(service.payloads)) == (results(single), asked)
    assert summary(tmp_path / "merged")["funnel"] == summary(single)["funnel"]
    assert summary(tmp_path / "merged")["spend"]["calls"] == 8 and "set aside in a merge (2)" in done.stderr
    rammendo("audit", tmp_path / "merged")


@pytest.mark.slow
def test_causes_are_fixed_alike_alone_in_shards_and_on_a_cluster(tmp_path):
    with Site() as one, Site() as other:
        urls = []
        for site in (one, other):
            site.add("/site.css", Response(".hint { color: #999 }", headers={"Content-Type": "text/css"}))
            body = '<link rel="stylesheet" href="/site.css">' + '<p class="hint">Rye</p>' * 4
            urls += [site.add(f"/{n}", page(body)) for n in range(2)]
        arguments = ["verify", *urls, "--local-only", "--scope", "cause", "--model", "rules", "--pictures", 0]
        rammendo(*arguments, "--out", tmp_path / "single")
        for index in "12":
            rammendo(*arguments, "--shard", f"{index}/2", "--out", tmp_path / "shards" / index)
        with cluster(tmp_path, {}) as (address, _):
            rammendo(*arguments, "--cluster", address, "--out", tmp_path / "cluster")
    assert [summary(tmp_path / "shards" / index)["funnel"]["verified"] for index in "12"] == [8, 8]
    rammendo("merge", tmp_path / "shards", "--out", tmp_path / "merged")
    assert results(tmp_path / "merged") == results(tmp_path / "single") == results(tmp_path / "cluster")
    rammendo("audit", tmp_path / "merged")


@contextmanager
def dask(*args, cwd, **env):
    command = [
        sys.executable,
        "-m",
        "dask",
        *map(str, args),
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    with subprocess.Popen(
        command, cwd=cwd, env=environment(**env), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def cluster(folder, *environments):
    from distributed import Client

    with ExitStack() as stack:
        file = folder / "scheduler.json"
        stack.enter_context(dask("scheduler", "--port", 0, "--scheduler-file", file, cwd=folder))
        wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        workers = [
            stack.enter_context(dask("worker", address, "--nthreads", 1, "--no-nanny", cwd=folder, **env))
            for env in environments
        ]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(len(workers), timeout=120)
        yield address, workers


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_loses_nothing_and_counts_nothing_twice(shop, tmp_path):
    arguments, _, single = shop
    run = tmp_path / "run"
    with cluster(tmp_path, {}, {}) as (address, workers):
        process = start(*arguments, "--cluster", address, "--out", run)
        wait_until(lambda: lines_in(run, "findings") >= 2, process)
        os.kill(workers[0].pid, signal.SIGKILL)
        errors = process.communicate()[1]
    assert (process.returncode, "Traceback" in errors) == (3, False), errors
    assert results(run) == results(single)
    assert len(records(run, "calls")) == len(records(single, "calls"))
    rammendo("audit", run)


@pytest.mark.slow
def test_a_worker_with_another_axe_is_refused_before_anything_is_run(shop, tmp_path):
    package = tmp_path / "packages/axe_playwright_python"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "axe.min.js").write_text("// another version")
    with cluster(tmp_path, {"PYTHONPATH": str(package.parent)}) as (address, _):
        assert "is refused: its axe is" in refusal(*shop[0], "--cluster", address, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_worker_with_another_browser_is_refused():
    assert Toolchain.here("156.0.1").difference(Toolchain.here("156.0.1", lost_sandbox=True)) is None
    assert "its browser is 150.0.1" in Toolchain.here("150.0.1").difference(Toolchain.here("156.0.1"))
