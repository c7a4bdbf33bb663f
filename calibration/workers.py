"""Processes that take a seed each, and stop when they are told to."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM


def die_on_signals() -> None:
    """A worker that caught one would go on to its next run, or outlive its pool."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)


class Workers:
    def __init__(self, count: int) -> None:
        self.pool = ProcessPoolExecutor(count, initializer=die_on_signals)

    def map(self, function: Callable[[int], Any], seeds: Iterable[int], /) -> Iterable[Any]:
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)  # a new worker would catch one before it is ready
        try:
            futures = [self.pool.submit(function, seed) for seed in seeds]
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        # The pool's own `map` cancels on an interrupt, which races with its noticing that the workers have died.
        return (future.result() for future in futures)

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)
