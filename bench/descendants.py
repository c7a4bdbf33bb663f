"""The CPU time of a program together with every process that it starts.

A run that ends before its compiler does kills the compiler, whose own children are then orphans. Their time is in
nobody's usage unless this process adopts them.
"""

import ctypes
import os
import resource
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

PR_SET_CHILD_SUBREAPER = 36

Result = TypeVar("Result")


def adopt_orphans(adopt: bool) -> None:
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(adopt)) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt orphaned processes")


def spent_so_far() -> float:
    """By all children, once they have ended."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(run_program: Callable[[], Result]) -> tuple[Result, float]:
    before = spent_so_far()
    adopt_orphans(True)
    try:
        return run_program(), spent_so_far() - before
    finally:
        adopt_orphans(False)
