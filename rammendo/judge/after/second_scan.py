"""The same page in a later scan. It reads two runs, so it is tried on this machine only."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from rammendo.browser.replay.page import Replay
from rammendo.checks.running.running_page import RunningPage
from rammendo.checks.running.variation import Variation
from rammendo.judge.after.interface import Versions
from rammendo.judge.pairing.scans import Scan, ScanPairing
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.records import Finding
from rammendo.model.results import Result


@dataclass(frozen=True)
class SecondScan:
    old: Scan
    new: Scan
    # The second scan's findings that the first lacks.
    added: tuple[Finding, ...]
    # Takes the hashes and origins out of an address.
    stable_url: Callable[[str], str]
    is_reply = False

    @asynccontextmanager
    async def opened(self, page: Replay, findings: Sequence[Finding]) -> AsyncIterator[Versions]:
        async with page.beside(self.new.blobs, self.new.frozen, {}) as as_scanned:
            as_scanned.scanned = self.new.time

            async def variations(old_frame: int, new_frame: int) -> tuple[Variation, Variation]:
                old = await RunningPage.of(page, old_frame).variation()
                if not old.parts:
                    return old, old
                return old, await RunningPage.of(as_scanned, new_frame).variation()

            pairing = ScanPairing(self.old, self.new, self.stable_url, variations)
            await pairing.pair()
            async with page.beside(pairing.blobs, pairing.frozen, pairing.numbering) as second:
                second.scanned = self.new.time
                yield replace(
                    self._versions(page, second, pairing, findings),
                    second_run=lambda frame: RunningPage.of(as_scanned, pairing.frames[frame].new_index),
                )

    def _versions(self, page: Replay, second: Replay, pairing: ScanPairing, findings: Sequence[Finding]) -> Versions:
        unpaired = {
            finding.id: Reason(ReasonCode.UNPAIRED, f"the pairing is unsure: {doubt}")
            for finding in findings
            if (doubt := pairing.doubt(finding))
        }
        frames = pairing.changed_frames | {finding.frame for finding in findings if finding.id not in unpaired}
        return Versions(
            page,
            second,
            {frame: (page.tree(frame), second.tree(frame)) for frame in sorted(frames)},
            new_failures=list(self._new_failures(pairing)),
            ignores=pairing.is_noise,
            unpaired=unpaired,
            rebuilt=any(pairing.frames[frame].nodes.rebuilt for frame in frames),
            scripts_changed=pairing.scripts_changed,
        )

    def _new_failures(self, pairing: ScanPairing) -> Iterator[Result]:
        for index, frame in pairing.frames.items():
            for one in self.added:
                if one.frame == frame.new_index and one.node >= 0:
                    node, message = frame.nodes.numbering[one.node], "; ".join(check.message for check in one.checks)
                    yield Result(rule=one.rule, frame=index, node=node, element=f"<{one.traits.tag}>", message=message)
