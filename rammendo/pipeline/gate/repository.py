"""Reads a git repository, and lays out its revisions elsewhere. Nothing here writes to it."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rammendo.util.errors import UsageError

SUBMODULE_MODE = "160000"


class GitError(UsageError):
    pass


def _git(folder: Path, *arguments: str, environment: Mapping[str, str] | None = None) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except FileNotFoundError:
        raise UsageError("`gate` needs git, which is not on the PATH.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise GitError(f"git {arguments[0]} failed in {folder}: {said}")
    return os.fsdecode(done.stdout).removesuffix("\n")


@cache
def neutral_environment() -> dict[str, str]:
    """Without what a git hook is given, which would point any git command at the user's repository."""
    # Settings stay, such as the safe.directory that a container needs.
    names = [name for name in _git(Path(), "rev-parse", "--local-env-vars").split() if "CONFIG" not in name]
    return {name: value for name, value in os.environ.items() if name not in names}


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        try:
            return cls(Path(cls(folder).git("rev-parse", "--show-toplevel")).resolve())
        except GitError as error:
            raise UsageError(f"`gate` works in a git checkout. {error}") from error

    def git(self, *arguments: str, **variables: str) -> str:
        return _git(self.root, *arguments, environment=neutral_environment() | variables)

    def git_path(self, name: str) -> Path:
        """A place in the part of .git that all its worktrees share."""
        return self.root / self.git("rev-parse", "--git-common-dir") / name

    def merge_base(self, revision: str) -> str:
        """The commit from which the checkout set out."""
        deepen = " This clone is shallow: fetch more of its history." if self.git_path("shallow").exists() else ""
        try:
            commit = self.git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except GitError:
            remote = f"origin/{revision}"
            hint = f" Did you mean {remote}?" if self.git("for-each-ref", f"refs/remotes/{remote}") else deepen
            raise UsageError(f"--base {revision} names no commit in this repository.{hint}") from None
        try:
            return self.git("merge-base", commit, "HEAD")
        except GitError:
            raise UsageError(f"--base {revision} and HEAD have no commit in common.{deepen}") from None

    def ignored(self) -> list[Path]:
        """A folder stands for all that is in it."""
        return [Path(name) for name in self._listed("--others", "--ignored", "--exclude-standard", "--directory")]

    def mentions(self, text: str, pathspec: str) -> bool:
        try:
            self.git("grep", "--quiet", "--untracked", "--fixed-strings", text, "--", pathspec)
        except GitError:
            return False
        return True

    def lay_out(self, commit: str, target: Path) -> None:
        """Writes the files of a commit. It uses an index of its own, so no hook runs and nothing is registered."""
        index = self._start_repository(target, commit)
        self.git("-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", commit, GIT_INDEX_FILE=str(index))
        self.git("checkout-index", "--all", f"--prefix={target}/", GIT_INDEX_FILE=str(index))
        for entry in self.git("ls-tree", "-r", "-z", commit).split("\0"):
            if entry.startswith(SUBMODULE_MODE):
                about, name = entry.split("\t", 1)
                # One that the user has not checked out is not needed to build.
                if (self.root / name / ".git").exists():
                    Repository(self.root / name).lay_out(about.split()[2], target / name)

    def lend_history(self, target: Path) -> None:
        """Makes a copy of the working tree a checkout of the same commit."""
        self._start_repository(target, self.git("rev-parse", "HEAD"))
        Repository(target).git("read-tree", "HEAD")

    def copy_working_tree(self, target: Path) -> None:
        """With edits and new files, and without what git ignores."""
        self.lend_history(target)
        for name in dict.fromkeys(self._listed("--cached", "--others", "--exclude-standard")):
            source, copy = self.root / name, target / name
            if source.is_symlink() or source.is_file():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, copy, follow_symlinks=False)
            elif (source / ".git").exists():
                Repository(source).copy_working_tree(copy)

    def _listed(self, *arguments: str) -> Iterator[str]:
        return filter(None, self.git("ls-files", "-z", *arguments).split("\0"))

    def _start_repository(self, target: Path, commit: str) -> Path:
        """Builds ask git for dates and versions, so a copy gets a repository that borrows this one's history.

        Returns the path of its index.
        """
        target.mkdir(parents=True, exist_ok=True)
        hashing = self.git("rev-parse", "--show-object-format")
        Repository(target).git("init", "--quiet", "--template=", f"--object-format={hashing}")
        own = target / ".git"
        (own / "objects/info/alternates").write_bytes(os.fsencode(self.git_path("objects").resolve()) + b"\n")
        (own / "HEAD").write_text(f"{commit}\n")
        if tags := self.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"):
            (own / "packed-refs").write_bytes(os.fsencode(tags) + b"\n")
        if (shallow := self.git_path("shallow")).exists():
            shutil.copy(shallow, own)
        return own / "index"
