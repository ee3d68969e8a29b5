"""Copies of a static site for `--check`, and the pages in them that a patch reaches."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from rammendo.model.records import Page
from rammendo.patch.parse.project import path_of
from rammendo.patch.plan import PatchPlan
from rammendo.patch.scanned import FrameKey


@dataclass(frozen=True)
class StaticPage:
    record: Page
    # The folder under the root that stands for the / of its address.
    web_root: PurePosixPath


def static_pages(plan: PatchPlan) -> list[StaticPage]:
    """The scanned pages that the patch changes and that are files, as opposed to what a build or a server makes."""
    placed = {proposal.keys: proposal for proposal in plan.standing if not proposal.done}
    pages = {}
    for key in sorted({frame.page for proposal in placed.values() for frame in plan.frames_of(proposal)}):
        finder = plan.pages.finder(FrameKey(key, 0))
        root = finder.source_of(finder.page.elements[0])
        if len(finder.own_files) == 1 and (root is None or root.document.static):
            parts, depth = PurePosixPath(finder.own_files[0].path).parts, max(1, path_of(finder.page.url).count("/"))
            if depth <= len(parts):
                pages[key.url] = StaticPage(plan.pages.records[key], PurePosixPath(*parts[:-depth]))
    return list(pages.values())


def copy_site(root: Path, copy: Path, with_packages: bool) -> None:
    def left_behind(folder: str, names: list[str]) -> Iterator[str]:
        for name in names:
            path, unserved = Path(folder, name), name.startswith(".") or (name == "node_modules" and not with_packages)
            if name == ".git" or not (path.is_file() or (path.is_dir() and not unserved)) or path == copy.parent:
                yield name

    shutil.copytree(root, copy, symlinks=True, ignore=lambda *found: [*left_behind(*found)], copy_function=_link)
    for folder, _, _ in os.walk(copy):
        Path(folder).chmod(0o700)


def _link(source: str, copy: str) -> None:
    """A patched file replaces its link, so the original is never written to."""
    try:
        os.link(source, copy)
    except OSError:
        shutil.copyfile(source, copy)
