"""Follows a colour through custom properties to the declaration that spells it, and spells another one there."""

import re
from dataclasses import dataclass

from rammendo.model.colour import Colour
from rammendo.style.colours import FUNCTIONS, colours_in, parse_colour
from rammendo.style.syntax import calls, split, words
from rammendo.style.values import Value, Written

# What a token holds in `rgb(var(--brand))` and `hsl(var(--brand) / 50%)`.
CHANNELS = re.compile(r"-?[\d.]+(?:%|deg)?(?:\s*,\s*|\s+)[\d.]+%?(?:\s*,\s*|\s+)-?[\d.]+(?:%|deg)?")
FIRST_VARIABLE = re.compile(r"var\(\s*(--[^\s,)]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Origin:
    written: Written
    # The part of the declaration's value that is the colour, and that colour.
    spelling: str
    colour: Colour
    # The function that makes a colour of it, if it is only channels.
    function: str = ""
    # True if the spelling is to be replaced by a plain colour, whatever variables it names.
    whole: bool = False

    def respelled(self, colour: Colour) -> str:
        """The declaration's whole value, with another colour written in the same manner."""
        before, _, after = self.written.declaration.value.rpartition(self.spelling)
        return before + self._spelled(colour) + after

    def _spelled(self, colour: Colour) -> str:
        if self.function:
            comma = re.search(r",\s*", self.spelling)
            return (comma[0] if comma else " ").join(_channels(self.function, colour))
        name, _, rest = self.spelling.lower().partition("(")
        if "var(" in rest and not self.whole:  # its alpha is a variable, as Tailwind writes it
            alpha = split(self.spelling[len(name) + 1 : -1], ",/")[-1]
            return f"{name}({' '.join(_channels(name, colour))} / {alpha})"
        if colour.alpha < 1:
            return f"rgba({', '.join(_channels('rgb', colour))}, {round(colour.alpha, 2):g})"
        if name in ("hsl", "oklch") and "," not in rest and not self.whole:
            return f"{name}({' '.join(_channels(name, colour))})"
        return colour.hex.upper() if re.fullmatch("#[0-9A-F]*[A-F][0-9A-F]*", self.spelling) else colour.hex


def _channels(function: str, colour: Colour) -> list[str]:
    if function.startswith("rgb"):
        return [str(round(channel)) for channel in colour[:3]]
    first, second, third = colour.coordinates("hsl" if function == "hsla" else function)
    if function.startswith(("hsl", "hwb")):
        return [f"{round(first, 1):g}", f"{round(100 * second, 1):g}%", f"{round(100 * third, 1):g}%"]
    return [f"{round(first, 4):g}", f"{round(second, 4):g}", f"{round(third, 3):g}"]


def origin_of_colour(value: Value | None, dark: bool = False) -> Origin | None:
    """None if the value holds no colour, or one that is worked out from several declarations."""
    if value is None:
        return None
    for word in reversed(split(value.written.declaration.value, " \t\r\n\f,")):
        if next(colours_in(value.filled(word), dark), None):
            return _inside(value, word, dark)
    return None


def _inside(value: Value, word: str, dark: bool) -> Origin | None:
    name, _, rest = word.partition("(")
    name, arguments = name.lower(), rest[:-1].strip()
    variable = FIRST_VARIABLE.match(word if name == "var" else arguments)
    used = dict(value.uses).get(variable[1]) if variable else None
    if name == "var":
        return origin_of_colour(used, dark) if used else _inside(value, arguments.partition(",")[2].strip(), dark)
    if name == "light-dark":
        return _inside(value, split(arguments, ",")[-1 if dark else 0], dark)
    if name == "color-mix":
        parts = [w for part in split(arguments, ",")[-2:] for w in words(part) if not w.endswith("%")]
        return _inside(value, parts[0], dark)
    if variable:
        return _channel_token(used, name) if re.fullmatch(FUNCTIONS, name) and name != "color" else None
    if any("var(" in part for part in split(arguments, ",/ ")[:3]):
        return None
    colour = parse_colour(value.filled(word), dark)
    return Origin(value.written, word, colour) if colour else None


def _channel_token(value: Value | None, function: str) -> Origin | None:
    while value and len(value.uses) == 1 and next(calls(value.written.declaration.value, "var"))[0] == 0:
        value = value.uses[0][1]
    text = value.written.declaration.value if value else ""
    colour = parse_colour(f"{function}({text})") if CHANNELS.fullmatch(text) else None
    return Origin(value.written, text, colour, function) if value and colour else None
