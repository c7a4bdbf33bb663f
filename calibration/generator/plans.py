"""The outline of a program: which distributions it has, and how their nodes are seen."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from random import Random

from calibration.generator.draft import Draft
from calibration.generator.multivariate import JOINTS, add_multivariate
from calibration.generator.nodes import Seen, add_variable
from calibration.generator.observables import add_constraint, add_sum, add_sum_of_multinomials
from calibration.generator.parameters import CALLS

Statement = Callable[[Draft], None]

COUNTS = ["dbern", "dbern", "dcat", "dcat", "dcat", "dbin", "dhyper", "dpois", "dnegbin"]
FINITE = [*COUNTS, *COUNTS, "dmulti", "dmulti", "dsample"]
# The usual ones come more often, so that mixtures and hierarchies are common.
HIDDEN = [*CALLS, *["dnorm", "dgamma"] * 6, *["dbeta"] * 5, *["dcat", "dbern", "ddirch"] * 2, "dunif", "dpois", *JOINTS]
OBSERVED = [*CALLS, *["dnorm"] * 3, *["dbin", "dpois", "dnegbin"] * 2, "dbern", "dt", *JOINTS, "dmnorm", "dmulti"]
CONTINUOUS = [law for law in HIDDEN if law in CALLS and law not in COUNTS]

# Children that a sampler has special updates or rewrites for.
PARTNERS = {
    "dnorm": ["dnorm", "dt", "dmnorm"],
    "dgamma": ["dpois", "dnorm", "dexp", "dnegbin", "dt", "dbeta", "dgamma"],
    "dbeta": ["dbin", "dbin", "dbern", "dnegbin", "dmulti"],
    "dpois": ["dbin", "dmulti"],
    "dbin": ["dbin"],
    "dnegbin": ["dbin"],
    "dmulti": ["dbin"],
    "ddirch": ["dmulti", "dcat"],
    "dwish": ["dmnorm", "dmt"],
    "dmnorm": ["dmnorm", "dnorm"],
    "dcat": ["dmnorm", "dmt", "dmnorm.vcov", "dcat"],
    "dbern": ["dmnorm", "dbern", "dbin"],
}


def statement(law: str, seen: Seen, is_truncated: bool, is_array: bool = False) -> Statement:
    if law in JOINTS:
        return partial(add_multivariate, law=law, is_observed=seen is not Seen.HIDDEN)
    return partial(add_variable, law=law, seen=seen, is_truncated=is_truncated, is_array=is_array)


def observation(random: Random, is_finite: bool) -> Statement:
    share, is_truncated = random.random(), random.random() < 0.15
    if share < 0.02:
        return add_sum_of_multinomials
    if share < 0.16:
        return partial(add_sum, is_whole=is_finite or random.random() < 0.6)
    if share < 0.2:
        return add_constraint
    if share < 0.33 and not is_finite:
        return statement(random.choice([law for law in OBSERVED if law in CALLS]), Seen.CENSORED, is_truncated)
    if share < 0.39 and not is_finite:
        return statement(random.choice(CONTINUOUS), Seen.ROUNDED, is_truncated)
    return statement(random.choice(OBSERVED), Seen.EXACTLY, is_truncated)


def plan(random: Random) -> list[Statement]:
    """One in five has only counts with few values, and so can have more of them."""
    is_finite = random.random() < 0.2
    laws = random.choices(FINITE if is_finite else HIDDEN, k=random.choice([1, 1, 1, 2, 2, 2, 3]) + is_finite)
    statements = []
    for law in laws:
        is_truncated = random.random() < 0.25 or (is_finite and law in ("dpois", "dnegbin"))
        statements.append(statement(law, Seen.HIDDEN, is_truncated, law in ("dcat", "dbern") and random.random() < 0.3))
    observations = [observation(random, is_finite) for _ in range(random.choices([0, 1, 2], [1, 15, 6])[0])]
    if observations and laws[-1] in PARTNERS and random.random() < 0.5:
        observations[0] = statement(random.choice(PARTNERS[laws[-1]]), Seen.EXACTLY, random.random() < 0.1)
    return statements + observations
