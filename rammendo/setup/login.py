"""`rammendo login`: saves a browser's storage state where only its owner can read it."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import orjson

from rammendo.browser.capture.login import Login, log_in
from rammendo.browser.locate import find_browser
from rammendo.plan.options import Options
from rammendo.plan.resolve import scan_settings
from rammendo.scan.addresses import BadAddress, address_of, listed_url, without_password
from rammendo.scan.config import read_config
from rammendo.scan.secrets import Secrets
from rammendo.scan.sources import Sources
from rammendo.util.errors import UsageError
from rammendo.util.event_loop import run_to_end


def save_login(
    url: str, output: Path, wait_for: str | None, headless: bool, options: Options, say: Callable[[str], None]
) -> str:
    try:
        address = address_of(listed_url(url))
    except BadAddress as error:
        raise UsageError(f"Cannot open {without_password(url)!r}: {error}.") from error
    if not output.parent.is_dir() or output.is_dir():
        raise UsageError(f"Cannot save the login as {output}: it must be a file in a folder that exists.")
    if (
        not headless
        and sys.platform == "linux"
        and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    ):
        raise UsageError(
            "There is no display to open a window on. Log in on a desktop and copy the file, or use --headless."
        )
    sources = Sources()
    sources.read([address])
    scan = scan_settings(options, read_config(options.config), sources)
    # The login that is about to be saved may be named in the settings already.
    fresh = {prefix: site.model_copy(update={"auth": None}) for prefix, site in scan.sites.items()}
    scan = scan.model_copy(update={"sites": fresh, "defaults": scan.defaults.model_copy(update={"auth": None})})
    secrets = Secrets()
    site = secrets.site_for(scan, address)
    if headless and not wait_for and not (site.steps and site.steps[-1].action == "wait_for"):
        raise UsageError(
            "--headless needs a sign that the login worked: give --wait-for, or end the steps with wait_for."
        )
    executable = find_browser(options.browser, windowed=not headless).path
    login = Login(address, site, secrets.headers(site), wait_for, headless, scan.timeout, scan.local_only)
    try:
        state = run_to_end(log_in(executable, login, say))
    except UsageError as error:
        raise UsageError(secrets.redact(str(error))) from None
    if not state["cookies"] and not state["origins"]:
        raise UsageError("The site set no cookie and stored nothing, so there is no login to save.")
    # mkstemp makes the file for its owner alone, so it is never readable by others, even for a moment.
    handle, partial = tempfile.mkstemp(dir=output.parent, prefix=f".{output.name}.")
    with os.fdopen(handle, "wb") as file:
        file.write(orjson.dumps(state, option=orjson.OPT_INDENT_2))
    Path(partial).replace(output)
    return f"Saved the login to {output}. It is a credential: keep it out of git. Use it with --auth {output}."
