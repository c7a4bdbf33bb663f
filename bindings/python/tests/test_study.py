"""Simulated data, studies and cross-validation."""

import pickle

import numpy as np
import pytest
from exact import ERRORS, leave_one_out

import manychain

NORMAL = "model { for (i in 1:N) { y[i] ~ dnorm(mu, 1) }  mu ~ dnorm(0, 1) }"


def test_simulated_data_keep_their_shape_and_gaps() -> None:
    model = "model { for (i in 1:2) { for (j in 1:3) { y[i, j] ~ dnorm(mu + 100 * j, 1e6) } }  mu ~ dnorm(0, 1) }"
    data, truth = manychain.simulate(model, {"y": [[1, 1, 1], [None, 1, 1]]}, 3)
    np.testing.assert_allclose(data[1]["y"], truth["mu"][1] + np.array([[100, 200, 300], [np.nan, 200, 300]]), 1e-4)
    fits = manychain.batch(model, data, monitor="mu", ess=400)
    np.testing.assert_allclose(fits.to_dict()["mean"], truth["mu"], atol=0.01)


def test_a_study_at_a_given_value_finds_the_bias_of_shrinkage() -> None:
    study = pickle.loads(pickle.dumps(manychain.study(NORMAL, {"N": 3}, 100, at={"mu": 2}, ess=400)))
    row = study.to_pandas().loc["mu"]
    assert abs(row["bias"] + 0.5) < ERRORS * row["bias_mcse"]
    assert "at given values" in repr(study)
    with pytest.raises(manychain.InputError, match="did you mean `mu`"):
        manychain.simulate(NORMAL, {"N": 3}, at={"muu": 2})
    with pytest.raises(manychain.InputError, match="whole number"):
        manychain.study(NORMAL, {"N": 3}, 0)


@pytest.mark.filterwarnings("ignore::manychain.CriteriaWarning")
def test_cross_validation_has_the_closed_form() -> None:
    data = {"N": 2, "y": [1, 2]}
    fit = manychain.sample(NORMAL, data, folds=2)
    assert fit.cross_validation is not None
    exact = leave_one_out(np.array(data["y"]), prior_precision=1)[0].sum()
    assert abs(fit.cross_validation["elpd"] - exact) < ERRORS * fit.cross_validation["mcse"]
    other = manychain.sample(NORMAL.replace("mu ~ dnorm(0", "mu ~ dnorm(-3"), data, folds=2)
    assert manychain.compare({"other": other, "own": fit}).models[0].name == "own"
