#!/usr/bin/env python3
"""Rewrites the gallery's data, and each truth.json, from known parameters and a fixed seed. Needs NumPy."""

import csv
import json
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import RandomState  # unlike Generator, its streams are the same in every NumPy

HERE = Path(__file__).resolve().parent
SEED = 1

Table = dict[str, np.ndarray]  # a matrix stands for several columns, and NaN for NA
Truth = dict[str, float | np.ndarray]
Simulation = tuple[dict[str, Table], Truth]  # the tables are by file name


def ilogit(x: float | np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-x))


def occupancy(rng: RandomState) -> Simulation:
    sites, visits = 250, 4
    beta0, beta_forest, alpha0, alpha_wind = 0.3, 1.2, -0.8, -0.7
    forest = rng.uniform(-2, 2, sites).round(2)
    wind = rng.normal(size=(sites, visits)).round(1)
    z = rng.binomial(1, ilogit(beta0 + beta_forest * forest))
    y = rng.binomial(1, z[:, None] * ilogit(alpha0 + alpha_wind * wind)).astype(float)
    y[rng.uniform(size=sites) < 0.2, -1] = np.nan
    truth = {"beta0": beta0, "beta.forest": beta_forest, "alpha0": alpha0, "alpha.wind": alpha_wind}
    return {"sites.csv": {"forest": forest, "wind": wind, "y": y}}, {**truth, "occupied": z.sum()}


def capture_recapture(rng: RandomState) -> Simulation:
    ringed_each_year, mean_phi, beta_frost, p = 50, 0.65, -0.6, 0.45
    frost = np.array([-0.4, 0.3, -1.2, 1.9, -0.1, -0.9, 1.0, -0.8, 0.2])
    phi = ilogit(math.log(mean_phi / (1 - mean_phi)) + beta_frost * frost)
    first = np.repeat(np.arange(len(frost)), ringed_each_year)
    y = np.zeros((len(first), len(frost) + 1))
    alive = np.zeros(len(first), dtype=int)
    for winter, survival in enumerate(phi):
        alive[first == winter] = y[first == winter, winter] = 1
        alive = rng.binomial(alive, survival)
        y[:, winter + 1] = rng.binomial(alive, p)
    tables = {"birds.csv": {"first": first + 1, "y": y}, "winters.csv": {"frost": frost}}
    return tables, {"mean.phi": mean_phi, "beta.frost": beta_frost, "p": p, "phi": phi}


def n_mixture(rng: RandomState) -> Simulation:
    plots, visits = 150, 3
    beta0, beta1, beta2, p = 2.0, 0.4, -0.5, 0.45
    elevation = rng.uniform(-2, 2, plots).round(2)
    abundance = rng.poisson(np.exp(beta0 + beta1 * elevation + beta2 * elevation**2))
    y = rng.binomial(abundance[:, None], p, (plots, visits))
    truth = {"beta0": beta0, "beta1": beta1, "beta2": beta2, "p": p, "total": abundance.sum()}
    return {"plots.csv": {"elevation": elevation, "y": y}}, truth


def state_space(rng: RandomState) -> Simulation:
    years, ahead, unsurveyed = 40, 5, slice(17, 21)
    start, r, sigma_process, sigma_count = 800, -0.02, 0.08, 0.15
    growth = rng.normal(r, sigma_process, years + ahead - 1)
    size = start * np.exp(np.cumsum([0, *growth]))
    count = rng.lognormal(np.log(size), sigma_count).round()
    count[unsurveyed] = count[years:] = np.nan
    truth = {"r": r, "sigma.process": sigma_process, "sigma.count": sigma_count, "N": size}
    return {"counts.csv": {"count": count}}, truth


def meta_analysis(rng: RandomState) -> Simulation:
    d, tau = -0.5, 0.3
    patients = np.array([20, 25, 35, 40, 60, 75, 90, 120, 150, 200, 260, 350, 500, 800])  # in each arm
    baseline = rng.normal(-1.3, 0.5, len(patients))
    delta = rng.normal(d, tau, len(patients))
    controls, treated = rng.binomial(patients, ilogit(baseline)), rng.binomial(patients, ilogit(baseline + delta))
    trials = {"rc": controls, "nc": patients, "rt": treated, "nt": patients}
    return {"trials.csv": trials}, {"d": d, "tau": tau, "delta": delta}


