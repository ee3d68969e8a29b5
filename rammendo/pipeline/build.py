"""Runs the user's build command."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from rammendo.util.event_loop import interrupts_deferred

LINES_SHOWN = 15


class BuildFailed(Exception):
    """Its message ends with the last lines of the output."""


def run_build(
    command: str, folder: Path, environment: Mapping[str, str] | None = None, ends_its_helpers: bool = False
) -> None:
    """An interrupt ends all that the command started. In a copy, so does its own end, since the copy will go."""
    # A file and not a pipe, which a process left in the background would hold open.
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        with ExitStack() as on_interrupt:
            with interrupts_deferred():
                # The command is the user's own, from the command line, and may be a pipeline.
                process = subprocess.Popen(
                    command, shell=True, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output,
                    stderr=subprocess.STDOUT, start_new_session=True,
                )  # fmt: skip
                on_interrupt.callback(_end, process)
            status = process.wait()
            if not ends_its_helpers:
                on_interrupt.pop_all()
        if status:
            output.seek(0)
            last = "\n".join(output.read().strip().splitlines()[-LINES_SHOWN:])
            raise BuildFailed(f"--build exited with {status}" + (f":\n{last}" if last else "."))


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
