"""Times `fix` and `diff --judge` against a dry run of the same site, and prices its requests in both scopes.

Usage: python benchmarks/fixing.py FOLDER
FOLDER is a static site with its sources. It is copied first.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from harness import RAMMENDO, print_table, scan, timed

from rammendo.api import open_run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        site = shutil.copytree(folder, scratch / folder.name)
        seconds = {"scan --dry-run": scan([site], scratch / "element").seconds}
        scan([site], scratch / "cause", "--scope", "cause")
        estimates = {scope: open_run(scratch / scope).summary().estimate for scope in ("element", "cause")}
        judge = [*RAMMENDO, "diff", scratch / "element", "--judge"]
        seconds["diff --judge, with nothing changed"] = timed([*judge, scratch / "cause"]).seconds
        options = ("--root", site, "--write", "--local-only", "--out", scratch / "fix")
        seconds["fix --model rules"] = timed(
            [*RAMMENDO, "fix", site, "--model", "rules", "--checks", "axe", *options]
        ).seconds
        scan([site], scratch / "fixed")
        seconds["diff --judge, of that patch"] = timed([*judge, scratch / "fixed"]).seconds
    rows = [(name, f"{took:.1f}", f"{took / seconds['scan --dry-run']:.1f}") for name, took in seconds.items()]
    print_table(("Command", "Seconds", "Times the dry run"), *rows)
    costs = [(scope, one.calls, f"${one.low:.2f} to ${one.high:.2f}") for scope, one in estimates.items() if one]
    print_table(("Scope", "Requests", "Estimate"), *costs)


if __name__ == "__main__":
    main()
