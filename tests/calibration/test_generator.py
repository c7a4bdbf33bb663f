"""The generator repeats, and reaches all the ground that docs/calibration.md claims."""

import re
import unittest
from random import Random

import numpy as np

from calibration.generator.draft import Draft, UnfitError
from calibration.generator.multivariate import JOINTS
from calibration.generator.parameters import CALLS
from calibration.generator.plans import plan
from calibration.generator.program import extend, generate
from calibration.runs import r_dump

np.seterr(all="ignore")

FEATURES = {
    **{f"hidden {law}": rf"v\d+(\[.*\])? ~ {law}\(" for law in [*CALLS, *JOINTS]},
    **{f"observed {law}": rf"y\d+(\[.*\])? ~ {law}\(" for law in [*CALLS, *JOINTS]},
    **{f"{link} link": rf"\b{link}\(t\d+\S*\) <-" for link in ("log", "logit", "probit", "cloglog")},
    **{f"observed {function}": rf"~ {function}\(" for function in ("dinterval", "dround", "dsum", "sum")},
    "tiny shape": r"~ d(gamma|beta)\(0\.00",
    "huge size": r"~ dbin\(.*, 1e\+1\d\)",
    "far bounds": r"dunif\(-(\S*e\+1\d), \1\)",
    "certain probability": r"~ d(bern|bin)\([01][,)]",
    "remainder": r"<- 1 - sum\(",
    "unknown truncation": r"\) T\(.*v\d",
    "series": r"\[i - 1\]",
    "inverse of an indexed matrix": r"inverse\(s\d+\[[^\]]*v\d",
    "missing part of a vector": r"structure\(c\(.*NA",
}


def drafts(count):
    for seed in range(count):
        random = Random(seed)
        draft = Draft(random, harshness=0.35)
        try:
            for statement in plan(random):
                draft = extend(draft, statement)
        except UnfitError:
            continue
        yield "\n".join(draft.source.lines) + "\n" + r_dump(dict(draft.source.data))


class GeneratorTest(unittest.TestCase):
    def test_a_seed_gives_one_program(self):
        first, second = generate(1), generate(1)
        self.assertEqual((first.text, r_dump(first.data)), (second.text, r_dump(second.data)))
        self.assertEqual(first.expected, second.expected)

    def test_drafts_reach_every_feature(self):
        missing = dict(FEATURES)
        for text in drafts(3000):
            missing = {name: pattern for name, pattern in missing.items() if not re.search(pattern, text)}
            if not missing:
                break
        self.assertEqual(list(missing), [])
