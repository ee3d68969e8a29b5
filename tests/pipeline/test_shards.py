"""Merged shards give the records of a single run. test_cluster.py shows the same with the real judge."""

import json
import shutil
import signal

import pytest

from tests.support.commands import lines_in, rammendo, refusal, results, start, summary, wait_until
from tests.support.service import Service
from tests.support.sites import Site, page

SHARED = '<nav><a href="/" tabindex="1">Home</a></nav>'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The service, a single run, and the folder of its two shards."""
    folder = tmp_path_factory.mktemp("shards")
    with Site() as site, Service() as service:
        urls = [site.add(f"/{n}", page(f'{SHARED}<p><a href="/{n}" tabindex="2">Shelf {n}</a></p>')) for n in range(4)]
        arguments = ["verify", *urls, "--local-only", "--base-url", service.url, "--occurrences", 2, "--lanes", 1]
        rammendo(*arguments, "--out", folder / "single", judge=False)
        for index in "12":
            rammendo(*arguments, "--shard", f"{index}/2", "--out", folder / "shards" / index, judge=False)
        service.payloads.clear()
        yield service, folder / "single", folder / "shards"


def test_merged_shards_equal_a_single_run_without_another_call(shop, tmp_path):
    service, single, shards = shop
    assert [lines_in(shards / name, "pages") for name in "12"] == [2, 2]
    done = rammendo("merge", shards, "--out", tmp_path / "merged", judge=False)
    assert (results(tmp_path / "merged"), service.payloads) == (results(single), [])
    assert summary(tmp_path / "merged")["funnel"] == summary(single)["funnel"]
    assert summary(tmp_path / "merged")["spend"]["calls"] == 6 and "set aside in a merge (1)" in done.stderr
    rammendo("audit", tmp_path / "merged")


@pytest.mark.parametrize("appears", ["run.json", "requests.jsonl", "replies.jsonl", "verdicts.jsonl"])
def test_a_killed_merge_is_finished_by_resume_and_nothing_is_paid_for_again(shop, tmp_path, appears):
    service, single, shards = shop
    run = tmp_path / "merged"
    process = start("merge", shards, "--out", run, judge=False)
    wait_until(lambda: (run / appears).exists() and (run / appears).stat().st_size, process, every=0)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    rammendo("resume", run, judge=False)
    assert (results(run), service.payloads) == (results(single), [])
    assert summary(run)["notes"]["superseded_replies"]["count"] == 1
    rammendo("audit", run)


def test_merge_refuses_what_is_not_all_the_shards_of_one_run(shop, tmp_path):
    _, single, shards = shop
    assert "Missing shards: 2/2" in refusal("merge", shards / "1")
    assert "twice" in refusal("merge", shards, shards / "1")
    assert "not a shard" in refusal("merge", single)
    other = shutil.copytree(shards / "2", tmp_path / "other")
    manifest = json.loads((other / "run.json").read_text())
    manifest["settings"]["scan"]["markupCap"] = 500
    (other / "run.json").write_text(json.dumps(manifest))
    assert "markupCap is 6000 in one and 500" in refusal("merge", shards / "1", other)


def test_a_shard_with_part_of_a_site_cannot_ask_about_its_causes(shop):
    assert "Merge the shards first" in refusal("verify", shop[2] / "1", "--scope", "cause", "--model", "rules")


def test_merge_refuses_a_shard_whose_records_are_gone(shop, tmp_path):
    emptied = shutil.copytree(shop[2] / "2", tmp_path / "emptied")
    for file in emptied.glob("*.jsonl"):
        file.write_text("")
    assert "changed or damaged" in refusal("merge", shop[2] / "1", emptied, "--out", tmp_path / "merged")
    assert not (tmp_path / "merged").exists()
