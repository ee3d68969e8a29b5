"""Runs asynchronous work from plain code, so that Ctrl-C and SIGTERM cancel it cleanly."""

import asyncio
import signal
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")


@contextmanager
def _cancel_on_signals() -> Iterator[None]:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    handled = []
    if task and threading.current_thread() is threading.main_thread():
        with suppress(NotImplementedError):  # Windows, where asyncio.run handles Ctrl-C itself
            for number in (signal.SIGINT, signal.SIGTERM):
                loop.add_signal_handler(number, task.cancel)
                handled.append(number)
    try:
        yield
    finally:
        for number in handled:
            loop.remove_signal_handler(number)


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """Ctrl-C and SIGTERM cancel the work. Raises KeyboardInterrupt if that came before there was a run to seal."""

    async def main() -> T:
        with _cancel_on_signals():
            return await work

    try:
        if asyncio._get_running_loop() is None:
            return asyncio.run(main())
        with ThreadPoolExecutor(1) as thread:  # a notebook has a loop running already
            return thread.submit(asyncio.run, main()).result()
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
