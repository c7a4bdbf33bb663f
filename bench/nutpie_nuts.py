"""Runs one model under nutpie, and prints its CPU times and estimates as JSON."""

import json
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import arviz
import numpy as np
import nutpie
import pyarrow
import pymc

from bench.nutpie_models import MODELS, TUNED_MODELS
from bench.read_dump import read_dump
from bench.sampler import lengthen

FIRST_DRAWS = 500


@dataclass(frozen=True)
class Sampled:
    seconds: float
    chains: list[Any]  # Arrow tables, which begin with the draws of tuning


def compile_model(name: str, folder: Path, monitors: list[str], tuned: bool) -> Any:
    with pymc.Model(check_bounds=False) as model:
        (TUNED_MODELS if tuned else MODELS)[name](read_dump(folder / "data.R"))
    compiled = nutpie.compile_pymc_model(model, backend="numba", var_names=monitors, freeze_model=True)
    sample(compiled, draws=1, tune=5, chains=1, seed=1)  # the first call has costs of its own
    return compiled


def sample(compiled: Any, **settings: Any) -> Sampled:
    began = time.process_time()
    # The raw trace, since converting it for ArviZ is not sampling.
    trace = nutpie.sample(compiled, cores=1, progress_bar=False, return_raw_trace=True, **settings)
    return Sampled(time.process_time() - began, trace.get_arrow_trace()[0])


def estimate(sampled: Sampled, monitor: str, tune: int) -> list[float]:
    draws = np.array([pyarrow.array(chain.column(monitor)).to_numpy()[tune:] for chain in sampled.chains])
    ess = float(arviz.ess(draws, method="mean"))
    return [draws.mean(), draws.std(), draws.std() / ess**0.5, ess]


def measure(
    name: str, folder: str, monitors: list[str], seconds: float, tuned: bool, settings: dict[str, Any]
) -> dict[str, Any]:
    began = sum(os.times()[:4])  # with children, since PyTensor may call a C compiler
    compiled = compile_model(name, Path(folder), monitors, tuned)
    compiling = sum(os.times()[:4]) - began
    # Each chain samples as soon as it is tuned, so tuning is timed by a run with the same seed that stops there.
    tuning = sample(compiled, draws=1, **settings).seconds
    draws, sampled = lengthen(lambda count: sample(compiled, draws=count, **settings), FIRST_DRAWS, seconds)
    estimates = {monitor: estimate(sampled, monitor, settings["tune"]) for monitor in monitors}
    times = {"cpu_seconds": sampled.seconds, "warmup_seconds": tuning, "compile_seconds": compiling}
    return {**times, "draws": draws, "estimates": estimates}


if __name__ == "__main__":
    print(json.dumps(measure(**json.loads(sys.argv[1]))))
