"""Each model of the gallery converges, and recovers the values that its data were simulated from."""

import json
import os
import subprocess
import unittest
from pathlib import Path
from statistics import NormalDist

GALLERY = Path(__file__).resolve().parents[2] / "examples" / "gallery"
FALSE_ALARM = 0.01  # that a correct sampler misses any true value of any model, on freshly simulated data

# What an analysis that misses the model's point would find. A posterior that cannot rule it out is too wide to test.
WRONG = {
    "occupancy": ("beta.forest", 0),
    "capture-recapture": ("mean.phi", 0.65 * 0.45),  # the share that is caught again
    "n-mixture": ("p", 1),
    "state-space": ("N[40]", 800),  # the colony is as large as it began
    "meta-analysis": ("d", 0.5),  # the arms are swapped
    "item-response": ("b[1]", 0),
    "survival": ("shape", 1),
    "disease-mapping": ("sigma.u", 0),
}


def read_truth(folder):
    truth = {}
    for name, value in json.loads((folder / "truth.json").read_text()).items():
        truth |= {f"{name}[{i}]": x for i, x in enumerate(value, 1)} if isinstance(value, list) else {name: value}
    return truth


TRUTHS = {model.parent.name: read_truth(model.parent) for model in sorted(GALLERY.glob("*/model.bug"))}
Z = NormalDist().inv_cdf(1 - FALSE_ALARM / 2 / sum(map(len, TRUTHS.values())))  # Bonferroni


def plausible_range(row):
    """Z standard deviations from the median. Each side has its own, from its quantile, as a posterior may be skewed."""
    stretch = Z / NormalDist().inv_cdf(0.975)
    return tuple(row["q50"] + stretch * (row[end] - row["q50"]) for end in ("q2.5", "q97.5"))


class Gallery(unittest.TestCase):
    def check(self, model, truth):
        flags = [f"--data={table}" for table in sorted((GALLERY / model).glob("*.csv"))]
        flags += [f"--monitor={','.join(truth)}", "--ess=1000", "--execute=interpret", "--json"]
        command = [os.environ["MANYCHAIN"], "run", GALLERY / model / "model.bug", *flags]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stderr)
        ranges = {row["name"]: plausible_range(row) for row in json.loads(run.stdout)["parameters"]}

        for name, value in truth.items():
            low, high = ranges[name]
            self.assertTrue(low <= value <= high, f"{name} is {value}, outside {low:.3g} to {high:.3g}")
        name, value = WRONG[model]
        low, high = ranges[name]
        self.assertFalse(low <= value <= high, f"{name} might be {value}, inside {low:.3g} to {high:.3g}")

    def test_recovers_the_truth(self):
        self.assertEqual(TRUTHS.keys(), WRONG.keys())
        for model, truth in TRUTHS.items():
            with self.subTest(model):
                self.check(model, truth)


if __name__ == "__main__":
    unittest.main()
