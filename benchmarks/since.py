"""Times a scan with --since against a full one, after one page of a site has changed.

Usage: python benchmarks/since.py SITE [--pages 40] [--rounds 3] [--checks all]
The folder's top-level pages are copied until there are that many. The folder itself is left as it is.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path


def scan(pages: Path, out: Path, *options: str) -> float:
    command = [sys.executable, "-m", "rammendo", "scan", str(pages), "--dry-run", "--local-only", "--out", str(out)]
    started = time.monotonic()
    subprocess.run([*command, "--timeout", "300", *options], check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--pages", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--checks", default="axe", help="`gate` and `fix` scan with `all`.")
    arguments = parser.parse_args()
    checks = ("--checks", arguments.checks)
    with tempfile.TemporaryDirectory() as name:
        scratch, originals = Path(name), sorted(arguments.site.glob("*.html"))
        site = shutil.copytree(arguments.site, scratch / "site", ignore=shutil.ignore_patterns("*.html", ".git"))
        for number, original in zip(range(arguments.pages), cycle(originals), strict=False):
            (site / f"{original.stem}-{number}.html").write_bytes(original.read_bytes() + f"<!-- {number} -->".encode())
        edited, times = site / f"{originals[0].stem}-0.html", []
        for number in range(arguments.rounds):
            full, quick = scratch / f"full-{number}", scratch / f"quick-{number}"
            seconds = scan(site, full, *checks)
            edited.write_bytes(edited.read_bytes().replace(b"</body>", b"<p>Closed on Mondays.</p></body>"))
            times.append((seconds, scan(site, quick, *checks, "--since", str(full))))
            reused = json.loads((quick / "summary.json").read_text())["pagesReused"]
            print(f"full {times[-1][0]:.1f} s, --since {times[-1][1]:.1f} s, {reused} pages reused")
        print(f"--since is {statistics.median(full / quick for full, quick in times):.1f} times as fast.")


if __name__ == "__main__":
    main()
