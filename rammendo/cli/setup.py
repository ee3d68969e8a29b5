"""The commands that prepare for a run."""

from pathlib import Path
from typing import Annotated

import typer

from rammendo.cli import exits
from rammendo.cli.flags import AsJson

Browser = Annotated[str | None, typer.Option(metavar="PATH", help="The Chromium or Chrome to use.")]


def doctor(browser: Browser = None, as_json: AsJson = False) -> None:
    """Say what is missing on this machine, and how to get it. Exits 2 if nothing could be scanned."""
    from rich.text import Text

    from rammendo.cli.outcome import print_json
    from rammendo.render.console import console, plain
    from rammendo.setup.doctor import examine

    findings = examine(browser)
    if as_json:
        print_json(findings)
    for found in () if as_json else findings:
        style = {"ok": "green", "note": "yellow", "missing": "bold red"}[found.state]
        console().print(
            Text.assemble((f"{found.state:<9}", style), (f"{found.subject:<10}", "bold"), plain(found.detail)),
            soft_wrap=True,
        )
    raise typer.Exit(exits.WRONG_USAGE if any(found.state == "missing" for found in findings) else exits.DONE)


def login(
    url: Annotated[str, typer.Argument(metavar="URL", help="The site's login page.", show_default=False)],
    output: Annotated[Path, typer.Option("--output", "--out", metavar="FILE", help="Where to save the login.")] = Path(
        "auth.json"
    ),
    wait_for: Annotated[
        str | None, typer.Option(metavar="SELECTOR", help="Save as soon as this shows, such as a logout link.")
    ] = None,
    headless: Annotated[
        bool, typer.Option("--headless", help="Open no window: log in by the site's steps in rammendo.toml.")
    ] = False,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings for each site. Default: rammendo.toml.")
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="S", min=0.1, help="The deadline for the page and for each step.")
    ] = 30,
    local_only: Annotated[bool, typer.Option("--local-only", help="Reach loopback only.")] = False,
    browser: Browser = None,
) -> None:
    """Open a browser to log in, and save its cookies and storage for --auth."""
    from rammendo.plan.options import Options
    from rammendo.setup.login import save_login

    options = Options(config=config, timeout=timeout, local_only=local_only, browser=browser)
    print(save_login(url, output, wait_for, headless, options, lambda message: typer.echo(message, err=True)))
