"""The benchmark's models in PyMC.

Every hierarchy is centred, since the data say much about each group. A `Potential` stands for a likelihood where
that spares the gradient some work.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from bench.read_dump import Data


def failures(data: Data) -> None:
    fleet_rate = pm.LogNormal("fleet_rate", 0, 2)
    shape = pm.Gamma("shape", 2, 0.5)
    rate = pm.Gamma("rate", shape, shape / fleet_rate, shape=len(data["years"]))
    pm.Poisson("failures", rate * data["years"], observed=data["failures"])


def growth(data: Data) -> None:
    def sd(name: str, rate: float) -> Any:
        return pm.Deterministic(f"{name}_sd", pm.Gamma(f"{name}_precision", 1, rate) ** -0.5)

    height = data["height"].reshape(len(data["week"]), -1)
    visit, seedling = np.nonzero(~np.isnan(height))  # a missing height sums out
    level = pm.Normal("level", pm.Normal("mean_level", 0, 100), sd("level", 1), shape=height.shape[1])
    slope = pm.Normal("slope", pm.Normal("mean_slope", 0, 10), sd("slope", 0.1), shape=height.shape[1])
    mean = level[seedling] + slope[seedling] * (data["week"] - data["week"].mean())[visit]
    pm.Normal("height", mean, sd("noise", 0.1), observed=height[visit, seedling])


def trial(data: Data) -> None:
    mean, sd = pm.Normal("mean_baseline", 0, 2), pm.Uniform("clinic_sd", 0, 5)
    baseline = pm.Normal("baseline", mean, sd, shape=int(data["clinics"][0]))
    logits = baseline[data["clinic"].astype(int) - 1] + pm.Normal("effect", 0, 2) * (data["treated"] - 0.5)
    pm.Potential("recovered", (data["recovered"] * logits - data["patients"] * pt.softplus(logits)).sum())


def survival(data: Data) -> None:
    log_rate = pm.Normal("log_rate", 0, 10**0.5) + pm.Normal("effect", 0, 2) * (data["coated"] - 0.5)
    shape = pm.Gamma("shape", 2, 1)
    log_time = np.log(np.where(data["survived"], data["test_years"], data["lifetime"]))
    log_hazard = (1 - data["survived"]) * (pt.log(shape) + log_rate + (shape - 1) * log_time)
    pm.Potential("lifetime", (log_hazard - pt.exp(log_rate + shape * log_time)).sum())


def wide(data: Data, centres_predictors: bool = False) -> None:
    slopes = {name: pm.Normal(f"per_{name}", 0, 10) for name in ("hours", "absence")}
    centres = {name: data[name].mean() if centres_predictors else 0 for name in slopes}
    # The intercept's prior moves with the centres, so that `base` keeps its own.
    shift = sum(slope * centres[name] for name, slope in slopes.items())
    middle = pm.Normal("middle", shift, 10)
    pm.Deterministic("base", middle - shift)
    mean, offset = (middle, 0) if centres_predictors else (0, middle)
    school = pm.Normal("school", mean, pm.Uniform("school_sd", 0, 5), shape=int(data["schools"][0]))
    logits = offset + school[data["attends"].astype(int) - 1]
    for name, slope in slopes.items():
        logits = logits + slope * (data[name] - centres[name])
    pm.Potential("passed", -pt.softplus((1 - 2 * data["passed"]) * logits).sum())


MODELS: dict[str, Callable[[Data], None]] = {f.__name__: f for f in (failures, growth, trial, survival, wide)}
TUNED_MODELS = MODELS | {"wide": lambda data: wide(data, centres_predictors=True)}
