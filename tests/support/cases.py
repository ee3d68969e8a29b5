"""Serves the pages that tests/cases/*.toml describe."""

import base64
from pathlib import Path

from tests.support.sites import PNG, Response, page

CASES = Path(__file__).parent.parent / "cases"


def fill(site, text):
    for name, value in {
        "own": site.own,
        "other": site.other,
        "padding": "x" * 300,
        "filler": "<p>We have baked bread in this street every morning since 1952.</p>" * 600,
        "base64": base64.b64encode(PNG + bytes(150_000)).decode(),
    }.items():
        text = text.replace(f"{{{name}}}", value)
    return text


def publish(site, case):
    """Returns the case's URL."""
    text = case.get("html") or page(case["body"], case.get("head", ""))
    for name, file in {"index.html": {**case, "text": text}, **case.get("files", {})}.items():
        route = file if isinstance(file, dict) else {"text": file}

        def respond(_, route=route):
            site.closing.wait(route.get("delay", 0))
            return Response(fill(site, route["text"]), route.get("code", 200), route.get("headers", {}))

        site.add(f"/{case['name']}/{name}", respond)
    return f"{site.own}/{case['name']}/index.html"
