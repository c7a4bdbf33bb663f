"""Simulation-based calibration (Talts and others 2018): a true value ranks uniformly among its posterior's draws."""

from __future__ import annotations

import csv
import math
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from statistics import NormalDist
from typing import Any

from bench.report import Section
from calibration.families import Family
from calibration.journal import Mapper
from calibration.runs import MOST_GIVING_UP, Manychain, RunError, write_inputs

DRAWS = 64
FALSE_ALARM = 1e-6  # of each test
LARGEST_SCORE = -NormalDist().inv_cdf(FALSE_ALARM / 2)


@dataclass(frozen=True)
class Uniformity:
    """Three tests of one monitor's ranks, each as a share of its limit."""

    distance: float  # of the distribution function, against the DKW bound
    shift: float  # of the normal scores' mean
    spread: float  # of their mean square

    @property
    def worst(self) -> float:
        return max(self.distance, self.shift, self.spread)

    @property
    def passes(self) -> bool:
        return self.worst < 1


def spread_score(scores: list[float]) -> float:
    """Standard normal if the scores are, and larger if they are wider (Wilson and Hilferty's cube root)."""
    n = len(scores)
    root = math.pow(sum(z * z for z in scores) / n, 1 / 3)
    return (root - 1 + 2 / (9 * n)) / math.sqrt(2 / (9 * n))


def uniformity(ranks: list[float]) -> Uniformity:
    n = len(ranks)
    distance = max(max(u - i / n, (i + 1) / n - u) for i, u in enumerate(sorted(ranks)))
    scores = [NormalDist().inv_cdf(u) for u in ranks]
    return Uniformity(
        distance / math.sqrt(math.log(2 / FALSE_ALARM) / (2 * n)),
        abs(sum(scores)) / math.sqrt(n) / LARGEST_SCORE,
        abs(spread_score(scores)) / LARGEST_SCORE,
    )


def rank(truth: float, draws: list[float], random: Random) -> float:
    """Ties are broken at random, so that it is uniform on (0, 1) for whole numbers too."""
    return (sum(x < truth for x in draws) + random.random() * (draws.count(truth) + 1)) / (len(draws) + 1)


@dataclass(frozen=True)
class Calibration:
    monitors: dict[str, Uniformity]
    runs: int
    not_converged: int
    failures: list[str]  # a line on each run that gave no summary

    def faults(self, most_giving_up: float = MOST_GIVING_UP) -> list[str]:
        faults = [f"the ranks of `{name}` are not uniform" for name, each in self.monitors.items() if not each.passes]
        if self.not_converged / self.runs > most_giving_up:
            faults.append(f"{self.not_converged} of {self.runs} runs did not converge")
        return faults + self.failures


def replicate(manychain: Manychain, family: Family, work: Path, seed: int) -> dict[str, Any]:
    """Only a run that fails or does not converge stays in the work folder."""
    random = Random(f"{family.name} {seed}")
    truth, data = family.simulate(random)
    folder = work / f"{family.name}-{seed}"
    shutil.rmtree(folder, ignore_errors=True)
    write_inputs(folder, family.model, data)
    # Each chain's first draw, which is the one that a short warm-up would spoil most.
    flags = ["--output", "draws.csv", "--keep-chains", str(DRAWS), "--thin", "1e9"]
    try:
        converged = manychain.run(folder, list(truth), seed, *flags)["converged"]
    except RunError as error:
        return {"failure": f"seed {seed}: {error}"}
    if not converged and not (folder / "draws.csv").exists():  # it ended in warm-up
        return {"converged": False}
    lines = (folder / "draws.csv").read_text().splitlines()
    rows = list(csv.DictReader(line for line in lines if not line.startswith("#")))
    if converged and len(rows) != DRAWS:
        return {"failure": f"seed {seed}: {len(rows)} draws in place of {DRAWS}"}
    if converged:
        shutil.rmtree(folder)
    ranks = {name: rank(x, [float(row[name]) for row in rows], random) for name, x in truth.items()}
    return {"converged": converged, "ranks": ranks}


def calibrate(manychain: Manychain, family: Family, seeds: range, work: Path, pool: Mapper) -> Calibration:
    runs = list(pool.map(partial(replicate, manychain, family, work), seeds))
    ranked = [run["ranks"] for run in runs if "ranks" in run]
    monitors = {name: uniformity([ranks[name] for ranks in ranked]) for name in (ranked[0] if ranked else ())}
    not_converged = sum(run.get("converged") is False for run in runs)
    return Calibration(monitors, len(runs), not_converged, [run["failure"] for run in runs if "failure" in run])


def tabulate(by_family: Mapping[str, Calibration], most_giving_up: float) -> Section:
    caption = "Simulation-based calibration. A family fails if a test of its ranks reaches 1."
    columns = ["Family", "Runs", "Not converged", "Worst test, as a share of its limit", "Its monitor"]
    section = Section("Ranks", caption, columns)
    for family, result in by_family.items():
        tests = ((each.worst, name) for name, each in result.monitors.items())
        worst, monitor = max(tests, default=(math.nan, ""))
        counts = [f"{result.runs:,}", f"{result.not_converged:,}"]
        section.rows.append([f"`{family}`", *counts, f"{worst:.2f}", f"`{monitor}`"])
        section.faults += [f"`{family}`: {fault}" for fault in result.faults(most_giving_up)]
    return section
