"""Runs the built program on a model and its data."""

from __future__ import annotations

import hashlib
import json
import math
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REFUSED, NOT_CONVERGED = 2, 3
MOST_GIVING_UP = 0.02  # the share of runs that may say that they have not converged


@dataclass(frozen=True)
class Table:
    values: Sequence[float]  # with the first index running fastest
    extents: tuple[int, ...]


Datum = float | Sequence[float] | Table  # NaN is a missing value
Data = Mapping[str, Datum]


class RunError(Exception):
    """A run gave no summary."""


class RefusalError(RunError):
    pass


class TimeLimitError(RunError):
    pass


def numeral(x: float) -> str:
    """The shortest text that gives the same double."""
    return min((text for text in (f"{x:g}", repr(float(x)).removesuffix(".0")) if float(text) == x), key=len)


def r_dump(data: Data) -> str:
    def value(x: Datum) -> str:
        if isinstance(x, Table):
            return f"structure({value(x.values)}, .Dim = {value(x.extents)})"
        if isinstance(x, Sequence):
            return f"c({', '.join(map(value, x))})"
        return "NA" if math.isnan(x) else numeral(x)

    return "".join(f'"{name}" <- {value(x)}\n' for name, x in data.items())


def write_inputs(folder: Path, model: str, data: Data) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.bug").write_text(model)
    (folder / "data.R").write_text(r_dump(data))


@dataclass(frozen=True)
class Manychain:
    program: Path
    backend: str
    time_limit: float = 120  # seconds

    def digest(self) -> str:
        return hashlib.sha256(self.program.read_bytes()).hexdigest()[:12]

    def command(self, folder: Path, monitors: Sequence[str], seed: int, *flags: str) -> list[str]:
        data = ["--data", "data.R"] if (folder / "data.R").read_text().strip() else []
        command = [str(self.program), "run", "model.bug", *data, "--monitor", ",".join(monitors)]
        return [*command, "--backend", self.backend, "--threads", "1", "--seed", str(seed), "--json", *flags]

    def run(self, folder: Path, monitors: Sequence[str], seed: int, *flags: str) -> dict[str, Any]:
        """The summary of a run on the inputs in the folder, whether or not it converged."""
        command = self.command(folder, monitors, seed, *flags)
        try:
            run = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, timeout=self.time_limit, check=False
            )
        except subprocess.TimeoutExpired as error:
            raise TimeLimitError(f"no answer in {self.time_limit:g} s") from error
        message = f"status {run.returncode}: {' '.join(run.stderr.split())[:400]}"
        if run.returncode not in (0, NOT_CONVERGED):
            raise (RefusalError if run.returncode == REFUSED else RunError)(message)
        try:
            summary: dict[str, Any] = json.loads(run.stdout)
        except json.JSONDecodeError as error:
            raise RunError(f"no summary, with {message}") from error
        if summary["converged"] != (run.returncode == 0):
            raise RunError(f"the summary contradicts {message}")
        return summary
