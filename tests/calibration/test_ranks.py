"""The ranks notice when manychain samples another model than the simulator, and when it gives up."""

import os
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random

from calibration.families import FAMILIES
from calibration.ranks import calibrate, rank, uniformity
from calibration.runs import Manychain


class GivingUp(Manychain):
    """Says of the run with seed 0 that it has not converged."""

    def run(self, folder, monitors, seed, *flags):
        return super().run(folder, monitors, seed, *flags) | {"converged": seed != 0}


class RanksTest(unittest.TestCase):
    def setUp(self):
        self.manychain = Manychain(Path(os.environ["MANYCHAIN"]), "cpu")
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.work = Path(folder.name)

    def test_ranks_show_a_small_bias_or_a_wrong_width(self):
        random = Random(1)

        def worst(mean, sd):
            draws = ([random.gauss(mean, sd) for _ in range(64)] for _ in range(1000))
            return uniformity([rank(random.gauss(0, 1), each, random) for each in draws]).worst

        self.assertLess(worst(0, 1), 1)
        for mean, sd in (0.3, 1), (0, 0.75), (0, 1.3):
            self.assertGreater(worst(mean, sd), 1)

    def test_ranks_show_a_wrong_likelihood(self):
        family = replace(FAMILIES[0], model=FAMILIES[0].model.replace("dnorm(mu, tau)", "dnorm(mu, 4 * tau)"))
        with ThreadPoolExecutor(1) as pool:
            faults = calibrate(self.manychain, family, range(40), self.work, pool).faults()
        self.assertIn("the ranks of `tau` are not uniform", faults)

    def test_uniform_ranks_fail_if_too_many_runs_give_up(self):
        with ThreadPoolExecutor(1) as pool:
            result = calibrate(GivingUp(self.manychain.program, "cpu"), FAMILIES[0], range(20), self.work, pool)
        self.assertEqual(result.not_converged, 1)
        self.assertEqual(result.faults(), ["1 of 20 runs did not converge"])
        self.assertEqual(replace(result, runs=50).faults(), [])
