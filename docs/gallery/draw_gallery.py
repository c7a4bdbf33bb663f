#!/usr/bin/env python3
"""Fits the gallery's models and redraws their pictures. Needs matplotlib, NumPy and pandas."""

import argparse
import json
import math
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

HERE = Path(__file__).resolve().parent
MODELS = HERE.parent.parent / "examples" / "gallery"
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#666666"

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Fit:
    """Each holds a matrix for each variable, with a column for each element, and a row for each case or draw."""

    data: Arrays
    draws: Arrays
    truth: Arrays


def variables(table: pd.DataFrame) -> Arrays:
    names = np.array([column.partition("[")[0] for column in table.columns])
    return {name: table.loc[:, names == name].to_numpy() for name in set(names)}


def fit_model(program: Path, folder: Path) -> Fit:
    truth = json.loads((folder / "truth.json").read_text())
    tables = sorted(folder.glob("*.csv"))
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "draws.csv"
        flags = [*(f"--data={table}" for table in tables), f"--monitor={','.join(truth)}", f"--output={output}"]
        subprocess.run([program, "run", folder / "model.bug", *flags], check=True, stdout=subprocess.DEVNULL)
        draws = variables(pd.read_csv(output, comment="#"))
    data = {name: values for table in tables for name, values in variables(pd.read_csv(table)).items()}
    return Fit(data, draws, {name: np.atleast_2d(value) for name, value in truth.items()})


def ilogit(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-x))


def interval(draws: np.ndarray) -> np.ndarray:
    return np.quantile(draws, [0.025, 0.5, 0.975], axis=0)


def band(axes: Axes, x: np.ndarray, fit: Fit, curve: Callable[[Arrays], np.ndarray], colour: str = BLUE) -> None:
    """The curve's posterior median and 95% interval, and its true course."""
    low, median, high = interval(curve(fit.draws))
    axes.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.plot(x, median, color=colour, label="posterior, with 95% interval")
    axes.plot(x, curve(fit.truth)[0], "--", color="black", linewidth=1, label="truth")


def occupancy(figure: Figure, fit: Fit) -> None:
    axes = figure.subplots()
    forest = np.linspace(-2, 2, 41)
    band(axes, forest, fit, lambda at: ilogit(at["beta0"] + at["beta.forest"] * forest))
    seen = pd.Series(np.nanmax(fit.data["y"], axis=1)).groupby(np.floor(2 * fit.data["forest"][:, 0]).clip(-4, 3))
    axes.plot((seen.mean().index + 0.5) / 2, seen.mean(), "o", color=ORANGE, label="share of sites with a detection")
    axes.set(xlabel="forest cover, standardised", ylabel="probability of occupancy", ylim=(0, 1))
    axes.legend()


def capture_recapture(figure: Figure, fit: Fit) -> None:
    axes = figure.subplots()
    frost = np.linspace(-1.3, 2, 34)
    band(axes, frost, fit, lambda at: ilogit(np.log(at["mean.phi"] / (1 - at["mean.phi"])) + at["beta.frost"] * frost))
    y = fit.data["y"]
    returned = (y[:, :-1] * y[:, 1:]).sum(axis=0) / y[:, :-1].sum(axis=0)
    axes.plot(fit.data["frost"], returned, "o", color=ORANGE, label="share caught again the next year")
    axes.set(xlabel="days of frost, standardised", ylabel="survival over the winter", ylim=(0, 1))
    axes.legend()


def n_mixture(figure: Figure, fit: Fit) -> None:
    axes = figure.subplots()
    height = np.linspace(-2, 2, 41)
    band(axes, height, fit, lambda at: np.exp(at["beta0"] + at["beta1"] * height + at["beta2"] * height**2))
    axes.plot(fit.data["elevation"], fit.data["y"].mean(axis=1), ".", color=ORANGE, label="a plot's mean count")
    axes.set(xlabel="elevation, standardised", ylabel="animals on a plot", ylim=(-0.3, 13))
    axes.legend(loc="upper left")


def state_space(figure: Figure, fit: Fit) -> None:
    axes = figure.subplots()
    years = np.arange(len(fit.data["count"])) + 1
    band(axes, years, fit, lambda at: at["N"])
    axes.plot(years, fit.data["count"], ".", color=ORANGE, label="count")
    axes.axvline(40.5, color=GREY, linewidth=0.5)
    axes.text(41, 30, "forecast", color=GREY)
    axes.set(xlabel="year", ylabel="breeding pairs", ylim=(0, None))
    axes.legend()


