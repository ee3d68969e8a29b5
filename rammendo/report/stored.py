"""A run's summary, without counting again when the run holds one."""

from pydantic import ValidationError

from rammendo.report.figures import Summary
from rammendo.store.run import SUMMARY, StoredRun, explain
from rammendo.util.errors import DamagedRunError


def summary_of(run: StoredRun) -> Summary:
    if not run.sealed:
        from rammendo.report.summary import summarise

        return summarise(run)
    path = run.folder / SUMMARY
    try:
        return Summary.model_validate_json(path.read_bytes())
    except OSError as error:
        raise DamagedRunError(f"{path} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        raise DamagedRunError(f"{path}: {explain(error)}.") from error
