"""Drives a stock Firefox through Marionette, its built-in WebDriver protocol. Playwright needs a patched build."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

EXECUTABLE = shutil.which("firefox-esr") or shutil.which("firefox")
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
ENTER = "\ue007"


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "Firefox did not get there"
        time.sleep(0.05)
    return value


class Firefox:
    def __init__(self, stream):
        self._stream, self._calls = stream, 0
        self._receive()
        self.call("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def call(self, command, **parameters):
        self._calls += 1
        message = json.dumps([0, self._calls, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value", result) if isinstance(result, dict) else result

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}", args=[])

    def click(self, selector):
        self.call("ElementClick", id=self.call("FindElement", using="css selector", value=selector)[ELEMENT])

    def type(self, keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])


@contextmanager
def firefox(folder):
    """It looks up no host, and saves its downloads in `folder`."""
    (profile := folder / "profile").mkdir()
    preferences = {
        "marionette.port": 0,
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
    }
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in preferences.items()))
    command = [EXECUTABLE, "--headless", "--marionette", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env={"HOME": str(folder), "PATH": "/usr/bin:/bin"}, **quiet) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = int(until(lambda: announced.exists() and announced.read_text()))
            with socket.create_connection(("127.0.0.1", port), timeout=180) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
