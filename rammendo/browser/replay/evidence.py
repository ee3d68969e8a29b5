"""What a replay reports about one edit. These are measurements; judge/ draws the conclusions."""

from functools import cached_property

from rammendo.model.records import Model

# An element: its frame's number, and its own number in that frame.
Place = tuple[int, int]


class Facts(Model):
    tag: str
    attributes: dict[str, str]
    role: str | None
    name: str
    # Its own text, and all the text inside it.
    text: str
    content: str
    exposed: bool
    focusable: bool
    # None when the Tab key does not reach it.
    tab_index: int | None
    parent: int | None
    # The link or button around it, and the form of a field or the field of a label.
    control: int | None
    owner: int | None
    disabled: bool
    value: str | None
    input_type: str | None
    rendered: bool
    generated: str
    inherits_colour: bool
    style: dict[str, str]
    declared: dict[str, str]
    # What it draws (text, picture, control or shape), over how many square pixels, and how many can be seen.
    kind: str | None
    ink: int
    in_view: int
    opacity: float
    contrast: float | None

    @property
    def label(self) -> str:
        return f"<{self.tag}>"


class Change(Model):
    node: int
    before: Facts | None
    after: Facts | None


class Observation(Model):
    target: int
    changes: tuple[Change, ...]
    region_before: tuple[int, ...]
    region_after: tuple[int, ...]
    inside_target: frozenset[int]
    ancestors: frozenset[int]
    # Runs of text with the element that holds each. Both are empty when nothing in them changed.
    text_before: tuple[tuple[str, int], ...]
    text_after: tuple[tuple[str, int], ...]
    hidden_elsewhere: tuple[str, ...]
    shown_elsewhere: tuple[str, ...]
    covered: tuple[str, ...]
    taken_ids: tuple[str, ...]
    script_classes: tuple[str, ...]
    changed_templates: int
    # Classes and ids that came or went, each with a property that some rule ties to it, or "" if that is unknown.
    tied_styles: tuple[tuple[str, str], ...]


class Result(Model):
    rule: str
    frame: int
    node: int
    element: str = ""
    message: str = ""
    related: tuple[Place, ...] = ()
    # For `region` only, which blames the outermost element that it can.
    ancestors: tuple[int, ...] = ()

    @property
    def key(self) -> tuple[str, int, int]:
        return (self.rule, self.frame, self.node)


class Crash(Model):
    rule: str
    message: str


class AxeResults(Model):
    violations: tuple[Result, ...]
    undecided: tuple[Result, ...]
    # Only the passes that matter to the trial.
    passes: tuple[Result, ...]
    crashed: tuple[Crash, ...]

    @cached_property
    def failing(self) -> dict[tuple[str, int, int], Result]:
        return {result.key: result for result in self.violations}
