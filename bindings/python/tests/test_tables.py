"""Text as a factor, chosen quantiles, and the summary as a file."""

import gzip
import math
import pickle
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from exact import ERRORS, GROUPS, NORMAL, SEEN, Y, assert_estimates, posterior

import manychain

SITES = ["west", "east", "west"]
HEIGHTS = [5.0, -1.0, 4.0]


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, lambda text: pd.Series(text, dtype="string")])
def test_text_is_a_factor(kind):
    fit = manychain.sample(GROUPS, {"y": HEIGHTS, "site": kind(SITES)})
    assert fit.labels["effect"] == [["east", "west"]]
    assert_estimates(fit.summary["effect[2]"], *posterior([5, 4]))
    assert fit.to_pandas()["label"].tolist() == ["east", "west"]


@pytest.mark.filterwarnings("ignore:.*does not use `patient`")
@pytest.mark.parametrize("kind", [list, pd.Categorical])
def test_fit_keeps_only_the_text_that_it_needs(kind):
    frame = pd.DataFrame({"y": HEIGHTS, "site": kind(SITES), "patient": kind(["Annabel", "Bo", "Cy"])})
    stored = pickle.dumps(manychain.sample(GROUPS, frame))
    assert b"Annabel" not in stored
    assert "effect[west]" in pickle.loads(stored).update().table()


def test_codes_are_told_once(capsys):
    fit = manychain.sample(GROUPS, {"y": HEIGHTS, "site": SITES})
    assert "1 = east, 2 = west" in capsys.readouterr().err
    fit.update()
    assert capsys.readouterr().err == ""


# A later program warms the chains up again, and says so.
@pytest.mark.filterwarnings("ignore::manychain.ManychainWarning")
def test_pickle_of_format_2_opens_and_goes_on():
    """It is of sample(GROUPS, {"y": HEIGHTS, "site": SITES}, chains=4, draws=50, quantiles=[0.1])."""
    fit = pickle.loads(gzip.decompress(Path(__file__).with_name("fit-format-2.pickle.gz").read_bytes()))
    assert fit["effect"].shape == (4, 50, 2)
    longer = fit.update(ess=4000)
    assert fit.labels == longer.labels == {"effect": [["east", "west"]]}
    assert "q10" in longer.to_pandas()
    assert_estimates(longer.summary["effect[2]"], *posterior([5, 4]))


def test_mistyped_numbers_are_no_factor():
    with pytest.raises(manychain.InputError, match="`site` is text"):
        manychain.check(GROUPS, {"y": HEIGHTS, "site": ["1", "2", "l"]})


def test_chosen_quantiles_reach_the_frame_and_the_file(tmp_path):
    fit = manychain.sample(NORMAL, {"y": Y}, monitor="mu", quantiles=[0.1, 0.9], summary=tmp_path / "fit.csv")
    row = fit.to_pandas().loc["mu"]
    assert abs(NormalDist(*posterior(SEEN)).cdf(row["q90"]) - 0.9) < ERRORS * math.sqrt(0.09 / row["ess"])
    assert pd.read_csv(tmp_path / "fit.csv")["q10"].tolist() == pytest.approx([row["q10"]])
    with pytest.raises(manychain.InputError, match="probabilities"):
        manychain.sample(NORMAL, {"y": Y}, quantiles=[5, 95])


def test_text_keeps_its_codes_in_each_part_of_a_batch():
    frame = pd.DataFrame({"part": ["p", "p", "q"], "y": HEIGHTS, "site": SITES})
    table = manychain.batch(GROUPS, frame, split="part").to_pandas()
    assert table["label"].tolist() == ["east", "west"] * 2
    assert (abs(table["mean"] - np.array([-1, 5, 0, 4]) / 1.25) < ERRORS * table["mcse"]).all()
