#!/usr/bin/env python3
"""Rewrites bees.csv, from known parameters and a fixed seed. Needs NumPy."""

import math
from pathlib import Path

from numpy.random import RandomState  # unlike Generator, its streams are the same in every NumPy

BEES_PER_WALK = {"grass": 4, "clover": 7, "wildflower": 12}  # on a typical farm
FARM_SD, SIZE = 0.4, 3
FARMS, WALKS = "ABCDEFGHIJ", 4

if __name__ == "__main__":
    rng = RandomState(1)
    lines = ["farm,margin,bees"]
    for farm in FARMS:
        farm_factor = math.exp(rng.normal(0, FARM_SD))
        for margin, typical in BEES_PER_WALK.items():
            counts = rng.negative_binomial(SIZE, SIZE / (SIZE + typical * farm_factor), WALKS)
            lines += [f"{farm},{margin},{count}" for count in counts]
    Path(__file__).with_name("bees.csv").write_text("\n".join(lines) + "\n")
