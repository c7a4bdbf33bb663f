import pytest

pytest.register_assert_rewrite("exact")

from exact import NORMAL, Y  # noqa: E402

import manychain  # noqa: E402


@pytest.fixture(scope="session")
def fit():
    return manychain.sample(NORMAL, {"y": Y}, criteria=True, predict="posterior", monitor=["mu", "y[3]"])
