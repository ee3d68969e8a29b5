import re

from rammendo.judge.remedies.base import Claim, Confirm, Remedy
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c

SIZE = re.compile(
    r"((min|max)-)?(width|height)|white-space.*|text-wrap.*|overflow-wrap|word-(break|wrap)|flex-wrap|hyphens"
)
LETTERS = ("font-size", "line-height")
# In pixels. A size that is spelled in another unit is rounded.
SAME_SIZE = 0.5


class GrowingBox(Remedy):
    """Let the box grow or its text wrap, or give its letters the same size in a unit that grows. If the page then
    looks otherwise in the window that was scanned, that is left to a person."""

    title = "Boxes that grow"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        match change:
            case c.Declared(name=name):
                return bool(SIZE.fullmatch(name)) or name in LETTERS
            case c.Style(name=name, old=old, new=new) if name in LETTERS:
                return bool(change.state) or _is_same_size(old or "", new)
            case c.Style(name=name):
                return bool(SIZE.fullmatch(name))
            case c.ClassName(styled=styled):
                return styled
            case c.Reflow() | c.Visibility(visible=True):
                return bool(change.state) or Confirm("the page may move, now that the box shows all of its text")
        return None


def _is_same_size(old: str, new: str) -> bool:
    return old.endswith("px") and new.endswith("px") and abs(float(old[:-2]) - float(new[:-2])) < SAME_SIZE
