"""Starting points and chains, on the real engines."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from workbench import engines, workers
from workbench.errors import EngineError
from workbench.harness import preparation
from workbench.harness.crew import Crew
from workbench.inputs.targets import LooseOptions, load_models, model_from_text
from workbench.runs import DIRECT, Job, Lengths, Settings

ARRAYS_BUGS = """model {
  for (i in 1:2) { for (j in 1:3) { A[i, j] ~ dnorm(10 * i + j, 1.0E4) } }
  v[1] ~ dnorm(0, 1)
  s ~ dnorm(0, 1)
  y ~ dnorm(s, 1)
}"""
ARRAYS_STAN = """data { real y; }
transformed data { real shift = normal_rng(0, 1); }
parameters { matrix[2, 3] A; vector[1] v; real s; }
model {
  for (i in 1:2) for (j in 1:3) A[i, j] ~ normal(10 * i + j, 0.01);
  v ~ std_normal();
  s ~ std_normal();
  if (y > 100) reject("y is too large");
  y ~ normal(s, 1);
}
generated quantities { real drawn = shift; }"""


def prepare(model, **settings):
    with Crew() as crew:
        names = [program.name for program in model.programs]
        return preparation.prepare_all(model, Settings(replicates=2, **settings), crew, names)


def sample(program, monitor, seed=1, **job):
    lengths = Lengths(warmup=200, draws=50, thin=2)
    job = Job(program=program, replicate=1, chain=1, seed=seed, data_seed=5, lengths=lengths, monitor=monitor, **job)
    return workers.isolated(engines.sample, job, **engines.call_options(program.engine))


def bugs_only(text, **data):
    return model_from_text(text, None, LooseOptions(data=data))


@pytest.fixture(scope="module")
def arrays():
    return model_from_text(ARRAYS_BUGS, ARRAYS_STAN, LooseOptions(data={"y": 1}))


@pytest.mark.parametrize("name", ["jags/model", "stan/model"])
def test_both_engines_give_draws_of_one_shape_and_order(arrays, name):
    run = sample(arrays.program(name), ("A", "v", "s"))
    assert {name: values.shape for name, values in run.draws.items()} == {"A": (50, 2, 3), "v": (50, 1), "s": (50,)}
    assert np.round(run.draws["A"].mean(axis=0)).tolist() == [[11, 12, 13], [21, 22, 23]]
    assert run.timing.warmup > 0 and run.timing.sampling > 0


def test_jags_says_which_nodes_it_draws_directly(arrays):
    samplers = sample(arrays.program("jags/model"), ("s",)).samplers
    assert (samplers["s"], samplers["A[2,3]"]) == ("bugs::ConjugateNormal", DIRECT)


def test_a_flat_prior_that_the_data_do_not_tame_is_flagged():
    model = bugs_only("model { tamed ~ dflat()\n loose ~ dflat()\n y ~ dnorm(tamed + step(loose), 1) }", y=1)
    run = sample(model.programs[0], ("tamed",), start={"loose": np.array(1e9)})
    (warning,) = (each for each in run.warnings if "dflat" in each)
    assert warning.startswith("loose ")


def test_chains_start_dispersed_and_alike_in_both_engines():
    (seeds,) = load_models(["seeds"])
    prepared = prepare(seeds)
    for name in ("alpha0", "tau", "b"):
        jags, stan = (np.array([s[name].ravel() for s in prepared[f"{e}/textbook"].starts]) for e in ("jags", "stan"))
        np.testing.assert_allclose(jags, stan)
        assert len(np.unique(jags[:, 0])) == len(jags) and jags[:, 0].std() > 0.5
    low, high = seeds.starts["tau"]
    assert all(low <= start["tau"] <= high for start in prepared["stan/noncentred"].starts)
    assert [form.name for form in prepared["jags/textbook"].forms] == ["jags/textbook", "jags/textbook+glm"]


def test_ranges_spread_over_arrays_and_initial_values_come_first(arrays):
    model = replace(arrays, starts={"A": (np.array(5.0), np.array(6.0))}, inits=({"A": np.full((2, 3), 9.0)},))
    for ready in prepare(model).values():
        _pilot, first, second, *_ = ready.starts
        assert (first["A"] == 9).all()
        assert len(np.unique(second["A"])) == 6 and ((second["A"] > 5) & (second["A"] < 6)).all()


def test_where_jags_own_starts_contradict_the_data_it_takes_the_users_or_asks():
    model = bugs_only("model { p ~ dunif(0, 1)\n N ~ dpois(5)\n y ~ dbin(p, 2 * N) }", y=60)
    assert "--inits" in prepare(model)["jags/model"].message
    ready = prepare(replace(model, inits=({"N": np.array(40.0)},)))["jags/model"]
    assert all(start["N"] == 40 for start in ready.starts)
    ranged = prepare(replace(model, starts={"N": (np.array(35.0), np.array(45.0))}))["jags/model"]
    assert len(counts := {start["N"].item() for start in ranged.starts}) > 1 and counts <= set(range(35, 46))
    assert len({start["p"].item() for start in ready.starts}) == len(ready.starts)


def test_a_range_serves_an_array_that_jags_cannot_start_by_itself():
    model = bugs_only(
        "model { for (i in 1:2) { a[i] ~ dnorm(0, 1)\n b[i] ~ dnorm(0, pow(a[i], 2)) }\n y ~ dnorm(b[1], 1) }", y=1
    )
    assert "Invalid parent values" in prepare(model)["jags/model"].message
    ready = prepare(replace(model, starts={"a": (np.array(50.0), np.array(60.0))}))["jags/model"]
    assert all(start["a"].shape == (2,) for start in ready.starts)


def test_censored_values_start_inside_their_intervals():
    text = "model { rate ~ dgamma(1, 1)\n for (i in 1:2) { t[i] ~ dexp(rate)\n over[i] ~ dinterval(t[i], 50) } }"
    ready = prepare(bugs_only(text, t=[1, None], over=[0, 1]))["jags/model"]
    assert all(start["t"][1] > 50 for start in ready.starts) and not ready.notes


def test_a_program_that_cannot_start_points_at_its_line():
    model = model_from_text(None, ARRAYS_STAN, LooseOptions(data={"y": 101}))
    failure = prepare(model)["stan/model"]
    assert "line 8" in failure.message and "y is too large" in failure.message


def test_data_that_a_program_draws_is_the_same_in_every_chain():
    jags = bugs_only("data { shift ~ dnorm(0, 1) }\nmodel { s ~ dnorm(shift, 1.0E12) }").programs[0]
    stan = model_from_text(None, ARRAYS_STAN, LooseOptions(data={"y": 1})).programs[0]
    for program, name in ((jags, "s"), (stan, "drawn")):
        first, second = (sample(program, (name,), seed=seed).draws[name][0] for seed in (1, 2))
        assert first == pytest.approx(second, abs=1e-4) and abs(first) > 1e-3


@pytest.mark.parametrize("name", ["jags/model", "stan/model"])
def test_a_chain_is_stopped_at_its_cpu_limit(arrays, name):
    job = Job(
        program=arrays.program(name), replicate=1, chain=1, seed=1, data_seed=1,
        lengths=Lengths(warmup=10**9, draws=10), monitor=("s",), cpu_limit=1,
    )  # fmt: skip
    with pytest.raises(EngineError, match="time limit"):
        workers.isolated(engines.sample, job, **engines.call_options(job.program.engine))


def test_jags_loads_without_arviz_and_leaves_it_importable():
    script = (
        "import sys, workbench.engines.jags.engine; assert 'matplotlib' not in sys.modules; "
        "import arviz; print(arviz.ess.__name__)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "ess\n"
