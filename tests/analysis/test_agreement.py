import numpy as np
import pytest

from tests.synthetic import autoregression, results, runs, stuck, with_draws
from workbench.analysis import compare, compare_draws


def chains(seed, transform=lambda z: z, *, draws=400, rho=0.2, shape=(), number=20):
    rng = np.random.default_rng(seed)
    return [{"x": transform(autoregression(rng, (draws, *shape), rho))} for _ in range(number)]


def pair(comparison, first, second):
    return next(each for each in comparison.pairs if (each.first, each.second) == (first, second))


def written(values):
    """As Stan writes them by default."""
    return np.vectorize(lambda value: float(f"{value:.8g}"))(values)


def test_differences_are_in_posterior_sds_of_second_minus_first():
    found = compare_draws(chains(1), chains(2, lambda z: 1.1 * z + 0.1))
    tail = 1.645 * 0.1
    expected = [0.1, np.log(1.1), (0.1 - tail) / 1.05, (0.1 + tail) / 1.05]
    assert np.all(np.abs(found.difference[0] - expected) < 3.5 * found.error[0])


def test_swapping_the_sides_flips_the_signs():
    one, other = chains(1), chains(2, lambda z: z + 0.5, draws=333, number=7)
    forward, backward = compare_draws(one, other), compare_draws(other, one)
    np.testing.assert_allclose(forward.difference, -backward.difference, atol=1e-9)
    np.testing.assert_allclose(forward.error, backward.error)


def test_sigma_and_tau_get_the_same_verdict():
    sigma = compare_draws(chains(1, np.exp), chains(2, lambda z: np.exp(z + 0.3)))
    tau = compare_draws(chains(1, lambda z: np.exp(-2 * z)), chains(2, lambda z: np.exp(-2 * (z + 0.3))))
    np.testing.assert_allclose(sigma.difference[0, :2], tau.difference[0, :2] * [-1, 1], atol=1e-3)
    assert sigma.verdict == tau.verdict == "disagree"


@pytest.mark.parametrize("transform", [lambda z: z, np.round], ids=["continuous", "discrete"])
def test_errors_match_the_scatter_of_equal_posteriors(transform):
    elements = 200
    first = chains(1, transform, shape=(elements,), rho=0.8, draws=1000, number=4)
    found = compare_draws(first, chains(2, transform, shape=(elements,), rho=-0.3, draws=100))
    scatter = (found.difference / found.error).std(axis=0)
    assert np.abs(scatter - 1).max() < 4 / np.sqrt(2 * elements)


def test_a_thin_lower_tail_is_real_but_inside_the_tolerance():
    """Like the bias of JAGS's glm module in Seeds' sigma: an SD 4% too small, mostly in the lower tail."""

    def sigma(z):
        return (0.52 + 0.138 * z) ** 2

    first, second = (
        chains(1, sigma, draws=3000),
        chains(2, lambda z: sigma(z * np.where(z < 0, 0.93, 0.98)), draws=3000),
    )
    assert np.std([c["x"] for c in second]) / np.std([c["x"] for c in first]) == pytest.approx(0.96, abs=0.01)
    found = compare_draws(first, second, names=("plain", "glm"))
    assert (found.verdict, found.beyond) == ("agree", ())
    assert [difference.label for difference in found.real] == ["x"]
    assert "narrower in glm than in plain" in found.real[0].description


def test_the_advised_number_of_draws_decides_it():
    short = compare_draws(chains(1, shape=(30,), number=2), chains(2, shape=(30,), draws=1200, rho=0.6, number=2))
    assert short.verdict == "inconclusive"
    assert f"{short.more_draws:.0f} times as many draws" in short.reason
    number = int(2 * short.more_draws)
    longer = chains(3, shape=(30,), number=number), chains(4, shape=(30,), draws=1200, rho=0.6, number=number)
    assert compare_draws(*longer).verdict == "agree"


def test_a_difference_on_the_tolerance_is_not_called():
    found = compare_draws(chains(1), chains(1, lambda z: z + 0.2))
    assert found.verdict == "inconclusive"
    assert "too near the tolerance" in found.reason


def test_rounded_output_does_not_split_a_discrete_value():
    def thirds(z):
        return np.round(z) / 3 + 1 / 7

    assert compare_draws(chains(1, thirds), chains(2, lambda z: written(thirds(z)))).verdict == "agree"


