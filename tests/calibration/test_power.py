"""Both checks notice when manychain samples another model than the one that they think of."""

import os
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random

from calibration.families import FAMILIES
from calibration.generator import generate
from calibration.programs import Verdict, compare
from calibration.ranks import calibrate, rank, uniformity
from calibration.runs import Manychain


class PowerTest(unittest.TestCase):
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
            self.assertFalse(calibrate(self.manychain, family, range(40), self.work, pool).passes)

    def test_oracles_show_a_wrong_prior(self):
        program = generate(0)
        wrong = program.text.replace("dbin(0.16, 4)", "dbin(0.2, 4)")
        self.assertNotEqual(wrong, program.text)
        self.assertEqual(compare(self.manychain, program, 0, self.work, wrong).verdict, Verdict.WRONG)
