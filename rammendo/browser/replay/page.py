"""A frozen page, rebuilt in the browser. No page script runs, and every request is answered from the run."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from playwright.async_api import Error as BrowserError

from rammendo.browser import limits
from rammendo.browser.probe.surface import Surface
from rammendo.browser.replay.accessibility import read_tree
from rammendo.browser.replay.archive import Archive
from rammendo.browser.replay.camera import crops, photograph, photograph_page
from rammendo.browser.replay.evidence import Accessible, Environment, Pose
from rammendo.browser.replay.thawing import open_frame, thaw, until_loaded
from rammendo.browser.session import BrowserProcess
from rammendo.browser.use.player import Player
from rammendo.browser.use.tab import FrameAddress, RunningTab
from rammendo.browser.world import Sessions, World
from rammendo.model.fix import Create, Fix, Retag
from rammendo.model.records import Finding
from rammendo.model.records.findings import RAMMENDO, Switch
from rammendo.model.results import Results
from rammendo.model.tree import Tree
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrozenPage

if TYPE_CHECKING:
    from PIL.Image import Image


# Runs the rules on a page that is built, keeping the passes that bear on the findings. checks/ supplies it.
RunRules = Callable[["Replay", Sequence[str], Sequence[Finding]], Awaitable[Results]]


class Replay:
    """Use `async with`. The page is built on first use, and again whenever an edit could not be undone exactly."""

    def __init__(
        self,
        process: BrowserProcess,
        blobs: Blobs,
        name: str,
        axe: str,
        run_rules: RunRules,
        rules: tuple[str, ...],
        numbering: Mapping[int, Sequence[int]] | None = None,
    ) -> None:
        """`numbering` gives, by frame, other numbers to the frozen nodes: those of their twins in another page."""
        self._process, self.blobs, self.name, self._axe, self.rules = process, blobs, name, axe, rules
        self._run_rules, self.numbering = run_rules, numbering or {}
        self._open = AsyncExitStack()
        self._worlds: dict[int, World] = {}
        self._baselines: dict[frozenset[str], Results] = {}
        self._deadline = limits.analysis_seconds(0)
        self._intact = False
        self._environment = Environment()
        # The size of the window that the page was scanned in, once it is built.
        self.window = (0, 0)
        self._original: Replay | None = None
        self._switched: list[str] = []
        self._players: dict[int, Player] = {}
        self.tree = cache(lambda frame: self.page.tree(blobs, frame).renumbered(self.numbering.get(frame)))
        self.evidence = cache(lambda frame: self.page.evidence(blobs, frame))
        # The fix that is in the page now.
        self.fix: Fix | None = None
        # What was measured on the page without a fix, for whoever would otherwise measure it again.
        self.memo: dict[Hashable, Any] = {}
        # The same for its recording, which outlasts a rebuild.
        self.running: dict[Hashable, Any] = {}
        self.thorough = False
        # Whether it shows what patched source files would render. Its recording is still that of the scan.
        self.is_patched = False
        # When the page was scanned. A running page's clock starts there.
        self.scanned = datetime.now(UTC)

    @cached_property
    def page(self) -> FrozenPage:
        return FrozenPage.load(self.blobs, self.name)

    def beside(
        self, blobs: Blobs, name: str, numbering: Mapping[int, Sequence[int]], rules: tuple[str, ...] | None = None
    ) -> "Replay":
        """Another frozen page in the same browser, for the same rules unless others are given."""
        rules = self.rules if rules is None else rules
        other = Replay(self._process, blobs, name, self._axe, self._run_rules, rules, numbering)
        other.scanned = self.scanned
        return other

    @property
    def original(self) -> "Replay":
        """A second copy, which is never edited and runs no rules. A fix is judged by comparing the two."""
        if self._original is None:
            self._original = Replay(self._process, self.blobs, self.name, self._axe, self._run_rules, ())
            self._original.tree, self._original.evidence = self.tree, self.evidence
        self._original.scanned = self.scanned
        return self._original

    def take_as_states(self, switched: list[str]) -> None:
        """These classes and attributes are states, whatever their names. It holds from the next `build`."""
        if switched != self._switched:
            self._switched, self._intact = switched, False

    def player(self, frame: int) -> Player:
        """Runs the page's recording in a tab of its own, to use one of its frames."""
        if frame not in self._players:
            page, recording = self.page, self.page.recording
            assert recording  # the caller has seen that there is one
            url = page.frame(frame).url
            alike = [one.index for one in page.frames[1:] if one.url == url]
            address = FrameAddress(url, alike.index(frame) if frame else None)
            self._players[frame] = Player(lambda: RunningTab(self._process, page.view, recording, self.blobs), address)
        return self._players[frame]

    async def __aenter__(self) -> "Replay":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.discard()

    async def discard(self) -> None:
        if self._original:
            await self._original.discard()
        while self._players:
            await self._players.popitem()[1].close()
        await self._close()

    async def _close(self) -> None:
        self._worlds, self._baselines, self._intact, self.memo = {}, {}, False, {}
        await self._open.aclose()

    def may_recover(self, error: Exception) -> bool:
        """Whether the error was the browser's, so that a new one might do better."""
        return isinstance(error, BrowserError) or not self._process.alive

    async def build(self) -> None:
        if self._intact or self.fix:
            return
        await self._close()
        trees = {frame.index: self.blobs.get(frame.tree).decode() for frame in self.page.frames}
        # A node takes some fifty characters.
        self._deadline = limits.analysis_seconds(sum(map(len, trees.values())) // 50) + 2 * len(trees)
        async with asyncio.timeout(self._deadline):
            await self._build(trees)
        self._intact = True

    async def baseline(self, findings: Sequence[Finding] = ()) -> Results:
        """The checkers' results for the page as it was frozen. Only axe at rest is run without `findings`."""
        await self.build()
        own = [finding for finding in findings if finding.checker == RAMMENDO or finding.opening]
        key = frozenset(finding.id for finding in own)
        if key not in self._baselines:
            self._baselines[key] = await self.rescan(own)
        return self._baselines[key]

    def surface(self, frame: int) -> Surface:
        """A frame of a page that is built, to be measured."""

        async def settle() -> None:
            await self._until_loaded()
            await self.call(frame, "settle")

        return Surface(self._tab, self._worlds[frame], settle)

    async def call(self, frame: int, name: str, *args: Any) -> Any:
        """Calls an export of replay.js in a page that is built."""
        async with asyncio.timeout(self._deadline):
            return await self._worlds[frame].call(name, *args)

    @asynccontextmanager
    async def edited(self, fix: Fix) -> AsyncIterator[None]:
        """The page has the fix for the length of the block."""
        await self.build()
        self._intact, self.fix = False, fix
        try:
            await self.call(fix.frame, "apply", fix.model_dump(mode="json")["edits"])
            await self._until_loaded()
            yield
            await self.show_in(Environment())
            self._intact = await self.call(fix.frame, "undo")
        finally:
            self.fix = None

    async def show_in(self, environment: Environment) -> None:
        if environment == self._environment:
            return
        async with asyncio.timeout(self._deadline):
            if environment[:2] != self._environment[:2]:
                width, height = environment.width or self.window[0], environment.height or self.window[1]
                await self._tab.set_viewport_size({"width": width, "height": height})
            if environment[2:] != self._environment[2:]:
                await self._tab.emulate_media(
                    media=environment.media or "screen",
                    color_scheme=environment.color_scheme or self.page.view.color_scheme,
                    forced_colors=environment.forced_colors or "none",
                    reduced_motion=environment.reduced_motion or "no-preference",
                    contrast=environment.contrast or "no-preference",
                )
        if environment.touch != self._environment.touch:
            for frame in self._worlds:
                await self.call(frame, "touchScreen", environment.touch)
        self._environment = environment
        await self._until_loaded()
        # axe would otherwise meet colours that are still fading back. Other windows finish theirs as they are viewed.
        for frame in self._worlds if environment == Environment() else ():
            await self.call(frame, "settle")

    async def accessibility_tree(self, frame: int, tree: Tree) -> dict[int, Accessible]:
        """`tree` is the frame's as it stands, with any fix."""
        world = self._worlds[frame]
        edits = self.fix.edits if self.fix else ()
        fresh = [edit.node for edit in edits if isinstance(edit, Create | Retag) and tree[edit.node].is_element]

        async def ids(numbers: list[int]) -> dict[int, int]:
            return dict(zip(await world.backend_ids("listed", numbers), numbers, strict=True)) if numbers else {}

        async with asyncio.timeout(self._deadline):
            known = self.memo.setdefault(("backend ids", frame), {})
            asked = {*known.values(), *fresh}
            known |= await ids([node.number for node in tree.elements() if node.number not in asked])
            return await read_tree(world, known | await ids(fresh))

    async def pixels(
        self, frame: int, nodes: Sequence[int], switches: Sequence[Switch], without: Sequence[int] | None = None
    ) -> "dict[int, tuple[Image, bool]]":
        """The first element's pixels, and those of the others in view with it. Each says if a click hits it.

        `without` names elements to leave undrawn. Each picture is then of all an element's text, covered or not.
        """
        posed = await self.call(frame, "poseForPixels", nodes, [switch._asdict() for switch in switches], without)
        framed = {node: found for node, found in zip(nodes, posed["framed"], strict=True) if found}
        boxes = [found["box"] for found in framed.values()]
        async with asyncio.timeout(self._deadline):
            images = await crops(self._worlds[frame], boxes, posed["origin"]) if boxes else []
        await self.call(frame, "unpose")
        return {node: (image, framed[node]["reached"]) for node, image in zip(framed, images, strict=True)}

    async def picture(self, frame: int, pose: Pose, fix: Fix | None = None) -> bytes:
        """A WebP image of the element, outlined, in its surroundings; with a fix, as that leaves it."""
        await self.build()
        async with self.edited(fix) if fix else nullcontext():
            made = [edit.node for edit in fix.edits if isinstance(edit, Create)] if fix else []
            tree = self.tree(frame)
            above = [one.number for one in tree.ancestors(pose.node)] if pose.node in tree else []
            switches = [switch._asdict() for switch in pose.switches]
            await self.show_in(pose.environment)
            posed = await self.call(frame, "pose", pose.node, [*made, *above], switches)
            # A tall image gets a taller window, so that no pinned bar covers a part of it.
            if posed["heightWanted"] and not pose.environment.height:
                await self.call(frame, "unpose")
                await self.show_in(pose.environment._replace(height=posed["heightWanted"]))
                await self.call(frame, "pose", pose.node, [*made, *above], switches)
            async with asyncio.timeout(self._deadline):
                image = await photograph(self._worlds[frame], whole=posed["isImage"])
            await self.call(frame, "unpose")
            await self.show_in(Environment())
        return image

    async def whole_picture(self, fix: Fix | None = None) -> bytes:
        """A WebP image of the page; with a fix, as that leaves it."""
        await self.build()
        async with self.edited(fix) if fix else nullcontext():
            await self.call(0, "settle")
            async with asyncio.timeout(self._deadline):
                return await photograph_page(self._worlds[0])

    async def rescan(self, findings: Sequence[Finding]) -> Results:
        """The checkers' results, with the passes that bear on the findings.

        With a fix in the page, and unless `thorough`, results that cannot have changed may be left out.
        """
        await self.build()
        await self.show_in(Environment())
        return await self._run_rules(self, self.rules, findings)

    async def _build(self, trees: dict[int, str]) -> None:
        context = await self._open.enter_async_context(self._process.context(self.page.view))
        self._tab, self._environment = await context.new_page(), Environment()
        size = self._tab.viewport_size
        self.window = (size["width"], size["height"]) if size else (self.page.view.width, self.page.view.height)
        sessions = await Sessions.attach(self._tab)
        session = sessions.main
        archive = Archive(session, self.page, self.blobs)
        session.on("Fetch.requestPaused", archive.answer)
        await session.send("Fetch.enable")
        for frame in self.page.frames:
            frame_id = sessions.main_frame_id
            if frame.parent >= 0:
                frame_id = (await self._worlds[frame.parent].describe(self.number(frame.parent, frame.node)))["frameId"]
            world = self._worlds[frame.index] = await open_frame(session, archive, frame_id, frame, self._axe)
            await thaw(world, trees[frame.index], frame.policy, self.numbering.get(frame.index), self._switched)
        if archive.failure:
            raise archive.failure

    def number(self, frame: int, node: int) -> int:
        """The number that a frozen node goes by in this replay."""
        return self.numbering[frame][node] if frame in self.numbering else node

    async def _until_loaded(self) -> None:
        async with asyncio.timeout(self._deadline):
            await until_loaded(self._worlds.values())
