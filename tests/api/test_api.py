import io

import arviz as az
import numpy as np
import pandas as pd
import pytest

import workbench
from tests.support import QUICK
from workbench import cache, catalogue

STAN = catalogue.program_files("beta_binomial")["stan/textbook"].read_text()


def test_a_report_gives_tables_trees_and_a_page(stored_run):
    report = workbench.load(stored_run.folder)
    assert report.models.loc["beta_binomial", "density"] == "same"
    assert (report.programs["ess_per_second_estimate"] > 0).all()
    assert report.races.loc[("beta_binomial", "textbook"), "ratio_estimate"] > 0
    mean = report.quantities.loc[("beta_binomial", "jags/textbook", "theta"), "mean"]
    assert az.summary(report.draws("jags/textbook"), round_to="none").loc["theta", "mean"] == pytest.approx(mean)
    assert report._repr_html_().startswith("<iframe sandbox")
    with pytest.raises(workbench.InputError, match="Did you mean 'stan/textbook'"):
        report.draws("stan/texbook")


def test_programs_and_data_can_come_from_memory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bugs = "model { for (i in 1:length(y)) { y[i] ~ dnorm(mu, 1) }\n mu ~ dnorm(0, 1.0E-6) }"
    given = ({"y": np.array([1.0, 3.0])}, pd.DataFrame({"y": [11, None, 13]}))
    first, second = (workbench.run(bugs=bugs, data=data, monitor="mu", **QUICK) for data in given)
    for report, exact in ((first, 2), (second, 12)):  # the second run must have left the first alone
        draws = report.draws("jags/model").posterior["mu"]
        assert abs(draws.mean() - exact) < 4 * float(az.mcse(draws.values))


def test_check_names_the_parameter():
    bugs = "model { y ~ dbin(theta, N)\n theta ~ dbeta(2, 1) }"
    checked = workbench.check(bugs=bugs, stan=STAN, data={"y": 18, "N": 50}, progress=False)
    assert checked.density == "different"
    assert checked.pairs["suspects"].tolist() == [["theta"]]
    assert "theta" in repr(checked)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"chains": 2.5}, "chains"),
        ({"target_ess": "many"}, "target-ess"),
        ({"moniter": "a"}, "Did you mean 'monitor'"),
        ({"replicate": 3}, "Did you mean 'replicates'"),
        ({"colour": "red"}, "It takes out, seed"),
        ({"stan": STAN}, "either targets"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(workbench.InputError, match=cause):
        workbench.run("seeds", **arguments)


@pytest.mark.parametrize(
    ("targets", "arguments", "cause"),
    [
        ((), {}, "either targets"),
        ((), {"bugs": "my.bug"}, "bugs= takes a program's text"),
        ((), {"stan": io.StringIO(STAN)}, "stan= takes a program's text"),
        ((STAN,), {}, "text as bugs= or stan="),
        (("seeds", {"N": 3}), {}, "data as data="),
        (("seeds",), {"jobs": 0}, "jobs must be"),
    ],
)
def test_arguments_in_the_wrong_place_are_pointed_to_the_right_one(targets, arguments, cause):
    with pytest.raises(workbench.InputError, match=cause):
        workbench.check(*targets, **arguments)


def test_a_folder_may_be_a_report_or_under_home_and_none_is_a_default(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(cache.folder()))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    bugs = "model { mu ~ dnorm(0, 1) }"
    report = workbench.run(bugs=bugs, stan=None, out="~/first", only=None, monitor=None, **QUICK)
    assert report.folder == workbench.load("~/first").folder == tmp_path / "home/first"
    assert workbench.reproduce(report, "~/second", jobs=1, progress=False).identical
    assert workbench.diff(report, "~/second").identical
    assert not (tmp_path / "~").exists()
