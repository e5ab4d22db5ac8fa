"""What the check reads from a Stan program's text, and what that text may leave unset."""

import numpy as np
import pytest

from workbench.engines.stan.density.source import random_names


@pytest.fixture(scope="module")
def wording(twins):
    return twins("wording", {"N": 3, "y": [0.3, 1.2, -0.4], "highest": np.inf, "first": 1}, monitor=["residual"])


def test_a_comment_sorts_nothing(wording):
    assert wording.pair().verdict == "same"


@pytest.mark.parametrize("highest", [1.5, 200])
def test_the_log_of_a_comparison_bounds_a_changed_variable(wording, highest):
    pair = wording.pair(highest=highest)
    assert pair.verdict == "different"
    assert pair.point["b[1]"] > 2 * highest


def test_a_quantity_that_is_left_unset_differs(wording):
    pair = wording.pair(first=2)
    assert (pair.verdict, [suspect.name for suspect in pair.suspects]) == ("different", ["residual"])


@pytest.mark.parametrize(
    "statement",
    [
        "for (i in 1:n[j]) replica[i] = normal_rng(0, 1);",
        "if (seen[i]) replica[i] = normal_rng(0, 1);",
        "replica[i][place[j]] += normal_rng(0, 1);",
        "if (seen[i] >= 1) replica[i, seen[j] == 1 ? 1 : 2] = normal_rng(0, 1);",
    ],
)
def test_only_what_a_draw_is_assigned_to_is_random(statement):
    assert random_names(f"generated quantities {{ {statement} real total = n[1] + seen[1]; }}") == {"replica"}
