"""The posterior as weighted points.

A model with only listed unknowns is enumerated. Any other gets a quadrature rule: scrambled Sobol points in a cube,
whose first axis picks the listed values and whose others are mapped to the free scales. The maps are fitted to the
posterior in a few rounds. They only place the points, so a bad fit shows as a large error and adds no bias.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field

import numpy as np
from scipy.stats import qmc

from calibration.exact.law import Bulk
from calibration.exact.maps import place
from calibration.exact.model import Determined, Integrated, Model, Points, Scope, take
from calibration.exact.number import Array, Scale

REPLICATES = 8  # independent scrambles, whose spread is the error
FITTING_POINTS = 4096
MOST_ROUNDS = 8
LEAST_EFFICIENCY = 0.03  # the effective share of the points
LARGEST_WEIGHT = 1.5e-3  # of one point: more hints at a spike that the rule does not resolve
LARGEST_DOUBT = 1e-4  # the mass that may lie where a density is not a number

# Of each axis, these shares stay with the prior and with a very wide map, to find mass that the fit knows nothing of.
LEAST_SHARE, WIDE_SHARE, WIDE_TAIL = 0.06, 0.04, 2.5


class UnsureError(Exception):
    """The oracle does not vouch for its answer."""


@dataclass(frozen=True)
class Fit:
    """An unknown's posterior, roughly, as a regression on earlier unknowns."""

    centre: float
    spread: float
    prior_share: float = 0.4
    slopes: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Posterior:
    points: Points
    weights: Array  # positive, with a sum of 1
    replicates: Array | None  # the scramble of each point, unless they are enumerated
    log_evidence: float

    def resample(self, count: int, rng: np.random.Generator) -> Points:
        return take(self.points, rng.choice(len(self.weights), count, p=self.weights))


@dataclass(frozen=True)
class Batch:
    points: Points
    states: Array  # the row of the table of listed values
    log_weights: Array
    log_doubt: float
    fitted_parts: dict[str, Array]  # how much of each point's density is not the prior's


def quantiles(x: Array, weights: Array, levels: list[float]) -> Array:
    order = np.argsort(x)
    cumulative = np.cumsum(weights[order])
    return x[order][np.searchsorted(cumulative, np.array(levels) * cumulative[-1])]


def centre_and_spread(x: Array, weights: Array) -> tuple[float, float]:
    low, middle, high = quantiles(x, weights, [0.1, 0.5, 0.9])
    return middle, (high - low) / 2.4


def normalised(log_weights: Array) -> Array:
    if not np.isfinite(np.max(log_weights)):
        raise UnsureError("no point has a finite density")
    weights = np.exp(log_weights - np.max(log_weights))
    return weights / weights.sum()


def efficiency(weights: Array) -> float:
    return float(1 / np.sum(weights * weights) / len(weights))


def weigh(model: Model, scope: Scope, log_rule: Array) -> tuple[Array, float]:
    """The points' log weights, and a generous guess at the log weight of those where a factor is not a number."""
    is_doubtful = ~(log_rule > -np.inf)  # a map has overflowed
    total = np.where(is_doubtful, 0.0, -log_rule)
    for factor in model.factors:
        term = factor.log_density(scope)
        if np.any(is_nan := np.isnan(term)):
            term = np.where(is_nan, np.nanmax(term) if factor.is_observed and not np.all(is_nan) else 0.0, term)
        total, is_doubtful = total + term, is_doubtful | is_nan
    total = np.where(np.isnan(total), -np.inf, total)
    return np.where(is_doubtful, -np.inf, total), np.logaddexp.reduce(total[is_doubtful], initial=-np.inf)


def list_states(model: Model) -> Points:
    table = np.array(list(itertools.product(*(each.values for each in model.listed))), float)
    return {each.name: table[:, i] for i, each in enumerate(model.listed)}


def conclude(points: Points, log_weights: Array, log_doubt: float, replicates: Array | None) -> Posterior:
    weights, log_total = normalised(log_weights), np.logaddexp.reduce(log_weights)
    if log_doubt - log_total > np.log(LARGEST_DOUBT):
        raise UnsureError("a density is not a number")
    kept = weights > 0
    if replicates is None:
        return Posterior(take(points, kept), weights[kept], None, log_total)
    return Posterior(take(points, kept), weights[kept], replicates[kept], log_total - np.log(len(weights)))


def enumerate_states(model: Model) -> Posterior:
    points = list_states(model)
    log_weights, log_doubt = weigh(model, model.scope(points), np.zeros_like(points[model.listed[0].name]))
    return conclude(points, log_weights, log_doubt, None)


