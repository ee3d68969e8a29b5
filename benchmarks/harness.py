"""What the benchmarks share: pages to scan, a loopback server, and timed commands."""

import compileall
import json
import random
import subprocess
import sys
import threading
import time
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import rammendo
from rammendo.ask.offline import fix_reply
from rammendo.model.records import Finding
from rammendo.scan.folders import pages_in

RAMMENDO = [sys.executable, "-m", "rammendo"]
# An installed package is compiled already. A checkout may not be, where Python is told to keep no bytecode.
compileall.compile_dir(Path(rammendo.__file__).parent, quiet=1)
WORDS = "rye spelt wheat crust crumb oven flour starter loaf bun seed salt water dough proof steam".split()


@dataclass(frozen=True)
class Timed:
    seconds: float
    stdout: str


def timed(command: Sequence[object], accept: Sequence[int] = (0,), **keywords: Any) -> Timed:
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **keywords)
    if done.returncode not in accept:
        sys.exit(f"{' '.join(map(str, command[:5]))} exited {done.returncode}:\n{done.stderr[-2000:]}")
    return Timed(time.perf_counter() - started, done.stdout)


def scan(sites: Sequence[object], out: Path, *options: object) -> Timed:
    """It fails unless every page was scanned."""
    return timed([*RAMMENDO, "scan", *sites, "--dry-run", "--local-only", "--out", out, *options])


def judge(run: Path, fixes: Iterable[tuple[Finding, str]], out: Path, *options: object) -> Timed:
    replies = out.with_suffix(".jsonl")
    lines = (json.dumps({"findingId": f.id, "text": fix_reply(f.html, after, "An edit.")}) for f, after in fixes)
    replies.write_text("\n".join(lines))
    return timed([*RAMMENDO, "verify", run, "--replies", replies, "--pictures", 0, "--out", out, *options], (0, 3))


class _Quiet(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(self.server.latency)
        super().do_GET()

    def log_message(self, *_: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    # In seconds, added to each response.
    latency = 0.0

    def handle_error(self, *_: object) -> None:
        pass  # browsers drop requests


@contextmanager
def served(folder: Path, pages: Iterable[str] = (), latency: float = 0) -> Iterator[list[str]]:
    """The URLs of these pages of the folder, or of all its pages."""
    paths = list(pages) or [page.as_posix() for page in pages_in(folder)]
    with _Server(("127.0.0.1", 0), partial(_Quiet, directory=str(folder))) as server:
        server.latency = latency
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield [f"http://127.0.0.1:{server.server_port}/{path}" for path in paths]
        server.shutdown()


@contextmanager
def served_sites(folder: Path, listing: Path, latency: float = 0) -> Iterator[list[str]]:
    """Each site on an origin of its own. `listing` is TOML: a table for each site's folder, with its `pages`."""
    with ExitStack() as servers:
        urls = []
        for name, site in tomllib.loads(listing.read_text()).items():
            if missing := [page for page in site["pages"] if not (folder / name / page).is_file()]:
                sys.exit(f"{folder / name / missing[0]} is missing.")
            urls += servers.enter_context(served(folder / name, site["pages"], latency))
        yield urls


def generate(folder: Path, count: int, sections: int = 12) -> Path:
    """Pages with a shared header, links between them, and about one defect for each section."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        chance = random.Random(number)
        body = "".join(_section(chance, f"{number}-{index}") for index in range(sections))
        links = "".join(f'<li><a href="p{(2 * number + step) % count}.html">Shelf {step}</a></li>' for step in (1, 2))
        (folder / f"p{number}.html").write_text(
            f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Shelf {number}</title></head><body>'
            '<header><a href="p0.html" tabindex="1">Home</a></header>'
            f"<main><h1>Shelf {number}</h1>{body}<ul>{links}</ul></main></body></html>"
        )
    return folder


def _section(chance: random.Random, name: str) -> str:
    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, k=count))

    defect = chance.choice(
        [
            f'<p style="color:#aaa">{words(6)} {name}</p>',
            f'<img src="{name}.png" width="40" height="30">',
            f'<a href="#{name}" tabindex="2">{words(2)}</a>',
            f"<ul><li>{words(2)}</li><div>{words(2)} {name}</div></ul>",
            f'<input name="field-{name}">',
        ]
    )
    return f"<h2>{words(2)}</h2><p>{words(25)} <b>{words(2)}</b> {words(15)}</p>{defect}"


def print_table(*rows: Sequence[object]) -> None:
    for index, row in enumerate(rows):
        print(f"| {' | '.join(map(str, row))} |" + ("\n" + "|---" * len(row) + "|" if index == 0 else ""))
    print(flush=True)
