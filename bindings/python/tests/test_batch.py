import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from test_process import Screen, ctrl_c  # noqa: F401

import manychain

COUNTS = "model { for (i in 1:N) { y[i] ~ dpois(rate) }  rate ~ dgamma(2, 0.5) }"
FRAME = pd.DataFrame({"site": [7, 3, 7, 5, 3, 7], "y": [1, 9, 2, 0, 12, 4]})


def test_each_part_of_a_frame_has_its_exact_posterior(tmp_path):
    fits = manychain.batch(COUNTS, FRAME, split="site", rows="N", ess=400, table=tmp_path / "all.csv")
    table = pickle.loads(pickle.dumps(fits)).to_pandas()
    assert list(table["data"]) == [7, 3, 5]
    assert set(table["verdict"]) == {"converged"}
    exact = np.array([9 / 3.5, 23 / 2.5, 2 / 1.5])
    assert np.all(np.abs(table["mean"] - exact) < 4.5 * table["mcse"])
    written = pd.read_csv(tmp_path / "all.csv")
    assert list(written.columns) == list(table.columns)
    assert np.allclose(written["q97.5"], table["q97.5"], rtol=1e-12)


def test_a_bad_data_set_spoils_no_other_and_a_fit_is_that_of_its_own_seed(tmp_path):
    good = {"N": 2, "y": [3, 5]}
    with pytest.warns(manychain.ManychainWarning, match="2 of 3 data sets were refused"):
        fits = manychain.batch(COUNTS, {"bad": {"N": 2, "y": [-1, 2]}, "good": good, "lost": tmp_path / "none.json"})
    assert fits.verdicts == {"bad": "refused", "good": "converged", "lost": "refused"}
    columns = fits.to_dict()
    assert "y[1]" in columns["message"][0]
    alone = manychain.sample(COUNTS, good, seed=fits.info("good")["seed"])
    assert columns["mean"][1] == alone.summary["rate"].mean


@pytest.mark.parametrize(
    ("sets", "options", "message"),
    [
        ([{"y": [1]}, {"y": [2]}], {"folds": 1}, "at least 2"),
        (FRAME, {}, "`split` must name"),
        (FRAME, {"split": "Site"}, "site, y"),
        ({"N": 1, "y": [1]}, {}, r"sets\['N'\]"),
        ([{"y": [1]}], {"output": "draws.csv"}, "every fit would write"),
    ],
)
def test_faults_of_the_whole_are_raised(sets, options, message):
    with pytest.raises(manychain.InputError, match=message):
        manychain.batch(COUNTS, sets, **options)


def test_ctrl_c_ends_a_batch_with_a_warning(monkeypatch):
    screen = Screen("fitting")
    screen.write("fitting")  # the bar of one endless fit is drawn only once
    monkeypatch.setattr(sys, "stderr", screen)
    with pytest.warns(manychain.ConvergenceWarning, match="first 0 of 1"):
        fits = manychain.batch(COUNTS, [{"N": 1, "y": [4]}], ess=1e11)
    assert fits.interrupted
    assert fits.to_pandas().empty
