"""Gives a copy of the project the packages that are installed in the checkout, so that it builds as that does."""

import filecmp
import shutil
from pathlib import Path

from rammendo.pipeline.gate.repository import Repository

# What git ignores and a build needs, each with the files beside it that say what it must hold. Nothing else is lent,
# since the output or the cache of an earlier build could make the base look like the head.
NODE_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb")
PYTHON_LOCKS = ("uv.lock", "poetry.lock", "requirements.txt")
LOCKS_BY_NAME = {
    **dict.fromkeys(("node_modules", ".pnp.cjs"), NODE_LOCKS),
    **dict.fromkeys(("vendor", ".bundle"), ("Gemfile.lock", "composer.lock")),
    **dict.fromkeys((".venv", "venv"), PYTHON_LOCKS),
    **dict.fromkeys((".env", ".env.local"), ()),
}
# Bundlers keep what they built here.
CACHES = (".cache", ".vite", ".astro")


def lend_packages(repository: Repository, tree: Path) -> list[Path]:
    """They are copied, because a build may write to them. Returns the lock files that kept some from being lent."""
    differing = []
    for path in repository.ignored():
        # Bundler's vendor/bundle goes by the folder that holds it.
        named = path.parent if path.parts[-2:] == ("vendor", "bundle") else path
        if named.name not in LOCKS_BY_NAME or not (tree / named.parent).is_dir() or (tree / path).exists():
            continue
        locks = [folder / name for folder in named.parents for name in LOCKS_BY_NAME[named.name]]
        if changed := [lock for lock in locks if _differs(repository.root / lock, tree / lock)]:
            differing += changed
        else:
            _copy(repository.root / path, tree / path)
    return differing


def _differs(one: Path, other: Path) -> bool:
    return one.is_file() and other.is_file() and not filecmp.cmp(one, other, shallow=False)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(
            source, target, symlinks=True, ignore=lambda folder, _: CACHES if Path(folder) == source else ()
        )
    else:
        shutil.copy(source, target)
