"""Which pairs are compared, and what they add up to."""

from collections import Counter
from dataclasses import replace

import pytest

from benchmarks import mutations
from workbench.inputs.targets import LooseOptions, load_models, model_from_text
from workbench.model import SamplerOptions


@pytest.fixture(scope="module")
def seeds():
    [model] = load_models(["seeds"])
    return replace(model, programs=tuple(map(model.program, ("jags/textbook", "stan/textbook", "stan/noncentred"))))


def edited(program, name, old, new, **changes):
    assert old in program.source
    source = program.source.replace(old, new)
    return replace(program, name=name, source=source, original=source, **changes)


def with_programs(model, *programs):
    return replace(model, programs=(*model.programs, *programs))


def verdicts(check):
    return {(pair.first, pair.second): pair.verdict for pair in check.pairs}


def test_equalities_link_the_programs_and_copies_cost_nothing(seeds, checked):
    check = checked(with_programs(seeds, replace(seeds.program("stan/noncentred"), name="stan/dense")))
    assert check.verdict == "same"
    assert [(pair.verdict, pair.points > 0) for pair in check.pairs] == [
        ("same", False),
        ("same", True),
        ("same", True),
    ]


def test_one_wrong_program_makes_the_model_different(seeds, checked):
    wrong = edited(seeds.programs[0], "jags/wrong", "alpha1 ~ dnorm(0, 1.0E-6)", "alpha1 ~ dnorm(0, 1.0E-5)")
    check = checked(with_programs(seeds, wrong))
    assert check.verdict == "different"
    [pair] = (pair for pair in check.pairs if pair.verdict != "same")
    assert [suspect.name for suspect in pair.suspects] == ["alpha1"]

    declared = checked(with_programs(seeds, replace(wrong, changes_model="A narrower prior.")))
    assert declared.verdict == "same"
    assert [(pair.second, pair.verdict) for pair in declared.pairs if pair.intended] == [("jags/wrong", "different")]


def test_a_program_that_fails_is_undecided_and_spoils_no_other_pair(seeds, checked):
    stan = seeds.program("stan/textbook")
    broken = replace(stan, name="stan/broken", data=stan.data | {"r": stan.data["r"] - 12345})
    check = checked(with_programs(seeds, broken))
    assert check.verdict == "undecided"
    assert sorted(verdicts(check).values()) == ["same", "same", "undecided"]
    assert "textbook.stan, line" in check.reason
    assert "1233" not in check.reason  # the observation that Stan complained of


def test_one_language_has_no_verdict_unless_its_programs_differ(seeds, checked):
    textbook = seeds.programs[0]
    standardised = "z[plate] ~ dnorm(0, 1)\n b[plate] <- sigma * z[plate]"
    noncentred = edited(textbook, "jags/noncentred", "b[plate] ~ dnorm(0, tau)", standardised)
    check = checked(replace(seeds, programs=(textbook, noncentred)))
    assert (check.verdict, verdicts(check)) == (None, {("jags/textbook", "jags/noncentred"): "same"})
    wrong = edited(noncentred, "jags/wrong", "sigma * z[plate]", "z[plate] / tau")
    assert checked(replace(seeds, programs=(textbook, wrong))).verdict == "different"
    assert checked(replace(seeds, programs=(textbook,))).pairs == ()


def bugs_pair(checked, first, second, monitor, y=(-1.2, 0.4, 2.2, 1.9)):
    data = {"y": list(y)}
    [one], [other] = (model_from_text(text, None, LooseOptions(data=data)).programs for text in (first, second))
    model = model_from_text(first, None, LooseOptions(data=data, monitor=monitor))
    return checked(replace(model, programs=(one, replace(other, name="jags/other")))).pairs[0]


def test_the_verdict_names_the_predictions_that_it_left_out(seeds, checked):
    assert checked(seeds).reason == "All 3 programs define the same density."
    [model] = load_models(["gaussian_process"])
    check = checked(replace(model, programs=tuple(map(model.program, ("jags/textbook", "stan/textbook")))))
    assert check.verdict == "same"
    assert "Only a run can compare f_pred and y_pred" in check.reason


def test_sorting_is_an_ordering_constraint(checked):
    mixture = "model { %s for (i in 1:4) { z[i] ~ dbern(0.3) y[i] ~ dnorm(mu[z[i] + 1], 1) } }"
    sorting = mixture % "for (k in 1:2) { raw[k] ~ dunif(-9, 9) } mu <- sort(raw)"
    ordered = mixture % "mu[1] ~ dunif(-9, 9) mu[2] ~ dunif(-9, 9) one ~ dbern(step(mu[2] - mu[1]))"
    unordered = mixture % "mu[1] ~ dunif(-9, 9) mu[2] ~ dunif(-9, 9)"
    assert bugs_pair(checked, sorting, "data { one <- 1 } " + ordered, ["mu"]).verdict == "same"
    assert bugs_pair(checked, sorting, unordered, ["mu"]).verdict == "different"


def test_a_clamp_far_from_the_posterior_is_a_difference(checked):
    plain = "model { mu ~ dnorm(0, 0.01) for (i in 1:4) { y[i] ~ dnorm(%s, 1) } }"
    assert bugs_pair(checked, plain % "mu", plain % "min(mu, 200)", ["mu"]).verdict == "different"


@pytest.mark.slow
def test_non_centring_is_followed_from_zero_in_a_program_too_large_to_sample(checked):
    effects = "model { mu ~ dnorm(0, 0.01) for (i in 1:7000) { %s y[i] ~ dnorm(b[i], 1) } }"
    noncentred, centred = effects % "z[i] ~ dnorm(0, 1) b[i] <- mu + z[i] / 2", effects % "b[i] ~ dnorm(mu, 4)"
    assert bugs_pair(checked, noncentred, centred, ["mu"], y=[0.3, 1.2] * 3500).verdict == "same"


def test_no_mutant_that_changes_the_density_passes():
    verdicts = mutations.measure(["seeds"], {"jags": 25, "stan": 0}, seed=1)
    changing = [counts for (_, changes), counts in verdicts.items() if changes]
    total = sum(changing, Counter())
    assert total.total() >= 20
    assert total["same"] == 0
    assert total["different"] >= 0.95 * total.total()


def test_a_module_adds_distributions_but_no_samplers(checked):
    text = "model { tau ~ dgamma(1, 1) sigma <- 1 / sqrt(tau) for (i in 1:2) { y[i] ~ dnorm(0, tau) } }"
    model = model_from_text(text, None, LooseOptions(data={"y": [0.2, 1.1]}))
    [program] = model.programs
    options = SamplerOptions(modules=("glm",))
    scaled = edited(program, "jags/scaled", "dgamma(1, 1)", "dscaled.gamma(2, 3)", options=options)
    spelt_out = "sigma ~ dt(0, 1 / 4, 3) T(0, ) tau <- pow(sigma, -2)"
    half_t = edited(program, "jags/half_t", "tau ~ dgamma(1, 1) sigma <- 1 / sqrt(tau)", spelt_out)
    assert verdicts(checked(replace(model, programs=(scaled, half_t)))) == {("jags/scaled", "jags/half_t"): "same"}
