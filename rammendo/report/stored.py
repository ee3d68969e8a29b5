"""A run's summary, without counting again when the run holds one."""

from contextlib import suppress

import orjson
from pydantic import ValidationError

from rammendo.report.figures import Summary
from rammendo.store.run import FIX_ACCOUNT, SUMMARY, StoredRun, explain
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


def was_written(run: StoredRun) -> bool:
    """Whether it is one of the runs of a `fix` that wrote its patch."""
    account = run.folder.resolve().parent / FIX_ACCOUNT
    with suppress(OSError, ValueError, AttributeError):
        return orjson.loads(account.read_bytes()).get("written") is True
    return False
