import pickle
from dataclasses import asdict

import numpy as np
import pytest

from tests.synthetic import failed, results, runs, showcase, stuck, with_draws
from workbench.analysis import compare, draws
from workbench.model import BandPlot, GraphCovariancePlot, Reference


@pytest.fixture(scope="module")
def shown():
    return compare(showcase())


def test_small_blocks_over_other_processes_give_the_same_comparison(shown, monkeypatch):
    def pickling_map(function, items):
        return [pickle.loads(pickle.dumps(function))(pickle.loads(pickle.dumps(item))) for item in items]

    monkeypatch.setattr(draws, "BLOCK_VALUES", 1)
    found = compare(showcase(), pickling_map)
    np.testing.assert_equal(asdict(found.programs["jags/textbook"]), asdict(shown.programs["jags/textbook"]))
    np.testing.assert_allclose(found.pairs[1].difference, shown.pairs[1].difference)
    assert found.answer == shown.answer


def test_the_answer_covers_model_convergence_and_speed():
    assert compare(results()).answer.startswith(
        "The programs are the same model, and the posteriors agree. Both programs converged. stan/textbook is 3."
    )
    lopsided = compare(results({"jags/a": stuck(runs(1)), "stan/a": runs(2)}))
    assert "Stan converged and JAGS did not." in lopsided.answer
    assert compare(results(density="different")).answer.startswith(
        "The programs are not the same model, though the posteriors agree."
    )


def test_a_model_whose_programs_all_failed_still_has_an_answer():
    found = compare(results({"jags/a": failed(), "stan/a": failed()}, plots=(BandPlot(title="b", quantity="b"),)))
    assert (found.agreement, found.pairs, found.plots) == ("inconclusive", (), ())
    assert "jags/a and stan/a gave no draws" in found.answer


def test_a_deliberate_change_is_described_and_kept_out_of_the_verdict(shown):
    (change,) = shown.changes
    assert (change.program, change.baseline) == ("stan/modern", "stan/noncentred")
    assert [(found.label, found.aspect) for found in change.effect.beyond] == [("mu", "spread")]
    assert shown.agreement == "agree"
    assert all("stan/modern" not in (pair.first, pair.second) for pair in shown.pairs)
    assert shown.programs["stan/modern"].references == ()


def test_known_answers_are_checked_in_units_of_monte_carlo_error():
    references = {
        "mu": Reference(source="Exact", mean=0, sd=1, median=0),
        "b[1]": Reference(source="Wrong", mean=0.1),
        "b[2]": Reference(source="Rough", mean=0.1, error=0.1),
        "third": Reference(source="Exact", mean=1 / 3),
        "unrecorded": Reference(source="Exact", mean=0),
    }
    program = with_draws(runs(2), third=lambda run: np.full(500, 0.33333333))
    found = compare(results({"jags/a": program}, references=references)).programs["jags/a"]
    assert [check.consistent for check in found.references] == [True, True, True, False, True, True]
    assert found.references[0].z == pytest.approx(found.table.mean[0] / found.table.mcse_mean[0])
    assert found.references[-1].z is None


def test_a_band_holds_the_mean_the_interval_and_some_draws(shown):
    figures = shown.plots[0]
    band = figures.bands["stan/noncentred"]
    error = 0.2 / np.sqrt(6000)
    np.testing.assert_allclose(band.mean, figures.truth, atol=4 * error)
    np.testing.assert_allclose(band.high, figures.truth + 1.96 * 0.2, atol=4 * 2.7 * error)
    assert band.draws.shape == (5, 12)


def test_graph_covariances_match_the_pseudo_inverse(shown):
    figures = shown.plots[1]
    assert figures.distances.tolist() == [0, 1, 2, 3, 4, 5]
    assert figures.exact[0] == pytest.approx((6**2 - 1) / 6 / 6)  # the trace for a path of n nodes is (n² - 1) / 6
    for name, estimate in figures.estimates.items():
        assert np.all(np.abs(estimate - figures.exact) < 4 * figures.errors[name])


@pytest.mark.parametrize(
    ("plot", "why"),
    [
        (BandPlot(title="P", quantity="b", x="adj"), "no program gave draws of b with 4 elements"),
        (BandPlot(title="P", quantity="b", observed="adj"), "adj has 4 elements where 3 are needed"),
        (BandPlot(title="P", quantity="b", truth="curve"), "the data have no curve"),
        (GraphCovariancePlot(title="P", quantity="b"), "adj and num do not describe a graph"),
    ],
)
def test_a_plot_that_does_not_fit_becomes_a_note(plot, why):
    found = compare(results(plots=(plot,), data={"adj": np.array([2, 1, 3, 9]), "num": np.array([1, 2, 1])}))
    assert (found.plots, found.notes) == ((), (f"The plot 'P' is left out: {why}.",))
