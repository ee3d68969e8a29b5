"""From findings to the requests that a model would get."""

from collections.abc import Iterable, Iterator

from rammendo.ask.prompt import Prompt
from rammendo.ask.requests import build_requests, with_screenshot
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.model.records import Note, Picture, Request
from rammendo.pipeline.stages.pictures import take_pictures
from rammendo.store.writer import RunWriter
from rammendo.workers.interface import Workers
from rammendo.workers.progress import Progress


async def plan_requests(run: RunWriter, workers: Workers, progress: Progress, notes: Iterable[Note] = ()) -> None:
    settings = run.manifest.settings
    prompt = Prompt(settings.questions.prompt.name, run.prompt_text(), settings.questions.scope)

    def requests() -> Iterator[Request]:
        return build_requests(run, prompt)

    pictures: dict[str, Picture] = {}
    if settings.questions.screenshots:
        wanted = {request.finding_ids[0]: None for request in requests() if has_trait(request.rule, Trait.NEEDS_WORDS)}
        progress.stage("Taking screenshots", len(wanted))
        await take_pictures(
            run, workers, progress, wanted, lambda picture: pictures.update({picture.finding_id: picture})
        )

    def illustrated(request: Request) -> Request:
        if not (picture := pictures.get(request.finding_ids[0])):
            return request
        if not picture.before:
            return request.model_copy(update={"warnings": (*request.warnings, "without its screenshot")})
        return with_screenshot(request, run.blobs.get(picture.before))

    run.replace(Request, map(illustrated, requests()))
    run.update(planned=True, notes=tuple(dict.fromkeys([*run.manifest.notes, *notes])))
