"""Makes the generated blocks of README.md and docs/ again. It compares them, or with --write replaces them.

The demo's figures need a whole run, so only --demo makes them again. The tests, which have that run, compare them.
"""

import difflib
import inspect
import re
import sys
import tempfile
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path

from rammendo import api
from rammendo.ask.prompt import CAUSE_VARIABLES, VARIABLES
from rammendo.audit.verifier import CHECKS
from rammendo.browser import limits
from rammendo.checks.rules import RULES
from rammendo.cli import SUMMARIES
from rammendo.judge import chain
from rammendo.judge.remedies import REMEDIES
from rammendo.model.values import Classification, Trial
from rammendo.plan.options import Options, spelled
from rammendo.report.cautions import NOTE_TITLES
from rammendo.report.wording import OUTCOMES
from rammendo.scan.discovery import SITEMAPS
from rammendo.scan.folders import EXAMPLE
from rammendo.util.text_files import LARGEST_FILE

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
NOT_COMPARED = (
    "Not compared: timings and memory, which depend on the machine, and counts from other people's pages and answers, "
    "which the project does not hold. Each of those stands beside the benchmark that makes it again."
)


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heading, *([str(cell).replace("|", "\\|") for cell in row] for row in rows)]
    first, *rest = (f"| {' | '.join(line)} |\n" for line in lines)
    return first + "|---" * len(heading) + "|\n" + "".join(rest)


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def commands() -> str:
    return table(("Command", "Does"), ((f"`{name}`", summary) for name, summary in SUMMARIES.items()))


def options() -> str:
    groups = defaultdict(list)
    for option in fields(Options):
        about = option.metadata
        groups[about["group"]].append((f"`{spelled(option.name)} {about['metavar']}".strip() + "`", about["help"]))
    return "\n".join(f"### {group}\n\n{table(('Option', 'Meaning'), rows)}" for group, rows in groups.items())


def classifications() -> str:
    meanings = {value.value: OUTCOMES[value][1] for value, _ in chain.CHAIN} | {
        Classification.SOURCE_TRUNCATED: "What was sent was not the whole element.",
        Classification.VALID_APPLICABLE: "None of these. The patch fits, which does not say that it fixes anything.",
    }
    return table(("`classification`", "Holds when"), ((f"`{value}`", text) for value, text in meanings.items()))


def trials() -> str:
    values = [*(value for value, _ in chain.TRIAL), Trial.HARNESS_ERROR]
    return table(("`trial`", "Holds when"), ((f"`{value}`", OUTCOMES[value][1]) for value in values))


def remedies() -> str:
    sections = []
    for name, remedy in REMEDIES.items():
        rules = code(rule.id for rule in RULES.values() if rule.remedy == name)
        sections.append(f"### {remedy.title}\n\n{rules}\n\n{inspect.getdoc(remedy)}\n")
    return "\n".join(sections)


def repairs() -> str:
    repaired = sorted(rule.id for rule in RULES.values() if rule.repair)
    return f"It has repairs for {len(repaired)} rules: {code(repaired)}.\n"


def test_cases() -> str:
    good = ("verified", "needs_review", "accepted")
    counts, rules = Counter[bool](), set()
    for file in ROOT.glob("tests/cases/remedies/*.toml"):
        for page in tomllib.loads(file.read_text(encoding="utf-8"))["page"]:
            rules.add(page["rule"])
            for expected in page.keys() & {*Trial, "accepted", "doubtful", "rejected"}:
                counts[expected in good] += len(page[expected])
    return f"The tests hold {counts[False]} fixes to hold back and {counts[True]} to pass, for {len(rules)} rules.\n"


def demo() -> str:
    with tempfile.TemporaryDirectory() as scratch:
        chosen = Options(model=["rules"], local_only=True, pictures=0, out=Path(scratch, "run"))
        return demo_figures(api.verify(EXAMPLE / "bakery", chosen).summary())


def demo_figures(summary: api.Summary) -> str:
    funnel = summary.funnel
    return (
        f"On the example site that gives {funnel.findings} findings on {summary.pages_listed} pages. "
        f"{funnel.third_party} are a vendor's; of the other {funnel.own}, {funnel.verified} fixes are verified,\n"
        f"{funnel.needs_review} need review and {funnel.declined} are declined.\n"
    )


def size_limits() -> str:
    rows = [
        ("A page's HTML", limits.mb(limits.DOCUMENT_BYTES), "The page is `failed`."),
        ("Elements in a document", f"{limits.ELEMENTS:,}", "The page is `failed`, or the frame `skipped`."),
        ("Frames in a page", f"{limits.FRAMES}, {limits.FRAME_DEPTH} deep", "The rest are `skipped`."),
        ("One frozen resource", limits.mb(limits.RESOURCE_BYTES), "It is left out, with a note."),
        ("A page's frozen resources", limits.mb(limits.PAGE_RESOURCE_BYTES), "The rest are left out, with a note."),
        ("A list or sitemap, unzipped", limits.mb(LARGEST_FILE), "It is refused."),
        ("Sitemaps in a run", f"{SITEMAPS:,}", "The rest are `skipped` records."),
        ("axe's time for a frame", f"{limits.analysis_seconds(0):g} s, and 1 s for each 100 elements", "`timeout`."),
    ]
    return table(("What", "Limit", "Past it"), rows)


GENERATORS: dict[str, Callable[[], str]] = {
    "audit": lambda: "".join(f"- {claim}.\n" for claim, _ in CHECKS.values()),
    "classifications": classifications,
    "commands": commands,
    "demo": demo,
    "limits": size_limits,
    "notes": lambda: table(("`kind`", "Means that"), ((f"`{kind}`", text) for kind, text in NOTE_TITLES.items())),
    "options": options,
    "cause-variables": lambda: code(CAUSE_VARIABLES) + ".\n",
    "prompt-variables": lambda: code(VARIABLES) + ".\n",
    "remedies": remedies,
    "repairs": repairs,
    "test-cases": test_cases,
    "trials": trials,
}


def main() -> int:
    used, stale = set(), []
    skipped = set() if "--demo" in sys.argv else {"demo"}

    def made_again(block: re.Match[str]) -> str:
        return block[0] if block[2] in skipped else block[1] + GENERATORS[block[2]]() + block[3]

    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        old = path.read_text(encoding="utf-8")
        used |= {block[2] for block in BLOCK.finditer(old)}
        new = BLOCK.sub(made_again, old)
        if "--write" in sys.argv:
            path.write_text(new, encoding="utf-8")
        else:
            stale += difflib.unified_diff(
                old.splitlines(), new.splitlines(), path.name, "regenerated", lineterm="", n=0
            )
        links = re.findall(r"\]\((?!https?:|#)([^)#]+)", old)
        stale += [
            f"{path.name} links to {link}, which is missing" for link in links if not (path.parent / link).exists()
        ]
    stale += [f"No page has the block {name}" for name in sorted(GENERATORS.keys() - used)]
    print(
        *stale, f"Compared: {', '.join(sorted(used - skipped))}, and the links between pages.", NOT_COMPARED, sep="\n"
    )
    if stale:
        print("The docs are stale. Run: python scripts/docs.py --write")
    return bool(stale)


if __name__ == "__main__":
    sys.exit(main())
