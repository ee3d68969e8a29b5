"""The edits of an EDITS reply, as code before and after, for a person to read or copy."""

import html
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rammendo.model.fix import Fix, SetDeclaration
from rammendo.model.records import StyleSource
from rammendo.model.reply import EditList, Replacement
from rammendo.model.reply_edits import ChangeTag, Instruction, ReplaceElement, SetAttributes, SetStyles, WrapSiblings
from rammendo.report.cause_list import place_words, sheet_name


class EditRow(NamedTuple):
    action: str
    # A selector, if the action needs one.
    subject: str
    after: str
    # Known only for declarations.
    before: str = ""
    place: str = ""

    def __str__(self) -> str:
        text = f"{self.action} {self.subject}".strip()
        if self.after:
            text += f": {self.after}"
        if self.before:
            text += f" (was {self.before})"
        if self.place:
            text += f", in {self.place}"
        return text


def edit_rows(reply: EditList, tried: Fix | None = None, sources: Sequence[StyleSource] = ()) -> list[EditRow]:
    """The Fix that was tried knows the old values and their sheets. A cause's sources know the lines too."""
    declared = [edit for edit in (tried.edits if tried else ()) if isinstance(edit, SetDeclaration)]
    return [row for edit in reply.edits for row in _rows(edit, declared, sources)]


def fix_text(reply: Replacement | EditList) -> str:
    """The new markup, or the edits in words."""
    return reply.after if isinstance(reply, Replacement) else "\n".join(map(str, edit_rows(reply)))


def _rows(edit: Instruction, declared: Sequence[SetDeclaration], sources: Sequence[StyleSource]) -> Iterator[EditRow]:
    if isinstance(edit, SetStyles):
        yield from (_declaration(edit, name, declared, sources) for name in edit.set)
    elif isinstance(edit, SetAttributes):
        if given := [f'{name}="{_quoted(value)}"' for name, value in edit.set.items() if value is not None]:
            yield EditRow("Set on", edit.select, " ".join(given))
        if removed := [name for name, value in edit.set.items() if value is None]:
            yield EditRow("Remove from", edit.select, " ".join(removed))
    elif isinstance(edit, ChangeTag):
        yield EditRow("Change the tag of", edit.select, f"<{edit.tag}>")
    elif isinstance(edit, ReplaceElement):
        yield EditRow("Replace" if edit.html.strip() else "Remove", edit.select, edit.html)
    elif isinstance(edit, WrapSiblings):
        siblings = edit.select if edit.through == edit.select else f"{edit.select} through {edit.through}"
        yield EditRow("Wrap", siblings, edit.wrap)
    else:
        yield EditRow("Add after the last style sheet", "", edit.css)


def _quoted(value: str) -> str:
    return html.escape(value, quote=False).replace('"', "&quot;")


def _declaration(
    edit: SetStyles, name: str, declared: Sequence[SetDeclaration], sources: Sequence[StyleSource]
) -> EditRow:
    def is_its_rule(selector: str, at: Sequence[str]) -> bool:
        return "".join(selector.split()) == "".join(edit.css.split()) and (bool(at) or not edit.at)

    tried = next((one for one in declared if one.name == name and is_its_rule(one.rule.selector, one.rule.at)), None)
    source = next((one for one in sources if one.property == name and is_its_rule(one.selector, one.at)), None)
    important = " !important" if (tried and tried.important) or (source and source.important) else ""
    old, new = source.value if source else tried and tried.old, edit.set[name]
    return EditRow(
        "Set in the rule" if new is not None else "Remove from the rule",
        f"{edit.at} {edit.css}".strip(),
        name if new is None else f"{name}: {new}{'' if '!' in new else important};",
        f"{name}: {old}{important};" if old else "",
        place_words(source) if source else sheet_name(tried.rule.url) if tried else "",
    )
