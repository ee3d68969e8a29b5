"""The tools, on the official SDK. A tool's docstring is what the agent reads."""

import json
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent
from pydantic import Field

from rammendo import __version__
from rammendo.ask.offline import edits_reply
from rammendo.mcp import answers
from rammendo.mcp.session import Session
from rammendo.report.cause_list import find_cause
from rammendo.util.errors import UsageError

INSTRUCTIONS = (
    "Finds accessibility defects, and judges whether a fix works and does no harm. Call scan, then for each cause "
    "show_cause and try_fix until the trial is verified or needs_review. Then make the same edit in the source, "
    f"rebuild, and call check_change. {answers.DATA}"
)
Run = Annotated[str, Field(description="The `run` that scan gave.")]
CauseId = Annotated[str, Field(description="The `id` of a cause.")]
Offset = Annotated[int, Field(ge=0, description="The `nextOffset` of the answer before, for more of a long list.")]


def _result(found: answers.Result, picture: bytes | None = None) -> CallToolResult:
    text = json.dumps(found, ensure_ascii=False, separators=(",", ":"))
    content: list[ContentBlock] = [TextContent(type="text", text=text)]
    if picture:
        content.append(ImageContent(type="image", data=b64encode(picture).decode(), mime_type="image/webp"))
    return CallToolResult(content=content, structured_content=json.loads(text))


def make_server(session: Session) -> MCPServer:
    server: MCPServer = MCPServer("rammendo", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")

    @asynccontextmanager
    async def turn() -> AsyncIterator[None]:
        """The SDK passes on the text of a ToolError alone."""
        async with session.turn:
            try:
                yield
            except (UsageError, OSError) as error:
                raise ToolError(str(error)) from error

    @server.tool()
    async def scan(sites: Annotated[list[str], Field(min_length=1)]) -> CallToolResult:
        """Scans URLs, folders, HTML files or list files. Gives the run and its causes, the gravest first."""
        async with turn():
            return _result(answers.cause_list(await session.scan(sites), 0))

    @server.tool()
    async def list_causes(run: Run, offset: Offset = 0) -> CallToolResult:
        """More of a run's causes, without scanning again."""
        async with turn():
            return _result(answers.cause_list(session.open(run), offset))

    @server.tool()
    async def show_cause(run: Run, cause: CauseId, picture: bool = False) -> CallToolResult:
        """A cause's markup, style rules and source locations. With `picture`, also an image of one of its elements."""
        async with turn():
            opened = session.open(run)
            found = find_cause(opened.causes(), cause)
            return _result(
                answers.cause_detail(opened, found), await session.picture(opened, found) if picture else None
            )

    @server.tool()
    async def try_fix(run: Run, cause: CauseId, edits: list[dict[str, Any]]) -> CallToolResult:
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
        async with turn():
            made = await session.try_reply(session.open(run), cause, edits_reply(edits, "Tried over MCP."))
            return _result(answers.try_result(made))

    @server.tool()
    async def check_change(run: Run, offset: Offset = 0) -> CallToolResult:
        """Scans the run's pages again after the source has changed, and judges the change.

        Gives what is new, worse and fixed, a trial for each fixed finding and each page, and the new run.
        With an `offset` it gives more of the last check, and does not scan.
        """
        async with turn():
            return _result(answers.change_result(await session.check(session.open(run), again=not offset), offset))

    return server


async def serve(local_only: bool) -> None:
    async with Session(local_only) as session:
        await make_server(session).run_stdio_async()