def test_a_shift_shows_in_a_posterior_that_is_narrow_for_its_location():
    assert compare_draws(chains(1, lambda z: 1e8 + z), chains(2, lambda z: 1e8 + z + 0.4)).verdict == "disagree"


@pytest.mark.parametrize(("other", "verdict"), [(0.33333333, "agree"), (0.3334, "disagree")])
def test_constants_are_compared_by_value(other, verdict):
    found = compare_draws(chains(1, lambda z: 0 * z + 1 / 3), chains(2, lambda z: 0 * z + other))
    assert (found.verdict, found.constants, found.labels) == (verdict, 1, ())


def test_a_constant_disagrees_with_a_quantity_that_varies():
    assert compare_draws(chains(1, np.zeros_like), chains(2)).verdict == "disagree"


def test_an_event_too_rare_for_the_shorter_run_is_no_difference():
    short, long = chains(1, lambda z: z > 3.4, draws=150, number=4), chains(2, lambda z: z > 3.4, draws=10_000)
    assert not any(chain["x"].any() for chain in short)
    found = compare_draws(short, long)
    assert found.real == found.beyond == ()


def test_the_same_draws_agree_even_under_one_name():
    assert not compare_draws(chains(1), chains(1), names=("run", "run")).difference.any()
    assert compare_draws(chains(1), chains(2, lambda z: z + 1), names=("run", "run")).verdict == "disagree"


def test_undefined_elements_are_left_out():
    found = compare_draws(chains(1, lambda z: z + [np.nan, 0], shape=(2,)), chains(2, shape=(2,)))  # noqa: RUF005
    assert (found.verdict, found.labels, found.left_out) == ("agree", ("x[2]",), ("x[1]",))


def test_different_shapes_are_reported_and_axes_of_length_one_are_ignored():
    found = compare_draws(chains(1, shape=(2, 3)), chains(2, shape=(3, 2)))
    assert found.verdict == "inconclusive"
    assert found.mismatches == (
        "x is of size 2 × 3 in first but of size 3 × 2 in second, so it could not be compared.",
    )
    assert compare_draws(chains(1, shape=(1,)), chains(2)).labels == ("x",)


def test_the_models_verdict_is_over_converged_programs():
    found = compare(results({"jags/a": stuck(runs(1)), "jags/b": runs(2), "stan/a": runs(3)}))
    assert found.agreement == "agree"
    unconverged = pair(found, "jags/a", "stan/a")
    assert (unconverged.verdict, unconverged.beyond, unconverged.more_draws) == ("inconclusive", (), None)


def test_one_deviant_program_makes_the_model_disagree():
    found = compare(results({"stan/a": runs(1), "stan/b": runs(2, shift={"mu": 0.4}), "jags/a": runs(3)}))
    assert found.agreement == "disagree"
    assert "mu" in found.agreement_reason
    assert [(pair.first, pair.second, pair.verdict) for pair in found.pairs] == [
        ("jags/a", "stan/a", "agree"),
        ("jags/a", "stan/b", "disagree"),
        ("stan/a", "stan/b", "disagree"),
    ]


def test_a_verdict_needs_a_converged_program_of_each_engine():
    assert compare(results({"stan/a": runs(1), "stan/b": runs(2)})).agreement is None
    found = compare(results({"jags/a": runs(1, rho=0.9), "stan/a": runs(2), "stan/b": runs(3)}))
    assert found.agreement == "inconclusive"
    assert "no JAGS program converged" in found.agreement_reason
    assert found.more_draws >= 2


def test_more_programs_raise_the_bar_for_a_real_difference():
    """One program is moved step by step. Some step counts as real between two programs, but not among six."""
    programs = {
        f"{'stan' if seed else 'jags'}/{seed}": runs(seed, shapes={"mu": ()}, replicates=1) for seed in range(6)
    }
    seen = set()
    for shift in np.arange(0.04, 0.22, 0.02):
        moved = programs | {"jags/0": with_draws(programs["jags/0"], mu=lambda run, by=shift: run.draws["mu"] + by)}
        few, many = (pair(compare(results(dict(list(moved.items())[:n]))), "jags/0", "stan/1") for n in (2, 6))
        seen.add((bool(few.real), bool(many.real)))
    assert (True, False) in seen
    assert (False, True) not in seen