def item_response(rng: RandomState) -> Simulation:
    pupils = 300
    a = np.array([1.0, 1.6, 0.8, 2.0, 0.4, 1.3, 1.8, 1.1])
    b = np.array([-1.8, -1.1, -0.6, -0.2, 0.1, 0.5, 1.0, 1.6])
    theta = rng.normal(size=(pupils, 1))
    return {"answers.csv": {"y": rng.binomial(1, ilogit(a * (theta - b)))}}, {"a": a, "b": b}


def survival(rng: RandomState) -> Simulation:
    patients = 300
    beta0, beta_treated, beta_age, shape = -1.5, -0.6, 0.3, 1.4
    treated = np.arange(patients) % 2
    age = rng.normal(60, 9, patients).round()
    rate = np.exp(beta0 + beta_treated * treated + beta_age * (age - 60) / 10)
    time = (rng.exponential(1 / rate) ** (1 / shape)).round(3)
    followup = rng.uniform(2, 6, patients).round(3)
    censored = time > followup
    time[censored] = np.nan
    table = {"treated": treated, "age": age, "followup": followup, "censored": censored, "time": time}
    truth: Truth = {"beta0": beta0, "beta.treated": beta_treated, "beta.age": beta_age, "shape": shape}
    return {"patients.csv": table}, truth


def disease_mapping(rng: RandomState) -> Simulation:
    """The districts are hexagons, in 10 rows of 10."""
    side = 10
    alpha, beta, sigma_u, sigma_v = 0.0, 0.2, 0.6, 0.1
    row, column = np.divmod(np.arange(side**2), side)
    east, north = column + row % 2 / 2, row * math.sqrt(3) / 2
    adjacent = np.isclose(np.hypot(east - east[:, None], north - north[:, None]), 1)
    num = adjacent.sum(axis=1)
    # Adding a constant makes the precision proper, and alters only the field's mean, which is then taken out.
    factor = np.linalg.cholesky(np.diag(num) - adjacent + 1)
    u = sigma_u * np.linalg.solve(factor.T, rng.normal(size=side**2))
    deprivation = rng.normal(size=side**2).round(2)
    risk = np.exp(alpha + beta * deprivation + u - u.mean() + rng.normal(0, sigma_v, side**2))
    expected = rng.lognormal(2, 0.8, side**2).round(1)
    tables = {
        "districts.csv": {"O": rng.poisson(expected * risk), "E": expected, "deprivation": deprivation, "num": num},
        "neighbours.csv": {"adj": adjacent.nonzero()[1] + 1},
    }
    return tables, {"alpha": alpha, "beta": beta, "sigma.u": sigma_u, "sigma.v": sigma_v, "RR": risk}


def write_table(path: Path, table: Table) -> None:
    header = []
    for name, values in table.items():
        header += [name] if values.ndim == 1 else [f"{name}[,{k + 1}]" for k in range(values.shape[1])]
    rows = np.column_stack(list(table.values())) + 0.0  # which leaves no -0
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(["NA" if math.isnan(value) else f"{value:g}" for value in row] for row in rows)


def write_truth(path: Path, truth: Truth) -> None:
    lines = [f'  "{name}": {json.dumps(np.round(value, 3).tolist())}' for name, value in truth.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


MODELS: list[Callable[[RandomState], Simulation]] = [
    occupancy,
    capture_recapture,
    n_mixture,
    state_space,
    meta_analysis,
    item_response,
    survival,
    disease_mapping,
]

if __name__ == "__main__":
    for simulate in MODELS:
        folder = HERE / simulate.__name__.replace("_", "-")
        tables, truth = simulate(RandomState(SEED))
        for file_name, table in tables.items():
            write_table(folder / file_name, table)
        write_truth(folder / "truth.json", truth)
