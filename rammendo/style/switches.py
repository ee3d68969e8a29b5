"""What puts a page in another state. The judge's own reading of selectors says which parts of one are switches."""

from typing import Literal, NamedTuple


class Switch(NamedTuple):
    # As it stands in a selector, such as `:hover` or `.open`.
    name: str
    # What a visitor does, what chooses the whole page's colours, or anything else that a script may set.
    kind: Literal["action", "theme", "toggle"]


AT_REST = frozenset[Switch]()
HOVER, FOCUS, ACTIVE = (Switch(name, "action") for name in (":hover", ":focus", ":active"))


def are_actions(switches: frozenset[Switch]) -> bool:
    return all(switch.kind == "action" for switch in switches)
