"""The time and the errors of `manychain batch`, on data sets whose exact means are known."""

import json
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.manychain import NOT_CONVERGED, Manychain
from bench.process import BenchmarkError, Finished
from bench.report import Section
from bench.setup import Setup
from bench.variates import poisson

ESS = 400
LEAST_SPREAD, MOST_SPREAD = 0.85, 1.2  # of z, from 500 data sets up
LARGEST_Z = 4.5  # of the spread of fewer
PRIOR_PRECISION = 0.25

Case = tuple[dict[str, Any], dict[str, float]]  # the data, and the exact means


@dataclass(frozen=True)
class Family:
    model: str
    make: Callable[[random.Random], Case]
    sizes: tuple[int, ...]  # of its batches


def counts(rng: random.Random) -> Case:
    rate = rng.gammavariate(2, 2)
    y = [poisson(rng, rate) for _ in range(rng.randint(5, 40))]
    return {"N": len(y), "y": y}, {"rate": (2 + sum(y)) / (0.5 + len(y))}


def logistic_means(x: list[float], y: list[int]) -> dict[str, float]:
    """By the trapezoid rule on a grid around the mode, whose steps are 0.8 of the standard deviations there."""
    a = b = 0.0
    for _ in range(12):
        p = [1 / (1 + math.exp(-a - b * v)) for v in x]
        slope_a = sum(k - q for k, q in zip(y, p, strict=True)) - PRIOR_PRECISION * a
        slope_b = sum((k - q) * v for k, q, v in zip(y, p, x, strict=True)) - PRIOR_PRECISION * b
        aa, ab, bb = (sum(q * (1 - q) * v**power for q, v in zip(p, x, strict=True)) for power in range(3))
        aa, bb = aa + PRIOR_PRECISION, bb + PRIOR_PRECISION
        a += (bb * slope_a - ab * slope_b) / (aa * bb - ab * ab)
        b += (aa * slope_b - ab * slope_a) / (aa * bb - ab * ab)
    steps = [0.8 * i for i in range(-11, 12)]
    slopes = [b + u / math.sqrt(bb - ab * ab / aa) for u in steps]
    grid = [(a - ab / aa * (slope - b) + u / math.sqrt(aa), slope) for slope in slopes for u in steps]
    signed = [(1 - 2 * k, (1 - 2 * k) * v) for k, v in zip(y, x, strict=True)]
    logs = [
        -PRIOR_PRECISION * (s * s + t * t) / 2 - sum(math.log1p(math.exp(s * c + t * d)) for c, d in signed)
        for s, t in grid
    ]
    top = max(logs)
    weights = [math.exp(each - top) for each in logs]
    return {
        name: sum(weight * point[i] for weight, point in zip(weights, grid, strict=True)) / sum(weights)
        for i, name in enumerate("ab")
    }


def logistic(rng: random.Random) -> Case:
    a, b = rng.gauss(0, 1), rng.gauss(0, 1)
    x = [rng.gauss(0, 1) for _ in range(rng.randint(20, 200))]
    y = [int(rng.random() * (1 + math.exp(-a - b * v)) < 1) for v in x]
    return {"N": len(y), "x": x, "y": y}, logistic_means(x, y)


FAMILIES = {
    "counts": Family("for (i in 1:N) { y[i] ~ dpois(rate) }  rate ~ dgamma(2, 0.5)", counts, (500, 5000)),
    "logistic": Family(
        "for (i in 1:N) { y[i] ~ dbern(ilogit(a + b * x[i])) }  "
        f"a ~ dnorm(0, {PRIOR_PRECISION})  b ~ dnorm(0, {PRIOR_PRECISION})",
        logistic,
        (500,),
    ),
}


def fit(subject: Manychain, files: list[str], folder: Path) -> tuple[list[dict[str, Any]], Finished]:
    """The fits lack their seconds, so that they can be compared."""
    (folder / "files.txt").write_text("\n".join(files))
    flags = ["--files-from", "files.txt", "--ess", str(ESS), "--backend", subject.backend, "--json"]
    finished = subject.execute(["batch", "model.bug", *flags], folder, (0, NOT_CONVERGED))
    return [json.loads(line) | {"seconds": None} for line in finished.stdout.splitlines()], finished


def measure_batch(setup: Setup, name: str, count: int, section: Section) -> list[str]:
    rng = random.Random(setup.subject.seed)
    cases = [FAMILIES[name].make(rng) for _ in range(count)]
    files = [f"{i}.json" for i in range(count)]
    folder = setup.scratch / f"batch-{name}-{count}"
    folder.mkdir()
    (folder / "model.bug").write_text(f"model {{ {FAMILIES[name].model} }}")
    for file, (data, _) in zip(files, cases, strict=True):
        (folder / file).write_text(json.dumps(data))
    with setup.subject.with_empty_cache() as cold:
        fits, finished = fit(cold, files, folder)
        if fit(cold, files[::-50], folder)[0] != fits[::-50]:
            raise BenchmarkError("some fits change among other data sets")

    failed = sum(not each["converged"] or any(row["mcse"] is None for row in each["parameters"]) for each in fits)
    if failed > count / 100:
        raise BenchmarkError(f"{failed} fits have not converged, or withhold an error bar")
    rows = [
        (row, exact[row["name"]])
        for each, (_, exact) in zip(fits, cases, strict=True)
        for row in each["parameters"]
        if row["mcse"] is not None
    ]
    spread = math.sqrt(sum(((row["mean"] - exact) / row["mcse"]) ** 2 for row, exact in rows) / len(rows))
    by_chance = LARGEST_Z / math.sqrt(2 * count)
    if not min(LEAST_SPREAD, 1 - by_chance) <= spread <= max(MOST_SPREAD, 1 + by_chance):
        raise BenchmarkError(f"the errors are {spread:.2f} times the reported ones")
    times = {"cpu_seconds": finished.cpu_seconds, "seconds": finished.seconds}
    section.measurements[f"{name} {count}"] = times | {"spread": spread}
    least = min(row["ess"] for row, _ in rows)
    return [*(f"{each:.1f}" for each in times.values()), f"{least:.0f}", str(failed), f"{spread:.2f}"]


def measure(setup: Setup) -> list[Section]:
    caption = (
        f"Simulated data sets, each fitted to an ESS of {ESS}, on all cores from an empty cache. z is a mean's error "
        "over its reported `mcse`, so its spread should be 1. A fit that withholds an error bar counts as not "
        "converged."
    )
    columns = ["model", "data sets", "CPU seconds", "seconds", "least ESS", "not converged", "spread of z"]
    section = Section("Batches", caption, columns)
    for name in filter(setup.wants, FAMILIES):
        for count in sorted({min(size, setup.most_sets) for size in FAMILIES[name].sizes}):
            with section.recording_faults(f"{name}, {count:,} data sets"):
                section.rows.append([name, f"{count:,}", *measure_batch(setup, name, count, section)])
    return [section]
