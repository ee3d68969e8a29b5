import pytest
from hypothesis import settings

from tests.support.commands import ROOT, rammendo, scan
from tests.support.sites import Site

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
