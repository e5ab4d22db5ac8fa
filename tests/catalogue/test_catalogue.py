"""Every entry of the catalogue goes through the same tests."""

import json

import numpy as np
import pytest
from arviz_stats.base import array_stats

import workbench
from tests.support import cli
from workbench import catalogue
from workbench.inputs.targets import load_models

ENTRIES = catalogue.listing()
ICAR_COVARIANCES = {
    (6, 8): 2.7393,
    (6, 3): 1.7928,
    (10, 22): 0.5214,
    (6, 54): -0.2385,
    (8, 54): -0.2563,
    (2, 55): -0.1948,
}
"""From the pseudo-inverse of D - W."""


@pytest.mark.parametrize("name", ENTRIES)
def test_an_entry_is_complete_and_loads_with_nothing_to_remark(name):
    (model,) = load_models([name])
    assert model.title and model.description and model.credit and model.tags and model.quantities
    assert {"jags/textbook", "stan/textbook"} <= {program.name for program in model.programs}
    assert all(program.description for program in model.programs if program.variant != "textbook")
    assert not any(program.rewrites for program in model.programs)
    assert "simulated" not in model.credit.lower() or "seed" in model.credit.lower()


@pytest.mark.slow
def test_every_entry_has_programs_that_are_proved_equal():
    checks = json.loads(cli("check", "--all", "--json").stdout)
    assert list(checks) == list(ENTRIES)
    for name, check in checks.items():
        across = [pair for pair in check["pairs"] if pair["first"][:4] != pair["second"][:4]]
        assert check["density"] != "different" and any(pair["verdict"] == "same" for pair in across), name
    assert all(checks[name]["density"] == "same" for name in catalogue.listing(["core"]))
    assert sum(check["density"] == "same" for check in checks.values()) >= 30


@pytest.mark.parametrize(
    "name",
    ["beta_binomial", "linear_regression", "seeds", "icar", pytest.param("gaussian_process", marks=pytest.mark.slow)],
)
def test_an_easy_core_model_agrees_and_matches_its_known_answers(tmp_path, name):
    report = workbench.run(name, out=tmp_path, replicates=2, progress=False)
    model = report.summary["models"][name]
    assert (model["density"], model["agreement"]) == ("same", "agree")
    converged = {name: program for name, program in model["programs"].items() if program["converged"]}
    assert {name: program["matches_known"] for name, program in converged.items()} == dict.fromkeys(converged, True)
    for program in converged if name == "icar" else ():
        phi = report.draws(program).posterior["phi"].values
        for (i, j), exact in ICAR_COVARIANCES.items():
            products = phi[..., i - 1] * phi[..., j - 1]
            assert np.abs(products.mean() - exact) < 4 * array_stats.mcse(products, chain_axis=0, draw_axis=1)


def test_an_entry_without_a_title_is_listed_by_its_name(tmp_path, monkeypatch):
    (tmp_path / "model.toml").write_text('data = ["data.json"]')
    monkeypatch.setattr(catalogue, "manifests", lambda: {"mine": tmp_path / "model.toml"})
    assert catalogue.listing()["mine"]["title"] == "mine"
