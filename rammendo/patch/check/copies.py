"""Copies of a project to try a patch in, and the static pages that a patch reaches."""

import os
import shutil
from collections.abc import Iterator, Mapping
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


def copy_project(root: Path, copy: Path, by_links: bool) -> None:
    """All of it but its repository and its runs. With `by_links`, only `write_to_copy` may change the copy."""

    def left_behind(folder: str, names: list[str]) -> Iterator[str]:
        for name in names:
            path = Path(folder, name)
            is_special = not (path.is_symlink() or path.is_file() or path.is_dir())
            if name == ".git" or is_special or path == copy.parent or (path / "findings.jsonl").is_file():
                yield name

    how = _link if by_links else shutil.copy2
    shutil.copytree(root, copy, symlinks=True, ignore=lambda *found: [*left_behind(*found)], copy_function=how)
    for folder, _, _ in os.walk(copy):
        Path(folder).chmod(0o700)


def write_to_copy(copy: Path, contents: Mapping[str, bytes]) -> None:
    """Each file is made anew, so that a link to the user's own is never written through."""
    for path, content in contents.items():
        mode = (copy / path).stat().st_mode
        (copy / path).unlink()
        (copy / path).write_bytes(content)
        (copy / path).chmod(mode)


def _link(source: str, copy: str) -> None:
    try:
        os.link(source, copy)
    except OSError:
        shutil.copyfile(source, copy)
