"""ArviZ opens saved draws, and finds in them what the CSV file of the same run has."""

import csv
import math
import os
import subprocess
from pathlib import Path

import arviz

Path("model.bug").write_text("model { for (i in 1:3) { for (j in 1:2) { x[i, j] ~ dnorm(i, j) } }  draw ~ dpois(3) }")
for output in ("draws.nc", "draws.csv"):
    flags = ["--monitor", "x[1,],x[3,2],draw", "--seed", "7", "--keep-chains", "3", "--thin", "2", "--draws", "41"]
    subprocess.run([os.environ["MANYCHAIN"], "run", "model.bug", *flags, "--output", output], check=True)

saved = arviz.from_netcdf("draws.nc")
posterior = saved.posterior
assert dict(posterior.sizes) == {"chain": 3, "draw": 21, "x_dim_0": 2, "x_dim_1": 2}
assert (posterior.attrs["seed"], posterior.attrs["format"], posterior.attrs["thin"]) == ("7", "1", "2")
assert math.isnan(posterior.x.sel(chain=0, draw=0, x_dim_0=3, x_dim_1=1))
rows = list(csv.DictReader(line for line in Path("draws.csv").read_text().splitlines() if line[0] != "#"))
assert len(rows) == 63
for row in rows:
    one = posterior.sel(chain=int(row[".chain"]) - 1, draw=int(row[".iteration"]) - 1)
    assert float(row["draw"]) == one.draw_
    for i, j in ((1, 1), (1, 2), (3, 2)):
        assert float(row[f"x[{i},{j}]"]) == one.x.sel(x_dim_0=i, x_dim_1=j)
assert arviz.ess(saved, var_names="draw_").draw_ > 10
