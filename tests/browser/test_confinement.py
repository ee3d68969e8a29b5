"""What a page cannot reach: other hosts, and the files beside it. Every socket here is the test's own, on loopback."""

import asyncio
import io
import json
import select
import shutil
import socket
from contextlib import ExitStack

import pytest
from PIL import Image

from rammendo.browser.session import BrowserProcess, chromium, replay_flags, scan_flags
from rammendo.model.settings import View
from tests.support.commands import records, scan, summary
from tests.support.sites import page

# On loopback, but not among the addresses that --local-only lets through, so it stands for another host.
ELSEWHERE = "127.0.0.200"
TRY_EVERY_WAY_OUT = """async ([tcp, udp]) => {
  const ended = (target, ...events) => new Promise(done => events.forEach(name => target.addEventListener(name, done)));
  const turn = { urls: `turn:${tcp}?transport=tcp`, username: "a", credential: "b" };
  const call = new RTCPeerConnection({ iceServers: [{ urls: `stun:${udp}` }, turn] });
  call.createDataChannel("a");
  const gathered = new Promise(done => (call.onicecandidate = event => event.candidate || done()));
  await call.setLocalDescription();
  await Promise.allSettled([fetch(`http://${tcp}/`), ended(new WebSocket(`ws://${tcp}/`), "error"), gathered]);
}"""


async def ways_out(executable, flags):
    """The protocols by which the page reached the other host, once it has tried them all or both have worked."""
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server((ELSEWHERE, 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind((ELSEWHERE, 0))
        sockets = {tcp: "tcp", udp: "udp"}

        def reached():
            return {sockets[one] for one in select.select(list(sockets), [], [], 0)[0]}

        async with chromium(executable) as owner, asyncio.timeout(90):
            process = BrowserProcess(owner, flags)
            try:
                async with process.context(View()) as context:
                    addresses = [f"{ELSEWHERE}:{one.getsockname()[1]}" for one in sockets]
                    trying = asyncio.create_task((await context.new_page()).evaluate(TRY_EVERY_WAY_OUT, addresses))
                    while not trying.done() and len(reached()) < len(sockets):
                        await asyncio.wait([trying], timeout=0.02)
                    if not trying.cancel():
                        trying.result()
            finally:
                await process.close()
        return reached()


@pytest.mark.parametrize("command", ["chromium-headless-shell", "chromium"])
@pytest.mark.parametrize(
    ("flags", "expected"),
    [(["--no-proxy-server"], {"tcp", "udp"}), (scan_flags(local_only=True), set()), (replay_flags(), set())],
    ids=["unconfined", "scan", "replay"],
)
def test_a_confined_page_reaches_no_other_host(command, flags, expected):
    if not (executable := shutil.which(command)):
        pytest.skip(f"{command} is not installed")
    assert asyncio.run(ways_out(executable, flags)) == expected


READ_EVERY_WAY = """<script type="module">
const loaded = node => new Promise(done => { node.onload = node.onerror = () => done(node); document.body.append(node) });
const made = (tag, fields) => loaded(Object.assign(document.createElement(tag), fields));
const ways = {
  fetch: async () => (await (await fetch("taxes.csv")).text()).includes("Rossi"),
  cache: async () => (await (await fetch("site.js", { cache: "force-cache" })).text()).includes("drawn"),
  module: async () => (await import("./taxes.json", { with: { type: "json" } })).default.name === "Rossi",
  frame: async () => (await made("iframe", { src: "diary.html", title: "Diary" })).contentDocument.title,
  canvas: async () => {
    const pen = document.createElement("canvas").getContext("2d");
    pen.drawImage(await made("img", { src: "photo.png", alt: "A photo" }), 0, 0);
    return pen.getImageData(0, 0, 1, 1).data[0] === 255;
  },
};
const read = [];
for (const [name, way] of Object.entries(ways)) if (await way().catch(() => false)) read.push(name);
const shown = [document.images[0].naturalWidth, getComputedStyle(document.body).marginTop, window.drawn];
await made("img", { id: "result", src: "photo.png", className: JSON.stringify([read, shown]).replaceAll('"', "'") });
</script>"""


@pytest.mark.parametrize(
    ("named", "readable"), [("saved/page.html", []), ("saved", ["fetch", "cache", "module", "frame", "canvas"])]
)
def test_a_page_named_as_a_file_is_shown_whole_and_reads_nothing_beside_it(tmp_path, named, readable):
    photo = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(photo, "PNG")
    head = '<link rel="stylesheet" href="site.css"><script src="site.js"></script>'
    files = {
        "page.html": page(READ_EVERY_WAY, head).encode(),
        "diary.html": page('<img id="framed" src="photo.png">').encode(),
        "site.css": b"body { margin: 3px }",
        "site.js": b"window.drawn = true",
        "taxes.csv": b"Rossi,100",
        "taxes.json": b'{"name": "Rossi"}',
        "photo.png": photo.getvalue(),
    }
    (tmp_path / "saved").mkdir()
    for name, content in files.items():
        (tmp_path / "saved" / name).write_bytes(content)
    run = scan(tmp_path / "run", named, "--rules", "image-alt", cwd=tmp_path)
    found = [one for one in records(run, "findings") if one["url"] == "saved/page.html"]
    result, framed = sorted(found, key=lambda one: one["inIframe"])
    assert json.loads(result["html"].split('class="')[1].split('"')[0].replace("'", '"')) == [
        readable,
        [8, "3px", True],
    ]
    assert framed["thirdParty"] is False
    assert ("file_withheld" in summary(run)["notes"]) == (not readable)
