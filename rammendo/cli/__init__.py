"""The command line: options, progress and exit codes. Commands import what they need, so that --help is quick."""

import gc
import sys
from collections.abc import Callable

import typer

from rammendo import __version__
from rammendo.cli import agent, compare, fix, gate, measure, merge, patch, publish, read, setup
from rammendo.cli.exits import WRONG_USAGE
from rammendo.cli.flags import GroupedCommand
from rammendo.util.errors import UsageError

app = typer.Typer(
    help="Are an AI's accessibility fixes usable? rammendo scans pages, asks for fixes, and tries each one in the page."
    "\n\nStart with `rammendo demo`.",
    epilog="Exit status: 0 done; 1 a gate failed; 2 wrong usage or set-up; 3 the run has gaps.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
COMMANDS: tuple[Callable[..., None], ...] = (
    measure.scan,
    measure.verify,
    measure.resume,
    measure.cancel,
    read.show,
    compare.diff,
    gate.gate,
    compare.baseline,
    compare.sweep,
    publish.report,
    read.audit,
    patch.patch,
    fix.fix,
    agent.try_,
    agent.mcp,
    merge.merge,
    setup.login,
    setup.doctor,
    publish.schemas,
    measure.demo,
)
# By name, each with its line of help. `try` is a keyword, so its function has an underscore.
SUMMARIES = {command.__name__.rstrip("_"): (command.__doc__ or "").split("\n")[0] for command in COMMANDS}
for command, (name, summary) in zip(COMMANDS, SUMMARIES.items(), strict=True):
    app.command(name, cls=GroupedCommand, short_help=summary)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rammendo {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", help="Print the version.", callback=_print_version),
) -> None:
    pass


def main() -> None:
    gc.set_threshold(100_000)  # imports and large runs make many objects and few cycles
    sys.setswitchinterval(0.0005)  # so that work in a thread does not delay the many short calls to browsers
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="rammendo")
    except UsageError as error:
        from rammendo.render.console import printable

        print(f"Error: {printable(' '.join(str(error).splitlines()))}", file=sys.stderr)
        sys.exit(WRONG_USAGE)
    except OSError as error:
        print(f"Error: {error.filename or 'a file'} could not be used: {error.strerror or error}.", file=sys.stderr)
        sys.exit(WRONG_USAGE)
    finally:
        gc.freeze()  # or Python's exit would search all that is left for cycles
