"""A run on a thread of its own, which leaves the caller's free for Ctrl-C and the progress bar."""

import collections
import math
import threading
import time
from collections.abc import Callable
from concurrent import futures
from typing import Generic, TypeVar

from . import _core
from ._progress import ProgressBar
from ._request import Request
from ._result import Result

_SECONDS_PER_FRAME = 0.1
_SECONDS_TO_WIND_UP = 5  # a repeated Ctrl-C within these does not give up the fit

Outcome = TypeVar("Outcome")
Call = Callable[[Callable[[str], bool], Callable[[str], None]], Outcome]  # with the callbacks for progress and notes


def run(request: Request, checkpoint: bytes, progress: bool | None) -> Result:
    return watch(lambda report, note: _core.fit(request, checkpoint, report, note), progress)


def watch(call: Call[Outcome], progress: bool | None) -> Outcome:
    """After Ctrl-C it returns the run so far, or raises KeyboardInterrupt if there is none yet."""
    job = _Job(call)
    bar = ProgressBar(progress)
    interrupted_at = math.inf
    try:
        job.start()
        while True:
            try:
                return job.watch(bar)
            except KeyboardInterrupt:
                interrupted_at = min(interrupted_at, time.monotonic())
                if not job.progress or time.monotonic() > interrupted_at + _SECONDS_TO_WIND_UP:
                    raise
                job.is_wanted = False
    finally:
        job.is_wanted = False
        bar.erase()


class _Job(threading.Thread, Generic[Outcome]):
    def __init__(self, call: Call[Outcome]) -> None:
        # Python would end a daemon in the midst of C++, and abort.
        super().__init__(name="manychain", daemon=False)
        self.is_wanted = True
        self.progress = ""
        self._call = call
        self._serves_daemon = threading.current_thread().daemon
        self._notes: collections.deque[str] = collections.deque()
        self._outcome: futures.Future[Outcome] = futures.Future()

    def run(self) -> None:
        try:
            self._outcome.set_result(self._call(self._report, self._notes.append))
        except Exception as error:
            self._outcome.set_exception(error)

    def watch(self, bar: ProgressBar) -> Outcome:
        while True:
            is_done = futures.wait([self._outcome], _SECONDS_PER_FRAME).done
            while self._notes:
                bar.note(self._notes.popleft())
            if is_done:
                self.join()  # so that a fork finds no thread
                if error := self._outcome.exception():
                    raise error.with_traceback(None)  # the thread's frames would tell the user nothing
                return self._outcome.result()
            bar.show(self.progress)

    def _report(self, progress: str) -> bool:
        self.progress = progress
        holds_up_exit = self._serves_daemon and not threading.main_thread().is_alive()
        return self.is_wanted and not holds_up_exit
