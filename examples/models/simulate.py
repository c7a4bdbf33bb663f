#!/usr/bin/env python3
"""Rewrites the data of the example models, from known parameters and fixed seeds."""

from __future__ import annotations

import math
import random
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Vector = Sequence[float | None]  # None is NA


@dataclass(frozen=True)
class Matrix:
    rows: Sequence[Vector]


Arrays = dict[str, int | Vector | Matrix]


@dataclass(frozen=True)
class Simulation:
    truth: dict[str, float]
    data: Arrays
    jags_inits: Arrays = field(default_factory=dict)


def poisson(rng: random.Random, mean: float) -> int:
    arrivals, time = 0, rng.expovariate(1)
    while time < mean:
        arrivals += 1
        time += rng.expovariate(1)
    return arrivals


def binomial(rng: random.Random, trials: int, log_odds: float) -> int:
    return sum(rng.random() < 1 / (1 + math.exp(-log_odds)) for _ in range(trials))


def failures(rng: random.Random) -> Simulation:
    machines, fleet_rate, shape = 12, 1.5, 3.0
    years = [round(rng.uniform(0.5, 12), 1) for _ in range(machines)]
    counts = [poisson(rng, rng.gammavariate(shape, fleet_rate / shape) * exposure) for exposure in years]
    return Simulation(
        {"fleet_rate": fleet_rate, "shape": shape}, {"machines": machines, "years": years, "failures": counts}
    )


def growth(rng: random.Random) -> Simulation:
    truth = {"mean_level": 20, "mean_slope": 2.5, "level_sd": 3, "slope_sd": 0.5, "noise_sd": 0.8}
    seedlings, weeks, missing = 40, range(1, 7), 5
    middle_week = sum(weeks) / len(weeks)
    heights: list[list[float | None]] = []
    for _ in range(seedlings):
        level = rng.gauss(truth["mean_level"], truth["level_sd"])
        slope = rng.gauss(truth["mean_slope"], truth["slope_sd"])
        heights.append([round(rng.gauss(level + slope * (week - middle_week), truth["noise_sd"]), 1) for week in weeks])
    for row in rng.sample(heights, missing):
        row[rng.randrange(len(weeks))] = None
    return Simulation(truth, {"seedlings": seedlings, "visits": len(weeks), "week": weeks, "height": Matrix(heights)})


def trial(rng: random.Random) -> Simulation:
    clinics, mean_baseline, clinic_sd, effect = 16, -0.3, 0.7, 0.6
    baselines = [rng.gauss(mean_baseline, clinic_sd) for _ in range(clinics)]
    arms = [(clinic, treated, rng.randint(15, 60)) for clinic in range(clinics) for treated in (0, 1)]
    recovered = [binomial(rng, size, baselines[clinic] + effect * (treated - 0.5)) for clinic, treated, size in arms]
    return Simulation(
        {"mean_baseline": mean_baseline, "clinic_sd": clinic_sd, "effect": effect},
        {
            "clinics": clinics,
            "arms": len(arms),
            "clinic": [clinic + 1 for clinic, _, _ in arms],
            "treated": [treated for _, treated, _ in arms],
            "patients": [size for _, _, size in arms],
            "recovered": recovered,
        },
    )


def survival(rng: random.Random) -> Simulation:
    bearings, log_rate, effect, shape = 80, -0.5, -0.8, 1.6
    coated = [i % 2 for i in range(bearings)]
    test_years = [round(rng.uniform(1, 3), 2) for _ in range(bearings)]
    scales = [math.exp(-(log_rate + effect * (coat - 0.5)) / shape) for coat in coated]
    lifetimes = [round(rng.weibullvariate(scale, shape), 3) for scale in scales]
    seen = [life if life <= end else None for life, end in zip(lifetimes, test_years, strict=True)]
    return Simulation(
        {"log_rate": log_rate, "effect": effect, "shape": shape},
        {
            "bearings": bearings,
            "coated": coated,
            "test_years": test_years,
            "survived": [int(life is None) for life in seen],
            "lifetime": seen,
        },
        {"lifetime": [end + 1 if life is None else None for life, end in zip(seen, test_years, strict=True)]},
    )


def r_value(value: int | Vector | Matrix) -> str:
    if isinstance(value, int):
        return str(value)
    if isinstance(value, Matrix):
        by_column = [cell for column in zip(*value.rows, strict=True) for cell in column]
        return f"structure({r_value(by_column)}, .Dim = c({len(value.rows)}, {len(value.rows[0])}))"
    return "c(" + ", ".join("NA" if cell is None else f"{cell:g}" for cell in value) + ")"


def write_dump(path: Path, comment: str, arrays: Arrays) -> None:
    lines = textwrap.wrap(comment, 120, initial_indent="# ", subsequent_indent="# ")
    for name, value in arrays.items():
        lines += textwrap.wrap(f"{name} <- {r_value(value)}", 120, subsequent_indent="  ")
    path.write_text("\n".join(lines) + "\n")


def main() -> None:
    simulators: list[Callable[[random.Random], Simulation]] = [failures, growth, trial, survival]
    for simulate in simulators:
        folder = Path(__file__).parent / simulate.__name__
        simulation = simulate(random.Random(simulate.__name__))  # seeded by name, so a new model changes no other
        truth = ", ".join(f"{name} = {value:g}" for name, value in simulation.truth.items())
        write_dump(folder / "data.R", f"Simulated by ../simulate.py, with {truth}.", simulation.data)
        if simulation.jags_inits:
            comment = "A start that the simulated data allow. JAGS needs it; manychain finds its own."
            write_dump(folder / "jags-inits.R", comment, simulation.jags_inits)


if __name__ == "__main__":
    main()
