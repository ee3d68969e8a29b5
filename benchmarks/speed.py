"""Times rammendo and its peers in turn, on the same pages with the same browser and lanes.

Usage: python benchmarks/speed.py [FOLDER] [--sites FILE] [--lanes N] [--repeats N] [--latency MS]

FOLDER holds pages. With --sites it holds whole sites, with their styles and scripts, and FILE is TOML that names each
site's folder and pages: [shop] pages = ["index.html"]. Without a folder it generates 20 pages.
"""

import argparse
import json
import os
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from typing import Any

from edits import plausible
from harness import RAMMENDO, generate, judge, print_table, scan, served, served_sites, timed

from rammendo.api import open_run
from rammendo.browser.locate import find_browser
from rammendo.browser.session import QUIET_FLAGS, scan_flags

PEERS = Path(__file__).parent / "peers"
# The reloading peer takes seconds for each fix, so it gets a seeded sample of them.
RELOADED_FIXES = 40


class Lane:
    def __init__(self, urls: list[str], lanes: int, scratch: Path) -> None:
        self.urls, self.lanes, self.scratch = urls, lanes, scratch
        confined = [flag for flag in scan_flags(local_only=True) if flag.startswith(("--host-resolver", "--no-proxy"))]
        self.launch = {"executablePath": find_browser().path, "args": ["--no-sandbox", *QUIET_FLAGS, *confined]}

    def axe_playwright(self, jobs: list[dict[str, str]], floor: bool = False) -> tuple[float, list[dict[str, Any]]]:
        plan = self.scratch / "plan.json"
        plan.write_text(json.dumps({"jobs": jobs, "lanes": self.lanes, "floor": floor, **self.launch}))
        done = timed(["node", PEERS / "axe-playwright.js", plan])
        if len(results := json.loads(done.stdout)) != len(jobs):
            sys.exit("@axe-core/playwright did not finish every job.")
        return done.seconds, results

    def pa11y_ci(self) -> float:
        config = self.scratch / "pa11yci.json"
        defaults = {
            "runners": ["axe"],
            "concurrency": self.lanes,
            "timeout": 120_000,
            "viewport": {"width": 1280, "height": 720},
            # With its default, lanes close each other's context: most pages fail, and it looks fast.
            "useIncognitoBrowserContext": False,
            "chromeLaunchConfig": {**self.launch, "headless": "shell"},
        }
        config.write_text(json.dumps({"defaults": defaults, "urls": self.urls}))
        # Its JSON is cut short in a pipe, because it exits before the pipe has drained.
        report = self.scratch / "pa11y.json"
        done = timed(
            ["sh", "-c", '"$0" --json --config "$1" >"$2"', PEERS / "node_modules/.bin/pa11y-ci", config, report],
            (0, 2),
        )
        results = json.loads(report.read_text())["results"]
        if failed := [
            url for url in self.urls if url not in results or any("code" not in issue for issue in results[url])
        ]:
            sys.exit(f"pa11y-ci did not scan {len(failed)} pages, such as {failed[0]}.")
        return done.seconds

    def scanning(self, repeats: int) -> Path:
        times, jobs = defaultdict(list), [{"url": url} for url in self.urls]
        differing: dict[str, tuple[int, int]] = {}
        for repeat in range(repeats):
            out = self.scratch / f"scan-{repeat}"
            times["rammendo scan --dry-run"].append(scan(self.urls, out, "--lanes", self.lanes).seconds)
            times["pa11y-ci, axe runner"].append(self.pa11y_ci())
            seconds, results = self.axe_playwright(jobs)
            times["@axe-core/playwright"].append(seconds)
            counted = Counter(finding.url for finding in open_run(out).findings())
            # A page that draws after its load event can differ, since only rammendo waits for it.
            differing |= {
                r["url"]: (counted[r["url"]], r["findings"]) for r in results if counted[r["url"]] != r["findings"]
            }
            inside = sum(result["seconds"] for result in self.axe_playwright(jobs, floor=True)[1])
            times["The floor: inside stock axe alone, top frames"].append(inside / self.lanes)
        ours = median(times["rammendo scan --dry-run"])
        rows = [
            (name, f"{median(s):.1f}", f"{min(s):.1f} to {max(s):.1f}", f"{median(s) / ours:.2f}")
            for name, s in times.items()
        ]
        print_table((f"Scanning {len(self.urls)} pages", "Median, s", "Range, s", "Times rammendo's"), *rows)
        print(f"rammendo and @axe-core/playwright count the same findings on {len(self.urls) - len(differing)} pages.")
        for url, (found, by_peer) in differing.items():
            print(f"On {url} they count {found} and {by_peer}.")
        return out

    def judging(self, run: Path, repeats: int, most: int | None) -> None:
        # The peer can only reach an element of the top document that it was sent whole.
        reachable = [f for f in open_run(run).findings() if not f.in_iframe and isinstance(f.target[0], str)]
        fixes = [(f, plausible(f)) for f in reachable if f.traits.tag != "html" and f.html_length == len(f.html)]
        fixes = random.Random(0).sample(fixes, min(most, len(fixes))) if most else fixes
        sample = random.Random(0).sample(fixes, min(RELOADED_FIXES, len(fixes)))
        jobs = [{"url": finding.url, "selector": str(finding.target[0]), "after": after} for finding, after in sample]
        times = defaultdict(list)
        for repeat in range(repeats):
            out = self.scratch / f"judged-{repeat}"
            times[f"rammendo, {len(fixes)}"].append(judge(run, fixes, out, "--lanes", self.lanes).seconds / len(fixes))
            funnel = open_run(out).summary().funnel
            if funnel.fault["ours"] or sum(funnel.trial.values()) < 0.95 * len(fixes):
                sys.exit(f"rammendo did not try every fix: {funnel.trial}")
            times[f"Load and run stock axe for each, a sample of {len(jobs)}"].append(
                self.axe_playwright(jobs)[0] / len(jobs)
            )
            times["rammendo, in cause scope"].append(self._by_cause(run, self.scratch / f"causes-{repeat}"))
        peer = median(list(times.values())[1])
        rows = [(name, f"{median(s) * self.lanes:.2f}", f"{peer / median(s):.1f}") for name, s in times.items()]
        print_table(("Judging fixes", "Seconds a finding and lane", "Times as fast"), *rows)
        print(f"The trials ended: {', '.join(f'{n} {trial}' for trial, n in funnel.trial.items() if n)}.\n")

    def _by_cause(self, run: Path, out: Path) -> float:
        """Seconds for each finding that was tried. They include the time that the rules take to write their fixes."""
        options = ("--scope", "cause", "--model", "rules", "--pictures", 0, "--lanes", self.lanes, "--out", out)
        seconds = timed([*RAMMENDO, "verify", run, *options]).seconds
        return seconds / sum(open_run(out).summary().funnel.trial.values())

    def starting(self) -> None:
        small = self.scratch / "demo"
        timed([*RAMMENDO, "demo", "--out", small])
        commands = {"--help": ["--help"], "show, on the example site's run": ["show", small]}
        rows = [
            (name, f"{median(timed([*RAMMENDO, *args]).seconds for _ in range(9)):.2f}")
            for name, args in commands.items()
        ]
        print_table(("Starting", "Median, s"), *rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--sites", type=Path, metavar="FILE")
    parser.add_argument("--lanes", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--judging-repeats", type=int, default=1, help="Each is a mean over many fixes already.")
    parser.add_argument("--fixes", type=int, metavar="N", help="Judge a seeded sample of the fixes, and not all.")
    parser.add_argument("--latency", type=int, default=0, metavar="MS", help="Added to each response.")
    parser.add_argument("--only", choices=["scanning"], help="Leave out judging and starting.")
    options = parser.parse_args()
    if options.sites and not options.folder:
        parser.error("--sites needs the folder that holds the sites")
    if not (PEERS / "node_modules").is_dir():
        timed(["npm", "ci", "--prefix", PEERS], env={**os.environ, "PUPPETEER_SKIP_DOWNLOAD": "1"})
    with (
        tempfile.TemporaryDirectory() as scratch,
        served_sites(options.folder, options.sites, options.latency / 1000)
        if options.sites
        else served(options.folder or generate(Path(scratch, "pages"), 20, 60), latency=options.latency / 1000) as urls,
    ):
        lane = Lane(urls, options.lanes, Path(scratch))
        run = lane.scanning(options.repeats)
        if not options.only:
            lane.judging(run, options.judging_repeats, options.fixes)
            lane.starting()


if __name__ == "__main__":
    main()
