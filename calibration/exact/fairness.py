"""Whether a posterior is a fair task: doubles can hold it, and updates of one node at a time can mix in it."""

from __future__ import annotations

from random import Random

import numpy as np

from calibration.exact.model import GREATEST, Model, Points, count_points, take
from calibration.exact.number import Array, Scale

LARGEST_COUNT = 2e15  # doubles hold every whole number to 9e15
LARGEST_CHANGE = 0.01  # from rounding, in a log density or in deviations of a monitor
LARGEST_SHARE = 5e-4  # of the draws, that may change more
LEAST_SWEEPS, MOST_SWEEPS = 6, 30
LARGEST_CORRELATION = 0.5


def survives_rounding(exact: Array, rounded: Array, unit: float = 1) -> bool:
    return bool(np.mean(~(np.abs(rounded - exact) <= LARGEST_CHANGE * unit)) <= LARGEST_SHARE)


def fits_doubles(model: Model, draws: Points, random: Random) -> bool:
    """A node may underflow, or round to 1, as long as nothing but its logarithms can tell."""
    values = model.scope(draws).values
    for each in model.integrated:
        largest = LARGEST_COUNT if each.scale is Scale.WHOLE else GREATEST
        if np.any(np.abs(values[each.name].value) > largest):
            return False
    return survives_rounding(model.log_joint(draws), model.log_joint(draws, random))


def regions(model: Model, draws: Points, reference: Points) -> list[Array]:
    """Ways to split the draws into regions: by each unknown, and by all listed ones together."""
    labels = [draws[each.name] for each in model.listed]
    if len(labels) > 1:
        labels.append(sum(label * 64.0**i for i, label in enumerate(labels)))
    for each in model.integrated:
        labels += [draws[each.name] > cut for cut in np.quantile(reference[each.name], [0.05, 0.5, 0.95])]
    return labels


def persistence(before: Array, now: Array) -> float:
    """The largest correlation between being in a region at first and being there now."""
    correlations = [0.0]
    for label in np.unique(before):
        was_there = before == label
        if (share := was_there.mean()) < 1:
            correlations.append((np.mean(now[was_there] == label) - share) / (1 - share))
    return max(correlations)


def mixes(model: Model, draws: Points, rng: np.random.Generator) -> bool:
    """Runs a chain from each draw, and sees whether they leave their regions.

    Two chains propose to swap their values of one node or block. That is a symmetric move which needs no tuning.
    """
    blocks = [[each.name] for each in model.unknowns] + model.blocks
    before, count = regions(model, draws, draws), count_points(draws)
    state, log_joint = dict(draws), model.log_joint(draws)
    for sweep in range(1, MOST_SWEEPS + 1):
        for block in blocks:
            pairs, partner = rng.permutation(count).reshape(2, -1), np.empty(count, int)
            partner[pairs] = pairs[::-1]
            proposal = state | take({name: state[name] for name in block}, partner)
            proposed = model.log_joint(proposal)
            gain, threshold = proposed - log_joint, -rng.exponential(size=count)
            accepted = gain + gain[partner] > threshold[np.minimum(partner, np.arange(count))]
            state |= {name: np.where(accepted, proposal[name], state[name]) for name in block}
            log_joint = np.where(accepted, proposed, log_joint)
        worst = max(map(persistence, before, regions(model, state, draws)))
        if worst <= LARGEST_CORRELATION:
            return True
        if sweep >= LEAST_SWEEPS and worst ** (2 * MOST_SWEEPS / sweep) > LARGEST_CORRELATION:
            break  # at this pace, twice the sweeps would not do
    return False
