"""Plans a patch with no browser: pages are frozen by an HTML parser, and every fix is taken as verified."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from selectolax.lexbor import LexborHTMLParser

from rammendo.model import markup
from rammendo.model.records import Finding, Page, Surroundings, Verdict
from rammendo.model.settings import View
from rammendo.model.values import MarkupOrigin
from rammendo.patch.parse.project import Project
from rammendo.patch.plan import PatchPlan, diff_of
from rammendo.patch.selection import Chosen, Selection
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrozenFrame, FrozenPage


@dataclass
class Fix:
    """`after` is markup in which {} is the element as it was, or a pair of strings to replace in that once."""

    selector: str
    after: str | tuple[str, str] | None
    nth: int = 0
    page: str = "/"
    rule: str = "rule"
    origin: MarkupOrigin = MarkupOrigin.SERVED


def freeze(blobs, url, parsed):
    entries, numbers, open_elements = [], {}, [-1]
    for node, opening in markup.walk([parsed.root]):
        if not opening:
            open_elements.pop()
        elif node.is_element_node:
            numbers[node.mem_id] = len(entries)
            entries.append([open_elements[-1], node.tag, list(markup.attributes(node).items())])
            open_elements.append(len(entries) - 1)
            if node.tag == "template":
                entries.append([open_elements[-1], "#content"])
                open_elements[-1] = len(entries) - 1
        elif node.is_text_node and entries[open_elements[-1]][1] != "script":
            entries.append([open_elements[-1], "#text", node.text_content])
    tree = blobs.put(json.dumps({"nodes": entries, "animations": [], "focused": None}).encode())
    frame = FrozenFrame(index=0, parent=-1, node=-1, url=url, base=url, policy="", tree=tree)
    page = FrozenPage(view=View(), include=(), exclude=(), frames=(frame,), resources={}, links=())
    return blobs.put(page.model_dump_json().encode()), numbers


def plan_for(root, blobs, pages, fixes):
    records, selection = {Page: [], Finding: []}, Selection()
    for path, html in pages.items():
        url, parsed = f"http://127.0.0.1{path}", LexborHTMLParser(html, scripting=True)
        frozen, numbers = freeze(blobs, url, parsed)
        records[Page].append(Page(url=url, address=url, identity=url, site="s", listed_in="", frozen=frozen))
        for index, fix in enumerate(fixes):
            if fix.page == path:
                node = parsed.css(fix.selector)[fix.nth]
                where = Surroundings(parent_tag=node.parent.tag if node.tag != "html" else "")
                finding = Finding.model_construct(
                    id=f"f{index}",
                    url=url,
                    rule=fix.rule,
                    frame=0,
                    node=numbers[node.mem_id],
                    surroundings=where,
                    markup_origin=fix.origin,
                )
                records[Finding].append(finding)
                if fix.after is not None:
                    is_pair = isinstance(fix.after, tuple)
                    after = node.html.replace(*fix.after, 1) if is_pair else fix.after.replace("{}", node.html)
                    selection.given.append(Chosen(finding, Verdict.model_construct(trial="verified"), after))
    return PatchPlan(SimpleNamespace(read=records.get, blobs=blobs), Project(root), selection)


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def patched(files, pages, *fixes):
    """The files that change, and the refusals. It also asserts that a second patch would change nothing."""
    pages = pages if isinstance(pages, dict) else {"/": pages}
    with tempfile.TemporaryDirectory() as work:
        root, blobs = Path(work, "root"), Blobs(Path(work))
        write_files(root, files)
        plan = plan_for(root, blobs, pages, fixes)
        contents = {file.path: content for file, content in plan.contents().items()}
        write_files(root, contents)
        again = plan_for(root, blobs, pages, fixes) if contents else plan
        assert again.contents() == {}
    return SimpleNamespace(
        files={name: new if isinstance(files[name], bytes) else new.decode() for name, new in contents.items()},
        refusals=[p.refusal for p in plan.proposals if p.refusal],
        reasons=[p.refusal and p.refusal.reason for p in plan.proposals],
        found_again=[not p.refusal and p.done for p in again.proposals],
        diff=diff_of(plan.contents()),
    )
