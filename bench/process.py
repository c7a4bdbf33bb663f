"""Runs and times other programs."""

import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

TIME_LIMIT_SECONDS = 900
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "NUMBA", "RAYON")}


class BenchmarkError(Exception):
    """A measurement could not be taken, or its result cannot be trusted."""


class TimeLimitError(BenchmarkError):
    """A program was killed, because it took too long."""


@dataclass(frozen=True)
class Finished:
    stdout: str
    stderr: str
    seconds: float
    cpu_seconds: float
    peak_mib: float | None  # of its largest process. None without GNU time


def run(
    command: Sequence[str],
    cwd: Path | None = None,
    variables: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0,),
    time_limit: float = TIME_LIMIT_SECONDS,
) -> Finished:
    """Raises BenchmarkError unless the program exits with one of the statuses."""
    with (
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as err,
        tempfile.NamedTemporaryFile("w+") as peak_kib,
    ):
        # Linux counts a parent's memory in its child's peak, so the parent has to be a small program.
        meter = ["time", "--quiet", "--format=%M", f"--output={peak_kib.name}"] if shutil.which("time") else []
        limited = [*meter, "timeout", "--foreground", "--signal=KILL", str(time_limit), *command]
        environment = {**os.environ, **(variables or {})}
        start = time.perf_counter()
        child = subprocess.Popen(limited, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)  # subprocess would not give the child's own usage
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if seconds >= time_limit:
            raise TimeLimitError(f"`{shlex.join(command)}` gave no answer in {time_limit:g} s")
        if child.returncode not in statuses:
            output = (err.read() or out.read()).strip()
            raise BenchmarkError(f"`{shlex.join(command)}` exited with status {child.returncode}:\n{output}")
        peak_mib = int(peak_kib.read()) / 1024 if meter else None
        return Finished(out.read(), err.read(), seconds, usage.ru_utime + usage.ru_stime, peak_mib)
