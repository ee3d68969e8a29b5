"""A fix in words, for the person or the agent who is to make it by hand."""

from collections.abc import Iterator, Sequence

from rammendo.model.fix import AddCss, Fix, SetDeclaration
from rammendo.patch.edit.changes import MarkupChange, Rename, SetValue, Splice
from rammendo.patch.parse.page import Node, Token

LONGEST = 120


def described(fix: Fix, changes: Sequence[MarkupChange]) -> Iterator[str]:
    for change in changes:
        if isinstance(change, SetValue):
            (name, key), on = change.slot, _named(change.node)
            if change.value is None:
                yield f"remove {key} from the {name} of {on}" if key else f"remove {name} from {on}"
            elif key:
                added = f"{key}: {change.value}" if change.value else key
                yield f"add {added} to the {name} of {on}"
            else:
                yield f'set {name}="{change.value}" on {on}'
        elif isinstance(change, Rename):
            yield f"make {_named(change.node)} a <{change.tag}>"
        else:
            yield _spliced(change)
    for edit in fix.edits:
        if isinstance(edit, SetDeclaration):
            what = f"remove {edit.name}" if edit.value is None else f"set {edit.name}: {edit.value}"
            yield f"{what} in the rule {' '.join((*edit.rule.at, edit.rule.selector))}"
        elif isinstance(edit, AddCss):
            yield f"add the CSS {' '.join(edit.css.split())}"


def _spliced(splice: Splice) -> str:
    if splice.old:
        return (
            f"replace {_markup(splice.old)} by {_markup(splice.new)}" if splice.new else f"remove {_markup(splice.old)}"
        )
    if splice.left and (splice.follows_left or not splice.right):
        return f"put {_markup(splice.new)} after {_markup([splice.left])}"
    return f"put {_markup(splice.new)} before {_markup([splice.right]) if splice.right else 'the end'}"


def _named(node: Node) -> str:
    known = next((name for name in ("id", "name", "class", "href", "src") if node.attributes.get(name)), None)
    return f'<{node.tag} {known}="{node.attributes[known][:60]}">' if known else f"<{node.tag}>"


def _markup(tokens: Sequence[Token]) -> str:
    def written(token: Token) -> str:
        if token.kind == "word":
            return token.word
        if token.kind == "close":
            return f"</{token.node.tag}>"
        attributes = "".join(f' {name}="{value}"' for name, value in token.node.attributes.items())
        return f"<{token.node.tag}{attributes}>"

    text = "".join(f" {written(token)}" if token.gap else written(token) for token in tokens).strip()
    # New markup, whose nodes have no number, is never cut short: the reader has to type it.
    return text if len(text) <= LONGEST or tokens[0].node.number < 0 else f"{text[:LONGEST]}..."
