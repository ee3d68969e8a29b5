"""The commands for a coding agent, or for a person who tries fixes by hand."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rammendo.cli import completion, exits
from rammendo.cli.flags import AsJson
from rammendo.util.errors import UsageError

RESULTS_SHOWN = 10


def try_(
    run: Annotated[
        str, typer.Argument(metavar="RUN", help="A run's folder, or latest.", autocompletion=completion.runs)
    ],
    subject: Annotated[str, typer.Argument(metavar="ID", help="The id of a cause or a finding, or its start.")],
    reply: Annotated[str, typer.Argument(metavar="[FILE]", help="The reply. Default: standard input.")] = "-",
    as_json: AsJson = False,
) -> None:
    """Judge one reply for one cause or finding. Exits 1 unless it passes."""
    from rammendo.cli.outcome import print_json
    from rammendo.model.values import OUR_FAULTS, PASSING
    from rammendo.pipeline.tries import try_once
    from rammendo.render.console import printable
    from rammendo.render.words import counted
    from rammendo.upgrade.runs import open_run
    from rammendo.util.text_files import LARGEST_FILE, decode, read_text

    opened = open_run(run)
    if reply == "-" and sys.stdin.isatty():
        raise UsageError("Give the reply in a file, or pipe it in.")
    text = decode(sys.stdin.buffer.read(LARGEST_FILE + 1), "standard input") if reply == "-" else read_text(Path(reply))
    made = try_once(opened, subject, text)
    if as_json:
        print_json(made.model_dump(mode="json"))
    else:
        lines = [f"{one.outcome} ({counted(one.findings, 'finding')}): {one.reason}" for one in made.results]
        if len(lines) > RESULTS_SHOWN:
            lines[RESULTS_SHOWN:] = [f"and {len(lines) - RESULTS_SHOWN:,} more: see --json"]
        if made.untried:
            lines.append(f"{counted(made.untried, 'finding')} on further pages: not tried")
        for line in lines:
            print(printable(" ".join(line.split())))
    ours = made.trial in OUR_FAULTS
    raise typer.Exit(exits.DONE if made.trial in PASSING else exits.GAPS if ours else exits.GATE_FAILED)


def mcp(
    root: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The project's folder. Default: the client's roots, or the working folder."),
    ] = None,
    build: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Run this in the root before each scan and check.")
    ] = None,
    lanes: Annotated[int | None, typer.Option(metavar="N", min=1, help="Pages worked on at once.")] = None,
    local_only: Annotated[bool, typer.Option("--local-only", help="Let pages load from this machine alone.")] = False,
    send_private: Annotated[
        bool, typer.Option("--send-private", help="Let the agent read pages behind a login or a secret.")
    ] = False,
) -> None:
    """Serve the judge to a coding agent, over MCP on standard input and output."""
    import asyncio
    from importlib.util import find_spec

    if not find_spec("mcp"):
        raise UsageError("The MCP server needs its SDK. Install rammendo with the extra: rammendo[mcp].")
    from rammendo.mcp.server import serve
    from rammendo.mcp.session import ServerOptions
    from rammendo.patch.parse.files import checked_root

    folder = checked_root(root.expanduser()) if root else None
    asyncio.run(
        serve(ServerOptions(root=folder, local_only=local_only, lanes=lanes, build=build, send_private=send_private))
    )
