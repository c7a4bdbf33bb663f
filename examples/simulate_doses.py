#!/usr/bin/env python3
"""Rewrites doses.csv, the simulated data of the logistic regression."""

import math
import random
from pathlib import Path

INTERCEPT, SLOPE, ROWS = -0.5, 1.5, 100


def main() -> None:
    rng = random.Random(1)
    lines = ["log_dose,response"]
    for _ in range(ROWS):
        dose = round(rng.uniform(-2, 2), 2)
        responds = rng.random() < 1 / (1 + math.exp(-INTERCEPT - SLOPE * dose))
        lines.append(f"{dose},{int(responds)}")
    Path(__file__).with_name("doses.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
