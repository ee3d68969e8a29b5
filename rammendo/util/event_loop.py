"""Runs asynchronous work from plain code, so that Ctrl-C and SIGTERM cancel it cleanly."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")


@contextmanager
def _cancel_on_signals() -> Iterator[None]:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    handled = {}
    if task and threading.current_thread() is threading.main_thread():
        with suppress(NotImplementedError):  # Windows, where asyncio.run handles Ctrl-C itself
            for number in (signal.SIGINT, signal.SIGTERM):
                earlier = signal.getsignal(number)
                loop.add_signal_handler(number, task.cancel)
                handled[number] = earlier
    try:
        yield
    finally:
        for number, earlier in handled.items():
            loop.remove_signal_handler(number)
            signal.signal(number, earlier)


@contextmanager
def _signals_handled_by(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """For Ctrl-C and SIGTERM. Only the main thread ever gets them."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, its_handler in earlier.items():
            signal.signal(number, its_handler)


def signals_interrupt() -> AbstractContextManager[None]:
    """Ctrl-C and SIGTERM both raise KeyboardInterrupt at once, so that a cancelled job cleans up too."""
    return _signals_handled_by(signal.default_int_handler)


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Ctrl-C and SIGTERM take effect when the block ends."""
    received: list[int] = []
    try:
        with _signals_handled_by(lambda number, _: received.append(number)):
            yield
    finally:
        for first in received[:1]:
            signal.raise_signal(first)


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
