"""Fits in ArviZ, 0.x or 1.x."""

import math

import arviz
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from exact import ERRORS, GROUPS, NORMAL, SEEN, Y, assert_draws, leave_one_out, log_normal

import manychain

IS_OLD = arviz.__version__.startswith("0.")


def assert_exact_loo(data):
    loo = arviz.loo(data)
    elpds, spread = leave_one_out(SEEN)
    draws = data.posterior["mu"].size
    assert loo.n_data_points == len(SEEN)
    assert abs((loo.elpd_loo if IS_OLD else loo.elpd) - elpds.sum()) < ERRORS * spread / math.sqrt(draws)


def test_rhat_and_ess_pass(fit):
    data = fit.to_arviz()
    np.testing.assert_array_equal(data.posterior["mu"], fit["mu"])
    assert float(arviz.rhat(data)["mu"]) < 1.01
    assert float(arviz.ess(data)["mu"]) > 400
    assert list(arviz.summary(data).index) == ["mu", "y[3]"]


def test_loo_leaves_the_missing_value_out():
    data = manychain.sample(NORMAL, {"y": Y}, criteria=True).to_arviz()
    assert_exact_loo(data)
    assert data.log_likelihood["y_dim_0"].values.tolist() == [1, 2, 4, 5, 6, 7, 8]
    np.testing.assert_array_equal(data.observed_data["y"], SEEN)


def test_loo_of_a_matrix_with_a_hole():
    model = "model { for (i in 1:2) { for (j in 1:4) { y[i, j] ~ dnorm(mu, 1) } }\n mu ~ dnorm(0, 0.25) }"
    data = manychain.sample(model, {"y": Y.reshape(2, 4)}, criteria=True).to_arviz()
    assert_exact_loo(data)
    np.testing.assert_array_equal(data.observed_data["y"], SEEN)
    expected = log_normal(Y[5], data.posterior["mu"], 1)
    np.testing.assert_allclose(data.log_likelihood["y"].sel(y_element="2,2"), expected)


def test_loo_covers_several_observed_variables():
    model = NORMAL.replace("mu ~", "z ~ dnorm(mu, 1)\n mu ~")
    fit = manychain.sample(model, {"y": Y[:-1], "z": Y[-1]}, criteria=True)
    assert_exact_loo(fit.to_arviz())
    assert list(fit.to_arviz(join_likelihoods=False).log_likelihood.data_vars) == ["y", "z"]


def test_summed_criteria_have_a_value_for_each_site():
    model = """model {
      for (i in 1:12) { z[i] ~ dbern(psi)\n for (j in 1:2) { y[i, j] ~ dbern(z[i] * 0.5) } }
      psi ~ dbeta(4, 4)
    }"""
    data = manychain.sample(model, {"y": [[1, 0], [0, 0]] * 6}, summed_criteria=True, monitor="psi").to_arviz()
    psi = data.posterior["psi"].values[..., None]
    expected = np.log(psi / 4 + (1 - psi) * np.tile([0, 1], 6))
    np.testing.assert_allclose(data.log_likelihood["y"].squeeze(), expected)


def test_compare_agrees_with_ours(fit):
    fits = {"tight": manychain.sample(NORMAL.replace("0.25", "100"), {"y": Y}, criteria=True), "wide": fit}
    table = arviz.compare({name: each.to_arviz() for name, each in fits.items()})
    assert list(table.index) == [rank.name for rank in manychain.compare(fits).models]


def test_posterior_predictive_plot(fit):
    data = fit.to_arviz()
    np.testing.assert_array_equal(data.observed_data["y"], SEEN)
    np.testing.assert_array_equal(data.posterior_predictive["y"].sel(y_dim_0=4), fit.predictions["y[4]"])
    if IS_OLD:
        arviz.plot_ppc(data, num_pp_samples=5, mean=False)
    else:
        arviz.plot_ppc_dist(data, num_samples=5, backend="matplotlib")
    assert len(plt.gcf().axes[0].lines) > 5
    plt.close("all")


def test_censored_data_line_up_with_their_predictions():
    model = "model { for (i in 1:4) { late[i] ~ dinterval(t[i], 2)\n t[i] ~ dexp(r) }\n r ~ dgamma(20, 20) }"
    fit = manychain.sample(model, {"late": [0, 1, 0, 1], "t": [1, None, 0.5, None]}, predict="posterior", criteria=True)
    np.testing.assert_allclose(fit.log_likelihood["late[2]"], -2 * fit["r"])
    data = fit.to_arviz()
    for group in [data.observed_data, data.posterior_predictive]:
        assert group["late_dim_0"].values.tolist() == [2, 4]


def test_prior_predictions_are_not_called_posterior():
    data = manychain.sample(NORMAL, {"y": Y}, predict="prior").to_arviz()
    assert "posterior" not in data
    np.testing.assert_array_equal(data.observed_data["y"], SEEN)
    assert_draws(data.prior["mu"].values, 0, 2)
    assert_draws(data.prior_predictive["y"].values[..., 0], 0, math.sqrt(5))


def test_categoricals_label_dimensions():
    frame = pd.DataFrame({"y": [5, -3, 4], "site": pd.Categorical(["west", "east", "west"])})
    fit = manychain.sample(GROUPS, frame)
    np.testing.assert_array_equal(fit.to_arviz().posterior["effect"].sel(site="west"), fit["effect[2]"])
    part = manychain.sample(GROUPS, frame, monitor="effect[2], site").to_arviz()
    assert part.posterior["effect_dim_0"].values.tolist() == ["west"]


def test_variables_may_be_called_chain_and_draw():
    data = manychain.sample("model { chain ~ dnorm(5, 1)\n draw ~ dnorm(0, 1) }").to_arviz()
    assert_draws(data.posterior["chain_"].values, 5, 1)
