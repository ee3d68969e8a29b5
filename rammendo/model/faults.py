"""`--inject-fault`: which calls are made to fail. It depends on the seed, the subject and the try alone."""

from rammendo.model.settings import Settings
from rammendo.util.seeded import chance


def is_injected(settings: Settings, where: str, subject: str, earlier_failures: int) -> bool:
    share = max((fault.share for fault in settings.faults if fault.where == where), default=0)
    return chance(settings.seed, where, subject, earlier_failures) < share
