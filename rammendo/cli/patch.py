"""The command that turns fixes into a patch."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rammendo.cli import exits
from rammendo.cli.flags import RunName
from rammendo.cli.setup import Browser


def patch(
    run: RunName = "latest",
    root: Annotated[Path, typer.Option(metavar="DIR", help="The folder of source files.")] = Path(),
    write: Annotated[bool, typer.Option("--write", help="Also apply the patch.")] = False,
    decisions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the needs_review fixes that were accepted in the report.")
    ] = None,
    include_unreviewed: Annotated[
        bool, typer.Option("--include-unreviewed", help="Take every needs_review fix that was not rejected.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Scan a patched copy of a static site. Exits 1 if anything stays or is new.")
    ] = False,
    local_only: Annotated[bool, typer.Option("--local-only", help="Let --check load from loopback only.")] = False,
    lanes: Annotated[int | None, typer.Option(metavar="N", min=1, help="Pages worked on at once.")] = None,
    browser: Browser = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the account as JSON, with the diff in it.")] = False,
) -> None:
    """Print the verified fixes as a diff of the source files, which `git apply` takes in DIR.

    What was left out, and why, goes to standard error.
    """
    import shlex

    from rammendo.cli.bars import shown_progress
    from rammendo.cli.outcome import print_json
    from rammendo.patch.account_outline import account_outline
    from rammendo.patch.edit.diff import as_fields
    from rammendo.pipeline.patch import PatchOptions, make_patch
    from rammendo.render.console import console, printable
    from rammendo.render.terminal import print_outline
    from rammendo.upgrade.runs import open_run

    opened = open_run(run)
    options = PatchOptions(
        root=root,
        write=write,
        decisions=decisions,
        include_unreviewed=include_unreviewed,
        check=check,
        local_only=local_only,
        lanes=lanes,
        browser=browser,
    )
    with shown_progress() as progress:
        diff, account = make_patch(opened, options, progress)
    if as_json:
        print_json({**account.model_dump(mode="json"), **as_fields(diff)})
    elif sys.stdout.isatty():
        print(printable(diff.decode(errors="backslashreplace").replace("\r\n", "\n")), end="")
    else:
        sys.stdout.buffer.write(diff)
    sys.stdout.flush()
    print_outline(account_outline(account, shlex.quote(str(opened.folder))), console(stderr=True), wrap=False)
    failed = account.check and account.check.failed
    raise typer.Exit(exits.GATE_FAILED if failed else exits.GAPS if account.has_gaps else exits.DONE)
