"""Plans a patch with no browser: pages are frozen by an HTML parser, and every fix is taken as verified."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from rammendo.fix.edit_list import FoundRule, compile_edits
from rammendo.model import markup
from rammendo.model.fix import DOCUMENT, RulePlace
from rammendo.model.records import Finding, Page, Verdict
from rammendo.model.reply_edits import read_edits
from rammendo.model.settings import View
from rammendo.model.values import MarkupOrigin
from rammendo.patch.parse.project import Project
from rammendo.patch.plan import PatchPlan, diff_of
from rammendo.patch.selection import Chosen, Selection
from rammendo.patch.styles.rules import RuleKey, StyleText
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrameEvidence, FrozenFrame, FrozenPage, FrozenResource, store_fix
from rammendo.util.event_loop import run_to_end


@dataclass
class Fix:
    """`after` is markup in which {} is the element as it was, or a pair of strings to replace in that once."""

    selector: str
    after: str | tuple[str, str] | None = None
    nth: int = 0
    page: str = "/"
    rule: str = "rule"
    origin: MarkupOrigin = MarkupOrigin.SERVED
    # In place of `after`: the edits of an EDITS reply.
    edits: list | None = None


class Selectors:
    """Answers for a browser. Selectors see the page as it was, and a rule is named as it is written."""

    def __init__(self, page, tree, blobs, parsed, numbers):
        self.page, self.tree, self.blobs, self.parsed, self.numbers = page, tree, blobs, parsed, numbers

    async def select(self, frame, root, selector, edits):
        return [self.numbers[node.mem_id] for node in self.parsed.css(selector)]

    async def check_css(self, frame, css):
        pass

    async def find_rules(self, frame, root, styles):
        found, at = [], (styles.at,) if styles.at else ()
        for node in (node for node in self.tree.elements() if node.tag in ("link", "style")):
            url = urljoin(self.page.frames[0].url, node.attributes["href"]) if node.tag == "link" else None
            text = self.blobs.get(self.page.resources[url].body).decode() if url else self.tree[node.children[0]].data
            for occurrence, rule in enumerate(StyleText(text).by_key.get(RuleKey.of(at, styles.css), ())):
                place = RulePlace(owner=node.number, url=url, at=at, selector=styles.css, occurrence=occurrence)
                held = {
                    n: (d.value, d.important) for n in styles.set for d in rule.declarations if n.startswith(d.name)
                }
                found.append(FoundRule(place, held))
        return found


def compiled(page, blobs, edits, parsed, numbers):
    tree = page.tree(blobs, 0)
    selectors = Selectors(page, tree, blobs, parsed, numbers)
    return run_to_end(compile_edits(tree, 0, DOCUMENT, read_edits(json.dumps(edits)), selectors))


def freeze(blobs, url, parsed, sheets):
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
    unrecorded = FrameEvidence(closed_roots=(), paints=(), rendering={})
    evidence = blobs.put(unrecorded.model_dump_json().encode())
    frame = FrozenFrame(index=0, parent=-1, node=-1, url=url, base=url, policy="", tree=tree, evidence=evidence)
    resources = {
        urljoin(url, f"/{path}"): FrozenResource(body=blobs.put(text.encode())) for path, text in sheets.items()
    }
    page = FrozenPage(view=View(), include=(), exclude=(), frames=(frame,), resources=resources, links=())
    return blobs.put(page.model_dump_json().encode()), numbers


def plan_for(root, blobs, pages, fixes, sheets):
    records, selection = {Page: [], Finding: []}, Selection()
    for path, html in pages.items():
        url, parsed = f"http://127.0.0.1{path}", LexborHTMLParser(html, scripting=True)
        frozen, numbers = freeze(blobs, url, parsed, sheets)
        records[Page].append(Page(url=url, address=url, identity=url, site="s", listed_in="", frozen=frozen))
        for index, fix in enumerate(fixes):
            if fix.page == path:
                node = parsed.css(fix.selector)[fix.nth]
                finding = Finding.model_construct(
                    id=f"f{index}",
                    url=url,
                    rule=fix.rule,
                    frame=0,
                    node=numbers[node.mem_id],
                    html=node.html,
                    markup_origin=fix.origin,
                )
                records[Finding].append(finding)
                if fix.edits:
                    stored = compiled(FrozenPage.load(blobs, frozen), blobs, fix.edits, parsed, numbers)
                    verdict = Verdict.model_construct(trial="verified", fix=store_fix(blobs, stored))
                    selection.given.append(Chosen(finding, verdict, stored))
                elif fix.after is not None:
                    is_pair = isinstance(fix.after, tuple)
                    after = node.html.replace(*fix.after, 1) if is_pair else fix.after.replace("{}", node.html)
                    selection.given.append(Chosen(finding, Verdict.model_construct(trial="verified"), None, after))
    return PatchPlan(SimpleNamespace(read=records.get, blobs=blobs), Project(root), selection)


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def patched(files, pages, *fixes, served=None):
    """The files that change, and the refusals. It also asserts that a second patch would change nothing.

    The style sheets that the pages get are the .css files, and those in `served`.
    """
    sheets = {name: text for name, text in files.items() if name.endswith(".css")} | (served or {})
    pages = pages if isinstance(pages, dict) else {"/": pages}
    with tempfile.TemporaryDirectory() as work:
        root, blobs = Path(work, "root"), Blobs(Path(work))
        write_files(root, files)
        plan = plan_for(root, blobs, pages, fixes, sheets)
        contents = {file.path: content for file, content in plan.contents().items()}
        write_files(root, contents)
        again = plan_for(root, blobs, pages, fixes, sheets) if contents else plan
        assert again.contents() == {}
    return SimpleNamespace(
        files={name: new if isinstance(files[name], bytes) else new.decode() for name, new in contents.items()},
        refusals=[p.refusal for p in plan.proposals if p.refusal],
        reasons=[p.refusal and p.refusal.reason for p in plan.proposals],
        found_again=[not p.refusal and p.done for p in again.proposals],
        plan=plan,
        diff=diff_of(plan.contents()),
    )