def meta_analysis(figure: Figure, fit: Fit) -> None:
    axes = figure.subplots()
    rc, nc, rt, nt = (fit.data[name][:, 0] for name in ("rc", "nc", "rt", "nt"))
    cells = np.array([rt, nt - rt, rc, nc - rc]) + 0.5
    own, error = np.log(cells[0] * cells[3] / cells[1] / cells[2]), 1.96 * np.sqrt((1 / cells).sum(axis=0))
    trials = np.arange(len(own))
    axes.hlines(trials - 0.17, np.exp(own - error), np.exp(own + error), color=ORANGE, linewidth=1)
    axes.plot(np.exp(own), trials - 0.17, ".", color=ORANGE, label="the trial alone")
    new = np.random.default_rng(1).normal(fit.draws["d"], fit.draws["tau"])
    low, median, high = np.exp(interval(np.hstack([fit.draws["delta"], fit.draws["d"], new])))
    rows = np.array([*(trials + 0.17), len(own) + 0.5, len(own) + 1.5])
    axes.hlines(rows, low, high, color=BLUE)
    axes.plot(median, rows, "s", markersize=3.5, color=BLUE, label="posterior")
    axes.axvline(1, color=GREY, linewidth=0.5)
    axes.set(xscale="log", xlabel="odds ratio, with 95% interval", ylabel="patients in the trial", xlim=(0.03, 16))
    axes.set_xticks([0.1, 0.25, 0.5, 1, 2, 4], ["0.1", "0.25", "0.5", "1", "2", "4"])
    axes.set_yticks([*trials, *rows[-2:]], [*(nc + nt), "pooled", "new trial"], fontsize=8)
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.legend(loc="lower right")


def item_response(figure: Figure, fit: Fit) -> None:
    ability = np.linspace(-3, 3, 25)
    for item, axes in enumerate(figure.subplots(2, 4, sharex=True, sharey=True).flat):

        def chance(at: Arrays, item: int = item) -> np.ndarray:
            return ilogit(at["a"][:, [item]] * (ability - at["b"][:, [item]]))

        band(axes, ability, fit, chance)
        axes.set_title(f"item {item + 1}", fontsize=9, pad=2)
    figure.supxlabel("ability", fontsize=10)
    figure.supylabel("chance of a correct answer", fontsize=10)
    figure.legend(handles=axes.lines, loc="outside upper center", ncols=2)


def survival(figure: Figure, fit: Fit) -> None:
    axes = figure.subplots()
    years = np.linspace(0, 6, 37)
    for treated, colour in enumerate([ORANGE, BLUE]):
        arm = {name: values[fit.data["treated"] == treated] for name, values in fit.data.items()}

        def mean_curve(at: Arrays, treated: int = treated, ages: np.ndarray = arm["age"]) -> np.ndarray:
            baseline = np.exp(at["beta0"] + at["beta.treated"] * treated) * years ** at["shape"]
            return sum(np.exp(-baseline * np.exp(at["beta.age"] * (age - 60) / 10)) for age in ages) / len(ages)

        band(axes, years, fit, mean_curve, colour)
        ends = np.fmin(arm["time"], arm["followup"])
        order = ends.argsort()
        kaplan_meier = np.cumprod(1 - (1 - arm["censored"][order]) / np.arange(len(ends), 0, -1))
        axes.step([0, *ends[order]], [1, *kaplan_meier], where="post", color=GREY, linewidth=0.8, label="Kaplan-Meier")
    axes.text(3.6, 0.6, "treated", color=BLUE)
    axes.text(1.6, 0.3, "control", color=ORANGE)
    axes.set(xlabel="years", ylabel="share without a relapse", ylim=(0, 1))
    axes.legend(handles=axes.lines[3:])


def disease_mapping(figure: Figure, fit: Fit) -> None:
    maps = {
        "observed / expected": (fit.data["O"] / fit.data["E"])[:, 0],
        "posterior median": np.median(fit.draws["RR"], axis=0),
        "truth": fit.truth["RR"][0],
    }
    row, column = np.divmod(np.arange(100), 10)
    style = {"marker": "h", "s": 235, "linewidths": 0, "cmap": "RdBu_r", "norm": LogNorm(1 / 3, 3)}
    for axes, (title, risk) in zip(figure.subplots(1, 3), maps.items(), strict=True):
        districts = axes.scatter(column + row % 2 / 2, row * math.sqrt(3) / 2, c=risk.clip(1 / 3, 3), **style)
        axes.set(title=title, aspect="equal", xlim=(-0.6, 10.1), ylim=(-0.7, 8.5))
        axes.axis("off")
    bar = figure.colorbar(districts, ax=figure.axes, location="bottom", shrink=0.5, label="relative risk")
    bar.set_ticks([1 / 3, 0.5, 1, 2, 3], labels=["≤ 1/3", "1/2", "1", "2", "≥ 3"])
    bar.minorticks_off()


# Each is named after its model's folder.
PICTURES = [
    occupancy,
    capture_recapture,
    n_mixture,
    state_space,
    meta_analysis,
    item_response,
    survival,
    disease_mapping,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the manychain program")
    parser.add_argument("--out", type=Path, default=HERE, help="default: beside this script")
    parser.add_argument("--format", choices=["svg", "png"], default="svg")
    arguments = parser.parse_args()

    # Text stays text, and the same draws give the same file.
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "manychain"})
    rcParams.update({"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False})
    for draw in PICTURES:
        name = draw.__name__.replace("_", "-")
        figure = Figure(figsize=(6.4, 3.4), layout="constrained")
        draw(figure, fit_model(arguments.program, MODELS / name))
        figure.savefig(arguments.out / f"{name}.{arguments.format}", metadata={"Date": None})


if __name__ == "__main__":
    main()
