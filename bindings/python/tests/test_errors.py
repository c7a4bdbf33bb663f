"""Exceptions and warnings."""

import pickle

import numpy as np
import pytest
from exact import NORMAL, Y

import manychain


def test_error_carries_the_line_of_the_model(tmp_path):
    model = "model {\n  x ~ dnorm(0, 1)\n  z ~ dnrom(x, 1)\n}"
    (tmp_path / "typo.bug").write_text(model)
    for given, name in [(model, "model:3:"), (tmp_path / "typo.bug", "typo.bug:3:")]:
        with pytest.raises(manychain.InputError, match=name) as caught:
            manychain.sample(given)
        assert "z ~ dnrom(x, 1)" in str(caught.value)
        assert pickle.loads(pickle.dumps(caught.value)).line == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "absent.bug"}, "absent.bug.*cannot read"),
        ({"model": ""}, "not the name of a file"),
        ({"model": "model { \0 }"}, "NUL"),
        ({"model": 3}, "`model` takes"),
        ({"data": "absent.json"}, "absent.json.*cannot read"),
        ({"data": [1, 2]}, "`data` takes"),
        ({"data": {"y": np.zeros((1,) * 30 + (2, 2))}}, "`y`"),
        ({"inits": {"mu": [1, 2]}}, "`mu`"),
        ({"inits": len}, "`inits` takes"),
        ({"monitor": "nu"}, "`nu`"),
        ({"monitor": 3}, "`monitor` takes"),
        ({"chains": 0}, "`chains"),
        ({"chains": 2.5}, "`chains` takes a whole number"),
        ({"chains": [4]}, "`chains` cannot be of type list"),
        ({"seed": -1}, "`seed`"),
        ({"seed": 2**64}, "`seed`"),
        ({"ess": float("nan")}, "`ess`"),
        ({"ess": 100, "draws": 100}, "not both"),
        ({"sampler": "nuts"}, '`sampler` takes one of .*"hmc"'),
        ({"criteria": "yes"}, "`criteria` takes a truth value"),
        ({"output": "absent/draws.csv"}, "absent/draws.csv"),
    ],
)
def test_bad_argument_is_named(arguments, message):
    with pytest.raises(manychain.InputError, match=message) as caught:
        manychain.sample(**{"model": NORMAL, "data": {"y": Y}} | arguments)
    assert "--" not in str(caught.value)


def test_unknown_keyword_is_a_type_error(fit):
    with pytest.raises(TypeError, match="Did you mean 'chains'"):
        manychain.sample(NORMAL, n_chains=4)
    with pytest.raises(TypeError, match="'seed'"):
        fit.update(seed=2)


def test_missing_compiler_is_a_machine_error(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(manychain.MachineError, match="compiler"):
        manychain.sample(NORMAL, {"y": Y}, execute="compile", backend="cpu")


def test_run_that_has_not_converged_warns_at_the_call():
    model = "model { x ~ dnorm(0, 1)\n z ~ dnorm(x, 1e8)\n w ~ dnorm(z, 1) }"
    with pytest.warns(manychain.ConvergenceWarning, match="has not converged") as caught:
        fit = manychain.sample(model, {"w": 0}, sampler="slice", warmup=20, draws=50)
    assert not fit.converged
    assert fit.problems[0] in str(caught[0].message)
    assert caught[0].filename == __file__
    assert "NOT CONVERGED" in repr(fit)


def test_high_pareto_k_warns():
    with pytest.warns(manychain.CriteriaWarning) as caught:
        manychain.sample(NORMAL, {"y": [0, 0.1, 40]}, criteria=True)
    assert any("Pareto k" in str(each.message) and "y[3]" in str(each.message) for each in caught)
