"""How well `diff` knows a finding again after a redesign.

    python benchmarks/identity.py FOLDER_OF_PAGES [--seeds 3] [--change redesign|repair]

Every element gets a serial number, which is the truth. The pages are changed, both versions are scanned, and the
numbers are taken out of the findings before `diff` sees them. Exits 1 below 99% matched, or if a new one is hidden.
"""

import argparse
import hashlib
import json
import random
import re
import string
import subprocess
import sys
import tempfile
from collections import Counter
from html import escape
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

SERIAL = re.compile(r' data-n="(\w+)"')
ID_REFERENCES = ("id", "for", "aria-labelledby", "aria-describedby", "aria-controls", "aria-owns", "headers")
BANNER = '<div data-n="banner" class="promo"><p data-n="offer">Winter sale: free delivery until Sunday</p></div>'
PLANTED = (
    '<img data-n="{n}" src="/media/{word}.png" width="40" height="40">',
    '<a data-n="{n}" href="/{word}" style="display:inline-block;width:30px;height:30px"></a>',
    '<button data-n="{n}" style="width:30px;height:30px"></button>',
    '<input data-n="{n}" type="text">',
    '<p data-n="{n}" style="color:#bbb;background:#fff">Read about {word}</p>',
)
# An element's serial number and the rule that it fails, on a page.
Truth = tuple[str, str, str]


def token(rng: random.Random, length: int) -> str:
    return "".join(rng.choices(string.ascii_lowercase + string.digits, k=length))


def fragment(html: str) -> LexborNode:
    return LexborHTMLParser(html).css_first("body > *")


def numbered(page: Path) -> str:
    tree = LexborHTMLParser(page.read_text(encoding="utf-8", errors="replace"))
    for number, element in enumerate(tree.css("*")):
        element.attrs["data-n"] = str(number)
    return tree.html


def rename(tree: LexborHTMLParser, attributes: tuple[str, ...], mark: str, names: dict[str, str]) -> None:
    """In the attributes, and in the page's own style sheets so that it looks the same."""
    for element in tree.css("*"):
        for attribute in attributes:
            if value := element.attributes.get(attribute):
                element.attrs[attribute] = " ".join(names.get(name, name) for name in value.split())
    for style in tree.css("style"):
        if style.child:
            selector = re.compile(re.escape(mark) + r"([\w-]+)(?=[^{}]*\{)")
            style.child.replace_with(selector.sub(lambda found: mark + names.get(found[1], found[1]), style.text()))


def rehash_classes(tree: LexborHTMLParser, rng: random.Random) -> None:
    names = sorted({name for element in tree.css("[class]") for name in (element.attributes["class"] or "").split()})
    rename(tree, ("class",), ".", {name: f"css-{token(rng, 7)}" for name in names})


def generate_ids(tree: LexborHTMLParser, rng: random.Random) -> None:
    """Every id with a digit in it is drawn again, and one in five of the elements that had none get one."""
    styles = (
        lambda: f":r{token(rng, 3)}:",
        lambda: f"ember{rng.randrange(10**6)}",
        lambda: f"field-{rng.randrange(100)}-{rng.randrange(100)}",
        lambda: f"x{rng.getrandbits(32):08x}",
    )
    ids = sorted({name for element in tree.css("[id]") if re.search(r"\d", name := element.attributes["id"] or "")})
    names = {name: rng.choice(styles)() for name in ids}
    rename(tree, ID_REFERENCES, "#", names)
    for link in tree.css('a[href^="#"]'):
        link.attrs["href"] = "#" + names.get(target := link.attributes["href"][1:], target)
    for element in tree.css("body :not([id])"):
        if rng.random() < 0.2:
            element.attrs["id"] = rng.choice(styles)()


def bust_caches(tree: LexborHTMLParser, rng: random.Random) -> None:
    for element in tree.css("img[src]"):
        source = element.attributes["src"] or ""
        if source and not source.startswith("data:"):
            joint = "&" if "?" in source else "?"
            element.attrs["src"] = rng.choice(
                (
                    f"{source}{joint}v={rng.getrandbits(32):08x}",
                    f"{source}{joint}{rng.randrange(10**9, 10**10)}",
                    re.sub(r"(\.(png|jpe?g|gif|svg|webp))\b", rf".{rng.getrandbits(32):08x}\1", source, count=1),
                )
            )


