import pytest
from hypothesis import settings

from tests.support.commands import ROOT, made_once, rammendo, scan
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
    return made_once(tmp_path_factory, "example", lambda folder: scan(folder / "scan", BAKERY)) / "scan"


@pytest.fixture(scope="session")
def example_run(example_scan, tmp_path_factory):
    """The example site, fixed by the built-in rules. Tests share it, so copy it before changing it."""
    run = example_scan.with_name("rules")
    made_once(
        tmp_path_factory, "example-fixed", lambda _: rammendo("verify", example_scan, "--model", "rules", "--out", run)
    )
    return run


@pytest.fixture(scope="session")
def links_scan(tmp_path_factory):
    """A dry run of one page with twelve links, whose positive tabindex values run against the page's order."""

    def make(folder):
        (folder / "site").mkdir()
        links = "".join(f'<p><a href="/{n}" tabindex="{n}">Shelf {n}</a></p>' for n in range(12, 0, -1))
        (folder / "site/index.html").write_text(page(links))
        scan(folder / "scan", folder / "site")

    return made_once(tmp_path_factory, "links", make) / "scan"
