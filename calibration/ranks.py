"""Simulation-based calibration (Talts and others 2018): a true value ranks uniformly among its posterior's draws."""

from __future__ import annotations

import csv
import math
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import NormalDist

from calibration.families import Family
from calibration.runs import MOST_GIVING_UP, Manychain, write_inputs

DRAWS = 64
FALSE_ALARM = 1e-6  # of each test
LARGEST_SCORE = -NormalDist().inv_cdf(FALSE_ALARM / 2)


@dataclass(frozen=True)
class Uniformity:
    """Three tests of one monitor's ranks, each as a share of its limit."""

    distance: float  # of the distribution function, against the DKW bound
    shift: float  # of the normal scores' mean
    spread: float  # of their mean square, by Wilson and Hilferty's cube root

    @property
    def worst(self) -> float:
        return max(self.distance, self.shift, self.spread)


def uniformity(ranks: list[float]) -> Uniformity:
    n = len(ranks)
    distance = max(max(u - i / n, (i + 1) / n - u) for i, u in enumerate(sorted(ranks)))
    scores = [NormalDist().inv_cdf(u) for u in ranks]
    root = (sum(z * z for z in scores) / n) ** (1 / 3)
    return Uniformity(
        distance / math.sqrt(math.log(2 / FALSE_ALARM) / (2 * n)),
        abs(sum(scores)) / math.sqrt(n) / LARGEST_SCORE,
        abs(root - 1 + 2 / (9 * n)) / math.sqrt(2 / (9 * n)) / LARGEST_SCORE,
    )


def rank(truth: float, draws: list[float], random: Random) -> float:
    """Ties are broken at random, so that it is uniform on (0, 1) for whole numbers too."""
    return (sum(x < truth for x in draws) + random.random() * (draws.count(truth) + 1)) / (len(draws) + 1)


@dataclass(frozen=True)
class Calibration:
    monitors: dict[str, Uniformity]
    runs: int
    not_converged: int

    def passes(self, most_giving_up: float = MOST_GIVING_UP) -> bool:
        are_uniform = all(each.worst < 1 for each in self.monitors.values())
        return are_uniform and self.not_converged / self.runs <= most_giving_up


def calibrate(manychain: Manychain, family: Family, seeds: range, work: Path, pool: Executor) -> Calibration:
    def replicate(seed: int) -> tuple[dict[str, float], bool]:
        random = Random(f"{family.name} {seed}")
        truth, data = family.simulate(random)
        folder = work / f"{family.name}-{seed}"
        write_inputs(folder, family.model, data)
        # Each chain's first draw, which is the one that a short warm-up would spoil most.
        flags = ["--output", "draws.csv", "--keep-chains", str(DRAWS), "--thin", "1e9"]
        summary = manychain.run(folder, list(truth), seed, *flags)
        lines = (folder / "draws.csv").read_text().splitlines()
        rows = list(csv.DictReader(line for line in lines if not line.startswith("#")))
        ranks = {name: rank(x, [float(row[name]) for row in rows], random) for name, x in truth.items()}
        return ranks, summary["converged"]

    results = list(pool.map(replicate, seeds))
    monitors = {name: uniformity([ranks[name] for ranks, _ in results]) for name in results[0][0]}
    return Calibration(monitors, len(results), sum(not converged for _, converged in results))
