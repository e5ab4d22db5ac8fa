"""Constrained types, and programs whose parameters are not each other's."""

import numpy as np
import pytest

Y = [0.3, 1.2, -0.4, 2.0]


@pytest.fixture(scope="module")
def shapes(twins):
    data = {
        "N": 4,
        "prior_counts": [1, 2, 0.5],
        "tally": [3, 0, 5],
        "R": [[2, 0.5], [0.5, 1]],
        "origin": [0, 0],
        "pairs": [[0.3, 0.8], [0.3, -1.3], [0.9, 0.4], [-0.5, 0.6]],
        "y": Y,
        "lowest_step": -np.inf,
        "jacobian_power": 1.0,
    }
    return twins("shapes", data)


@pytest.fixture(scope="module")
def neither(twins):
    return twins("neither", {"N": 4, "y": Y, "highest_mu": np.inf})


def suspects(pair):
    return {suspect.name for suspect in pair.suspects}


def test_constrained_types_and_changes_of_variables_together(shapes):
    pair = shapes.pair()
    assert pair.verdict == "same"
    assert "from Sigma, L, standard, steps and log_noise to Omega, rho, effects, path and noise" in pair.reason


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("ddirch(prior_counts)", "ddirch(prior_counts + 1)", "weights"),
        ("dwish(R, 4)", "dwish(R, 5)", "Omega"),
        ("rho ~ dunif(-1, 1)", "rho ~ dnorm(0, 0.01) T(-1, 1)", "rho"),
        ("rho ~ dunif(-1, 1)", "rho ~ dunif(-1, 0.99)", "L"),
        ("dunif(cuts[1], 10)", "dunif(cuts[1] - 0.5, 10)", "cuts"),
        ("dnorm(0, 1.0E-4)", "dnorm(0, 1.0E-5)", "level"),
    ],
)
def test_a_slip_shows_through_them(shapes, old, new, name):
    pair = shapes.pair((old, new))
    assert pair.verdict == "different"
    assert name in suspects(pair)


def test_a_missing_jacobian_is_found_in_the_one_variable(shapes):
    pair = shapes.pair(jacobian_power=0)
    assert (pair.verdict, suspects(pair)) == ("different", {"log_noise", "noise"})


def test_a_bound_on_a_standardised_variable_leaves_part_of_the_support_out_of_reach(shapes):
    pair = shapes.pair(lowest_step=-3)
    assert (pair.verdict, suspects(pair)) == ("different", {"path"})
    assert "that stan/model excludes" in pair.reason


def test_the_map_is_solved_for_when_neither_program_reports_it(neither):
    pair = neither.pair()
    assert pair.verdict == "same"
    assert "from sigma, log_ratio and z to tau, ratio and b" in pair.reason
    assert neither.pair(("dgamma(2, 2)", "dgamma(3, 2)")).verdict == "different"
    assert neither.pair(("dgamma(2, 2)", "dgamma(2, 2) T(, 500)")).verdict == "different"


def test_a_rejection_is_a_bound(neither):
    pair = neither.pair(highest_mu=40)
    assert pair.verdict == "different"
    assert pair.point["mu"] > 40


def test_without_a_map_the_reason_names_what_to_report(neither):
    pair = neither.pair(("sigma <- 1 / sqrt(tau)", ""))
    assert pair.verdict == "undecided"
    assert "does not report tau" in pair.reason


def test_the_ends_that_stand_in_for_dflat_are_no_bounds(neither, checked):
    flat = neither.model(("mu ~ dnorm(0, 0.01)", "mu ~ dflat()\n  zero <- 0\n  zero ~ dpois(mu * mu / 200 + 1)"))
    assert "dunif" in flat.programs[0].source
    assert checked(flat).verdict == "same"


def test_a_real_bound_on_the_line_of_a_dflat_stays(neither, checked):
    flat = neither.model(
        ("mu ~ dnorm(0, 0.01)", "mu ~ dflat() ratio ~ dunif(0, 1.0E10)\n zero <- 0\n zero ~ dpois(mu * mu / 200 + 1)"),
        ("ratio ~ dlnorm(0, 1)", "none <- 0\n none ~ dpois(99 - logdensity.lnorm(ratio, 0, 1))"),
    )
    assert "allows values of log_ratio" in checked(flat).reason
