"""Rounding must pass for no slip, and must hide none that the arithmetic can show."""

from dataclasses import replace

import numpy as np
import pytest

from workbench.inputs.targets import load_models


def kinship(twins, nugget):
    """The condition number of its covariance matrix is about 8 over the nugget."""
    x = np.linspace(0, 10, 25)
    return twins("kinship", {"N": 25, "A": np.exp(-((x[:, None] - x) ** 2) / 4) + nugget * np.eye(25), "y": np.sin(x)})


@pytest.mark.parametrize("nugget", [1e-2, 1e-4, 1e-6])
def test_an_ill_conditioned_matrix_is_no_difference(twins, nugget):
    assert kinship(twins, nugget).pair().verdict == "same"


@pytest.mark.parametrize("nugget", [1e-8, 1e-10, 1e-11])
def test_a_matrix_that_leaves_few_digits_is_at_worst_undecided(twins, nugget):
    assert kinship(twins, nugget).pair().verdict != "different"


@pytest.mark.parametrize(
    ("edit", "name"),
    [
        (("1.0E-6", "2.0E-6"), "mu"),
        (("dgamma(1, 1)", "dgamma(1, 1.01)"), "tau"),
        (("tau * precision", "1.01 * tau * precision"), "u"),
    ],
)
def test_an_ill_conditioned_matrix_hides_no_slip(twins, edit, name):
    assert kinship(twins, 1e-9).pair(edit).verdict != "same"
    pair = kinship(twins, 1e-6).pair(edit)
    assert pair.verdict == "different"
    assert name in [suspect.name for suspect in pair.suspects]


@pytest.mark.parametrize("room", ["20 - mu", "30 - tau", "10 - u[1]"])
def test_an_ill_conditioned_matrix_hides_no_constraint(twins, room):
    constrained = f"data {{ one <- 1 }} model {{ one ~ dbern(step({room}))"
    assert kinship(twins, 1e-6).pair(("model {", constrained)).verdict == "different"
    assert kinship(twins, 1e-9).pair(("model {", constrained)).verdict != "same"


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_rounded_mean_of_large_values_is_no_difference(twins, seed):
    times = twins("timestamps", {"N": 40, "y": np.random.default_rng(5).normal(1e9, 0.5, 40)})
    assert times.pair(seed=seed).verdict == "same"
    assert times.pair(("1.0E-6", "2.0E-6"), seed=seed).verdict == "different"


@pytest.mark.parametrize("seed", range(1, 6))
def test_a_probit_that_underflows_in_jags_alone_is_no_difference(twins, seed):
    """With every outcome 1, nothing is jagged before `phi` jumps from 1e-308 to its stand-in for 0."""
    trials = twins("probit", {"N": 20, "x": np.linspace(-0.1, 0.1, 20), "y": np.ones(20, dtype=int)})
    assert trials.pair(seed=seed).verdict == "same"
    assert trials.pair(("probit(", "logit("), seed=seed).verdict == "different"


def pair_of(name, bugs, stan, old="", new=""):
    [model] = load_models([name])
    program = model.program(bugs)
    assert old in program.source
    source = program.source.replace(old, new)
    return replace(model, programs=(replace(program, source=source, original=source), model.program(stan)))


@pytest.mark.parametrize(
    ("name", "bugs", "parameter"),
    [("oxford", "jags/textbook", "beta1"), ("oxford", "jags/textbook", "beta2"), ("blocker", "jags/noncentred", "d")],
)
def test_a_vague_prior_is_told_from_another_where_a_logit_saturates(checked, name, bugs, parameter):
    prior = f"{parameter} ~ dnorm(0, %s)"
    [pair] = checked(pair_of(name, bugs, "stan/textbook", prior % "1.0E-6", prior % "2.0E-6"), seed=2).pairs
    assert pair.verdict == "different"
    assert pair.suspects[0].name == parameter


def test_a_base_with_an_imprecise_jacobian_is_given_up(checked):
    assert checked(pair_of("orange", "jags/anchored", "stan/textbook"), seed=13).verdict == "same"
