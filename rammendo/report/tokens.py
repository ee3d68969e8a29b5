"""The name by which a site's makers know the colour of a cause."""

import re
from functools import cache

from rammendo.model.records import Cause, Page
from rammendo.render.words import cut
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from rammendo.style.colours import colours_in, parse_colour
from rammendo.util.errors import DamagedRunError

CUSTOM_PROPERTY = re.compile(rb"(--[\w-]{1,60})\s*:\s*(#\w{3,8}|rgba?\([^)]{1,40}\))\s*[;}]")


class Tokens:
    def __init__(self, run: StoredRun) -> None:
        self._run, self._names = run, cache(self._names_in)
        self._frozen = cache(lambda: {page.url: page.frozen for page in run.read(Page)})

    def of(self, cause: Cause) -> str | None:
        """Its variable, else a custom property of its sheet that has the same colour, else its first selector."""
        written = [one for one in cause.declarations if not one.inline]
        for one in written:
            if one.original and one.original.variable:
                return one.original.variable
            if one.property.startswith("--"):
                return one.property
        coloured = [(one, colour) for one in written for _, colour in colours_in(one.value)]
        for one, colour in coloured:
            if one.sheet and colour.alpha == 1 and (name := self._names(cause.pages[0], one.sheet).get(colour.hex)):
                return name
        return cut(min((one.selector.split(",")[0] for one, _ in coloured), key=len), 40) if coloured else None

    def _names_in(self, url: str, sheet: str) -> dict[str, str]:
        """By colour. The last name wins, since sheets list --blue before --primary."""
        blobs, frozen = self._run.blobs, self._frozen().get(url)
        try:
            resource = FrozenPage.load(blobs, frozen).resources.get(sheet) if frozen else None
            text = blobs.get(resource.body) if resource and resource.body else b""
        except DamagedRunError:  # the cause is still listed, under its selector
            return {}
        named = (
            (parse_colour(value.decode("latin-1")), name.decode()) for name, value in CUSTOM_PROPERTY.findall(text)
        )
        return {colour.hex: name for colour, name in named if colour and colour.alpha == 1}
