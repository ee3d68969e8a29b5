"""A field's only edge has less than 3:1."""

from rammendo.checks.own.subject import Remark, Subject
from rammendo.checks.wcag import LOW_CONTRAST
from rammendo.model.colour import contrast, rgb_of
from rammendo.model.markup import quoted
from rammendo.model.records import Model

# Below this ratio nothing is drawn. WCAG asks for no edge where there is none.
NO_EDGE = 1.02


class Edge(Model):
    """A line or a fill of the field, or of a wrapper that frames it."""

    colour: str
    ground: str
    # Whether the ground is of one colour.
    is_plain: bool
    is_line: bool


async def check(subject: Subject) -> list[Remark]:
    remarks = []
    for field in await subject.frozen.probe("fieldEdges"):
        edges = [Edge.model_validate(edge) for edge in field["edges"]]
        fill = edges[0].colour
        # A line also stands out against the fill inside it.
        pairs = [(edge, edge.ground) for edge in edges] + [(edge, fill) for edge in edges if edge.is_line]
        ratio, edge, ground = max(
            ((contrast(rgb_of(edge.colour), rgb_of(ground)), edge, ground) for edge, ground in pairs),
            key=lambda one: one[0],
        )
        if not NO_EDGE < ratio < LOW_CONTRAST:
            continue
        name = f"the field {quoted(field['name'], 40)}" if field["name"] else "this field"
        shown = int(ratio * 100) / 100
        message = f"The clearest edge of {name} is {edge.colour} on {ground}, which is {shown}:1. It needs 3:1."
        data = {
            "contrastRatio": shown,
            "expectedContrastRatio": "3:1",
            "fgColor": edge.colour,
            "bgColor": edges[0].ground,
            "isLine": edge.is_line,
        }
        remark = Remark(field["node"], message, data)
        is_sure = all(edge.is_plain for edge in edges) and not field["isPictured"]
        remarks.append(remark if is_sure else remark.doubted("a picture or a gradient is drawn there too"))
    return remarks
