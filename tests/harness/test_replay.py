import json
import shutil
from pathlib import Path

import pytest

import workbench
from tests.support import QUICK, cli, draw_hashes
from workbench import catalogue

FORMAT_1 = Path(__file__).parents[1] / "cases" / "format_1"
COIN = "model { y ~ dbin(theta, N)\n theta ~ dbeta(%s, 1) }"


def coin(out, prior=1, **settings):
    return workbench.run(bugs=COIN % prior, data={"y": 3, "N": 9}, out=out, **QUICK | {"draws": 2000} | settings).folder


def test_a_replay_of_a_piloted_run_is_identical_and_needs_no_original_file(tmp_path):
    sources = tmp_path / "sources"
    sources.mkdir()
    files = catalogue.program_files("seeds")
    copies = [shutil.copy(files[name], sources) for name in ("jags/textbook", "stan/noncentred")]
    data = shutil.copy(catalogue.manifests()["seeds"].with_name("data.json"), sources)
    workbench.run(*copies, data=data, out=tmp_path / "first", replicates=2, chains=2, target_ess=50, progress=False)
    shutil.rmtree(sources)
    done = cli("reproduce", tmp_path / "first", "--out", tmp_path / "second")
    assert (done.returncode, "identical to the original's, bit for bit" in done.stdout) == (0, True)
    hashes = draw_hashes(tmp_path / "second", "textbook")
    assert hashes == draw_hashes(tmp_path / "first", "textbook") and len(hashes) == 12
    for path in (tmp_path / "second").rglob("*.*"):
        assert path.is_dir() or str(tmp_path).encode() not in path.read_bytes()


def test_diff_shows_an_edit_and_what_it_does(tmp_path):
    done = cli("diff", coin(tmp_path / "a"), coin(tmp_path / "b", prior=4))
    assert done.returncode == 1
    assert all(text in done.stdout for text in ("+ theta ~ dbeta(4, 1) }", "Posterior: disagree", "95% interval"))


@pytest.mark.parametrize(("prior", "verdict"), [(1, "agree"), (4, "disagree")])
def test_a_run_without_draws_is_compared_by_its_means(tmp_path, prior, verdict):
    first, second = coin(tmp_path / "a"), coin(tmp_path / "b", prior, seed=2)
    assert workbench.diff(first, second).models["model"].programs[0].posterior == verdict
    next(first.rglob("*.nc")).unlink()
    found = workbench.diff(first, second).models["model"]
    assert (found.programs[0].posterior, "only the means" in found.programs[0].posterior_reason) == (verdict, True)
    assert "seed: 1 -> 2" in found.setup


def test_chains_that_two_runs_share_count_for_only_one(tmp_path):
    """The second run's own chain is too short to converge, whatever the one that it shares would add."""
    first = coin(tmp_path / "a", replicates=1, chains=4, draws=300)
    second = coin(tmp_path / "b", replicates=2, chains=1, draws=300)
    (found,) = workbench.diff(first, second).models["model"].programs
    assert (found.posterior, "The second run has not converged" in found.posterior_reason) == ("inconclusive", True)


def test_timings_from_different_machines_are_never_compared(stored_run, tmp_path):
    other = shutil.copytree(stored_run.folder, tmp_path / "other")
    summary = json.loads((other / "summary.json").read_text())
    summary["models"]["beta_binomial"]["machines"][0]["Processor"] = "another"
    (other / "summary.json").write_text(json.dumps(summary))
    found = workbench.diff(stored_run.folder, other).models["beta_binomial"]
    assert found.toolchain[0].endswith("-> another")
    assert all(each.speed is None and "different machines" in each.speed_reason for each in found.programs)


def test_a_run_of_format_1_opens_renders_and_replays(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "old")
    stored = workbench.load(folder)
    mean = stored.quantities.loc[("beta_binomial", "stan/textbook", "theta"), "mean"]
    assert float(stored.draws("stan/textbook").posterior["theta"].mean()) == pytest.approx(mean)
    assert cli("report", folder).returncode == 0
    assert workbench.load(folder).quantities.loc[("beta_binomial", "stan/textbook", "theta"), "mean"] == pytest.approx(
        mean
    )
    changes = workbench.reproduce(folder, tmp_path / "new", progress=False)
    assert len(changes.models["beta_binomial"].programs) == 2 and not changes.disagree
