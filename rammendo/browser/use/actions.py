"""What can be done to a running page, and what is then seen. These are measurements; judge/ draws the conclusions."""

from typing import Literal, NamedTuple

from rammendo.model.records import Model


class Control(NamedTuple):
    """Something that a visitor may try."""

    # Its number in the frozen page. None for an element that only an action brings, which is found by its name.
    node: int | None
    name: str
    tag: str
    # The same for elements that one template made.
    kind: str
    # A link is followed to another page, or jumps within this one. `press` is for everything else.
    use: Literal["type", "choose", "submit", "follow", "jump", "press"]
    focusable: bool
    # The types of event that it listens for itself.
    events: tuple[str, ...] = ()


class Input(NamedTuple):
    # `send` fills in the target's form and clicks it. `walk` presses `key` until the focus has been everywhere.
    how: Literal["click", "hover", "focus", "key", "type", "send", "scroll", "walk"]
    # None for whatever has the focus.
    target: Control | None = None
    key: str = ""
    # Whether what style sheets alone show for it counts too. That costs a further look at the page.
    restyles: bool = False


class Action(NamedTuple):
    """Its effect is that of its last input. The others lead there, as by opening a menu."""

    inputs: tuple[Input, ...]
    # The width of the window, if it is not the scan's.
    width: int | None = None

    def then(self, following: Input) -> "Action":
        return Action((*self.inputs, following), self.width)


class Fact(NamedTuple):
    """One thing that a visitor could notice.

    | aspect | value |
    |---|---|
    | shown, announced | An element's own words, if it can be seen, and if assistive technology is given them |
    | paint | Its ink, ground, font size and font weight |
    | value, disabled, and ARIA's states such as expanded | That value, unless it is empty or false |
    | focus | The name of what took the focus |
    | navigation, submission, request | Where to |
    | unanswered | A request for code or data that the recording lacks |
    | sent | The name of a field that a submission holds |
    | dialog, error | The message |
    | unknown | Why the action could not be followed, as when a script replaces the whole document |
    | tab stop | Only in an end state: the Tab key reaches the element |
    | trap, focus lost, hang | Nothing |
    """

    aspect: str
    node: int | None = None
    name: str = ""
    old: str | None = None
    value: str | None = None


class Switched(NamedTuple):
    """A class, an attribute or a pseudo-class that came or went."""

    kind: Literal["pseudo", "class", "attribute"]
    name: str
    node: int
    # An attribute's new value, and whether it is there now.
    value: str | None = None
    on: bool = True


class Aim(Model):
    """What the pointer met at its target."""

    # False if something else lies over the target.
    is_reached: bool
    # Whether a control inside the target took it.
    is_for_inner_control: bool
    is_backdrop: bool
    # The Tab stops in and around the target, the nearest first.
    key_routes: tuple[Control, ...]


class Effect(Model):
    # False if a target was not there, or could not take the focus.
    done: bool = True
    facts: tuple[Fact, ...] = ()
    # How everything was at the end, if that was asked for.
    state: tuple[Fact, ...] = ()
    # The controls that came into view.
    opened: tuple[Control, ...] = ()
    # The modal that came into view.
    modal: Control | None = None
    # Only for a pointer. `renames_target` says whether the target's own words or label changed.
    aim: Aim | None = None
    renames_target: bool = False
    # Whether scripts changed the DOM, which of the frozen page's elements they changed, and how.
    ran_scripts: bool = False
    touched: tuple[int, ...] = ()
    switched: tuple[Switched, ...] = ()
