"""The edits of an EDITS reply, as the fixer wrote them. They name elements and rules by selector."""

import re
from dataclasses import dataclass, fields
from typing import Any

import orjson

MOST_EDITS = 2000
TAG = re.compile(r"[a-zA-Z][a-zA-Z0-9-]*")
ATTRIBUTE_NAME = re.compile(r"[^\s\"'<>/=\x00-\x1f]+")
PROPERTY_NAME = re.compile(r"--[^\s:;{}()\"'\\]+|-?[a-zA-Z][a-zA-Z0-9-]*")


class BadEdits(Exception):
    """The block is not a list of edits."""


@dataclass(frozen=True)
class SetAttributes:
    select: str
    set: dict[str, str | None]


@dataclass(frozen=True)
class ChangeTag:
    select: str
    tag: str


@dataclass(frozen=True)
class ReplaceElement:
    select: str
    html: str


@dataclass(frozen=True)
class WrapSiblings:
    select: str
    through: str
    wrap: str


@dataclass(frozen=True)
class SetStyles:
    css: str
    set: dict[str, str | None]
    at: str = ""


@dataclass(frozen=True)
class AddRules:
    css: str


Instruction = SetAttributes | ChangeTag | ReplaceElement | WrapSiblings | SetStyles | AddRules


def read_edits(text: str) -> tuple[Instruction, ...]:
    """Raises BadEdits."""
    try:
        given = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise BadEdits(f"EDITS is not valid JSON ({error.msg}, line {error.lineno})") from None
    if not isinstance(given, list) or not all(isinstance(edit, dict) for edit in given):
        raise BadEdits("EDITS must be a list of objects")
    if len(given) > MOST_EDITS:
        raise BadEdits(f"EDITS has more than {MOST_EDITS:,} edits")
    return tuple(_instruction(edit, f"edit {number}") for number, edit in enumerate(given, 1))


def _instruction(edit: dict[str, Any], where: str) -> Instruction:
    edit = {key: value for key, value in edit.items() if (key, value) != ("at", None)}
    for key, value in edit.items():
        if key == "set":
            continue
        may_be_empty = key in ("html", "at")
        if not isinstance(value, str) or not (may_be_empty or value.strip()):
            raise BadEdits(f"in {where}, {key[:40]} must be a string that is not empty")
    if "set" in edit:
        edit["set"] = _values(edit["set"], PROPERTY_NAME if "css" in edit else ATTRIBUTE_NAME, where)
    if "tag" in edit and not TAG.fullmatch(edit["tag"]):
        raise BadEdits(f"in {where}, {edit['tag'][:40]!r} is not the name of a tag")
    if edit.keys() == {"addCss"}:
        return AddRules(edit["addCss"])
    if edit.keys() == {"select", "set", "tag"}:
        raise BadEdits(f"{where} has both set and tag; make it two edits")
    if edit.keys() == {"select", "wrap"}:
        edit["through"] = edit["select"]
    for kind in (SetAttributes, ChangeTag, ReplaceElement, WrapSiblings, SetStyles):
        allowed = {one.name for one in fields(kind)}
        required = allowed - {"at"}
        if required <= edit.keys() <= allowed:
            return kind(**edit)
    raise BadEdits(f"{where} has the keys {', '.join(sorted(edit))[:100]}, which no kind of edit has")


def _values(given: Any, name_pattern: re.Pattern[str], where: str) -> dict[str, str | None]:
    if not isinstance(given, dict) or not given:
        raise BadEdits(f"in {where}, set must be an object with at least one name")
    for name, value in given.items():
        if not name_pattern.fullmatch(name):
            raise BadEdits(f"in {where}, {name[:40]!r} cannot be set")
        if isinstance(value, list | dict):
            raise BadEdits(f"in {where}, the value of {name} must be a string or null")
    # A number or a Boolean can only mean its JSON spelling.
    return {name: v if v is None or isinstance(v, str) else orjson.dumps(v).decode() for name, v in given.items()}
