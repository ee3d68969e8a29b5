"""A sweep's result, in words and tables."""

from collections import defaultdict

from rammendo.compare.stability import Figure, Stability, Unstable
from rammendo.render.outline import Cell, Notice, Outline, Words, grid
from rammendo.render.words import counted, dollars


def stability_outline(result: Stability, limit: int | None) -> Outline:
    caveat = f" ({result.caveat})" if result.caveat else ""
    outline = Outline(
        "Sweep", f"{counted(len(result.repeats), 'run')} of {result.fixer}{caveat}, for {dollars(result.cost)}."
    )
    outline.add(
        "runs",
        "What was varied",
        grid("Runs", ("Name", "Change", "Run"), result.repeats, lambda r: (r.name, r.change, r.run)),
    )
    headings = ("Figure", "Result", *(f"#{repeat.name}" for repeat in result.repeats))
    outline.add("figures", "Figures", grid("Figures", headings, result.figures, _figure))
    headings = ("Rule and id", "Element and page", "What happened")
    outline.add("unstable", "Unstable findings", grid("Unstable findings", headings, result.unstable, _finding, limit))
    outline.add("result", "Result", _conclusion(result), _noise(result), Notice("bad", "Gaps", result.gaps))
    return outline


def _figure(figure: Figure) -> tuple[Cell | str, ...]:
    first = next(iter(figure.values.values()))
    values = (Cell(f"{value:,}", None if value == first else "bad") for value in figure.values.values())
    return figure.name, Cell("holds", "good") if figure.holds else Cell("MOVES", "bad"), *values


def _finding(one: Unstable) -> tuple[Cell | str, ...]:
    names = defaultdict(list)
    for name, what in one.moves.items():
        names[what].append(name)
    happened = "; ".join(f"{what} in {', '.join(some)}" for what, some in names.items())
    return Cell(one.rule, below=one.id), Cell(one.html, code=True, below=one.url), happened


def _conclusion(result: Stability) -> Words:
    if len(result.repeats) < 2:
        return Words("No conclusion is possible: the measurement was not repeated.", "unknown")
    if result.stable:
        return Words(
            f"All {len(result.figures)} figures hold, and no finding is unstable.", "review" if result.gaps else "good"
        )
    moved = sum(not figure.holds for figure in result.figures)
    return Words(
        f"Moved: {moved} of {len(result.figures)} figures, and {counted(len(result.unstable), 'unstable finding')}.",
        "bad",
    )


def _noise(result: Stability) -> Words | None:
    if any(name.startswith("reload") for one in result.unstable for name in one.moves):
        return Words(
            "Loading the pages again was enough to move findings, so the other variations may not be to blame."
        )
    return None
