"""JAGS's shortest way to a first answer, measured with few sweeps because those of a large model are slow."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.jags import FIRST_SWEEPS, WARMUP_SWEEPS, Jags, read_coda
from bench.models import Model
from bench.sampler import Run

PILOT_WARMUP, PILOT_SWEEPS = 100, 200
MOST_SWEEPS = 50_000
HOPELESS = 3  # times the best wait. A pilot flatters a slow chain, so the true wait is longer still.


def sample(jags: Jags, model: Model, warmup: int, sweeps: int) -> Run:
    """In CPU seconds, and as if warm-up had its full length."""
    with tempfile.TemporaryDirectory(prefix="manychain-jags-") as name:
        folder = Path(name)
        jags.write_inputs(model, folder)
        set_up = jags.run(model, folder, 0).cpu_seconds
        timed = jags.run(model, folder, sweeps, "coda *", warmup=warmup)
        estimates = read_coda(folder)
        if sweeps > FIRST_SWEEPS:  # sweeps are so quick that writing them would show
            timed = jags.run(model, folder, sweeps, warmup=warmup)
    per_sweep = max(timed.cpu_seconds - set_up, 1e-3) / (warmup + sweeps)  # a quick pilot can vanish in the noise
    before = set_up + WARMUP_SWEEPS * per_sweep
    seconds = before + sweeps * per_sweep
    return Run(jags.name, seconds, seconds, 1, sweeps, estimates, timed.peak_mib, before)


def best_run(choices: Sequence[Jags], model: Model, ess: float, seconds: float) -> Run:
    def wait(run: Run) -> float:
        return run.seconds_to(ess)

    pilots = {jags: sample(jags, model, PILOT_WARMUP, PILOT_SWEEPS) for jags in choices}
    runs: list[Run] = []
    for jags, pilot in sorted(pilots.items(), key=lambda entry: wait(entry[1])):
        affordable = round(seconds / 2 * PILOT_SWEEPS / (pilot.seconds - pilot.warmup_seconds))  # it runs twice
        if affordable < FIRST_SWEEPS and any(wait(pilot) > HOPELESS * wait(run) for run in runs):
            continue
        runs.append(sample(jags, model, WARMUP_SWEEPS, min(max(affordable, FIRST_SWEEPS), MOST_SWEEPS)))
    return min(runs, key=wait)