class Rule:
    """A quadrature rule, fitted from a start: one point of positive density."""

    def __init__(self, model: Model, start: Points, rng: np.random.Generator) -> None:
        self.model, self.rng = model, rng
        self.table = list_states(model)
        count = int(np.prod([len(each.values) for each in model.listed]))
        self.state_shares = np.full(count, 1 / count)
        self.fits = {each.name: self.fit_along(each, start) for each in model.integrated}
        self.standards: dict[str, tuple[float, float]] = {}
        best = 0.0
        for round_ in range(MOST_ROUNDS):
            batch = self.batch(FITTING_POINTS)
            reached = efficiency(normalised(batch.log_weights))
            self.refit(batch)
            if round_ > 0 and 2 * LEAST_EFFICIENCY < reached < 1.3 * best:
                return
            best = max(best, reached)
        if best < LEAST_EFFICIENCY:
            raise UnsureError("the rule does not fit the posterior")

    def fit_along(self, unknown: Integrated, start: Points) -> Fit:
        """From the conditional at the start, on a geometric ladder of steps that spans all scales."""
        origin = start[unknown.name][0]
        is_whole = unknown.scale is Scale.WHOLE
        ladder = 2.0 ** np.arange(0, 50) if is_whole else 2.0 ** np.arange(-120, 120, 0.5)
        steps = np.concatenate([-ladder[::-1], [0], ladder])
        points = take(start, np.zeros(len(steps), int)) | {unknown.name: origin + steps}
        log_weights = self.model.log_joint(points) + np.log(np.gradient(steps))
        centre, spread = centre_and_spread(steps, normalised(np.where(np.isnan(log_weights), -np.inf, log_weights)))
        return Fit(origin + centre, 1.5 * spread or abs(centre) or 1e-3)

    def feature(self, name: str, points: Points) -> Array:
        centre, spread = self.standards[name]
        return np.nan_to_num(np.clip((points[name] - centre) / spread, -5, 5))

    def batch(self, count: int) -> Batch:
        cube = qmc.Sobol(1 + len(self.fits), seed=self.rng).random(count).T + 2.0**-31
        states = np.minimum(np.searchsorted(np.cumsum(self.state_shares), cube[0]), len(self.state_shares) - 1)
        points, log_rule = take(self.table, states), np.log(self.state_shares[states])
        values, axes, fitted_parts = dict(self.model.known), iter(cube[1:]), {}
        scope = Scope(values)
        for each in self.model.elements:
            if isinstance(each, Integrated):
                fit, (prior, window) = self.fits[each.name], each.guide(scope)
                centre = fit.centre + sum(slope * self.feature(name, points) for name, slope in fit.slopes.items())
                bulks = [prior, Bulk(centre, fit.spread), Bulk(centre, 3 * fit.spread, WIDE_TAIL)]
                shares = [fit.prior_share, 1 - fit.prior_share - WIDE_SHARE, WIDE_SHARE]
                points[each.name], parts = place(next(axes), bulks, shares, window, each.scale)
                is_empty = window[0] > window[1] if each.scale is Scale.WHOLE else window[0] >= window[1]
                log_rule = log_rule + np.where(is_empty, np.inf, np.log(sum(parts)))
                fitted_parts[each.name] = 1 - parts[0] / sum(parts)
            if isinstance(each, Determined):
                values[each.name] = each.value(scope)
            else:
                values[each.name] = each.scale.number(points[each.name])
        return Batch(points, states, *weigh(self.model, scope, log_rule), fitted_parts)

    def refit(self, batch: Batch) -> None:
        """One step of weighted EM. Weights that a few points dominate are tempered, lest the fit collapse on them."""
        kept = np.isfinite(batch.log_weights)
        points, log_weights = take(batch.points, kept), batch.log_weights[kept]
        while efficiency(weights := normalised(log_weights)) * len(weights) < min(40, len(weights) / 2):
            log_weights = log_weights / 2
        masses = np.bincount(batch.states[kept], weights, len(self.state_shares))
        self.state_shares = 0.85 * masses + 0.15 / len(masses)
        self.standards = {}
        for name, column in points.items():
            if name in self.fits:
                fitted = weights * batch.fitted_parts[name][kept]
                share = np.clip(1 - fitted.sum(), LEAST_SHARE, 1 - LEAST_SHARE - WIDE_SHARE)
                self.fits[name] = self.regress(name, points, fitted / fitted.sum(), share)
            centre, spread = centre_and_spread(column, weights)
            self.standards[name] = centre, spread or 1.0

    def regress(self, name: str, points: Points, weights: Array, prior_share: float) -> Fit:
        centre, spread = centre_and_spread(points[name], weights)
        if not 0 < spread < np.inf:
            return Fit(centre, self.fits[name].spread / 2, prior_share)
        target = np.clip((points[name] - centre) / spread, -5, 5)
        design = np.array([np.ones_like(target), *(self.feature(each, points) for each in self.standards)])
        weighted = design * weights
        slopes = spread * np.linalg.solve(weighted @ design.T + 1e-6 * np.eye(len(design)), weighted @ target)[1:]
        shift, rest = centre_and_spread(points[name] - centre - slopes @ design[1:], weights)
        if not 0 < rest < 0.85 * spread:
            return Fit(centre, spread, prior_share)
        return Fit(centre + shift, rest, prior_share, dict(zip(self.standards, slopes, strict=True)))

    def integrate(self, count: int) -> Posterior:
        batches = [self.batch(count // REPLICATES) for _ in range(REPLICATES)]
        posterior = conclude(
            {name: np.concatenate([each.points[name] for each in batches]) for name in batches[0].points},
            np.concatenate([each.log_weights for each in batches]),
            np.logaddexp.reduce([each.log_doubt for each in batches]),
            np.repeat(np.arange(REPLICATES), count // REPLICATES),
        )
        if posterior.weights.max() > LARGEST_WEIGHT:
            raise UnsureError("one point has too much weight")
        return posterior
