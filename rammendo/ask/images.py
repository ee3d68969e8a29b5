"""The pictures that a question is about, taken from the files that the page loaded. No browser is needed."""

import io
from collections.abc import Iterator
from contextlib import suppress

from rammendo.ask.pages import RunPages
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.model.records import Finding

# Enough to describe a picture, at about 350 tokens.
LONGER_SIDE = 512
# A smaller one is a spacer or a stand-in that a script would replace.
SHORTEST_SIDE = 4
# Behind a transparent picture. A white logo and a black one both show on it.
BACKDROP = (170, 170, 170, 255)
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "ICO")
MOST_REDIRECTS = 10


def needs_description(rule: str) -> bool:
    return has_trait(rule, Trait.ABOUT_PICTURE | Trait.NEEDS_WORDS)


def image_of(finding: Finding, pages: RunPages) -> bytes | None:
    """As WebP, the first picture that the element shows. None for a drawing in SVG, or a file that did not load."""
    if not has_trait(finding.rule, Trait.NEEDS_WORDS) or not finding.surroundings.resources:
        return None
    return next(filter(None, map(_scaled, _files_of(finding, pages))), None)


def _files_of(finding: Finding, pages: RunPages) -> Iterator[bytes]:
    resources = pages.frozen(finding).resources
    for url in finding.surroundings.resources:
        resource = resources.get(url.partition("#")[0])
        for _ in range(MOST_REDIRECTS):
            if resource and resource.redirect:
                resource = resources.get(resource.redirect)
        if resource and resource.body:
            yield pages.run.blobs.get(resource.body)


def _scaled(content: bytes) -> bytes | None:
    from PIL import Image, ImageOps  # only a run with such findings pays for the import

    # KeyError stands for a format that this build of Pillow lacks.
    with suppress(OSError, ValueError, KeyError, SyntaxError, Image.DecompressionBombError):
        image = Image.open(io.BytesIO(content), formats=FORMATS)
        if min(image.size) >= SHORTEST_SIDE:
            image.thumbnail((LONGER_SIDE, LONGER_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
            flat, written = Image.alpha_composite(Image.new("RGBA", upright.size, BACKDROP), upright), io.BytesIO()
            flat.convert("RGB").save(written, "WEBP", quality=70, method=2)
            return written.getvalue()
    return None
