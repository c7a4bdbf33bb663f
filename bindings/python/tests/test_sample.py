"""The arguments of sample, check, explain and compare."""

import json
import math
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from exact import ERRORS, NORMAL, SEEN, Y, assert_estimates, leave_one_out, log_normal, posterior

import manychain


def test_posterior_and_missing_value_need_no_compiler(fit):
    assert not any(map(shutil.which, ["c++", "g++", "clang++"]))
    mean, sd = posterior(SEEN)
    assert fit.converged
    assert_estimates(fit.summary["mu"], mean, sd)
    assert_estimates(fit.summary["y[3]"], mean, math.hypot(1, sd))


def test_compiled_code_gives_the_same_bits(monkeypatch):
    interpreted = manychain.sample(NORMAL, {"y": Y}, execute="interpret", backend="cpu")
    monkeypatch.setenv("PATH", os.environ["PATH_WITH_COMPILER"])
    compiled = manychain.sample(NORMAL, {"y": Y}, execute="compile", backend="cpu")
    np.testing.assert_array_equal(compiled["mu"], interpreted["mu"])


@pytest.mark.parametrize("kind", [str, lambda path: path])
def test_files_give_what_memory_gives(tmp_path, kind):
    (tmp_path / "{m}.bug").write_bytes(b"# caf\xe9\r\n" + NORMAL.encode())
    (tmp_path / "data.json").write_text(json.dumps({"y": Y.tolist()}))
    (tmp_path / "inits.R").write_text("mu <- 1")
    from_files = manychain.sample(*(kind(tmp_path / name) for name in ["{m}.bug", "data.json", "inits.R"]))
    np.testing.assert_array_equal(from_files["mu"], manychain.sample(NORMAL, {"y": Y}, {"mu": 1})["mu"])


def test_seed_decides_the_draws():
    def draws(**options):
        return manychain.sample(NORMAL, {"y": Y}, **options)["mu"]

    np.testing.assert_array_equal(draws(), draws(seed=np.int8(1), threads=1, chains=None))
    assert not np.array_equal(draws(seed=2**64 - 1), draws(seed=2**64 - 2))


def test_sizes_are_as_asked():
    fit = manychain.sample(NORMAL, {"y": Y}, chains=16, warmup=50, draws=600, thin=3, keep_chains=5)
    assert [fit.info[key] for key in ["chains", "warmup", "draws"]] == [16, 50, 600]
    assert fit["mu"].shape == (5, 200)


def test_every_set_of_inits_is_read():
    with pytest.raises(manychain.InputError, match="set 2"):
        manychain.sample(NORMAL, {"y": Y}, [{"mu": 1}, {"mu": "text"}])


def test_importance_sampling_gives_the_evidence():
    fit = manychain.sample(NORMAL, {"y": SEEN}, method="importance")
    mean, sd = posterior(SEEN)
    evidence = log_normal(SEEN, 0, 1).sum() + log_normal(0, 0, 4) - log_normal(0, mean, sd**2)
    assert abs(fit.info["log_evidence"] - evidence) < ERRORS * fit.info["log_evidence_mcse"]
    with pytest.raises(manychain.InputError, match="only MCMC"):
        fit["mu"]


def test_files_are_written(tmp_path):
    fit = manychain.sample(
        NORMAL, {"y": SEEN}, output=tmp_path / "d.csv", coda=tmp_path / "c", report=tmp_path / "r.html"
    )
    table = pd.read_csv(tmp_path / "d.csv", comment="#", dtype=str)
    assert list(map(float, table["mu"])) == fit["mu"].ravel().tolist()
    assert (tmp_path / "cindex.txt").read_text().startswith("mu ")
    assert "<svg" in (tmp_path / "r.html").read_text()


def test_check_warns_and_raises_without_sampling():
    with pytest.warns(manychain.ManychainWarning, match="spare"):
        manychain.check(NORMAL, {"y": Y, "spare": 1}, ess=1e11)
    with pytest.raises(manychain.InputError, match="`y`"):
        manychain.check(NORMAL, {"y": "text"})


def test_explain_follows_the_options():
    assert "slice" not in manychain.explain(NORMAL, {"y": SEEN}).lower()
    assert "slice" in manychain.explain(NORMAL, {"y": SEEN}, sampler="slice").lower()
    assert "#include" in manychain.explain(NORMAL, {"y": SEEN}, what="source")


def test_dialect_settles_a_range():
    model = "model { for (i in 2 : n - 1) { x[i] ~ dnorm(0, 1) } }"
    assert "x[1]" in manychain.explain(model, {"n": 4}, dialect="jags")
    assert "x[1]" not in manychain.explain(model, {"n": 4}, dialect="winbugs")


def test_compare_ranks_by_exact_leave_one_out(fit):
    tight = manychain.sample(NORMAL.replace("0.25", "100"), {"y": Y}, criteria=True)
    comparison = manychain.compare({"tight": tight, "wide": fit})
    assert [rank.name for rank in comparison.models] == ["wide", "tight"]
    for rank, precision in zip(comparison.models, [0.25, 100], strict=True):
        elpds, spread = leave_one_out(SEEN, precision)
        assert abs(rank.elpd_loo - elpds.sum()) < ERRORS * spread / math.sqrt(2000)
    assert repr(comparison).splitlines()[1].startswith("wide")


def test_compare_refuses_what_cannot_be_compared(fit):
    with pytest.raises(manychain.InputError, match="b has no criteria"):
        manychain.compare({"a": fit, "b": manychain.sample(NORMAL, {"y": Y})})
    with pytest.raises(manychain.InputError, match="different observations"):
        manychain.compare({"a": fit, "b": manychain.sample(NORMAL, {"y": Y + 1}, criteria=True)})
    with pytest.raises(manychain.InputError, match="dict of two or more"):
        manychain.compare([fit, fit])
