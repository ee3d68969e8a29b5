"""Tests the measurement itself: repeats it while varying, one at a time, what should not matter."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

from rammendo.compare.stability import Repeat, Stability, measure_stability
from rammendo.model.settings import RunStatus, Settings
from rammendo.pipeline import commands
from rammendo.plan import resolve
from rammendo.plan.options import Options
from rammendo.plan.verify import shaping_a_scan
from rammendo.report.stored import summary_of
from rammendo.store.files import replace_file
from rammendo.store.run import StoredRun
from rammendo.store.writer import make_folder, pretty
from rammendo.upgrade.runs import open_run
from rammendo.util.errors import UsageError, suggestion
from rammendo.workers.progress import Progress

FIRST = "first"
RESULT = "sweep.json"
VARIATIONS = ("reload", "lanes", "order", "markup-cap", "viewport", "seed")


@dataclass(frozen=True)
class Variation:
    name: str
    change: str
    options: dict[str, Any]


def variations(wanted: Sequence[str], reloads: int, options: Options, first: Settings) -> Iterator[Variation]:
    view, cap, seed = first.scan.defaults.view, first.scan.markup_cap, first.seed + 1
    lanes = 2 if options.lanes == 1 else 1
    other_cap = cap // 4 if cap >= 400 else cap * 4
    # Only a little larger, so that it crosses none of the usual breakpoints. Another layout would rightly differ.
    viewport = f"{view.width + 86}x{view.height + 48}"
    drawn = "another sample" if first.questions.sample else "other controls, as there is no --sample"
    found = [
        *(Variation(f"reload-{n}" if n > 1 else "reload", "the pages loaded again", {}) for n in range(1, reloads + 1)),
        Variation("lanes", f"--lanes {lanes}", {"lanes": lanes}),
        Variation("order", "pages loaded in reverse, and questions shuffled", {"seed": seed}),
        Variation("markup-cap", f"--markup-cap {other_cap}", {"markup_cap": other_cap}),
        Variation("viewport", f"--viewport {viewport}", {"viewport": viewport}),
        Variation("seed", f"--seed {seed} on the first scan: {drawn}", {"seed": seed}),
    ]
    windows = {(site.view.width, site.view.height, site.view.device) for site in first.scan.sites.values()}
    viewport_is_pinned = view.device or any(window != (view.width, view.height, None) for window in windows)
    for variation in found:
        if variation.name == "viewport" and viewport_is_pinned:
            continue
        if variation.name.startswith(tuple(wanted)):
            yield variation


def _wanted(sites: Sequence[str], options: Options, vary: Sequence[str]) -> Sequence[str]:
    for name in resolve.listed(vary):
        if name not in VARIATIONS:
            raise UsageError(f"--vary takes {', '.join(VARIATIONS)}, not {name!r}.{suggestion(name, VARIATIONS)}")
    for name in sites:
        if commands.names_a_run(name):
            raise UsageError(f"{name} names a run. A sweep loads the pages again, so give it the sites.")
    if "-" in sites:
        raise UsageError("A sweep reads its list several times, so it cannot come from standard input.")
    if len(set(options.model)) > 1:
        raise UsageError("A sweep takes one --model. To compare several, use `verify`.")
    return resolve.listed(vary) or VARIATIONS


def run_sweep(
    sites: Sequence[str], options: Options, vary: Sequence[str], reloads: int, progress: Progress
) -> Stability:
    """All of its runs share one --max-cost."""
    wanted = _wanted(sites, options, vary)
    options = replace(options, model=options.model or ["rules"], pictures=options.pictures or 0)
    existed, folder = options.out and options.out.exists(), make_folder(options.out, "sweep")
    try:
        runs = [StoredRun(commands.verify(sites, replace(options, out=folder / FIRST), progress)[0])]
    except UsageError:
        with suppress(OSError):
            if not existed:
                folder.rmdir()
        raise
    repeats, gaps = [Repeat(name=FIRST, change="as given", run=str(runs[0].folder))], []
    planned = list(variations(wanted, reloads, options, runs[0].manifest.settings))
    if "viewport" in wanted and all(variation.name != "viewport" for variation in planned):
        gaps.append("Not varied: viewport, since a device or a site's own settings decide it. Leave it out of --vary.")
    for number, variation in enumerate(planned):
        progress.say(f"Varying {variation.name} ({number + 1} of {len(planned)})")
        try:
            runs.append(_repeat(variation, sites, replace(options, out=folder / variation.name), runs, progress))
        except (UsageError, KeyboardInterrupt) as error:
            left = ", ".join(one.name for one in planned[number:])
            gaps.append(f"Not varied: {left}. {str(error) or 'The sweep was interrupted.'}")
            break
        repeats.append(Repeat(name=variation.name, change=variation.change, run=str(runs[-1].folder)))
    result = measure_stability(repeats, runs, gaps)
    replace_file(folder / RESULT, [pretty(result)])
    return result


def _finished(run: StoredRun) -> StoredRun:
    """A run that stopped halfway would make every figure move."""
    if run.manifest.status is not RunStatus.COMPLETE:
        raise UsageError(f"{run.folder} stopped: {run.manifest.stopped}.")
    return run


def _repeat(
    variation: Variation, sites: Sequence[str], options: Options, done: list[StoredRun], progress: Progress
) -> StoredRun:
    first = _finished(done[0])
    settings = first.manifest.settings
    spent = sum(spend.cost + spend.cost_unknown for spend in (summary_of(run).spend for run in done))
    varied = replace(options, max_cost=max(0.0, settings.ask.max_cost - spent), **variation.options)
    if variation.name == "seed":
        sites, varied = [str(first.folder)], _for_stored_scan(varied)
    elif variation.name == "order" and options.sample and options.out:
        # The seed that reverses the pages would also change the sample. So scan with it, and sample with the first.
        [scan] = commands.scan(sites, replace(varied, out=options.out.with_name("order-scan")), progress, dry_run=True)
        sites, varied = [str(_finished(open_run(scan)).folder)], _for_stored_scan(replace(varied, seed=settings.seed))
    return _finished(StoredRun(commands.verify(sites, varied, progress)[0]))


def _for_stored_scan(options: Options) -> Options:
    shaping = shaping_a_scan(options)
    return Options(**{one.name: getattr(options, one.name) for one in fields(options) if one.name not in shaping})
