"""The time and the errors of `manychain batch`, from an empty cache. It exits with status 1 if the errors are amiss."""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LEAST_SPREAD, MOST_SPREAD = 0.85, 1.2
PRIOR_PRECISION = 0.25

Case = tuple[dict[str, Any], dict[str, float]]  # the data, and the exact means


@dataclass(frozen=True)
class Family:
    model: str
    make: Callable[[random.Random], Case]


def draw_poisson(rng: random.Random, mean: float) -> int:
    count, clock = 0, rng.expovariate(1)
    while clock < mean:
        count, clock = count + 1, clock + rng.expovariate(1)
    return count


def counts(rng: random.Random) -> Case:
    rate = rng.gammavariate(2, 2)
    y = [draw_poisson(rng, rate) for _ in range(rng.randint(5, 40))]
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
    "counts": Family("for (i in 1:N) { y[i] ~ dpois(rate) }  rate ~ dgamma(2, 0.5)", counts),
    "logistic": Family(
        "for (i in 1:N) { y[i] ~ dbern(ilogit(a + b * x[i])) }  "
        f"a ~ dnorm(0, {PRIOR_PRECISION})  b ~ dnorm(0, {PRIOR_PRECISION})",
        logistic,
    ),
}


def fit(command: list[str], names: list[str], folder: Path) -> tuple[list[dict[str, Any]], float]:
    """The fits without their seconds, and the CPU seconds of all, a compiler's included."""
    before = os.times()
    run = subprocess.run(
        [*command, "--files-from", "-"],
        input="\n".join(names),
        cwd=folder,
        env=os.environ | {"XDG_CACHE_HOME": str(folder / "cache")},
        capture_output=True,
        text=True,
        check=False,
    )
    after = os.times()
    if run.returncode not in (0, 3):
        sys.exit(run.stderr)
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return [json.loads(line) | {"seconds": None} for line in run.stdout.splitlines()], seconds


def measure(program: Path, backend: str, seed: int, name: str, count: int) -> bool:
    rng = random.Random(seed)
    cases = [FAMILIES[name].make(rng) for _ in range(count)]
    names = [f"{i}.json" for i in range(count)]
    command = [str(program), "batch", "model.bug", "--ess", "400", "--json", "--backend", backend, "--seed", str(seed)]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "model.bug").write_text(f"model {{ {FAMILIES[name].model} }}")
        for file, (data, _) in zip(names, cases, strict=True):
            (folder / file).write_text(json.dumps(data))
        start = time.monotonic()
        fits, seconds = fit(command, names, folder)
        wall = time.monotonic() - start
        is_independent = fit(command, names[::-50], folder)[0] == fits[::-50]

    rows = [(row, exact) for each, (_, exact) in zip(fits, cases, strict=True) for row in each["parameters"]]
    spread = math.sqrt(sum(((row["mean"] - exact[row["name"]]) / row["mcse"]) ** 2 for row, exact in rows) / len(rows))
    failed = sum(not each["converged"] for each in fits)
    least = min(row["ess"] for row, _ in rows)
    print(f"| {name} | {count:,} | {seconds:.1f} | {wall:.1f} | {least:.0f} | {failed} | {spread:.2f} |", flush=True)
    if not is_independent:
        print("Some fits differ among other data sets")
    return is_independent and failed <= count / 100 and LEAST_SPREAD <= spread <= MOST_SPREAD


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.batch", description=__doc__)
    parser.add_argument("batches", nargs="*", default=["counts:500", "counts:5000", "logistic:500"], metavar="FAMILY:N")
    parser.add_argument("--program", type=Path, default=Path("build/manychain"), help="default: build/manychain")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu", help="default: cpu")
    parser.add_argument("--seed", type=int, default=1, help="of the data and the fits (default: 1)")
    given = parser.parse_args()
    batches = [each.partition(":")[::2] for each in given.batches]
    if not all(name in FAMILIES and count.isdigit() and int(count) > 0 for name, count in batches):
        parser.error(f"a batch is {' or '.join(FAMILIES)} with a number, such as counts:500")
    print("| model | data sets | CPU seconds | seconds | least ESS | not converged | spread of z |")
    print("| --- " * 7 + "|")
    passes = [measure(given.program.resolve(), given.backend, given.seed, name, int(count)) for name, count in batches]
    return 0 if all(passes) else 1


if __name__ == "__main__":
    sys.exit(main())
