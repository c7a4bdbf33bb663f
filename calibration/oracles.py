"""The posterior means of a generated program's monitors, found without manychain."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from calibration.generator import Program, Values
from calibration.runs import RunError, execute, r_dump

JAGS_CHAINS = 48
JAGS_SWEEPS = 1500
WEIGHTED_DRAWS = 400_000


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float


def by_enumeration(program: Program) -> dict[str, Estimate]:
    values = dict(program.truth)

    def states(position: int, weight: float) -> Iterator[tuple[Values, float]]:
        if position == len(program.nodes):
            yield values, weight
            return
        node = program.nodes[position]
        given = node.parameters(values)
        if node.law is None:
            values[node.name] = given[0]
            yield from states(position + 1, weight)
            return
        for x in [values[node.name]] if node.name in program.known else list(node.law.support or []):
            values[node.name] = x
            yield from states(position + 1, weight * node.law.density(x, *given))

    total = 0.0
    sums = dict.fromkeys(program.monitors, 0.0)
    for state, weight in states(0, 1):
        total += weight
        for name in sums:
            sums[name] += weight * state[name]
    return {name: Estimate(each / total, 0) for name, each in sums.items()}


def by_weighting(program: Program) -> dict[str, Estimate]:
    """Draws from the prior, weighted by the likelihood. It is slow, but misses no mode as a Markov chain can."""
    random = Random(1)
    weights: list[float] = []
    draws: dict[str, list[float]] = {name: [] for name in program.monitors}
    values = dict(program.truth)
    for _ in range(WEIGHTED_DRAWS):
        weight = 1.0
        try:
            for node in program.nodes:
                given = node.parameters(values)
                if node.law and node.name in program.known:
                    weight *= node.law.density(values[node.name], *given)
                else:
                    values[node.name] = node.law.draw(random, *given) if node.law else given[0]
        except (ArithmeticError, ValueError):  # a draw so extreme that a parameter overflows
            continue
        weights.append(weight)
        for name, column in draws.items():
            column.append(values[name])

    total = sum(weights)

    def estimate(column: list[float]) -> Estimate:
        pairs = list(zip(weights, column, strict=True))
        mean = sum(w * x for w, x in pairs) / total
        return Estimate(mean, math.sqrt(sum((w * (x - mean)) ** 2 for w, x in pairs)) / total)

    return {name: estimate(column) for name, column in draws.items()}


def by_jags(program: Program, folder: Path) -> dict[str, Estimate]:
    """The folder holds the inputs. The chains start at the true values, which are one draw from the posterior."""
    starts = r_dump(program.arrays({node.name for node in program.unknowns}))
    script = ['model in "model.bug"', 'data in "data.R"', f"compile, nchains({JAGS_CHAINS})"]
    chains = range(1, JAGS_CHAINS + 1)
    for chain in chains:
        seed = f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {chain}\n'
        (folder / f"start{chain}.R").write_text(starts + seed)
        script.append(f'parameters in "start{chain}.R", chain({chain})')
    script += ["initialize", f"update {JAGS_SWEEPS // 2}", "monitor m, type(mean)", f"update {JAGS_SWEEPS}", "coda *"]
    (folder / "jags.cmd").write_text("\n".join(script) + "\n")
    execute(["jags", "jags.cmd"], folder)

    means: dict[str, list[float]] = {name: [] for name in program.monitors}
    for chain in chains:
        table = folder / f"CODAtable{chain}.txt"
        if not table.exists():
            raise RunError("JAGS wrote no means")
        for name, mean in map(str.split, table.read_text().splitlines()):
            means[name].append(float(mean))
    return {name: Estimate(statistics.fmean(x), statistics.stdev(x) / math.sqrt(len(x))) for name, x in means.items()}
