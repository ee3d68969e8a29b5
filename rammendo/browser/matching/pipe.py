"""A Chromium with one blank tab, which plain code can call and wait for.

It is reached through its DevTools pipe. Playwright would need a thread and a driver of its own for that, and takes
four times as long to start.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cached_property
from typing import Any, BinaryIO

import orjson

CALL_DEADLINE = 120
FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-gpu",
    "--password-store=basic",
    "--use-mock-keychain",
    # A mouse, as the browsers that scan have.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
)


class BrowserGone(Exception):
    """It did not start, died, or passed the deadline."""


class PipedBrowser:
    """It ends by itself when this process does, since its pipe then closes."""

    def __init__(self, executable: str, sandboxed: bool) -> None:
        self.has_answered = False
        self._profile = tempfile.TemporaryDirectory(prefix="rammendo-", ignore_cleanup_errors=True)
        flags = [*FLAGS, f"--user-data-dir={self._profile.name}", *([] if sandboxed else ["--no-sandbox"])]
        self._process, self._commands, self._messages = _start([executable, *flags])
        self._unread, self._last_id = bytearray(), 0

    def send(self, method: str, parameters: dict[str, Any]) -> dict[str, Any]:
        """A command to the tab."""
        return self._exchange({"method": method, "params": parameters, "sessionId": self._session})

    @cached_property
    def _session(self) -> str:
        tab = self._exchange({"method": "Target.createTarget", "params": {"url": "about:blank"}})
        return str(self._exchange({"method": "Target.attachToTarget", "params": {**tab, "flatten": True}})["sessionId"])

    def _exchange(self, command: dict[str, Any]) -> dict[str, Any]:
        self._last_id += 1
        watchdog = threading.Timer(CALL_DEADLINE, self._kill)
        watchdog.start()
        try:
            self._commands.write(orjson.dumps({"id": self._last_id, **command}) + b"\0")
            self._commands.flush()
            while (message := self._receive()).get("id") != self._last_id:
                if message.get("method") in ("Inspector.targetCrashed", "Target.detachedFromTarget"):
                    raise BrowserGone("its tab crashed")
        except OSError as error:
            raise BrowserGone("it ended") from error
        finally:
            watchdog.cancel()
        if "error" in message:
            raise BrowserGone(message["error"]["message"])
        self.has_answered = True
        return dict(message["result"])

    def _receive(self) -> dict[str, Any]:
        while (end := self._unread.find(b"\0")) < 0:
            if not (more := self._messages.read(1 << 20)):
                raise BrowserGone("it ended")
            self._unread += more
        message = orjson.loads(self._unread[:end])
        del self._unread[: end + 1]
        return dict(message)

    def _kill(self) -> None:
        """With all that it started, since the program may be a script around the browser."""
        if sys.platform == "win32":
            self._process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self._kill()
        self._process.wait()
        with suppress(OSError):  # a command that it never read
            self._commands.close()
        self._messages.close()
        self._profile.cleanup()


def _start(command: list[str]) -> tuple[subprocess.Popen[bytes], BinaryIO, BinaryIO]:
    """The process, the pipe to it and the pipe from it."""
    (its_input, commands), (messages, its_output) = os.pipe(), os.pipe()
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(end) for end in (its_input, its_output)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        named = [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"]
        process = subprocess.Popen(named, close_fds=False, stderr=subprocess.DEVNULL)
    else:
        # Chromium reads from descriptor 3 and writes to 4, which Popen cannot set.
        moved = ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *command]
        process = subprocess.Popen(
            moved, stdin=its_input, stdout=its_output, stderr=subprocess.DEVNULL, start_new_session=True
        )
    os.close(its_input)
    os.close(its_output)
    return process, os.fdopen(commands, "wb"), os.fdopen(messages, "rb", buffering=0)
