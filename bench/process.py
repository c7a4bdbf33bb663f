"""Runs and times other programs."""

import os
import resource
import shlex
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

TIME_LIMIT_SECONDS = 600


class BenchmarkError(Exception):
    """A measurement could not be taken, or its result cannot be trusted."""


@dataclass(frozen=True)
class Finished:
    stdout: str
    seconds: float
    cpu_seconds: float


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: Sequence[str], cwd: Path | None = None, variables: Mapping[str, str] | None = None) -> Finished:
    """Raises BenchmarkError unless the program exits with status 0."""
    cpu_before, start = children_cpu_seconds(), time.perf_counter()
    try:
        child = subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, **(variables or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BenchmarkError(str(error)) from error
    seconds = time.perf_counter() - start
    if child.returncode != 0:
        output = (child.stderr or child.stdout).strip()
        raise BenchmarkError(f"`{shlex.join(command)}` exited with status {child.returncode}:\n{output}")
    return Finished(child.stdout, seconds, children_cpu_seconds() - cpu_before)
