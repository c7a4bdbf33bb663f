#!/usr/bin/env python3
"""Redraws the tutorial's pictures from the output of the built examples. Needs matplotlib."""

import argparse
import csv
import math
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

HERE = Path(__file__).resolve().parent
DOSES = HERE.parent.parent / "examples" / "doses.csv"
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#666666"


def columns(output: str, count: int) -> list[list[float]]:
    """The lines that hold that many numbers and nothing else, by column."""
    rows = [line.split() for line in output.splitlines() if re.fullmatch(r"[-+.e\d ]+", line)]
    return [[float(row[i]) for row in rows if len(row) == count] for i in range(count)]


def pi(axes: Axes, output: str) -> None:
    found = re.findall(r"pi from (\d+) points +(\S+) \+- (\S+)", output)
    points, estimates, errors = ([float(row[i]) for row in found] for i in range(3))
    axes.loglog(points, [math.sqrt(math.pi * (4 - math.pi) / n) for n in points], color=GREY, label="1.64 / √n")
    axes.loglog(points, errors, "o", color=BLUE, label="reported standard error")
    axes.loglog(points, [abs(value - math.pi) for value in estimates], "x", color=ORANGE, label="actual error")
    axes.set(xlabel="points, n", ylabel="error in the estimate of π")


def two_states(axes: Axes, output: str) -> None:
    steps, distances = columns(output, 2)
    axes.semilogy(steps, [10 / 17 * 0.15**step for step in steps], color=GREY, label="(10/17) · 0.15^step")
    axes.semilogy(steps, distances, "o", color=BLUE, label="from a rainy day")
    axes.set(xlabel="step", ylabel="distance to (7/17, 10/17)")


def burn_in(axes: Axes, output: str) -> None:
    steps, *chains = columns(output, 6)
    axes.axhspan(-1.96, 1.96, color=GREY, alpha=0.15, linewidth=0, label="95% of the target")
    for number, chain in enumerate(chains):
        axes.plot(steps, chain, color=BLUE, linewidth=1, label=None if number else "five chains, every fourth step")
    axes.set(xlabel="step", ylabel="x")


def dimension(axes: Axes, output: str) -> None:
    dimensions, rejection, importance, mcmc = columns(output, 4)
    axes.plot(dimensions, mcmc, "o-", color=BLUE, label="MCMC")
    axes.plot(dimensions, importance, "s-", color=GREEN, label="importance")
    axes.plot(dimensions, rejection, "^-", color=ORANGE, label="rejection")
    axes.set_yscale("symlog", linthresh=1, linscale=0.5)
    axes.set(xlabel="dimension", ylabel="effective draws from 1,048,576", xticks=dimensions, ylim=(-0.5, 2e6))


def correlation(axes: Axes, output: str) -> None:
    rhos, gibbs, hmc = columns(output, 3)
    places = [1 / (1 - rho) for rho in rhos]
    curve = [1 - 10 ** (-k / 20) for k in range(61)]
    exact = [(1 - rho**2) / (1 + rho**2) for rho in curve]
    axes.loglog([1 / (1 - rho) for rho in curve], exact, color=GREY, label="Gibbs, exact")
    axes.loglog(places, gibbs, "o", color=ORANGE, label="Gibbs")
    axes.loglog(places, hmc, "s-", color=BLUE, label="HMC")
    axes.set_xticks(places, [f"{rho:g}" for rho in rhos])
    axes.set_xticks([], minor=True)
    axes.set(xlabel="correlation", ylabel="ESS of x per draw")


def logistic(axes: Axes, output: str) -> None:
    with DOSES.open() as file:
        _, *rows = csv.reader(file)
    axes.plot([float(x) for x, _ in rows], [float(y) for _, y in rows], "|", color=GREY, label="data")
    doses = [k / 10 - 2 for k in range(41)]
    for number, (intercept, slope) in enumerate(zip(*columns(output, 2), strict=True)):
        curve = [1 / (1 + math.exp(-intercept - slope * dose)) for dose in doses]
        axes.plot(doses, curve, color=BLUE, alpha=0.4, linewidth=1, label=None if number else "20 posterior draws")
    axes.set(xlabel="log dose", ylabel="probability of a response")


# Each is named after its example, and has that program's arguments.
PICTURES: dict[Callable[[Axes, str], None], list[Path]] = {
    pi: [],
    two_states: [],
    burn_in: [],
    dimension: [],
    correlation: [],
    logistic: [DOSES],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path, help="the folder in which the examples were built")
    parser.add_argument("--out", type=Path, default=HERE, help="default: beside this script")
    parser.add_argument("--format", choices=["svg", "png"], default="svg")
    arguments = parser.parse_args()

    # Text stays text, and the same output gives the same file.
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "manychain"})
    for draw, inputs in PICTURES.items():
        command = [arguments.examples.resolve() / draw.__name__, *inputs]
        figure = Figure(figsize=(6.4, 3.4), layout="constrained")
        axes = figure.subplots()
        draw(axes, subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        figure.savefig(arguments.out / f"{draw.__name__}.{arguments.format}", metadata={"Date": None})


if __name__ == "__main__":
    main()
