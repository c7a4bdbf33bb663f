"""Python's values as the model sees them."""

import datetime
import decimal
import fractions

import numpy as np
import pandas as pd
import pytest
import xarray
from exact import GROUPS, NORMAL, SEEN, Y, assert_estimates, posterior

import manychain

NAN = np.nan
CUBE = np.arange(24.0).reshape(2, 3, 4)
LOOP = []
LOOP.append(LOOP)


def as_the_model_sees(value, shape):
    """A value that is given has the same draw each time, and one that is missing does not."""
    counters = [f"i{axis}" for axis in range(len(shape))]
    loops = "".join(f"for ({i} in 1:{extent}) {{" for i, extent in zip(counters, shape, strict=True))
    index = f"[{','.join(counters)}]" if shape else ""
    model = f"model {{ {loops} x{index} ~ dnorm(mu, 1) {'}' * len(shape)}\n mu ~ dnorm(0, 1) }}"
    draws = manychain.sample(model, {"x": value}, monitor="x, mu", ess=400)["x"]
    return np.where(np.ptp(draws, axis=(0, 1)) == 0, draws[0, 0], NAN)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0.1 + 0.2, 0.1 + 0.2),
        (np.float32(0.5), 0.5),
        (np.array(3), 3),
        (True, 1),
        (range(3), [0, 1, 2]),
        ((1, None, NAN, 2.5), [1, NAN, NAN, 2.5]),
        ([decimal.Decimal("1.5"), fractions.Fraction(1, 4), pd.NA, np.ma.masked], [1.5, 0.25, NAN, NAN]),
        ([[1, 2, 3], np.ma.masked_equal([4, 5, 6], 5)], [[1, 2, 3], [4, NAN, 6]]),
        (CUBE, CUBE),
        (CUBE.tolist(), CUBE),
        (np.asfortranarray(CUBE), CUBE),
        (CUBE.astype(">i2")[::-1, :, ::2], CUBE[::-1, :, ::2]),
        (np.broadcast_to(np.uint8(7), (2, 2)), [[7, 7], [7, 7]]),
        (np.array([[1, None], [3, 4]], dtype=object), [[1, NAN], [3, 4]]),
        (np.ma.masked_equal([[1, 2], [3, 4]], 2), [[1, NAN], [3, 4]]),
        (xarray.DataArray(CUBE), CUBE),
        (pd.Series([3, None, 1], dtype="Int64", index=[2, 1, 0]), [3, NAN, 1]),
        (pd.array([True, None, False], dtype="boolean"), [1, NAN, 0]),
        (pd.Categorical(["b", None, "c"], categories=["c", "a", "b"]), [3, NAN, 1]),
        (pd.CategoricalIndex([30, 10]), [2, 1]),
        (pd.DataFrame({"a": [0.5, 1, 2], "b": pd.Categorical(["y", "x", None])}), [[0.5, 2], [1, 1], [2, NAN]]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*takes its codes as numbers")
def test_values_arrive(value, expected):
    np.testing.assert_array_equal(as_the_model_sees(value, np.shape(expected)), np.array(expected, float), strict=True)


UNFIT = [
    ("1.5", "is text"),
    (["1", "2"], "is text"),
    (np.array(["1"]), "is text"),
    (pd.Series(["1", None]), "is text"),
    (np.array([1j]), "is complex"),
    (pd.Series(pd.to_datetime(["2020-01-01"])), "is a date"),
    ([datetime.date(2020, 1, 1)], "is of type date"),
    ([[1, 2], [3]], "has rows of different lengths"),
    ({1, 2}, "is of type set"),
    ({"a": 1}, "is of type dict"),
    (len, "is of type builtin"),
    (10**400, "cannot be read as numbers"),
    (LOOP, "is nested too deeply"),
    (range(10**12), "has more than"),
    (np.broadcast_to(0.0, (10**6, 10**6)), "has more than"),
]


@pytest.mark.parametrize(("value", "fault"), UNFIT, ids=[fault for _, fault in UNFIT])
def test_unfit_value_is_refused_where_it_is_used(value, fault):
    with pytest.raises(manychain.InputError, match=f"`y` {fault}"):
        manychain.check(NORMAL, {"y": value})


@pytest.mark.filterwarnings("ignore:.*not use:manychain.ManychainWarning")
def test_unfit_values_do_no_harm_elsewhere():
    fit = manychain.sample(NORMAL, {"y": Y} | {number: value for number, (value, _) in enumerate(UNFIT)})
    assert_estimates(fit.summary["mu"], *posterior(SEEN))


def test_name_in_two_sources_is_refused():
    with pytest.raises(manychain.InputError, match="`y` is given twice"):
        manychain.check(NORMAL, [{"y": Y}, pd.DataFrame({"y": Y})])


def test_frame_is_data_and_categoricals_keep_their_labels():
    frame = pd.DataFrame({"y": [5, -3, 4, 0.5], "site": pd.Categorical(["west", "east", "west", "north"])})
    fit = manychain.sample(GROUPS.replace("max(site)", "J"), [frame, {"J": 3}])
    assert fit.labels == {"effect": [["east", "north", "west"]]}
    for j, label in enumerate(fit.labels["effect"][0], 1):
        assert_estimates(fit.summary[f"effect[{j}]"], *posterior(frame.y[frame.site == label]))


def test_labels_that_do_not_cover_an_axis_are_not_used():
    data = {"y": [1, 2], "site": pd.Categorical(["a", "b"])}
    assert manychain.sample(GROUPS.replace("max(site)", "3"), data).labels == {}
