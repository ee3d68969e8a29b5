"""The parts of an element, each as a checksum, by which it is known again after one of them was edited."""

import re
from typing import Any, NamedTuple

from rammendo.compare.places import TreePlace
from rammendo.model.file_identity import AS_WRITTEN, INLINE, SOURCE, checksum_of, identify_file
from rammendo.model.values import REDACTED
from rammendo.scan.identity import LOCATORS, STABLE

ATTRIBUTE = re.compile(rf"(?:^| )({'|'.join((*STABLE, *LOCATORS))})=")
LINKED_FILE = re.compile(r'<[^>]*? href="([^"]*\.(?!html?\b|php\b|aspx?\b)\w{2,5})"')


class Parts(NamedTuple):
    """0 stands for a part that it lacks. Without a `tag`, its parts are unknown, except perhaps for its file."""

    path: int = 0
    outline: int = 0
    tag: int = 0
    text: int = 0
    # What it is for: its type and where it leads.
    purpose: int = 0
    ids: int = 0
    field_name: int = 0
    # The file that it shows or links to: its name without a build's hash, its folder, and its form.
    file: int = 0
    folder: int = 0
    form: int = AS_WRITTEN


def parts_of(finding: dict[str, Any], place: TreePlace) -> Parts:
    """`finding` is a line of findings.jsonl."""
    traits, html = finding["traits"], finding["html"]
    _, *pieces = ATTRIBUTE.split(traits["attributes"])
    attributes = dict(zip(pieces[::2], pieces[1::2], strict=True))
    source, linked = SOURCE.search(html), LINKED_FILE.match(html)
    # The traits of an element without words give the address of its picture as their text.
    wordless = not re.sub(r"<[^>]*>", "", html).strip() and not finding["childrenOmitted"]
    shown = source[1] if source and wordless else linked[1] if linked else ""
    leads_to = "" if linked and shown == linked[1] else attributes.get("href", "")
    return Parts(
        *place,
        checksum_of(traits["tag"]),
        0 if wordless and source else checksum_of(traits["text"]),
        checksum_of(attributes.get("type", ""), leads_to, attributes.get("action", "")),
        checksum_of(attributes.get("id", "").replace(REDACTED, ""), attributes.get("data-testid", "")),
        checksum_of(attributes.get("name", "")),
        *identify_file(shown),
    )


def same_file(old: Parts, new: Parts) -> bool:
    """A build moves files to a folder of its own. Otherwise, one name in two folders is two files."""
    return old.file == new.file and (old.folder == new.folder or old.form != new.form)


def could_be_edited(old: Parts, new: Parts, same_classes: bool) -> bool:
    """Whether one edit explains the difference: new words, another tag, an id or name that it lacked, or a build.

    Another picture, destination, id or field name makes it another element.
    """
    renamed = any(
        one and other and one != other for one, other in ((old.ids, new.ids), (old.field_name, new.field_name))
    )
    inlined = old.file and new.file and (old.form == INLINE) != (new.form == INLINE)
    if not (old.tag and new.tag) or renamed or old.purpose != new.purpose:
        return False
    if not (same_file(old, new) or (inlined and same_classes)):
        return False
    if old.tag == new.tag:
        return old.text == new.text or same_classes
    return old.text == new.text and (bool(old.text) or same_classes)
