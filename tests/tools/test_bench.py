"""The benchmark's check of the ESS passes honest error bars, and fails others."""

import random
import unittest
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from bench import speed
from bench.setup import Setup


@dataclass(frozen=True)
class Subject:
    """Its means have the standard error 1, whatever it reports."""

    mcse: float
    seed: int = 1

    def run(self, *_):
        rng = random.Random(self.seed)
        rows = [{"name": f"x[{i}]", "mean": rng.gauss(0, 1), "mcse": self.mcse} for i in range(1, 6)]
        return SimpleNamespace(summary={"parameters": rows})


def faults(mcse):
    (section,) = speed.honesty(Setup(Subject(mcse), [], [SimpleNamespace(name="model")], 1, 1, Path()))
    return section.faults


class Honesty(unittest.TestCase):
    def test_passes_the_true_error(self):
        self.assertEqual(faults(1), [])

    def test_fails_an_error_that_is_off_twofold(self):
        for mcse in (0.5, 2):
            (fault,) = faults(mcse)
            self.assertIn("times the reported one", fault)
