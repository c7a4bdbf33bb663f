"""The wait for the precisions of a disease map: the model of Besag, York and Mollié on an irregular planar map."""

import math
import random
from dataclasses import asdict, replace
from pathlib import Path

from bench.models import Model
from bench.report import Section, mib_text
from bench.setup import Setup
from bench.variates import poisson
from bench.voronoi import neighbours
from bench.write_dump import Value, write

BYM = """model {
  for (i in 1:areas) {
    cases[i] ~ dpois(expected[i] * exp(intercept + effect * exposure[i] + spatial[i] + local[i]))
    local[i] ~ dnorm(0, local_precision)
  }
  spatial[1:areas] ~ car.normal(adj[], weights[], num[], spatial_precision)
  for (k in 1:length(adj)) { weights[k] <- 1 }
  intercept ~ dflat()
  effect ~ dnorm(0, 1.0E-5)
  spatial_precision ~ dgamma(0.5, 0.0005)
  local_precision ~ dgamma(0.5, 0.0005)
}
"""
ESS = 400
THREADS = 2
AREAS = 3000
SEEDS = 2
LOCAL_SDS = (0.3, 0.15, 0.03)  # that the data show clearly, barely and not at all


def smooth_field(dice: random.Random, around: list[list[int]], sd: float) -> list[float]:
    """Nearly a draw of the intrinsic CAR, by over-relaxed Gibbs sweeps."""
    factor = 2 / (1 + 3 / math.sqrt(len(around)))
    field = [0.0] * len(around)
    for _ in range(4 * math.isqrt(len(around))):
        for i, others in enumerate(around):
            mean = sum(field[j] for j in others) / len(others)
            field[i] += factor * (mean - field[i]) + dice.gauss(0, sd * math.sqrt(factor * (2 - factor) / len(others)))
    level = sum(field) / len(field)
    return [x - level for x in field]


def simulate(
    folder: Path, areas: int = AREAS, usual_count: float = 15, spatial_sd: float = 0.4, local_sd: float = 0.15
) -> Model:
    dice = random.Random(1)
    around = neighbours(sorted((dice.random(), dice.random()) for _ in range(areas)))
    expected = [usual_count * dice.lognormvariate(0, 0.7) for _ in around]
    exposure = [dice.gauss(0, 1) for _ in around]
    field = smooth_field(dice, around, spatial_sd)
    risks = [b + 0.2 * x + dice.gauss(0, local_sd) for b, x in zip(field, exposure, strict=True)]
    data: dict[str, Value] = {
        "areas": [areas],
        "cases": [poisson(dice, count * math.exp(risk)) for count, risk in zip(expected, risks, strict=True)],
        "expected": expected,
        "exposure": exposure,
        "adj": [j + 1 for others in around for j in others],
        "num": [len(others) for others in around],
    }
    return Model("disease map", ("spatial_precision", "local_precision"), write(folder, BYM, data))


def measure(setup: Setup) -> list[Section]:
    areas = min(AREAS, setup.most_rows)
    caption = (
        f"The model of Besag, York and Mollié on {areas:,} Voronoi cells, on {THREADS} threads from an empty cache, "
        f"to an ESS of {ESS} in the precisions of the spatial and the unstructured effects."
    )
    columns = ["unstructured sd", "seed", "seconds", "CPU seconds", "ESS, spatial", "ESS, unstructured", "peak MiB"]
    section = Section("A disease map", caption, columns)
    for local_sd in LOCAL_SDS:
        model = simulate(setup.scratch / f"map-{local_sd}", areas, local_sd=local_sd)
        for seed in setup.seeds(SEEDS):
            with section.recording_faults(label := f"unstructured sd {local_sd}, seed {seed}"):
                run = replace(setup.subject.on_cpu(THREADS), seed=seed).run_cold(model, "--ess", str(ESS))
                section.measurements[label] = asdict(run)
                ess = {row["name"]: row["ess"] for row in run.summary["parameters"]}
                sizes = ["withheld" if ess[name] is None else f"{ess[name]:,.0f}" for name in model.monitors]
                times = [f"{run.seconds:.0f}", f"{run.cpu_seconds:.0f}"]
                section.rows.append([str(local_sd), str(seed), *times, *sizes, mib_text(run.peak_mib)])
    return [section]
