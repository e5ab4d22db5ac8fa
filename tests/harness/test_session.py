import json
import shutil

import arviz as az
import pytest

import workbench
from tests.support import QUICK, cli, draw_hashes, results
from workbench.engines import setup

TEXTBOOKS = ["jags/textbook", "stan/textbook"]
COIN = "model { y ~ dbin(theta, N)\n theta ~ dbeta(%s, 1) }"


def timings(folder, model):
    return {name: [run.timing for run in each.runs] for name, each in results(folder, model).programs.items()}


def test_the_same_seed_gives_the_same_draws_whatever_the_number_of_jobs(tmp_path):
    for folder, seed, jobs in (("one", 7, 1), ("two", 7, 2), ("other", 8, 2)):
        workbench.run("seeds", out=tmp_path / folder, seed=seed, jobs=jobs, replicates=1, chains=2, target_ess=50)
    one, two, other = (draw_hashes(tmp_path / folder, "seeds") for folder in ("one", "two", "other"))
    assert one == two
    assert {"jags/textbook", "jags/textbook+glm", "stan/textbook", "stan/noncentred"} <= {name for name, _, _ in one}
    assert len({*one.values(), *other.values()}) == 2 * len(one)


def test_the_folder_keeps_the_contract(stored_run):
    folder = stored_run.folder
    document = json.loads((folder / "summary.json").read_text(), parse_constant=pytest.fail)
    model = document["models"]["beta_binomial"]
    assert (document["format"], model["density"]) == (1, "same")
    for program in model["programs"].values():
        assert program["ess_per_second"].keys() == {"estimate", "low", "high"}
        assert program["quantities"]["theta"].keys() >= {"mean", "sd", "mcse_mean", "ess_bulk", "ess_tail", "rhat"}
    tree = az.from_netcdf(folder / "beta_binomial/draws/stan-textbook.nc")
    assert tree.posterior["theta"].shape == (4, 500)
    assert tree.sample_stats["diverging"].dtype == bool
    theta = model["programs"]["stan/textbook"]["quantities"]["theta"]
    assert float(az.ess(tree)["theta"]) == pytest.approx(theta["ess_bulk"])
    assert (folder / "report.md").exists()


def test_more_replicates_keep_the_chains_that_are_there(stored_run, tmp_path):
    folder = shutil.copytree(stored_run.folder, tmp_path / "run")
    before = timings(folder, "beta_binomial")
    workbench.run("beta_binomial", out=folder, only=TEXTBOOKS, **{**QUICK, "replicates": 3})
    for name, after in timings(folder, "beta_binomial").items():
        assert (len(after), after[:4]) == (6, before[name])


@pytest.mark.parametrize("change", [{"bugs": COIN % 2}, {"data": {"y": 4, "N": 9}}, {"seed": 2}, {"warmup": 201}])
def test_no_chain_outlives_a_change(tmp_path, change):
    arguments = {**QUICK, "bugs": COIN % 1, "data": {"y": 3, "N": 9}, "out": tmp_path}
    workbench.run(**arguments)
    before = set(draw_hashes(tmp_path, "model").values())
    workbench.run(**{**arguments, **change})
    assert not before & set(draw_hashes(tmp_path, "model").values())


def test_a_second_model_joins_the_first_in_its_folder(stored_run, tmp_path):
    folder = shutil.copytree(stored_run.folder, tmp_path / "run")
    report = workbench.run(bugs=COIN % 1, data={"y": 3, "N": 9}, out=folder, **QUICK)
    assert list(report.models.index) == ["beta_binomial", "model"]
    assert draw_hashes(folder, "beta_binomial") == draw_hashes(stored_run.folder, "beta_binomial")


def test_no_chain_outlives_its_toolchain(stored_run, tmp_path, monkeypatch):
    folder = shutil.copytree(stored_run.folder, tmp_path / "run")
    before, upgraded = timings(folder, "beta_binomial"), setup.versions() | {"JAGS": "5.0"}
    monkeypatch.setattr(setup, "versions", lambda: upgraded)
    workbench.run("beta_binomial", out=folder, only=TEXTBOOKS, **QUICK)
    assert [machine["JAGS"] for machine in results(folder, "beta_binomial").machines.values()] == ["5.0"]
    assert not set(before["jags/textbook"]) & set(timings(folder, "beta_binomial")["jags/textbook"])


@pytest.mark.parametrize("texts", [None, {"html": ""}])
def test_a_damaged_cache_of_pages_is_made_again(texts, tmp_path):
    options = {"out": tmp_path, "only": TEXTBOOKS[:1], **QUICK}
    before = workbench.run("beta_binomial", **options).summary
    (cache,) = tmp_path.glob(".workbench/sections/*.json")
    cache.write_text(json.dumps(json.loads(cache.read_text()) | {"texts": texts}))
    assert workbench.run("beta_binomial", **options).summary == before


def test_a_report_survives_the_removal_of_its_draws(stored_run, tmp_path):
    folder = shutil.copytree(stored_run.folder, tmp_path / "run")
    for path in folder.rglob("*.nc"):
        path.unlink()
    assert "draws are gone" in cli("report", folder).stderr
    assert workbench.load(folder).summary == stored_run.summary
