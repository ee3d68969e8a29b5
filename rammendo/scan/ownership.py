"""Who owns each frame. Only the origin of its document decides: never a class name or a list of vendors."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from rammendo.browser.capture.frames import CapturedFrame
from rammendo.util.urls import origin_of


@dataclass(frozen=True)
class Owner:
    # For a document with no URL inside a third party's frame, that third party's.
    origin: str | None
    third_party: bool | None
    note: str | None = None


def owners(frames: Sequence[CapturedFrame], own_origins: Sequence[str]) -> list[Owner]:
    """One for each frame. Parents come before their children, and the page itself is first."""
    page_origin = origin_of(frames[0].url or "")
    found = [Owner(page_origin, third_party=False)]
    for frame in frames[1:]:
        origin, parent = origin_of(frame.url or ""), found[frame.parent]
        # A document that a script wrote takes its writer's URL, but was never loaded from it.
        if origin and not frame.written:
            declared = any(origin == own or ("*" in own and fnmatchcase(origin, own)) for own in own_origins)
            note = "declared as the user's own origin" if declared and origin != page_origin else None
            found.append(Owner(origin, origin != page_origin and not declared, note))
        elif parent.third_party:
            found.append(
                Owner(parent.origin, True, "the document has no URL of its own, and is inside a third party's frame")
            )
        else:
            kind = "written by a script" if frame.written else (frame.url or "no src").split(",")[0][:40]
            found.append(Owner(None, None, f"the document has no URL of its own ({kind}), so its author is unknown"))
    return found
