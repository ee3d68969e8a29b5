"""What a newcomer gets: the wheel, the set-up script, and the example in the docs."""

import re
import runpy
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from rammendo import api
from tests.support.commands import ROOT, environment
from tests.support.sites import page

pytestmark = pytest.mark.slow


def python(*args, cwd, **env):
    done = subprocess.run(
        [sys.executable, *args], cwd=cwd, env=environment(**env), capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    where = {"cwd": tmp_path, "PYTHONPATH": str(tmp_path / "installed")}
    assert str(tmp_path) in python("-c", "import rammendo; print(rammendo.__file__)", **where)
    assert "verified" in python(
        "-m", "rammendo", "demo", "--sample", "1", "--rules", "tabindex", "--out", "run", **where
    )
    assert (tmp_path / "run/report.html").stat().st_size > 10_000


def test_the_run_script_prints_only_its_set_up(tmp_path):
    done = subprocess.run([ROOT / "scripts/run", "--version"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert re.fullmatch(r"rammendo [\d.]+\n", done.stdout)
    # Its first use in a checkout says what it installs.
    assert all(line.startswith("rammendo setup: ") for line in done.stderr.splitlines())


def test_help_imports_nothing_heavy(tmp_path):
    loaded = python("-c", "import sys, rammendo.cli; print(*sys.modules)", cwd=tmp_path).split()
    assert not {"playwright", "anthropic", "pydantic", "rich"} & set(loaded)


def test_the_lock_files_name_no_registry():
    for lock in (
        *ROOT.glob("requirements*.lock"),
        ROOT / "scripts/node/package-lock.json",
        ROOT / "benchmarks/peers/package-lock.json",
    ):
        assert not re.search(r'"resolved"|index-url', lock.read_text()), lock


def test_the_example_in_the_api_docs_runs(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text(page('<a href="/" tabindex="1">Home</a>'))
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1]
    assert python("-c", example, cwd=tmp_path).startswith("1 ['the element passes tabindex")


def test_the_readme_gives_the_demos_figures(example_run):
    figures = runpy.run_path(str(ROOT / "scripts/docs.py"))["demo_figures"](api.open_run(example_run).summary())
    assert figures in (ROOT / "README.md").read_text(), "Run `python scripts/docs.py --write --demo`."
