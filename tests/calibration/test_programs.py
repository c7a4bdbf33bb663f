"""The comparison of generated programs can fail, in each of the ways that it should."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from calibration import evidence, executions
from calibration.exact.moments import Moments
from calibration.exact.quadrature import UnsureError
from calibration.generator.program import LARGEST_KURTOSIS, Program, generate
from calibration.journal import Journal
from calibration.programs import Comparison, Verdict, compare, find_fault, tabulate
from calibration.runs import Manychain

NORMAL = Moments(mean=0, sd=1, kurtosis=3, reach=7, mean_error=0, sd_error=0)
STANDARD = Program("model { x ~ dnorm(0, 1) }", {}, {"x": NORMAL}, False, lambda: {"x": NORMAL})


def bernoulli(p):
    return Moments(p, (p * (1 - p)) ** 0.5, 1 / (p * (1 - p)) - 3, 1, 0, 0)


class JudgementTest(unittest.TestCase):
    def fault(self, exact=NORMAL, **row):
        return find_fault({"mean": 0.02, "sd": 1.01, "mcse": 0.009} | row, exact)

    def test_a_sound_row_passes(self):
        self.assertEqual(self.fault(), "")

    def test_a_mean_must_fit_both_its_error_bar_and_the_ess(self):
        self.assertIn("mean", self.fault(mcse=0.002))
        self.assertIn("mean", self.fault(mean=0.1, mcse=0.05))

    def test_a_wrong_or_missing_sd_fails(self):
        for sd in 0.9, 1.1, None:
            self.assertIn("sd", self.fault(sd=sd))

    def test_a_value_that_varies_needs_an_error_bar(self):
        tiny = replace(NORMAL, mean=1e-200, sd=1e-200)
        self.assertEqual(self.fault(tiny, mean=1e-200, sd=1e-200, mcse=1e-202), "")
        self.assertIn("varies", self.fault(tiny, mean=1e-200, sd=1e-200, mcse=0))

    def test_only_a_very_rare_state_may_be_missed(self):
        self.assertEqual(self.fault(bernoulli(1e-4), mean=0, sd=0, mcse=0), "")
        self.assertIn("varies", self.fault(bernoulli(0.005), mean=0, sd=0, mcse=0))
        self.assertIn("mean", self.fault(bernoulli(1e-4), mean=0.01, sd=0.1, mcse=0.01))

    def passes(self, **counts):
        return not tabulate(Comparison(Verdict[name]) for name, count in counts.items() for _ in range(count)).faults

    def test_at_most_two_in_a_hundred_go_undecided(self):
        self.assertTrue(self.passes(AGREES=98, NOT_CONVERGED=2))
        self.assertFalse(self.passes(AGREES=97, NOT_CONVERGED=3))
        self.assertFalse(self.passes(AGREES=97, NOT_CONVERGED=2, UNSURE=1))
        self.assertFalse(self.passes(AGREES=1, NOT_CONVERGED=99))

    def test_one_failure_is_too_many(self):
        for name in "WRONG", "REFUSED", "CRASHED", "TIMED_OUT", "UNCHECKED":
            self.assertFalse(self.passes(AGREES=1999, **{name: 1}), name)

    def test_executions_that_are_all_refused_show_nothing(self):
        same, refused = (executions.Verdict.SAME, ""), (executions.Verdict.REFUSED, "")
        self.assertEqual(executions.tabulate([same, same, refused]).faults, [])
        self.assertIn("refused", executions.tabulate([refused] * 3).faults[0])

    def test_the_evidence_fails_if_its_errors_are_twice_its_error_bars(self):
        runs = {name: [{"error": 0.01, "z": z, "mean_z": 1}] * 40 for name, z in [("sound", 1), ("too sure", 2)]}
        section = evidence.tabulate({"mcmc": runs})
        self.assertEqual(section.rows, [["`mcmc`", "2", "80 of 80", "0.010", "1.00 to 2.00", "1.00 to 1.00"]])
        (fault,) = section.faults
        self.assertIn("too sure", fault)


class RunTest(unittest.TestCase):
    def setUp(self):
        self.manychain = Manychain(Path(os.environ["MANYCHAIN"]), "cpu")
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.work = Path(folder.name)

    def stand_in(self, code):
        path = self.work / "stand-in"
        path.write_text(f"#!{sys.executable}\nimport os, sys, time\n{code}\n")
        path.chmod(0o755)
        return path

    def test_each_kind_of_failure_is_told_apart(self):
        for code, verdict in [
            ("sys.exit(2)", Verdict.REFUSED),
            ("os.kill(os.getpid(), 9)", Verdict.CRASHED),
            ("print('no JSON')", Verdict.CRASHED),
            ("time.sleep(60)", Verdict.TIMED_OUT),
        ]:
            manychain = Manychain(self.stand_in(code), "cpu", 0.5 if verdict is Verdict.TIMED_OUT else 60)
            self.assertEqual(compare(manychain, STANDARD, 1, self.work).verdict, verdict, code)

    def test_the_command_fails_if_runs_give_up_and_keeps_them(self):
        program = self.stand_in("""print('{"converged": false, "problems": ["Stuck."]}'); sys.exit(3)""")
        command = [sys.executable, "-m", "calibration", "programs", "--count", "1", "--jobs", "1"]
        run = subprocess.run([*command, "--program", program, "--keep", self.work], capture_output=True, text=True)
        self.assertEqual(run.returncode, 1, run.stderr)
        self.assertIn("program 0, NOT_CONVERGED: Stuck.", run.stdout)
        monitors = ",".join(json.loads((self.work / "0/expected.json").read_text()))
        self.assertIn(monitors, (self.work / "0/command").read_text())

    def test_a_journal_repeats_only_the_seeds_without_a_whole_line(self):
        file = self.work / "journal"
        file.write_text('[0, "old"]\n[1, "cut sh')
        with ThreadPoolExecutor(1) as pool:
            self.assertEqual(Journal(file, pool).map(str, range(3)), ["old", "1", "2"])
            self.assertEqual(Journal(file, pool).map(float, range(1, 4)), ["1", "2", 3])

    def test_an_oracle_that_contradicts_itself_convicts_nobody(self):
        self.assertEqual(compare(self.manychain, STANDARD, 1, self.work).verdict, Verdict.AGREES)
        with self.assertRaises(UnsureError):
            compare(self.manychain, replace(STANDARD, expected={"x": replace(NORMAL, mean=1)}), 1, self.work)

    def test_a_factor_that_the_oracle_does_not_know_is_found(self):
        """It moves one monitor by about a fifth of its deviation."""
        programs = ((seed, generate(seed)) for seed in itertools.count())
        usable = (each for each in programs if min(x.kurtosis for x in each[1].expected.values()) < LARGEST_KURTOSIS)
        for seed, program in itertools.islice(usable, 2):
            varying = [each for each in program.expected.items() if each[0] != "deviance"]
            name, exact = min(varying, key=lambda each: each[1].kurtosis)
            factor = f"planted ~ dbern(ilogit(0.4 * ({name} - ({exact.mean})) / {exact.sd}))"
            text = program.text.replace("model {", "model {\n  " + factor)
            planted = replace(program, text=text, data={**program.data, "planted": 1})
            result = compare(self.manychain, planted, seed, self.work)
            self.assertEqual(result.verdict, Verdict.WRONG, result.detail)
            self.assertIn(f"{name} has mean", result.detail)
