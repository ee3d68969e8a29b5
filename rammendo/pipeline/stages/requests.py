"""From findings to the requests that a model would get."""

from collections.abc import Iterable, Iterator

from rammendo.ask.pages import RunPages
from rammendo.ask.prompt import Prompt
from rammendo.ask.requests import build_requests, with_screenshot
from rammendo.ask.worked_out import WorkedOut
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.model.records import Note, Picture, Request
from rammendo.pipeline.stages.pictures import take_pictures
from rammendo.pipeline.stages.reuse import why_not_reusable
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter
from rammendo.workers.interface import Workers
from rammendo.workers.progress import Progress


async def plan_requests(
    run: RunWriter, workers: Workers, progress: Progress, notes: Iterable[Note], since: StoredRun | None
) -> None:
    settings = run.manifest.settings
    is_comparable = since and why_not_reusable(since.manifest, run.manifest) is None
    pages = RunPages(run, WorkedOut(since if is_comparable else None))
    prompt = Prompt(settings.questions.prompt.name, run.prompt_text(), settings.questions.scope)

    def requests() -> Iterator[Request]:
        return build_requests(pages, prompt)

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
    all_notes = tuple(dict.fromkeys([*run.manifest.notes, *notes]))
    run.update(planned=True, notes=all_notes, worked_out=pages.worked_out.store(run.blobs))
