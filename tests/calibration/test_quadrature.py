"""The oracle gives known posteriors at extremes, knows when it cannot, and tells fair tasks from unfair ones."""

import unittest
from random import Random

import numpy as np
from scipy import special

from calibration.exact import continuous, discrete
from calibration.exact.fairness import fits_doubles, mixes
from calibration.exact.model import take
from calibration.exact.moments import moments
from calibration.exact.number import Number
from calibration.exact.quadrature import UnsureError
from calibration.generator import operations as op
from calibration.generator.draft import Draft, UnfitError
from calibration.generator.expression import BIT, COUNT, POSITIVE, REAL, UNIT, literal, read
from calibration.generator.multivariate import JOINTS, add_multivariate
from calibration.generator.nodes import Relation, add_hidden, add_observed, choose_relation
from calibration.generator.parameters import CALLS, Call
from calibration.generator.program import DRAWS, POINTS, integrator

np.seterr(all="ignore")


class Example:
    """A model that is written out, and not drawn at random."""

    def __init__(self):
        self.draft = Draft(Random(1), harshness=0)

    def relation(self, law, kind, arguments):
        operands = [literal(each) if isinstance(each, int | float) else each for each in arguments]
        return Relation(Call(law, kind, operands, 1 if kind is BIT else np.inf))

    def hidden(self, name, law, kind, *arguments, start):
        add_hidden(self.draft, name, self.relation(law, kind, arguments), 1)
        self.draft.cloud[name] = np.full(self.draft.rows, law.scale.free(Number(start)))
        return read(name, kind)

    def observe(self, datum, law, kind, *arguments):
        add_observed(self.draft, "y", self.relation(law, kind, arguments), 1, law.scale.free(Number(datum)))


def posterior_of(draft):
    return integrator(draft.model, take(draft.cloud, np.zeros(1, int)), draft.rng)(POINTS)


class QuadratureTest(unittest.TestCase):
    def assert_moments(self, example, expression, mean, sd):
        posterior = posterior_of(example.draft)
        found = moments(expression.evaluate(example.draft.model.scope(posterior.points)).value, posterior)
        self.assertLess(abs(found.mean - mean), 2e-3 * sd)
        self.assertLess(abs(found.sd - sd), 2e-3 * sd)
        self.assertLess(found.mean_error, 2e-3 * sd)

    def test_a_narrow_posterior_between_far_bounds(self):
        example = Example()
        mean = example.hidden("mean", continuous.DUNIF, REAL, -1e15, 1e15, start=5)
        example.observe(5.25, continuous.DNORM, REAL, mean, 100)
        self.assert_moments(example, mean, 5.25, 0.1)

    def test_mass_within_rounding_error_of_one(self):
        example = Example()
        p = example.hidden("p", continuous.DBETA, UNIT, 2, 0.001, start=0.9)
        example.observe(20, discrete.DBIN, COUNT, p, 20)
        mean, variance = (special.polygamma(n, 0.001) - special.polygamma(n, 22.001) for n in (0, 1))
        self.assert_moments(example, op.LOG(op.COMPLEMENT(p)), mean, np.sqrt(variance))

    def test_a_huge_size_and_a_tiny_monitor(self):
        example = Example()
        p = example.hidden("p", continuous.DBETA, UNIT, 1, 1, start=3e-15)
        example.observe(3, discrete.DBIN, COUNT, p, 1e15)
        self.assert_moments(example, op.MULTIPLY(literal(1e-185), p), 4e-200, 2e-200)

    def test_huge_counts_keep_their_last_digit(self):
        example, start = Example(), 2.0**50
        count = example.hidden("count", discrete.DPOIS, COUNT, start, start=start)
        example.observe(0, discrete.DBERN, BIT, op.STEP(op.SUBTRACT(count, literal(start + 2))))
        example.observe(1, discrete.DBERN, BIT, op.STEP(op.SUBTRACT(count, literal(start))))
        self.assert_moments(example, op.SUBTRACT(count, literal(start)), 0.5, 0.5)

    def test_a_mixture_of_listed_and_integrated_unknowns(self):
        example = Example()
        z = example.hidden("z", discrete.DBERN, BIT, 0.5, start=1)
        x = example.hidden("x", continuous.DNORM, REAL, 0, 1 / 3, start=1)
        example.observe(2, continuous.DNORM, REAL, op.MULTIPLY(z, x), 1)
        p = special.expit(1.5 - np.log(2))
        self.assert_moments(example, z, p, np.sqrt(p * (1 - p)))

    def test_every_prior_has_a_mass_of_one(self):
        """This tests each truncation's divisor, wherever the generator puts the bounds."""
        for law in [*CALLS, *JOINTS]:
            masses = []
            for seed in range(8):
                draft = Draft(Random(f"{law} {seed}"), harshness=0.6)
                try:
                    if law in JOINTS:
                        add_multivariate(draft, law, is_observed=False)
                    else:
                        add_hidden(draft, "x", choose_relation(draft, law, 0, is_truncated=True), 1)
                    posterior = posterior_of(draft)
                except (UnfitError, UnsureError):
                    continue
                if fits_doubles(draft.model, posterior.resample(DRAWS, draft.rng), draft.random):
                    masses.append(np.exp(posterior.log_evidence))
            self.assertGreaterEqual(len(masses), 3, law)
            np.testing.assert_allclose(masses, 1, atol=0.01 if law in JOINTS else 0.002, err_msg=law)

    def test_an_unresolved_spike_makes_it_unsure(self):
        example = Example()
        mean = example.hidden("mean", continuous.DNORM, REAL, 0, 1, start=0)
        precision = example.hidden("precision", continuous.DPAR, POSITIVE, 0.05, 1, start=2)
        example.observe(0.5, continuous.DNORM, REAL, mean, precision)
        with self.assertRaises(UnsureError):
            posterior_of(example.draft)

    def test_invalid_parameters_make_it_unsure(self):
        example = Example()
        mean = example.hidden("mean", continuous.DNORM, REAL, 2, 1, start=2)
        example.observe(1, discrete.DPOIS, COUNT, mean)
        with self.assertRaises(UnsureError):
            posterior_of(example.draft)


class FairnessTest(unittest.TestCase):
    def draws(self, example):
        return example.draft.model, posterior_of(example.draft).resample(1024, example.draft.rng)

    def test_a_reducible_chain_does_not_mix(self):
        for slack, is_fair in (0.1, True), (0, False):
            example = Example()
            a = example.hidden("a", discrete.DBERN, BIT, 0.5, start=1)
            example.hidden("b", discrete.DBERN, BIT, op.choice(REAL)(a, literal(1 - slack), literal(slack)), start=1)
            self.assertEqual(mixes(*self.draws(example), example.draft.rng), is_fair)

    def test_a_parameter_may_not_overflow(self):
        for precision, is_fair in (1, True), (1e-6, False):
            example = Example()
            x = example.hidden("x", continuous.DNORM, REAL, 0, precision, start=0)
            example.observe(1, discrete.DBERN, BIT, op.SHARE(op.EXP(x), op.EXP(x)))
            self.assertEqual(fits_doubles(*self.draws(example), Random(1)), is_fair)

    def test_only_logarithms_may_see_beyond_a_double(self):
        for function, is_fair in (op.LOG, True), (lambda x: op.LOG(op.SCALE(literal(2), x)), False):
            example = Example()
            x = example.hidden("x", continuous.DGAMMA, POSITIVE, 0.001, 1, start=1e-300)
            example.observe(-800, continuous.DNORM, REAL, function(x), 1e-6)
            self.assertEqual(fits_doubles(*self.draws(example), Random(1)), is_fair)
