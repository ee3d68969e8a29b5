"""Where a running page does not have a fix as a patch would give it."""

from collections.abc import Iterator, Mapping

from rammendo.browser.use.player import Loaded
from rammendo.browser.use.tab import Performance
from rammendo.checks.running.running_page import RunningPage, tree_of
from rammendo.judge.observe.observation import UseProblem
from rammendo.model.css import declarations
from rammendo.model.fix import Fix, SetAttribute
from rammendo.model.reasons import ReasonCode


def doubts_about(fix: Fix, page: RunningPage, performance: Performance, loaded: Loaded) -> Iterator[UseProblem]:
    run, fixed = tree_of(loaded.tree), page.tree.edited(fix.edits)
    places = {number: index for index, number in performance.number(loaded.tree).items()}
    late = {edit["node"] for edit in performance.late_edits}
    for edit in fix.edits:
        if not isinstance(edit, SetAttribute) or edit.node not in page.tree or edit.node not in fixed:
            continue
        label, old = page.tree[edit.node].label, page.tree[edit.node].attributes.get(edit.name)
        if edit.node not in places:
            yield _doubt(edit.node, f"scripts no longer leave the {label} in the page")
        elif edit.node in late:
            if _takes_away(edit, old) and places[edit.node] in loaded.sought:
                words = f"a script makes the {label} and looks it up, so the change to its {edit.name} was not tried"
                yield _doubt(edit.node, words)
        elif not _holds(edit.name, old, fixed[edit.node].attributes, run[places[edit.node]].attributes):
            yield _doubt(edit.node, f"a script sets the {edit.name} of the {label} again, which undoes the fix")


def _doubt(node: int, words: str) -> UseProblem:
    return UseProblem(node, ReasonCode.SCRIPT_MAY_NOTICE, words, is_harm=False)


def _parts(name: str, value: str | None) -> set[str]:
    """Scripts add to a class or a style, so those are compared part by part."""
    if name == "class":
        return set((value or "").split())
    if name == "style":
        return {one.name for one in declarations(value or "")}
    return set() if value is None else {value}


def _takes_away(edit: SetAttribute, old: str | None) -> bool:
    return edit.name != "style" and not _parts(edit.name, old) <= _parts(edit.name, edit.value)


def _holds(name: str, old: str | None, wanted: Mapping[str, str], found: Mapping[str, str]) -> bool:
    was, now, running = (_parts(name, value) for value in (old, wanted.get(name), found.get(name)))
    return now - was <= running and running.isdisjoint(was - now)
