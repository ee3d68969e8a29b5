"""Checks which scanned pages replay faithfully, and what using each one costs.

Usage: python benchmarks/replays.py RUN [--walk]
With --walk it uses each page twice, and counts the actions whose effects differ between the two.
"""

import argparse
import asyncio
import time
from pathlib import Path

from harness import print_table

from rammendo.checks.running.running_page import RunningPage
from rammendo.model.records import Page
from rammendo.pipeline.from_run import replay_setup
from rammendo.store.run import StoredRun
from rammendo.upgrade.runs import open_run
from rammendo.workers.lane import Lane
from rammendo.workers.local import open_local_workers


async def measure(run: StoredRun, page: Page, lane: Lane, walks: bool) -> tuple[object, ...]:
    async with lane.own_replay(run.blobs, page.frozen or "", ()) as replay:
        replay.scanned = run.manifest.scan_time
        running, started = RunningPage.of(replay, 0), time.monotonic()
        if why := await running.why_unusable():
            return page.url, why.detail, "", "", "", ""
        if not walks:
            return page.url, "faithful", "", "", "", ""
        walk = await running.walk()
        seconds = f"{time.monotonic() - started:.1f}"
        effects = {action: effect for action, effect in walk.effects.items() if effect.facts}
        differing = [
            action
            for action, effect in effects.items()
            if (await running.effect_of(action, True)).facts != effect.facts
        ]
        return page.url, "faithful", len(walk.effects), len(effects), len(differing), seconds


async def measure_all(run: StoredRun, walks: bool) -> list[tuple[object, ...]]:
    async with open_local_workers(replay_setup(run), 1, None) as workers:
        return [await measure(run, page, workers.lanes[0], walks) for page in run.read(Page) if page.frozen]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--walk", action="store_true")
    options = parser.parse_args()
    rows = asyncio.run(measure_all(open_run(options.run), options.walk))
    print_table(("Page", "Replay", "Actions", "With an effect", "Otherwise the second time", "Seconds"), *rows)
    print(f"{sum(row[1] == 'faithful' for row in rows)} of {len(rows)} pages replay faithfully.")


if __name__ == "__main__":
    main()
