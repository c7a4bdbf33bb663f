"""The benchmark passes true error bars and fails others, and its waits name the cases that are lost."""

import random
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from bench import ess_check, mpi, results, wait
from bench.estimates import Estimate
from bench.process import BenchmarkError
from bench.sampler import Run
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
    (section,) = ess_check.measure(Setup(Subject(mcse), [], [SimpleNamespace(name="model")], 1, 1, Path()))
    return section.faults


class ReportedEss(unittest.TestCase):
    def test_passes_the_true_error(self):
        self.assertEqual(faults(1), [])

    def test_fails_an_error_that_is_off_twofold(self):
        for mcse in (0.5, 2):
            (fault,) = faults(mcse)
            self.assertIn("times the reported one", fault)


def run(seconds, ess=1000, warmup=0.0, mean=0.0):
    return Run("peer", seconds, seconds, 1, 1, {"x": Estimate(mean, 1, ess**-0.5, ess)}, 0, warmup, compile_seconds=50)


def tabulate(cases):
    return wait.tabulate("The wait", {name: name for name in cases}, cases.get)


class Waits(unittest.TestCase):
    def test_a_peer_pays_for_its_warm_up_and_not_for_compiling(self):
        peer = {"nutpie": run(11, ess=10_000, warmup=1)}
        cases = {"won": wait.Case([run(0.1), run(0.25), run(9)], peer), "lost": wait.Case([run(4)], peer)}
        section = tabulate(cases)
        self.assertEqual([row[3] for row in section.rows], ["8.00x", "**0.50x**", "2.00x"])

    def test_another_posterior_gets_no_ratio(self):
        section = tabulate({"model": wait.Case([run(1)], {"JAGS": run(1, mean=1)})})
        self.assertEqual(section.rows, [])
        self.assertIn("standard errors apart", section.faults[0])


class Exchanges(unittest.TestCase):
    def test_the_window_is_of_warm_up_and_not_of_sampling(self):
        window = ["tune", "advance", "chain_means", "tally_sums"]
        commands = ["tune", "chain_means", *window, "tune", "advance", "chain_means", "kept"]
        trace = "".join(f"exchange: {command}, 1 bytes to each rank, 2 back\n" for command in commands)
        self.assertEqual([each.command for each in mpi.latest_window(trace)], window)


class Resuming(unittest.TestCase):
    def test_results_come_back_whole_but_only_for_the_same_program(self):
        section = tabulate({"model": wait.Case([run(1)], {"JAGS": run(1, mean=1)})})
        saved = results.Results("2027-01-01", {"Program": "one"}, {"wait": [section]})
        with tempfile.TemporaryDirectory() as folder:
            saved.save(file := Path(folder, "benchmark.json"))
            self.assertEqual(results.load(file, {"Program": "one"}), saved)
            self.assertIn("**FAILED** model", file.with_suffix(".md").read_text())
            with self.assertRaisesRegex(BenchmarkError, "Program now: two"):
                results.load(file, {"Program": "two"})