def reorder_cards(tree: LexborHTMLParser, rng: random.Random) -> None:
    """Shuffles half of the sets of three or more siblings that have the same tag and class."""
    parents = [element.attributes["data-n"] for element in tree.css("body [data-n]") if len(_cards(element)) >= 3]
    # The innermost first, since moving a card copies it.
    for serial in reversed(parents):
        if rng.random() < 0.5:
            cards = _cards(tree.css_first(f'[data-n="{serial}"]'))
            for place, card in zip(cards, rng.sample(cards, len(cards)), strict=True):
                place.insert_before(card)
            for card in cards:
                card.decompose()


def _cards(parent: LexborNode) -> list[LexborNode]:
    kinds: dict[tuple[str, str | None], list[LexborNode]] = {}
    for child in parent.iter():
        if child.tag in ("li", "div", "article", "section", "figure"):
            kinds.setdefault((child.tag, child.attributes.get("class")), []).append(child)
    return max(kinds.values(), key=len, default=[])


def swap_violations(tree: LexborHTMLParser, rng: random.Random, failing: set[str]) -> None:
    """Removes some failing elements and plants others, and copies some: the cases in which a new one could hide."""
    small = [
        e for e in tree.css("img, a, input, button") if e.attributes.get("data-n") in failing and not e.css("* *")[1:]
    ]
    chosen = rng.sample(small, min(len(small), 6))
    places = [element for element in tree.css("body p, body li, body h2") if element.text(strip=True)]
    for number, element in enumerate(chosen[3:] if places else ()):
        copy = SERIAL.sub(rf' data-n="copy{number}x\1"', re.sub(r' id="[^"]*"', "", element.html))
        rng.choice(places).insert_child(fragment(copy))
    for number, html in enumerate(PLANTED if places else ()):
        word = "".join(rng.choices(string.ascii_lowercase, k=6))
        rng.choice(places).insert_child(fragment(html.format(n=f"planted{number}", word=word)))
    for serial in [element.attributes["data-n"] for element in chosen[:3]]:
        if element := tree.css_first(f'[data-n="{serial}"]'):
            element.decompose()


def redesign(html: str, rng: random.Random, failing: set[str]) -> str:
    tree = LexborHTMLParser(html)
    reorder_cards(tree, rng)
    swap_violations(tree, rng, failing)
    for change in (rehash_classes, generate_ids, bust_caches):
        change(tree, rng)
    tree.body.child.insert_before(fragment(BANNER))
    return tree.html


def retag(element: LexborNode, tag: str) -> None:
    renamed = LexborHTMLParser("").create_node(tag)
    for name, value in element.attributes.items():
        renamed.attrs[name] = value or ""
    for child in list(element.iter(include_text=True)):
        renamed.insert_child(child)
    element.replace_with(renamed)


def repair(html: str, rng: random.Random, failing: set[str]) -> str:
    """What a commit of fixes and copy edits does: a landmark, heading levels, labels, new words and a build."""
    tree = LexborHTMLParser(html)
    swap_violations(tree, rng, failing)
    for element in tree.css("a, p, span, li, td"):
        reworded = element.attributes.get("data-n") in failing and element.child and rng.random() < 0.1
        if reworded and element.child.is_text_node and element.child.text().strip():
            element.child.replace_with(f"All about {token(rng, 6)}")
    for number, field in enumerate(tree.css("input[type=text], input[type=search], input[type=email], select")):
        if field.attributes["data-n"].isdecimal():  # the planted ones stay as they are
            field.attrs["id"] = name = field.attributes.get("id") or f"field-{number}"
            field.insert_before(fragment(f'<label data-n="label{number}" for="{escape(name)}">Your details</label>'))
    for picture in tree.css("img[src]"):
        if name := re.search(r"([\w.-]+)(\.(?:png|jpe?g|gif|svg|webp))$", picture.attributes["src"] or ""):
            build = "".join(random.Random(name[1]).choices(string.ascii_letters + string.digits + "-_", k=8))
            picture.attrs["src"] = f"/assets/{name[1]}-{build}{name[2]}"
    for heading in reversed(tree.css("h3, h4, h5, h6")):
        retag(heading, "h2")
    if not tree.css_first("main, [role=main]") and (wrappers := tree.css("body > div, body > div > div")):
        max(wrappers, key=lambda wrapper: len(wrapper.text())).attrs["role"] = "main"
    return tree.html


CHANGES = {"redesign": redesign, "repair": repair}


