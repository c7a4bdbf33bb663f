"""Runs the built program on a model and its data."""

from __future__ import annotations

import json
import math
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Data = Mapping[str, float | Sequence[float]]  # NaN is a missing value

NOT_CONVERGED = 3
LONGEST_RUN = 600  # seconds


class RunError(Exception):
    """A program crashed, hung or refused its input."""


def r_dump(data: Data) -> str:
    def number(x: float) -> str:
        return "NA" if math.isnan(x) else repr(x)

    def value(x: float | Sequence[float]) -> str:
        return f"c({', '.join(map(number, x))})" if isinstance(x, Sequence) else number(x)

    return "".join(f'"{name}" <- {value(x)}\n' for name, x in data.items())


def write_inputs(folder: Path, model: str, data: Data) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.bug").write_text(model)
    (folder / "data.R").write_text(r_dump(data))


def execute(command: Sequence[str], folder: Path, statuses: Sequence[int] = (0,)) -> str:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=LONGEST_RUN, check=False)
    except subprocess.TimeoutExpired as error:
        raise RunError(f"no answer in {LONGEST_RUN} s") from error
    if done.returncode not in statuses:
        raise RunError(f"status {done.returncode}: {' '.join(done.stderr.split())[-300:]}")
    return done.stdout


@dataclass(frozen=True)
class Manychain:
    program: Path
    backend: str

    def run(self, folder: Path, monitors: Sequence[str], seed: int, *flags: str) -> dict[str, Any]:
        """The summary of a run on the inputs in the folder, whether or not it converged."""
        command = [str(self.program), "run", "model.bug", "--data", "data.R", "--monitor", ",".join(monitors)]
        command += ["--backend", self.backend, "--threads", "1", "--seed", str(seed), "--json", *flags]
        summary: dict[str, Any] = json.loads(execute(command, folder, (0, NOT_CONVERGED)))
        return summary
