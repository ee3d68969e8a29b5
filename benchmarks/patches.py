"""How many fixes `patch` places, and whether a new scan agrees.

    python -m benchmarks.patches [--kinds jinja,react] [--include-unreviewed] [FOLDER...]

Each FOLDER is a static site. Each kind is the shop in tests/sources, built by its own tools. A copy of each is
verified with the built-in rules, patched with `git apply`, built again and scanned again. Nothing here reads what
rammendo knows of the source: the two scans are compared by each element's rank in its page.
"""

import argparse
import base64
import json
import shutil
import subprocess
import tempfile
from dataclasses import astuple, dataclass, fields
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from rammendo.model.records import Finding, Page
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from tests.support import builds
from tests.support.commands import COMMAND, rammendo, scan
from tests.support.sites import Site

# A page, a frame, and a node of the frozen frame.
Place = tuple[str, int, int]


@dataclass
class Row:
    source: str
    given: int
    placed: int
    gone: int
    new: int
    # Elements whose tag or attributes changed, although they are in no finding that had a placed fix or its twin.
    misplaced: int
    second_patch_bytes: int
    left_out: str


def elements_of(run: StoredRun) -> dict[tuple[str, int], dict[int, list[Any]]]:
    frames = {}
    for page in run.read(Page):
        for frame in FrozenPage.load(run.blobs, page.frozen).frames if page.frozen else ():
            nodes = json.loads(run.blobs.get(frame.tree))["nodes"]
            frames[page.url, frame.index] = {n: node for n, node in enumerate(nodes) if not node[1].startswith("#")}
    return frames


def compare(before: StoredRun, after: StoredRun, placed: set[str]) -> tuple[int, int, int]:
    """The placed fixes whose finding is gone, the new findings, and the misplaced edits."""
    findings = list(before.read(Finding))
    fixed = [finding for finding in findings if finding.id in placed]
    causes = {(finding.rule, finding.html) for finding in fixed}
    meant = {(f.url, f.frame, f.node) for f in findings if (f.rule, f.html) in causes}
    was: dict[Place, int] = {}
    misplaced, patched = 0, elements_of(after)
    for frame, olds in elements_of(before).items():
        news = patched[frame]
        written = [[repr(node[1:3]) for node in side.values()] for side in (olds, news)]
        old_numbers, new_numbers = list(olds), list(news)
        steps = [("replace", 0, len(olds), 0, len(news))]
        if len(olds) != len(news):
            steps = list(SequenceMatcher(None, written[0], written[1], autojunk=False).get_opcodes())
        for _, i1, i2, j1, j2 in steps:
            for i, j in zip(range(i1, i2), range(j1, j2), strict=False):
                number = was[*frame, new_numbers[j]] = old_numbers[i]
                while written[0][i] != written[1][j] and (*frame, number) not in meant and number in olds:
                    number = olds[number][0]
                misplaced += number not in olds
    now = [(f.rule, f.url, f.frame, was.get((f.url, f.frame, f.node))) for f in after.read(Finding)]
    known = {(f.rule, f.url, f.frame, f.node) for f in findings}
    gone = sum((f.rule, f.url, f.frame, f.node) not in now for f in fixed)
    return gone, sum(failure not in known for failure in now), misplaced


def measure(source: Path, kind: str | None, work: Path, *options: str) -> Row:
    root = Path(shutil.copytree(source, work / "source" / source.name, copy_function=shutil.copyfile))
    for folder in (root, *filter(Path.is_dir, root.rglob("*"))):
        folder.chmod(0o755)
    command = [*COMMAND, "patch", str(work / "before"), "--root", str(root), *options]
    with Site() as site:
        pages = builds.serve(site, kind, root) if kind else [root]
        rammendo("verify", *pages, "--model", "rules", "--local-only", "--pictures", 0, "--out", work / "before")
        account = json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)
        if diff := base64.b64decode(account["diffBase64"]) if account["diff"] is None else account["diff"].encode():
            subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff, cwd=root, check=True)
        scan(work / "after", *(builds.serve(site, kind, root) if kind else [root]))
    again = subprocess.run(command, capture_output=True, check=True).stdout
    placed = {fix["findingId"] for fix in account["fixes"] if fix["status"] == "placed"}
    reasons = ", ".join(f"{count} {reason}" for reason, count in account["byReason"].items())
    found = compare(StoredRun(work / "before"), StoredRun(work / "after"), placed)
    return Row(kind or source.name, account["given"], len(placed), *found, len(again), reasons)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--kinds", default=",".join(builds.KINDS))
    parser.add_argument("--include-unreviewed", action="store_true")
    arguments = parser.parse_args()
    kinds = [(builds.SOURCES / kind, kind) for kind in filter(None, arguments.kinds.split(","))]
    print("|", " | ".join(field.name.replace("_", " ") for field in fields(Row)), "|")
    print("|---" * len(fields(Row)) + "|")
    for source, kind in [*((folder.resolve(), None) for folder in arguments.folders), *kinds]:
        if kind and (tool := builds.missing_tool(kind)):
            print(f"| {kind} | not measured: it needs {tool} |")
            continue
        with tempfile.TemporaryDirectory() as work:
            row = measure(source, kind, Path(work), *["--include-unreviewed"] * arguments.include_unreviewed)
        print("|", " | ".join(map(str, astuple(row))), "|", flush=True)


if __name__ == "__main__":
    main()
