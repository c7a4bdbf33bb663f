"""What a fit shows, and how it goes on."""

import gzip
import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from exact import ERRORS, NORMAL, SEEN, Y, assert_draws, assert_estimates, log_normal, posterior

import manychain

GRID = "model { for (i in 1:8) { for (j in 1:5) { m[i, j] ~ dnorm(10 * i + j, 1) } } }"


def test_draws_have_the_models_shape():
    fit = manychain.sample(GRID)
    assert fit["m"].shape[0] == 4
    assert fit["m"].shape[2:] == (8, 5)
    for i, j in np.ndindex(8, 5):
        assert_draws(fit["m"][:, :, i, j], 10 * (i + 1) + j + 1, 1)
    np.testing.assert_array_equal(fit["m[7, 2]"], fit["m"][:, :, 6, 1])


def test_elements_that_are_not_monitored_are_nan(fit):
    assert list(fit.draws) == ["mu", "y"]
    assert np.isfinite(fit["y"][0, 0]).tolist() == np.isnan(Y).tolist()
    assert "y[1]" not in fit
    with pytest.raises(KeyError, match="only of mu, y"):
        fit["tau"]


def test_checks_belong_to_the_same_draws(fit):
    np.testing.assert_allclose(fit.log_likelihood["y"], log_normal(Y, fit["mu"][..., None], 1), rtol=1e-12)
    assert_draws(fit.predictions["y[1]"] - fit["mu"], 0, 1)


def test_summary_agrees_in_all_forms(fit):
    row = json.loads(fit.to_json())["parameters"][0]
    assert fit.summary["mu"]._asdict() == {key.replace(".", "_"): row[key] for key in row if key != "name"}
    assert fit.to_pandas().loc["mu"].to_dict() == fit.summary["mu"]._asdict()


def test_large_fit_prints_briefly_and_leads_with_the_worst():
    fit = manychain.sample(GRID)
    frame = fit.to_pandas()
    lines = repr(fit).splitlines()
    assert lines[0] == (
        f"Worst R-hat {frame.rhat.max():.3f} ({frame.rhat.idxmax()}). "
        f"Least ESS {frame.ess.min():.0f} ({frame.ess.idxmin()})."
    )
    assert sum(line.startswith("m[") for line in lines) == 15
    assert "25 more rows" in repr(fit)
    assert sum(line.startswith("m[") for line in fit.table().splitlines()) == 40


def test_update_gives_what_one_longer_run_gives():
    short = manychain.sample(NORMAL, {"y": Y}, chains=16, draws=300)
    long = manychain.sample(NORMAL, {"y": Y}, chains=16, draws=600)
    for updated in [short.update(draws=600), short.update()]:
        assert updated.summary["mu"].mean == long.summary["mu"].mean
    assert short.info["draws"] == 300


def test_update_doubles_the_ess_or_reaches_that_asked(fit):
    least = min(estimate.ess for estimate in fit.summary.values())
    assert fit.update().summary["mu"].ess >= 2 * least
    longer = fit.update(ess=10 * least)
    assert longer.summary["mu"].ess >= 10 * least
    assert_estimates(longer.summary["mu"], *posterior(SEEN))


def test_fit_outlives_its_model_file_and_changes_to_its_data(tmp_path):
    (tmp_path / "m.bug").write_text(NORMAL)
    y = Y.copy()
    fit = manychain.sample(tmp_path / "m.bug", {"y": y}, output=tmp_path / "d.csv", checkpoint=tmp_path / "ckpt")
    for file in tmp_path.iterdir():
        file.unlink()
    y += 10
    assert_estimates(fit.update().summary["mu"], *posterior(SEEN))
    assert list(tmp_path.iterdir()) == []


def test_pickled_fit_goes_on_alike(fit):
    restored = pickle.loads(pickle.dumps(fit))
    assert repr(restored) == repr(fit)
    np.testing.assert_array_equal(restored.update()["mu"], fit.update()["mu"])


# A later program warms the chains up again, and says so.
@pytest.mark.filterwarnings("ignore::manychain.ManychainWarning")
def test_pickle_of_format_1_opens_and_goes_on():
    """It is of sample(NORMAL, {"y": Y}, chains=4, draws=50, criteria=True)."""
    fit = pickle.loads(gzip.decompress(Path(__file__).with_name("fit-format-1.pickle.gz").read_bytes()))
    assert fit["mu"].shape == (4, 50)
    assert math.isclose(fit["mu"].mean(), fit.summary["mu"].mean)
    assert fit.log_likelihood["y"].shape == (4, 50, 8)
    longer = fit.update(ess=4000)
    assert longer.converged
    assert_estimates(longer.summary["mu"], *posterior(SEEN))


def test_pickle_of_a_later_format_is_refused(fit):
    with pytest.raises(manychain.InputError, match="later release"):
        manychain.Fit.__new__(manychain.Fit).__setstate__(fit.__getstate__() | {"format": 99})


@pytest.mark.parametrize("method", ["mcmc", "tempering", "smc"])
def test_each_method_gives_the_evidence_to_compare(method):
    model = "model { m ~ dnorm(0, t)  y ~ dnorm(m, 1) }"
    fits = {str(t): manychain.sample(model, {"y": 2, "t": t}, method=method, evidence=True) for t in (0.25, 4)}
    for rank in manychain.compare(fits).models:
        exact = log_normal(2, 0, 1 + 1 / float(rank.name))
        assert abs(rank.log_evidence - exact) < ERRORS * rank.log_evidence_mcse
    assert fits["4"]["m"].shape[0] == 4
