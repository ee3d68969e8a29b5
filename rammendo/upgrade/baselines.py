"""Upgrades a finding's line in a baseline. The format number has stayed 1, so each line is judged by its fields."""

from typing import Any

from rammendo.model.file_identity import SOURCE, identify_file

# How many of an element's parts come before the three that identify its file.
PARTS_BEFORE_FILE = 7


def upgrade_finding(line: Any) -> Any:
    """The first release stored no parts. The excerpt still shows the element's file, unless its address was cut off."""
    if not isinstance(line, dict) or "parts" in line or not isinstance(line.get("html"), str):
        return line
    source = SOURCE.search(line["html"])
    parts = [0] * PARTS_BEFORE_FILE + list(identify_file(source[1] if source else ""))
    return line | {"parts": ".".join(f"{part:x}" for part in parts)}
