"""The wait for the precisions of a disease map: the model of Besag, York and Mollié on an irregular planar map."""

import math
import random
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench import descendants
from bench.hidden_models import poisson
from bench.large import Value, write
from bench.models import Model
from bench.process import BenchmarkError
from bench.report import Section
from bench.setup import Setup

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
Point = tuple[float, float]


def circle(a: Point, b: Point, c: Point) -> tuple[Point, float]:
    """The centre and the radius of the one through three points."""
    (bx, by), (cx, cy) = ((x - a[0], y - a[1]) for x, y in (b, c))
    area = 2 * (bx * cy - by * cx)
    x = (cy * (bx**2 + by**2) - by * (cx**2 + cy**2)) / area
    y = (bx * (cx**2 + cy**2) - cx * (bx**2 + by**2)) / area
    return (a[0] + x, a[1] + y), math.hypot(x, y)


def neighbours(points: list[Point]) -> list[list[int]]:
    """Of the Voronoi cells of points in the unit square, sorted by x (Bowyer and Watson's triangulation)."""
    size = len(points)
    corners = [*points, (-2.0, -1.0), (3.0, -1.0), (0.5, 4.0)]
    active: dict[tuple[int, ...], tuple[Point, float]] = {(size, size + 1, size + 2): circle(*corners[size:])}
    finished = []
    for new, point in enumerate(points):
        sides: Counter[tuple[int, ...]] = Counter()
        for triangle, (centre, radius) in list(active.items()):
            if math.dist(point, centre) < radius:
                sides.update([triangle[:2], triangle[1:], triangle[::2]])
                del active[triangle]
            elif point[0] > centre[0] + radius:
                finished.append(triangle)
                del active[triangle]
        for side in (side for side, count in sides.items() if count == 1):
            active[tuple(sorted((*side, new)))] = circle(corners[side[0]], corners[side[1]], point)
    found: list[set[int]] = [set() for _ in corners]
    for triangle in [*finished, *active]:
        for corner in triangle:
            found[corner].update(other for other in triangle if other != corner and other < size)
    return [sorted(each) for each in found[:size]]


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


def cold_run(setup: Setup, model: Model, seed: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(dir=setup.scratch) as cache:
        cold = replace(setup.subject, cache=Path(cache), backend="cpu", threads=THREADS, seed=seed)
        outcome, cpu_seconds = descendants.timed(lambda: cold.run(model, "--ess", str(ESS)))
    sizes = [row["ess"] for row in outcome.summary["parameters"]]
    return {"seconds": outcome.seconds, "cpu_seconds": cpu_seconds, "ess": sizes, "peak_mib": outcome.peak_mib}


def measure(setup: Setup) -> list[Section]:
    columns = ["local sd", "seed", "seconds", "CPU seconds", "ESS, spatial", "ESS, local", "MiB"]
    section = Section(f"A disease map of {AREAS:,} areas", columns)
    section.notes.append(f"On {THREADS} threads from an empty cache, to an ESS of {ESS} in both precisions.")
    for local_sd in LOCAL_SDS:
        model = simulate(setup.scratch / f"map-{local_sd}", local_sd=local_sd)
        for seed in range(setup.subject.seed, setup.subject.seed + SEEDS):
            label = f"local sd {local_sd}, seed {seed}"
            try:
                section.measurements[label] = run = cold_run(setup, model, seed)
            except BenchmarkError as error:
                section.faults.append(f"{label}: {error}")
                continue
            times = [f"{run[key]:.0f}" for key in ("seconds", "cpu_seconds")]
            sizes = ["withheld" if ess is None else f"{ess:,.0f}" for ess in run["ess"]]
            section.rows.append([str(local_sd), str(seed), *times, *sizes, f"{run['peak_mib']:.0f}"])
    return [section]
