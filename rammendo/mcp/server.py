"""The tools, on the official SDK. A tool's docstring is what the agent reads."""

import json
from base64 import b64encode
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.resolve import ListRoots, Resolve
from mcp.types import CallToolResult, ImageContent, ListRootsResult, TextContent, ToolAnnotations
from pydantic import Field

from rammendo import __version__
from rammendo.ask.offline import edits_reply
from rammendo.mcp import answers
from rammendo.mcp.change_answer import change_result
from rammendo.mcp.session import ServerOptions, Session
from rammendo.mcp.work import WorkThread
from rammendo.report.cause_list import find_cause
from rammendo.util.errors import UsageError, first_line
from rammendo.workers.progress import Progress

INSTRUCTIONS = (
    "Finds accessibility defects, and judges whether a fix works and does no harm. Call scan, then for each cause "
    "show_cause and try_fix until the trial is verified or needs_review. Then make the same edit in the source, "
    f"rebuild unless scan gave `built: true`, and call check_change. {answers.DATA}"
)
Run = Annotated[str, Field(description="The `run` that scan gave.")]
CauseId = Annotated[str, Field(description="The `id` of a cause.")]
Offset = Annotated[int, Field(ge=0, description="The `nextOffset` of the answer before, for more of a long list.")]


def _result(found: answers.Result, picture: bytes | None = None) -> CallToolResult:
    text = TextContent(type="text", text=json.dumps(found, ensure_ascii=False, separators=(",", ":")))
    if picture is None:
        return CallToolResult(content=[text], structured_content=json.loads(text.text))
    # Where there is structured content, some clients pass on nothing else.
    return CallToolResult(
        content=[text, ImageContent(type="image", data=b64encode(picture).decode(), mime_type="image/webp")]
    )


def make_server(options: ServerOptions, session: Session, thread: WorkThread) -> MCPServer:
    server: MCPServer = MCPServer("rammendo", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    # Runs are the server's own notes. A build is the only thing that can change a file of the user's.
    reads_a_run = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
    loads_pages = ToolAnnotations(
        read_only_hint=not options.build, destructive_hint=False, open_world_hint=not options.local_only
    )

    built = {"built": bool(options.build)}

    def client_roots(context: Context) -> ListRoots | ListRootsResult:
        has_roots = context.client_capabilities and context.client_capabilities.roots is not None
        return ListRoots() if has_roots and not options.root else ListRootsResult(roots=[])

    Roots = Annotated[ListRootsResult, Resolve(client_roots)]

    async def answer(
        context: Context, roots: ListRootsResult, work: Callable[[Progress], Awaitable[CallToolResult]]
    ) -> CallToolResult:
        async def in_the_root(progress: Progress) -> CallToolResult:
            session.enter([str(root.uri) for root in roots.roots])
            return await work(progress)

        # The SDK passes on the text of a ToolError alone.
        try:
            return await thread.run(in_the_root, context.report_progress)
        except (UsageError, OSError) as error:
            raise ToolError(str(error)) from error
        except Exception as error:
            raise ToolError(f"rammendo failed, and starts afresh with the next call: {first_line(error)}") from error

    @server.tool(title="Scan a site", annotations=loads_pages)
    async def scan(
        context: Context,
        roots: Roots,
        sites: Annotated[list[str], Field(min_length=1)],
        device: Annotated[str | None, Field(description="One of Playwright's devices, such as Pixel 7.")] = None,
        variants: Annotated[
            tuple[str, ...], Field(description="Further states to scan: phone, dark, or one from rammendo.toml.")
        ] = (),
    ) -> CallToolResult:
        """Scans URLs, folders, HTML files or list files. Gives the run and its causes, the gravest first."""

        async def work(progress: Progress) -> CallToolResult:
            return _result(answers.cause_list(await session.scan(sites, device, variants, progress), 0) | built)

        return await answer(context, roots, work)

    @server.tool(title="List causes", annotations=reads_a_run)
    async def list_causes(context: Context, roots: Roots, run: Run, offset: Offset = 0) -> CallToolResult:
        """More of a run's causes, without scanning again."""

        async def work(_: Progress) -> CallToolResult:
            return _result(answers.cause_list(session.open(run), offset))

        return await answer(context, roots, work)

    @server.tool(title="Show a cause", annotations=reads_a_run)
    async def show_cause(
        context: Context, roots: Roots, run: Run, cause: CauseId, picture: bool = False
    ) -> CallToolResult:
        """A cause's markup and style rules, where it is written in the source, and the built-in rules' proposal.

        The proposal has not been tried: give its `edits` to try_fix. With `picture`, also an image of one element.
        """

        async def work(progress: Progress) -> CallToolResult:
            opened = session.open(run)
            found = find_cause(opened.causes(), cause)
            progress.stage("Reading the source", 0)
            detail = answers.cause_detail(opened, found, session.places(opened, found), session.proposal(opened, found))
            return _result(detail, await session.picture(opened, found) if picture else None)

        return await answer(context, roots, work)

    @server.tool(title="Try a fix", annotations=reads_a_run)
    async def try_fix(
        context: Context, roots: Roots, run: Run, cause: CauseId, edits: list[dict[str, Any]]
    ) -> CallToolResult:
        """Tries edits in frozen copies of the cause's pages, in every state, and changes no file.

        `trial` is the worst over the cause's findings. `verified` and `needs_review` pass; otherwise read `reason`.
        Edits apply in order. A null value removes a declaration or an attribute.
        {"css": ".hint", "set": {"color": "#707070"}} changes the rules with exactly this selector; add "at": "@media …"
        {"addCss": "p > a { text-decoration: underline }"} adds rules after the last style sheet
        {"select": "#content", "set": {"role": "main"}} sets attributes on every match
        {"select": "#content", "tag": "main"} gives every match another tag
        {"select": "#a", "through": "#c", "wrap": "<main></main>"} wraps these siblings
        {"select": "#a", "html": "<p>…</p>"} replaces the one match
        """

        async def work(progress: Progress) -> CallToolResult:
            progress.stage("Trying the fix", 0)
            made = await session.try_reply(session.open(run), cause, edits_reply(edits, "Tried over MCP."))
            return _result(answers.try_result(made))

        return await answer(context, roots, work)

    @server.tool(title="Check a change", annotations=loads_pages)
    async def check_change(context: Context, roots: Roots, run: Run, offset: Offset = 0) -> CallToolResult:
        """Scans the run's pages again after the source has changed, with those that its folders have gained.

        Read `byCause`: the harms, and the causes that are new, worse, remaining or gone, each gone one with its trial.
        show_cause takes a new cause with the new `run`. The other keys list the same by finding and by page.
        With an `offset` it gives more of the last check, and does not scan.
        """

        async def work(progress: Progress) -> CallToolResult:
            return _result(change_result(await session.check(session.open(run), not offset, progress), offset))

        return await answer(context, roots, work)

    return server


async def serve(options: ServerOptions) -> None:
    session, thread = Session(options), WorkThread()
    try:
        await make_server(options, session, thread).run_stdio_async()
    finally:
        await thread.run(lambda _: session.close())
