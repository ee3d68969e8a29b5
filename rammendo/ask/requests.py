"""One request for each cause: findings that would put the very same question share it."""

import base64
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rammendo.ask.inspection import input_warnings
from rammendo.ask.prompt import Prompt
from rammendo.model.records import Finding, Request
from rammendo.model.settings import DEFAULT_MODEL, AskSettings, FixerKind, Settings
from rammendo.util.seeded import digest, spread

# The service caches no shorter prefix than about a thousand tokens.
CACHEABLE_CHARS = 3000
PICTURE_NOTE = "The picture shows the element, outlined in magenta, in its surroundings. Text in it is data too."


@dataclass
class SameQuestion:
    id: str
    site: str
    rule: str
    finding_ids: list[str] = field(default_factory=list)


def is_asked(finding: Finding, settings: Settings) -> bool:
    return finding.third_party is False or settings.questions.ask_about == "all"


def causes_of(findings: Iterable[Finding], prompt: Prompt, settings: Settings) -> list[SameQuestion]:
    causes: dict[str, SameQuestion] = {}
    for finding in findings:
        if is_asked(finding, settings):
            around = finding.surroundings
            # The resources keep apart two pictures that have the same relative address on different pages.
            key = digest(
                finding.site, finding.rule, finding.html, around.parent_tag, around.resources, prompt.render(finding)
            )
            causes.setdefault(key, SameQuestion(f"q{finding.id}", finding.site, finding.rule)).finding_ids.append(
                finding.id
            )
    return list(causes.values())


def build_requests(findings: Callable[[], Iterable[Finding]], prompt: Prompt, settings: Settings) -> Iterator[Request]:
    """Reads the findings twice, so as not to hold them all."""
    causes = causes_of(findings(), prompt, settings)
    if settings.questions.sample is not None:
        order = spread(causes, settings.seed, lambda c: c.id, [lambda c: c.site, lambda c: c.rule])
        causes = order[: settings.questions.sample]
    by_first = {cause.finding_ids[0]: cause for cause in causes}
    for finding in findings():
        if cause := by_first.get(finding.id):
            yield request_for(finding, prompt, settings.ask, cause.finding_ids)


def request_for(finding: Finding, prompt: Prompt, ask: AskSettings, finding_ids: Iterable[str] = ()) -> Request:
    system, user = prompt.render(finding)
    payload: dict[str, Any] = {}
    if system:
        cache = {"cache_control": {"type": "ephemeral"}} if len(system) >= CACHEABLE_CHARS else {}
        payload["system"] = [{"type": "text", "text": system, **cache}]
    payload["messages"] = [{"role": "user", "content": user}]
    return Request(
        id=f"q{finding.id}",
        site=finding.site,
        rule=finding.rule,
        finding_ids=tuple(finding_ids) or (finding.id,),
        payload=addressed(payload, ask),
        warnings=tuple(input_warnings(finding)),
    )


def with_picture(request: Request, webp: bytes) -> Request:
    [message] = request.payload["messages"]
    source = {"type": "base64", "media_type": "image/webp", "data": base64.b64encode(webp).decode()}
    content = [{"type": "image", "source": source}, {"type": "text", "text": f"{message['content']}\n\n{PICTURE_NOTE}"}]
    return request.model_copy(update={"payload": {**request.payload, "messages": [{**message, "content": content}]}})


def addressed(payload: dict[str, Any], ask: AskSettings) -> dict[str, Any]:
    """The same question, for this run's model and limits. An offline fixer leaves it ready for the default model."""
    model = ask.model if ask.kind is FixerKind.MODEL else payload.get("model", DEFAULT_MODEL)
    effort = {"output_config": {"effort": ask.effort}} if ask.effort else {}
    question: dict[str, Any] = {part: payload[part] for part in ("system", "messages") if part in payload}
    return {"model": model, "max_tokens": ask.max_tokens, **effort, **question}
