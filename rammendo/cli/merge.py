"""The command that joins shards."""

from typing import Annotated

import typer

from rammendo.cli.flags import AsJson, with_options
from rammendo.plan.options import Options

TAKEN = ("out", "lanes", "browser", "cluster")


@with_options(leave_out=[name for name in Options.__dataclass_fields__ if name not in TAKEN])
def merge(
    options: Options,
    shards: Annotated[
        list[str],
        typer.Argument(metavar="SHARD...", help="The shards' runs, or a folder that holds them.", show_default=False),
    ],
    as_json: AsJson = False,
) -> None:
    """Join the runs made with --shard I/N into one. It calls no model and visits no site."""
    from rammendo.cli.bars import shown_progress
    from rammendo.cli.outcome import conclude
    from rammendo.pipeline import commands

    with shown_progress() as progress:
        folders = commands.merge(shards, options, progress)
    raise typer.Exit(conclude(folders, as_json))
