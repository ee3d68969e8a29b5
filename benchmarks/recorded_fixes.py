"""Judges the AccessGuru study's recorded answers, and sets our verdicts beside its checker's.

Usage: python benchmarks/recorded_fixes.py FILE [--disagreements]
FILE is JSON Lines of id, model, rule, before, after and scoredFixed.
"""

import argparse
import json
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from harness import judge, print_table, scan

from rammendo.api import open_run
from rammendo.model import markup
from rammendo.model.records import Finding, Surroundings
from rammendo.model.values import PASSING

PAGE = (
    '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Page</title>{}</head>'
    "<body><main><h1>Page</h1>{}</main></body></html>"
)


def page_with(element: str) -> str:
    if re.match(r"\s*<html", element, re.IGNORECASE):
        return f"<!doctype html>{element}"
    return PAGE.format(element, "") if re.match(r"\s*<meta", element) else PAGE.format("", element)


def extracted(after: str, finding: Finding) -> str:
    """The answers were not asked for in our format, so they get the benefit of the doubt.

    The first fenced block is taken, or else the text from the first tag to the last. Of a whole document, its body is.
    """
    fenced = re.search(r"```\w*\s*\n?(.*?)```", after, re.DOTALL)
    html = fenced[1] if fenced else after[after.find("<") : after.rfind(">") + 1] or after
    if finding.traits.tag not in ("html", "meta") and (body := re.search(r"(?is)<body[^>]*>(.*?)(</body>|$)", html)):
        html = body[1]
    return html.strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--disagreements", action="store_true", help="Print each case that the two judge differently.")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.file.read_bytes().splitlines()]
    elements = list(dict.fromkeys((case["before"], case["rule"]) for case in cases))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "pages").mkdir()
        for index, (before, _) in enumerate(elements):
            (scratch / f"pages/{index}.html").write_text(page_with(before), encoding="utf-8")
        scan([scratch / "pages"], scratch / "scan")
        found = {}
        for finding in open_run(scratch / "scan").findings():
            before, rule = key = elements[int(Path(finding.url).stem)]
            whole = markup.difference(finding.html, before, Surroundings()) is None or finding.traits.tag == "html"
            if finding.rule == rule and whole:
                found[key] = finding
        usable = [(case, found[key]) for case in cases if (key := (case["before"], case["rule"])) in found]
        judge(
            scratch / "scan",
            [(finding, extracted(case["after"], finding)) for case, finding in usable],
            scratch / "run",
        )
        verdicts = {verdict.key(): verdict for verdict in open_run(scratch / "run").verdicts()}

    epochs, table = Counter[str](), defaultdict(Counter)
    for case, finding in usable:
        epochs[finding.id] += 1
        verdict = verdicts[finding.id, epochs[finding.id]]
        table[verdict.trial or verdict.classification][case["scoredFixed"]] += 1
        if options.disagreements and (verdict.trial in PASSING) != case["scoredFixed"]:
            shown = " ".join(extracted(case["after"], finding).split())[:300]
            print(
                f"{case['id']} {case['rule']} scoredFixed={case['scoredFixed']}\n  {shown}\n"
                f"  {verdict.trial}: {verdict.reason}"
            )
    rows = [
        (f"`{outcome}`", scored[True], scored[False])
        for outcome, scored in sorted(table.items(), key=lambda row: -row[1].total())
    ]
    print_table(("Our verdict", "Scored fixed", "Scored not fixed"), *rows)
    print(f"{len(usable)} of {len(cases)} answers were judged, for {len(found)} of {len(elements)} elements.")


if __name__ == "__main__":
    main()
