"""Checks that the judge's short cuts change no verdict, on seeded edits of a site's findings.

Usage: python benchmarks/shortcuts.py FOLDER [--sites FILE] [--edits N] [--seed N]
FOLDER and FILE are as for speed.py.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from edits import mutated, plausible
from harness import judge, print_table, scan, served, served_sites

from rammendo.api import open_run
from rammendo.ask.controls import CONTROLS
from rammendo.model.reply import Replacement, read_reply


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sites", type=Path, metavar="FILE")
    parser.add_argument("--edits", type=int, default=400, help="How many edits to judge both ways.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        with served_sites(options.folder, options.sites) if options.sites else served(options.folder) as urls:
            scan(urls, scratch / "scan")
        findings = list(open_run(scratch / "scan").findings())
        edits = []
        for finding in chance.choices(findings, k=options.edits):
            cheat = read_reply(chance.choice(list(CONTROLS.values()))(finding), finding.html)
            kind = chance.choices(["plausible", "mutated", "control"], [2, 7, 1])[0]
            after = cheat.after if kind == "control" and isinstance(cheat, Replacement) else plausible(finding)
            edits.append((finding, mutated(finding, chance) if kind == "mutated" else after))
        runs = {}
        for mode, flags in (("quick", []), ("thorough", ["--thorough"])):
            judge(scratch / "scan", edits, scratch / mode, *flags)
            runs[mode] = list(open_run(scratch / mode).verdicts())
    pairs = list(zip(*runs.values(), strict=True))
    differing = [(quick, whole) for quick, whole in pairs if quick.trial != whole.trial]
    outcomes = Counter(verdict.trial or verdict.classification for verdict in runs["thorough"])
    print_table(("Outcome under --thorough", "Edits"), *outcomes.most_common())
    for quick, whole in differing:
        print(f"{quick.finding_id}: {quick.trial} ({quick.reason}), but thoroughly {whole.trial} ({whole.reason})")
    # --thorough sees more states, so it can list more reasons, or meet another one first.
    alike = sum(quick.reason == whole.reason for quick, whole in pairs)
    print(f"{len(pairs) - len(differing)} of {len(pairs)} verdicts are the same, and {alike} have the same reason.")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
