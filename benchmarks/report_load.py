"""How long the HTML report of a large run takes to write and to open.

    python benchmarks/report_load.py RUN [--findings 10000]

RUN is any verified run. Its findings are copied until there are enough, each as an entry of its own with its own
request, reply and verdict. That is the worst case: in a real run many findings share a request.
"""

import argparse
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from playwright.sync_api import sync_playwright

from rammendo.browser.locate import find_browser
from rammendo.model.records import Cause, ControlTrial, Finding, Page, Picture, Reply, Request, Retried, Verdict
from rammendo.model.settings import RunStatus
from rammendo.report.summary import summarise
from rammendo.store.run import find_run
from rammendo.store.writer import RunWriter

OPENINGS = 5
# From the start of the navigation to the first frame after the list is filled.
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
SEARCHED = """() => {
    const [field, start] = [document.querySelector("#filter-text"), performance.now()];
    field.value = "alt";
    field.dispatchEvent(new Event("input", { bubbles: true }));
    document.body.offsetHeight;
    return performance.now() - start;
}"""


def inflate(source: Path, folder: Path, count: int) -> None:
    run = RunWriter.hold(Path(shutil.copytree(source, folder)))
    run.reopen()
    requests = {found: request for request in run.read(Request) for found in request.finding_ids}
    replies = {found: reply for reply in run.read(Reply) for found in reply.finding_ids}
    verdicts = {verdict.finding_id: verdict for verdict in run.read(Verdict)}
    pictures = {picture.finding_id: picture for picture in run.read(Picture)}
    findings = [finding for finding in run.read(Finding) if finding.id in verdicts and finding.id in requests]
    if not findings:
        sys.exit(f"{source} has no judged finding.")
    pages = {page.url: page for page in run.read(Page)}
    for kind in (Page, Finding, Request, Reply, Verdict, Retried, ControlTrial, Picture, Cause):
        run.replace(kind, [])
    for number, finding in zip(range(count), cycle(findings)):
        old, new = finding.id, f"{number:016x}"
        answer = {"request_id": f"q{new}", "epoch": 1, "attempt": 1}
        url = f"{finding.url}?copy={number // len(findings)}"
        run.append(pages[finding.url].model_copy(update={"url": url}))
        run.append(finding.model_copy(update={"id": new, "url": url}))
        run.append(requests[old].model_copy(update={"id": f"q{new}", "finding_ids": (new,)}))
        run.append(replies[old].model_copy(update={**answer, "finding_ids": (new,)}))
        run.append(verdicts[old].model_copy(update={**answer, "finding_id": new}))
        if old in pictures:
            run.append(pictures[old].model_copy(update={"finding_id": new}))
    run.seal(RunStatus.COMPLETE, None, summarise)
    run.release()


def write(folder: Path, file: Path) -> None:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "rammendo", "report", folder, "--output", file], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"Written in {time.perf_counter() - start:.1f} s ({used.ru_utime + used.ru_stime:.1f} s of CPU), "
        f"with {peak:.0f} MB of memory at most; the file has {file.stat().st_size / 1e6:.1f} MB."
    )


def open_often(file: Path) -> None:
    opened, busy, searched = [], [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser().path)
        for _ in range(OPENINGS):
            with browser.new_page() as page:
                session = page.context.new_cdp_session(page)
                session.send("Performance.enable", {"timeDomain": "threadTicks"})
                page.goto(file.as_uri())
                opened.append(page.evaluate(PAINTED) / 1000)
                metrics = session.send("Performance.getMetrics")["metrics"]
                busy.append(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))
                if not page.locator("#entries .entry").count():
                    sys.exit("The report shows no finding.")
                searched.append(page.evaluate(SEARCHED) / 1000)
    for name, times in (("Opening", opened), ("Its main thread's CPU time", busy), ("First search", searched)):
        print(f"{name}: {statistics.median(times):.2f} s (median of {OPENINGS}; {max(times):.2f} s at worst).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run")
    parser.add_argument("--findings", type=int, default=10_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, file = Path(name, "run"), Path(name, "report.html")
        inflate(find_run(arguments.run), folder, arguments.findings)
        write(folder, file)
        open_often(file)


if __name__ == "__main__":
    main()
