"""Makes the program of a seed: drafts some until one is a fair task and the oracle is sure of its answer."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np

from calibration.exact.fairness import fits_doubles, mixes, survives_rounding
from calibration.exact.model import Model, Points, take
from calibration.exact.moments import Moments, moments
from calibration.exact.quadrature import Posterior, Rule, UnsureError, enumerate_states
from calibration.generator.draft import Draft, UnfitError, require
from calibration.generator.expression import needs_of
from calibration.generator.monitors import Monitor, candidates
from calibration.generator.plans import Statement, plan
from calibration.runs import Data

MOST_DRAFTS, MOST_TRIES = 60, 20  # of a program, and of each of its statements
POINTS = 2**15  # of the quadrature, which has four times as many if those leave too large an error
LARGEST_ERROR = 0.004  # of the oracle's means and deviations, in deviations
LARGEST_KURTOSIS = 40  # beyond which the error of a mean is far from normal
DRAWS, CHAINS = 4096, 1024  # of the tests of fairness


@dataclass(frozen=True)
class Program:
    text: str
    data: Data
    expected: dict[str, Moments]  # by monitor
    is_harsh: bool
    recompute: Callable[[], dict[str, Moments]]  # with a rule fitted afresh, and many more points


def extend(draft: Draft, statement: Statement) -> Draft:
    for _ in range(MOST_TRIES):
        trial = draft.fork()
        try:
            statement(trial)
            trial.settle()
        except UnfitError:
            continue
        return trial
    raise UnfitError


def integrator(model: Model, start: Points, rng: np.random.Generator) -> Callable[[int], Posterior]:
    return Rule(model, start, rng).integrate if model.integrated else lambda _: enumerate_states(model)


def measure(model: Model, monitors: list[Monitor], posterior: Posterior) -> dict[str, Moments]:
    scope = model.scope(posterior.points)
    return {each.name: moments(each.value.evaluate(scope).value, posterior) for each in monitors}


def is_checkable(monitor: Monitor, found: Moments, draft: Draft) -> bool:
    if monitor.may_be_constant:
        return True
    if not (found.kurtosis < LARGEST_KURTOSIS and 1e-250 < found.sd < 1e140):
        return False
    exact, rounded = (
        monitor.value.evaluate(draft.model.scope(draft.cloud, each)).value for each in (None, draft.random)
    )
    least = 0.01 if monitor.name == "deviance" else (1e-11 if monitor.value.is_node else 1e-5) * abs(found.mean)
    return found.sd > least and survives_rounding(exact, rounded, found.sd)


def is_accurate(found: Moments) -> bool:
    if found.kurtosis > LARGEST_KURTOSIS:  # of a rare state only the mean is compared, and loosely
        return found.mean_error <= LARGEST_ERROR * max(found.sd, 0.01)
    return max(found.mean_error, 2 * found.sd_error / math.sqrt(found.kurtosis)) <= LARGEST_ERROR * found.sd


def finish(draft: Draft) -> Program:
    model, start = draft.model, take(draft.cloud, np.zeros(1, int))
    integrate = integrator(model, start, draft.rng)
    posterior = integrate(POINTS)
    draft.cloud, draft.rows = posterior.resample(DRAWS, draft.rng), DRAWS
    require(fits_doubles(model, draft.cloud, draft.random))
    require(mixes(model, take(draft.cloud, np.arange(CHAINS)), draft.rng))

    monitors = candidates(draft)
    expected = measure(model, monitors, posterior)
    monitors = [each for each in monitors if is_checkable(each, expected[each.name], draft)]
    # Of the programs whose data fix every unknown, a few are enough.
    require(monitors and (any(expected[x.name].kurtosis < LARGEST_KURTOSIS for x in monitors) or draft.chance(0.3)))
    if not all(is_accurate(expected[each.name]) for each in monitors):
        expected = measure(model, monitors, integrate(4 * POINTS))
        monitors = [each for each in monitors if is_checkable(each, expected[each.name], draft)]
        if not monitors or not all(is_accurate(expected[each.name]) for each in monitors):
            raise UnsureError("the quadrature's error is too large")

    def recompute() -> dict[str, Moments]:
        with np.errstate(all="ignore"):
            return measure(model, monitors, integrator(model, start, draft.rng)(16 * POINTS))

    source = draft.source | needs_of(each.value for each in monitors)
    lines = draft.random.sample(source.lines, len(source.lines)) if draft.chance(0.5) else source.lines
    text = "model {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
    return Program(
        text, dict(source.data), {x.name: expected[x.name] for x in monitors}, draft.harshness > 0, recompute
    )


def generate(seed: int) -> Program:
    """A plan is kept for some drafts, or the kinds of program that are easy to draft would crowd the others out."""
    random = Random(f"program {seed}")
    harshness = random.choice([0, 0.25, 0.45, 0.45, 0.65])
    for attempt in range(MOST_DRAFTS):
        if attempt % 6 == 0:
            statements = plan(random)
        draft = Draft(Random(f"program {seed}, draft {attempt}"), harshness)
        try:
            with np.errstate(all="ignore"):
                for statement in statements:
                    draft = extend(draft, statement)
                return finish(draft)
        except (UnfitError, UnsureError):
            continue
    raise UnsureError(f"none of {MOST_DRAFTS} drafts would do")