def rammendo(*arguments: object) -> str:
    done = subprocess.run([sys.executable, "-m", "rammendo", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def scan(pages: dict[str, str], folder: Path) -> dict[str, Truth]:
    """The host is named after the folder. Returns the truth by finding id, and takes it out of the run."""
    folder.mkdir(parents=True)
    for name, html in pages.items():
        (folder / name).write_text(html, encoding="utf-8-sig")
    rammendo("scan", folder, "--dry-run", "--local-only", "--timeout", 120, "--out", folder.with_suffix(".run"))
    file, truth, lines = folder.with_suffix(".run") / "findings.jsonl", {}, []
    for finding in map(json.loads, file.read_bytes().splitlines()):
        serial = f"frame {finding['frame']}" if finding["inIframe"] else SERIAL.search(finding["html"])[1]
        truth[finding["id"]] = (Path(finding["url"]).name, serial, finding["rule"])
        lines.append(json.dumps({**finding, "html": SERIAL.sub("", finding["html"])}) + "\n")
    file.write_text("".join(lines))
    manifest = json.loads(file.with_name("run.json").read_bytes())
    manifest["sha256"][file.name] = hashlib.sha256(file.read_bytes()).hexdigest()
    file.with_name("run.json").write_text(json.dumps(manifest))
    return truth


def shapes(run: Path) -> dict[str, str]:
    """By finding id. Equal for identical twins on one page."""
    findings = map(json.loads, (run / "findings.jsonl").read_bytes().splitlines())
    return {f["id"]: re.sub(r"\bid=[^ ']* ?", "", f"{f['url']} {f['rule']} {f['traits']}") for f in findings}


def moved_inward(old: Truth, new: Truth, pages: dict[str, str]) -> bool:
    """axe blames content outside the landmarks on its outermost holder, which a redesign can change."""
    inner = f'[data-n="{old[1]}"] [data-n="{new[1]}"]'
    return new[2] == "region" and LexborHTMLParser(pages[new[0]]).css_first(inner) is not None


def score(
    old: dict[str, Truth], new: dict[str, Truth], diff: dict, shape: dict[str, str], pages: dict[str, str]
) -> Counter[str]:
    before, counts = set(old.values()), Counter[str]()
    unchanged, reported = set(diff["unchanged"]), set(diff["new"])
    stand_ins = Counter(shape[name] for name in reported if new[name] in before)
    for name, truth in new.items():
        if truth in before:
            counts["kept"] += 1
            counts["matched"] += name in unchanged
            counts["to the very element"] += name in unchanged and old[diff["oldIds"].get(name, name)] == truth
        else:
            counts["really new"] += 1
            if name in unchanged and moved_inward(old[diff["oldIds"].get(name, name)], truth, pages):
                counts["moved inward"] += 1
            elif name not in reported:
                counts["twin named" if stand_ins[shape[name]] > 0 else "hidden"] += 1
                stand_ins[shape[name]] -= 1
    counts["ambiguous"] = len(diff["ambiguous"])
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--change", choices=CHANGES, default="redesign")
    parser.add_argument("--keep", type=Path, help="a new folder for the pages, runs and truth")
    options = parser.parse_args()
    pages, total = {page.name: numbered(page) for page in sorted(options.pages.glob("*.html"))}, Counter[str]()
    if not pages:
        parser.error(f"{options.pages} holds no .html file")
    with tempfile.TemporaryDirectory() as temporary:
        work = options.keep or Path(temporary)
        old = scan(pages, work / "old")
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            redesigned = {
                name: CHANGES[options.change](
                    html, random.Random(f"{seed} {name}"), {n for page, n, _ in old.values() if page == name}
                )
                for name, html in pages.items()
            }
            new = scan(redesigned, work / f"seed-{seed}")
            (work / f"seed-{seed}.json").write_text(json.dumps({"old": old, "new": new}))
            run = work / f"seed-{seed}.run"
            counts = score(old, new, json.loads(rammendo("diff", work / "old.run", run, "--json")), shapes(run), pages)
            print(f"seed {seed}: {dict(counts)}", flush=True)
            total.update(counts)
    share = total["matched"] / total["kept"]
    print(f"Matched {total['matched']:,} of {total['kept']:,} ({share:.2%}), {total['to the very element']:,} exactly.")
    print(f"Hid {total['hidden']:,} of {total['really new']:,} new violations.")
    print(f"For {total['twin named']:,} more, an identical twin on the same page was called new in its place.")
    print(f"For {total['moved inward']:,} more, `region` was paired with its failure on an element around this one.")
    return int(share < 0.99 or total["hidden"] > 0)


if __name__ == "__main__":
    sys.exit(main())
