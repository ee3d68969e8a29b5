"""Changes that the page's scripts may notice, and places where the frozen page cannot show what a change does."""

from collections.abc import Iterator, Sequence

from rammendo.judge.subtract.changes import (
    Added,
    Attribute,
    Blind,
    Change,
    ClassName,
    ListenerLost,
    Moved,
    Removed,
    Retagged,
    ScriptHook,
)
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.tree import TreeNode

NOT_RECORDED = "; this run does not record what its scripts look for, so scan again to find out"


def changes(pair: PagePair, structural: Sequence[Change]) -> Iterator[Change]:
    yield from _closed_roots(pair)
    listeners = pair.evidence.listeners
    if pair.listeners_after is not None:
        # Both pages ran their scripts, so what they lost while loading is known. What they do on a click is not.
        for node, events in listeners.items():
            lost = sorted({*events} - {*pair.listeners_after.get(node, ())}) if node in pair.new else []
            yield from (ListenerLost(node, event) for event in lost[:1])
    if pair.names_after is not None:
        for change in structural:
            if (name := _taken_away(change)) in pair.names_after:
                yield ScriptHook(change.node, f"the name {name}")
    elif structural and any(node.tag == "script" or _has_handler(node) for node in pair.old.values()):
        names = None if pair.evidence.script_names is None else {*pair.evidence.script_names}
        for change in structural:
            if what := _hook(pair, change, names, listeners):
                yield ScriptHook(change.node, what if pair.evidence.recorded else what + NOT_RECORDED)


def _taken_away(change: Change) -> str | None:
    match change:
        case ClassName(name=name, added=False) | Attribute(name="id", old=str(name)) | Retagged(old=name):
            return name
    return None


def _has_handler(node: TreeNode) -> bool:
    return any(name.startswith("on") for name in node.attributes)


def _hook(pair: PagePair, change: Change, names: set[str] | None, listeners: dict[int, tuple[str, ...]]) -> str | None:
    """`names` is None where scripts may look for anything."""

    def named(*words: str | None) -> bool:
        return names is None or not names.isdisjoint(words)

    match change:
        case ClassName(name=name) if named(name):
            return f"the class {name}"
        case Attribute(name="id", old=old, new=new) if named(old, new):
            return f"the id {old or new}"
        case Attribute(name=name, new=None) if names and name in names and name.startswith(("aria-", "role")):
            return f"the attribute {name}"
        case Retagged(old=old, new=new) if named(old, new):
            return f"the tag <{old}> or <{new}>"
        case Added(node=node) | Removed(node=node) | Moved(node=node):
            # A script that holds one element of a family can walk from it to the others.
            parent = next((above for above in pair.above(node) if above in pair.old), None)
            family = list(pair.before.elements(parent)) if parent is not None else []
            held = (
                one.number in listeners or _has_handler(one) or named(*one.classes, one.attributes.get("id"))
                for one in family
            )
            if named(pair.element(node).tag, *(one.tag for one in family[:1])) or any(held):
                return f"the structure around the {pair.label(node)}"
    return None


def _closed_roots(pair: PagePair) -> Iterator[Change]:
    restyled = [node for node, parts in pair.rest.styles.items() if any(old != new for old, new in parts[""].values())]
    closed = {*pair.evidence.closed_roots}
    for node in restyled if closed else ():
        if not closed.isdisjoint([node, *pair.above(node)]):
            yield Blind(node, "a closed shadow root may draw around it, which a frozen page cannot show")
