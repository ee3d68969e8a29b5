"""What a run works with. These decide how fast it goes, never what it finds, so the run does not store them."""

from dataclasses import dataclass

from rammendo.plan.options import Options

DEFAULT_CONCURRENCY = 8


@dataclass(frozen=True)
class Resources:
    lanes: int | None = None
    browser: str | None = None
    cluster: str | None = None
    concurrency: int = DEFAULT_CONCURRENCY

    @classmethod
    def of(cls, options: Options) -> "Resources":
        return cls(options.lanes, options.browser, options.cluster, options.concurrency or DEFAULT_CONCURRENCY)
