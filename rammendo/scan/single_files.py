"""What a page that was named as a file may have of the files beside it: what a browser would give it.

A browser shows such a page with its styles, scripts, pictures and frames, and lets its script read none of the files.
Over HTTP they would all share one origin, so the server draws those lines itself, by the Sec-Fetch headers,
which no script can set.
"""

from dataclasses import dataclass, field

# For each use that a page can make of a file, the start of the types that are meant for it.
TYPES_FOR_USE = {
    "style": ("text/css",),
    "script": ("text/javascript",),
    "worker": ("text/javascript",),
    "font": ("font/", "application/vnd.ms-fontobject"),
    "image": ("image/",),
    "audio": ("audio/", "video/"),
    "video": ("audio/", "video/"),
    "track": ("text/vtt",),
}
# A saved page's sheets and pictures often have no ending. The browser then finds out whether a file is one.
UNKNOWN_TYPE = "application/octet-stream"
DOCUMENT_TYPES = ("text/html", "application/xhtml+xml", "image/svg+xml", "application/pdf")
FRAMES = ("iframe", "frame", "object", "embed")
# Without `allow-same-origin`, a frame has an origin of its own, so the page around it cannot read it.
OWN_ORIGIN = {"Content-Security-Policy": "sandbox allow-scripts allow-forms allow-modals"}
NO_OPENER = {"Cross-Origin-Opener-Policy": "noopener-allow-popups"}
# A sandboxed frame asks for its fonts and modules as another origin.
FOR_SANDBOXED_FRAMES = {"Access-Control-Allow-Origin": "null"}


@dataclass(frozen=True)
class Grant:
    headers: dict[str, str] = field(default_factory=dict)
    # Whether it must come from another origin, which keeps a script from reading it, by a canvas too.
    from_elsewhere: bool = False


def grant_for(kind: str, use: str, asked_by_user: bool) -> Grant | None:
    """For a file of the type `kind`, and a request whose Sec-Fetch-Dest is `use`. None if it is withheld."""
    if use == "document" and asked_by_user:
        return Grant()
    if use == "document" and kind in DOCUMENT_TYPES:
        return Grant(NO_OPENER)
    if use in FRAMES and kind in DOCUMENT_TYPES:
        return Grant(OWN_ORIGIN)
    if kind == UNKNOWN_TYPE and use in TYPES_FOR_USE:
        return Grant(from_elsewhere=True)
    if not kind.startswith(TYPES_FOR_USE.get(use, ())):
        return None
    # An SVG may be a sprite for <use> or a mask, which only works within one origin.
    if kind.startswith(("image/", "video/", "audio/")) and kind != "image/svg+xml":
        return Grant(from_elsewhere=True)
    return Grant(FOR_SANDBOXED_FRAMES)
