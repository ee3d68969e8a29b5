import pytest
from hypothesis import settings

from tests.support.commands import ROOT, rammendo, scan
from tests.support.sites import Site, page

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

BAKERY = ROOT / "rammendo/example/bakery"


@pytest.fixture
def site():
    with Site() as served:
        yield served


@pytest.fixture(scope="session")
def example_scan(tmp_path_factory):
    """A dry run of the example site. Tests share it, so copy it before changing it."""
    return scan(tmp_path_factory.mktemp("example") / "scan", BAKERY)


@pytest.fixture(scope="session")
def example_run(example_scan):
    """The example site, fixed by the built-in rules. Tests share it, so copy it before changing it."""
    rammendo("verify", example_scan, "--model", "rules", "--out", example_scan.with_name("rules"))
    return example_scan.with_name("rules")


@pytest.fixture(scope="session")
def links_scan(tmp_path_factory):
    """A dry run of one page with twelve links, each with a positive tabindex that is its number."""
    folder = tmp_path_factory.mktemp("links")
    (folder / "site").mkdir()
    (folder / "site/index.html").write_text(
        page("".join(f'<p><a href="/{n}" tabindex="{n}">Shelf {n}</a></p>' for n in range(1, 13)))
    )
    return scan(folder / "scan", folder / "site")
