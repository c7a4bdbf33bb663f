"""Checks the reported ESS against the spread of each mean over independent runs, which owes nothing to it."""

from dataclasses import replace
from statistics import NormalDist, fmean, geometric_mean, variance
from typing import Any

from bench.estimates import FALSE_ALARM_RATE, allowed_gap, variance_ratios
from bench.models import Model
from bench.process import BenchmarkError
from bench.report import Section
from bench.setup import Setup, measure_each

SEEDS = 40


def ess_ratios(runs: list[list[dict[str, Any]]]) -> dict[str, float]:
    """For each value, the ESS that the spread of its mean over the runs shows, over the reported one."""
    if withheld := {row["name"] for rows in runs for row in rows if row["mcse"] is None}:
        raise BenchmarkError(f"some seeds withhold the error bar of {', '.join(sorted(withheld))}")
    return {
        rows[0]["name"]: fmean(row["mcse"] ** 2 for row in rows) / variance(row["mean"] for row in rows)
        for rows in zip(*runs, strict=True)
    }


def require_near_one(ratios: dict[str, float]) -> None:
    least, greatest = variance_ratios(SEEDS, allowed_gap(len(ratios)))
    for name, ratio in ratios.items():
        if not least <= ratio <= greatest:
            raise BenchmarkError(
                f"the ESS of {name} is {ratio:.2f} times the reported one, outside {least:.2f} to {greatest:.2f}"
            )


def measure(setup: Setup) -> list[Section]:
    least, greatest = variance_ratios(SEEDS, NormalDist().inv_cdf(0.975))
    caption = (
        f"The ESS that {SEEDS} seeds show, over the reported one. A right ESS gives ratios from {least:.2f} to "
        f"{greatest:.2f}, 19 times in 20. A model fails if it has a ratio that a right ESS would give it less than "
        f"once in {1 / FALSE_ALARM_RATE:,.0f}."
    )
    section = Section("The reported ESS", caption, ["model", "least", "geometric mean", "greatest"])

    def row(model: Model) -> list[str]:
        runs = [replace(setup.subject, seed=seed).run(model, "--ess", "1000") for seed in setup.seeds(SEEDS)]
        ratios = section.measurements[model.name] = ess_ratios([run.summary["parameters"] for run in runs])
        require_near_one(ratios)
        return [f"{figure(ratios.values()):.2f}" for figure in (min, geometric_mean, max)]

    measure_each(setup.models, section, row)
    return [section]
