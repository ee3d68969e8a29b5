import json
from itertools import count

import pytest

from rammendo.compare.stability import Repeat, measure_stability
from rammendo.pipeline.sweep import run_sweep
from rammendo.plan.options import Options
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from rammendo.workers.progress import Progress
from tests.support.commands import rammendo
from tests.support.made_runs import made_run, on_sites
from tests.support.sites import page

STEADY = '<img src="/steady.png">'
QUICK = ("--local-only", "--rules", "image-alt")


@pytest.mark.slow
def test_it_fires_on_a_page_that_is_flaky_on_purpose(site, tmp_path):
    loads = count()
    url = site.add("/", lambda _: page(STEADY + '<img src="/flaky.png">' * (next(loads) % 2)))
    done = rammendo("sweep", url, *QUICK, "--vary", "reload", "--strict", "--out", tmp_path / "sweep", status=1)
    result = json.loads((tmp_path / "sweep/sweep.json").read_text())
    holds = {figure["name"]: figure["holds"] for figure in result["figures"]}
    assert (holds["findings"], holds["pages scanned"]) == (False, True)
    [unstable] = result["unstable"]
    assert (unstable["html"], unstable["moves"]) == ('<img src="/flaky.png">', {"reload": "appeared"})
    assert unstable["id"] in done.stdout


@pytest.mark.slow
def test_each_variation_is_made_and_only_the_one_that_matters_is_blamed(site, tmp_path):
    wide = "<style>.wide{display:none} @media (min-width:1300px){.wide{display:inline}}</style>"
    urls = [site.add("/a", page(STEADY)), site.add("/b", page('<img class="wide" src="/wide.png">', wide))]
    options = Options(local_only=True, rules=["image-alt"], lanes=1, sample=5, out=tmp_path / "sweep")
    result = run_sweep(urls, options, ["order,markup-cap", "viewport", "seed"], 1, Progress())
    assert [one.moves for one in result.unstable] == [{"viewport": "appeared"}]
    assert [path for path in site.paths_asked() if path in ("/a", "/b")] == ["/a", "/b", "/b", "/a", *["/a", "/b"] * 2]
    settings = {repeat.name: StoredRun(options.out / repeat.name).manifest.settings for repeat in result.repeats}
    assert (settings["order"].seed, settings["seed"].seed, settings["markup-cap"].scan.markup_cap) == (0, 1, 1500)


@pytest.mark.parametrize(("second", "moves"), [(("verified", "noop"), 0), (("noop", "verified"), 2)])
def test_verdicts_that_flip_are_named_even_if_the_totals_hold(tmp_path, second, moves):
    runs = [made_run(tmp_path / "a", on_sites(1, "verified", "noop")), made_run(tmp_path / "b", on_sites(1, *second))]
    result = measure_stability([Repeat(name=run.name, change="", run="") for run in runs], list(map(StoredRun, runs)))
    assert all(figure.holds for figure in result.figures)
    assert (len(result.unstable), result.stable) == (moves, not moves)


@pytest.mark.parametrize(
    ("sites", "vary", "message"),
    [(["a.html"], ["viewprot"], "Did you mean"), (["latest"], [], "names a run"), (["missing.txt"], [], "missing.txt")],
)
def test_bad_input_leaves_nothing_behind(tmp_path, sites, vary, message):
    with pytest.raises(UsageError, match=message):
        run_sweep(sites, Options(local_only=True, out=tmp_path / "sweep"), vary, 1, Progress())
    assert not (tmp_path / "sweep").exists()
