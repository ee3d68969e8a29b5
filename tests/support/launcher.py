"""Starts rammendo commands by forking a process that has done the imports, which saves a second or more each time.

A command still gets a process, a folder, an environment and pipes of its own.
"""

import gc
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

PRELOADED = (
    "rammendo.api",
    "rammendo.cli",
    "rammendo.cli.bars",
    "rammendo.cli.outcome",
    "rammendo.audit.verifier",
    "rammendo.pipeline.answering",
    "coloraide",
    "rammendo.report.publish",
    "tests.support.no_judge",
)
# These take seconds, so they are loaded when the first command that may need them comes.
CLIENTS = {"--base-url": "anthropic.resources.messages", "openai": "openai.resources.chat"}
DEADLINE = 600
_sending = threading.Lock()


@cache
def _launcher():
    ours, theirs = socket.socketpair()
    command = [sys.executable, "-m", __name__, str(theirs.fileno())]
    root = Path(__file__).parents[2]
    # It ends when this process does, because its socket closes.
    process = subprocess.Popen(command, cwd=root, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL)
    theirs.close()
    return ours, process


class Launched:
    """A running command, with the part of Popen's interface that the tests use. It leads its own process group."""

    def __init__(self, args, cwd, env, judge):
        self.args, self.returncode = args, None
        (stdin, feed), (out, stdout), (err, stderr) = os.pipe(), os.pipe(), os.pipe()
        self._line, theirs = socket.socketpair()
        with _sending:
            socket.send_fds(_launcher()[0], [b"."], [theirs.fileno(), stdin, stdout, stderr])
        theirs.close()
        for given in (stdin, stdout, stderr):
            os.close(given)
        order = {"args": args, "cwd": str(cwd or Path.cwd()), "env": env, "judge": judge}
        self._line.sendall(json.dumps(order).encode() + b"\n")
        self.pid = self._number()
        self._feed, self._threads = feed, ThreadPoolExecutor(3)
        self._printed = [self._threads.submit(_read_all, pipe) for pipe in (out, err)]
        self._ended = self._threads.submit(self._number)

    def _number(self):
        return int.from_bytes(self._line.recv(4, socket.MSG_WAITALL), signed=True)

    def poll(self):
        return self._ended.result() if self._ended.done() else None

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def communicate(self, text=""):
        if self.returncode is None:
            with suppress(BrokenPipeError), os.fdopen(self._feed, "w") as feed:
                feed.write(text)
            try:
                self.returncode = self._ended.result(DEADLINE)
            finally:
                self.kill()
                self._line.close()
                self._threads.shutdown(wait=False)
        return tuple(printed.result(DEADLINE) for printed in self._printed)


def _read_all(pipe):
    with os.fdopen(pipe) as file:
        return file.read()


def _serve(requests):
    """Returns only in a forked process, which is then to run the order that is returned."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while pipes := socket.recv_fds(requests, 1, 4)[1]:
        line = socket.socket(fileno=pipes.pop(0))
        with line.makefile() as lines:
            order = json.loads(lines.readline())
        for sign in CLIENTS.keys() & order["args"]:
            import_module(CLIENTS[sign])
        gc.freeze()
        if os.fork() == 0:
            requests.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return _supervise(line, pipes, order)
        line.close()
        for pipe in pipes:
            os.close(pipe)
    sys.exit()


def _supervise(line, pipes, order):
    pid = os.fork()
    for number, pipe in enumerate(pipes):
        if pid == 0:
            os.dup2(pipe, number)
        os.close(pipe)
    if pid == 0:
        line.close()
        os.setsid()
        return order
    line.sendall(pid.to_bytes(4))
    line.sendall(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]).to_bytes(4, signed=True))
    return os._exit(0)


def _build_models(kind):
    for model in kind.__subclasses__():
        model.model_rebuild()
        _build_models(model)


def main():
    for name in PRELOADED:
        import_module(name)
    _build_models(import_module("rammendo.model.records").Model)
    order = _serve(socket.socket(fileno=int(sys.argv[1])))
    os.chdir(order["cwd"])
    os.environ.clear()
    os.environ.update(order["env"])
    sys.argv = ["rammendo", *order["args"]]
    sys.stdin, sys.stdout = os.fdopen(0, closefd=False), os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, closefd=False)
    if not order["judge"]:
        import_module("tests.support.no_judge").install()
    import_module("rammendo.cli").main()


if __name__ == "__main__":
    main()
