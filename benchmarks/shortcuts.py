"""Checks that the judge's short cuts change no verdict, and that findings reproduce in their frozen pages.

Usage: python benchmarks/shortcuts.py FOLDER... [--edits N] [--seed N]
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from edits import mutated, plausible
from harness import judge, print_table, scan

from rammendo.api import open_run
from rammendo.ask.controls import CONTROLS
from rammendo.model.reply import Replacement, read_reply


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--edits", type=int, default=400, help="How many edits to judge both ways.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        scan(options.folders, scratch / "scan")
        findings = list(open_run(scratch / "scan").findings())

        took = judge(scratch / "scan", [(f, plausible(f)) for f in findings], scratch / "all", "--lanes", 2).seconds
        trials = Counter(verdict.trial for verdict in open_run(scratch / "all").verdicts() if verdict.trial)
        lost = trials["not_reproduced"] + trials["harness_error"]
        print(
            f"{trials.total() - lost} of {trials.total()} findings reproduced; "
            f"{2 * took / trials.total():.2f} s a trial and lane.\n"
        )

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
    differing = [(quick, whole) for quick, whole in zip(*runs.values(), strict=True) if quick != whole]
    outcomes = Counter(verdict.trial or verdict.classification for verdict in runs["thorough"])
    print_table(("Outcome under --thorough", "Edits"), *outcomes.most_common())
    for quick, whole in differing:
        print(f"{quick.finding_id}: {quick.trial} ({quick.reason}), but thoroughly {whole.trial} ({whole.reason})")
    print(f"{len(edits) - len(differing)} of {len(edits)} verdicts are the same, reasons included.")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
