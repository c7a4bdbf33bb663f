"""Commands that follow the docs of bca9fe8 work, and the files that it stored open whole.

The program of bca9fe8 passes this too, but for resuming without monitors. It wrote all of stored/ by the commands
below, and the JSON has since lost only its blanks. Never make those files again.
"""

import json
import math
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from statistics import NormalDist

HERE = Path(__file__).parent
PROGRAM = Path(os.environ["MANYCHAIN"]).resolve()
Z = NormalDist().inv_cdf(1 - 1e-4 / 2 / 100)  # for a false-alarm rate of 1e-4 over at most 100 means
MODEL = "model.bug --data data.R --data data.json --set N=3 --backend cpu --threads 1"
RUNS = {
    "defaults": f"run {MODEL}",
    "checks": f"run {MODEL} --array-order auto --inits inits.txt --monitor rate,M[2,] --monitor M[1,1:2],deviance"
    " --ess 5000 --seed 2 --method mcmc --sampler auto --scan random --predict posterior --criteria --progress",
    "prior": f"run {MODEL} --monitor rate --predict prior",
    "metropolis": f"run {MODEL} --monitor shift --sampler metropolis --chains 64 --warmup 300 --draws 500",
    "slice": f"run {MODEL} --monitor shift --sampler slice",
    "hmc": f"run {MODEL} --monitor shift --sampler hmc",
    "importance": f"run {MODEL} --monitor shift --method importance",
    "rejection": f"run {MODEL} --monitor shift --method rejection",
}
EXACT = {
    "language": "run language.bug --data language.R --backend cpu --chains 16 --warmup 10 --draws 10 --monitor "
    "operators,links,elementwise,arrays,observable,multivariate,of.norm,of.logis,of.dexp,of.t,of.nt,of.gamma,of.exp,"
    "of.chisqr,of.nchisqr,of.f,of.gen.gamma,of.weib,of.lnorm,of.par,of.unif,of.beta,of.bern,of.bin,of.cat,of.pois,"
    "of.negbin,of.hyper,deviance",
    "csv": "summary stored/draws.csv",
    "coda": "summary stored/drawsindex.txt",
    "markov": "markov weather.csv --start rain --steps 3 --ess 4000 --chains 128 --seed 2 --backend cpu --threads 1",
}
# Each also has --checkpoint NAME.checkpoint --resume --checkpoint-every 60.
SAVED = {
    "draws": f"run {MODEL} --monitor rate,M[2,2] --inits inits.txt --chains 16 --warmup 50 --draws 24 --criteria"
    " --predict posterior --output draws.csv --coda draws --thin 2 --keep-chains 2 --report fit.html",
    "weighted": f"run {MODEL} --monitor rate --method importance --chains 32 --draws 40",
    "accepted": f"run {MODEL} --monitor rate --method rejection --chains 32 --draws 40",
}
OF_SAVED_DRAWS = ("mean", "sd", "q2.5", "q25", "q50", "q75", "q97.5")


def stored(name):
    return json.loads((HERE / "stored" / f"{name}.json").read_text())


def shape(value, path=""):
    """Each path of keys, with the kind of its value."""
    if isinstance(value, dict):
        return set().union(*(shape(each, f"{path}.{key}") for key, each in value.items()))
    if isinstance(value, list):
        return set().union({(path, list)}, *(shape(each, f"{path}[]") for each in value))
    return {(path, type(value) if isinstance(value, bool | str) else float)}


class ReleasedTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        shutil.copytree(HERE / "inputs", self.folder, dirs_exist_ok=True)
        shutil.copytree(HERE / "stored", self.folder / "stored")

    def call(self, command, statuses=(0,), **variables):
        environment = os.environ | variables
        done = subprocess.run(
            [PROGRAM, *shlex.split(command)], cwd=self.folder, env=environment, capture_output=True, text=True
        )
        self.assertIn(done.returncode, statuses, done.stderr)
        return done.stdout

    def result(self, name, command, statuses=(0,)):
        """Its JSON, which must have all keys of the stored one."""
        result = json.loads(self.call(f"{command} --json", statuses))
        lost = shape(stored(name)) - shape(result)
        self.assertEqual({path for path, _ in lost if not path.endswith("[]")}, set())  # a list of texts may be empty
        return result

    def pairs(self, name, result, table="parameters"):
        rows, old_rows = result[table], stored(name)[table]
        self.assertEqual([row["name"] for row in rows], [row["name"] for row in old_rows])
        return zip(rows, old_rows, strict=True)

    def assert_same(self, pairs, keys):
        for row, old in pairs:
            for key in keys:
                self.assertTrue(math.isclose(row[key], old[key], rel_tol=1e-9, abs_tol=1e-12), (key, row, old))

    def test_runs_take_the_flags_and_keep_their_keys_and_answers(self):
        for name, command in RUNS.items():
            with self.subTest(name):
                for row, old in self.pairs(name, self.result(name, command)):
                    self.assertLess(abs(row["mean"] - old["mean"]), Z * math.hypot(row["mcse"], old["mcse"]), row)

    def test_every_function_and_density_keeps_its_value(self):
        self.assert_same(self.pairs("language", self.result("language", EXACT["language"], (0, 3))), ["mean"])

    def test_a_finite_chain_keeps_its_exact_figures(self):
        result = self.result("markov", EXACT["markov"])
        self.assert_same(self.pairs("markov", result, "states"), ["stationary", "limit"])
        self.assert_same([(result["distances"], stored("markov")["distances"])], range(4))

    def test_stored_draws_give_the_same_summary(self):
        for name in "csv", "coda":
            pairs = self.pairs(name, self.result(name, EXACT[name]))
            self.assert_same(pairs, [*OF_SAVED_DRAWS, "mcse", "ess_bulk", "ess_tail", "rhat"])

    def resume(self, name):
        shutil.copy(self.folder / "stored" / f"{name}.checkpoint", self.folder)
        command = f"{SAVED[name]} --checkpoint {name}.checkpoint --resume --checkpoint-every 60"
        return self.result(name, command, statuses=(0, 3))  # they are too short to converge

    def test_a_stored_checkpoint_gives_its_summary_and_writes_its_draws_again(self):
        def draws(file):
            """Without CODA's iterations, which count on from the new warm-up."""
            return [line.split("  ")[-1] for line in file.read_text().splitlines() if not line.startswith("#")]

        result = self.resume("draws")
        self.assert_same(self.pairs("draws", result), OF_SAVED_DRAWS)
        self.assert_same(self.pairs("draws", result, "predictions"), [*OF_SAVED_DRAWS, "share_below"])
        self.assert_same([(result["criteria"], stored("draws")["criteria"])], ["dic", "waic", "elpd_loo"])
        for file in "draws.csv", "drawsindex.txt", "drawschain1.txt", "drawschain2.txt":
            self.assertEqual(draws(self.folder / file), draws(self.folder / "stored" / file), file)
        self.assertIn("<svg", (self.folder / "fit.html").read_text())

    def test_a_stored_checkpoint_of_weighted_draws_gives_its_summary(self):
        for name in "weighted", "accepted":
            with self.subTest(name):
                result = self.resume(name)
                self.assert_same(self.pairs(name, result), OF_SAVED_DRAWS)
                self.assert_same([(result, stored(name))], ["log_evidence", "chains", "draws"])

    def test_a_stored_checkpoint_keeps_its_monitors_if_none_are_named(self):
        for name in "draws", "weighted":
            with self.subTest(name):
                shutil.copy(self.folder / "stored" / f"{name}.checkpoint", self.folder)
                command = re.sub(r" --monitor \S+", "", SAVED[name]) + f" --checkpoint {name}.checkpoint --resume"
                self.assert_same(self.pairs(name, self.result(name, command, statuses=(0, 3))), OF_SAVED_DRAWS)

    def test_compare_keeps_its_keys(self):
        for file in "a.json", "b.json":
            (self.folder / file).write_text(self.call(f"run {MODEL} --criteria --json"))
        self.assertEqual(self.result("compare", "compare a.json b.json")["models"][1]["difference"], 0)

    def test_a_script_takes_every_command(self):
        self.call("script analysis.cmd --seed 2 --chains 32 --backend cpu --threads 1")
        self.assertEqual((self.folder / "scriptindex.txt").read_text(), "rate 1 500\n")
        self.assertTrue((self.folder / "scriptchain2.txt").read_text().startswith("201 "))

    def test_check_and_explain_take_the_flags_of_run_and_write_nothing(self):
        before = sorted(self.folder.iterdir())
        flags = SAVED["draws"].removeprefix("run") + " --checkpoint fit.ckpt --resume --checkpoint-every 60"
        self.call(f"check {flags}")
        self.assertIn("rate", self.call(f"explain {flags}"))
        self.assertIn("struct", self.call(f"explain {flags} --source"))
        self.assertEqual(sorted(self.folder.iterdir()), before)

    def test_the_environment_chooses_the_vectors(self):
        for target in "portable", "scalar":
            self.assertIn(target, self.call("devices", MANYCHAIN_CPU_TARGET=target))


if __name__ == "__main__":
    unittest.main()
