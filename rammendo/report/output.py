"""Where a comparison goes, and in which format."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rammendo.model.records import RECORD_TYPES
from rammendo.store.files import replace_file
from rammendo.store.run import MANIFEST, PROMPT, REPORT, SUMMARY, is_run
from rammendo.util.errors import UsageError, suggestion

# Each format, with the most rows that it gives a list of findings.
FORMATS = {"text": 25, "markdown": 25, "html": 1000, "json": None}
ENDINGS = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json", ".txt": "text"}
OF_A_RUN = (MANIFEST, PROMPT, REPORT, SUMMARY, *(kind.file for kind in RECORD_TYPES))


def format_for(named: str | None, output: Path | None) -> str:
    if named is not None and named not in FORMATS:
        raise UsageError(f"--format is one of {', '.join(FORMATS)}, not {named!r}.{suggestion(named, FORMATS)}")
    if named or not output:
        return named or "text"
    if output.suffix.lower() not in ENDINGS:
        raise UsageError(
            f"The name {output} does not say which format to write. End it in .html, .md or .json, or add --format."
        )
    return ENDINGS[output.suffix.lower()]


def check_output(path: Path, inputs: Sequence[str | Path] = ()) -> None:
    if path.is_dir():
        raise UsageError(f"--output {path} is a folder, not a file.")
    if (path.name in OF_A_RUN and is_run(path.parent)) or any(
        path.resolve() == Path(name).resolve() for name in inputs
    ):
        raise UsageError(f"--output {path} would overwrite a run's own file or an input. Choose another name.")


def write(path: Path, chunks: Iterable[bytes]) -> None:
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must be written to, not replaced
            with path.open("wb") as file:
                file.writelines(chunks)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path.resolve(), chunks, durable=False)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error
