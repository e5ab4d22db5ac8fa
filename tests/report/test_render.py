"""One model's report, in each state that a run can end in."""

import csv
import io
import json
import pickle
import re
from dataclasses import asdict, replace

import numpy as np
import pytest
from PIL import Image

from tests import synthetic
from tests.report import states
from tests.report.states import SECRET, STATES, rendered, undrawn
from workbench.analysis import compare
from workbench.model import data_hash
from workbench.report.charts import Bands, Mixing, Posterior
from workbench.report.section import Section


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("state", STATES)
def test_every_state_gives_a_whole_report(state):
    section, texts, files = rendered(state)
    assert Section(**json.loads(json.dumps(asdict(section), allow_nan=False))) == section
    text = re.sub(r"<[^>]*>", " ", texts.html)
    assert not re.search(r"\b(nan|None|inf)\b", re.sub("System  None|&#39;None&#39;", "", text))
    assert texts.html.index('class="answer"') < texts.html.index("<table")
    own = {path for path in files if "/" in path}
    assert own and all(path.startswith(f"{section.name}/") for path in own)
    for path in own:
        if path.endswith(".png"):
            assert len(Image.open(io.BytesIO(files[path])).getcolors()) > 2


@pytest.mark.parametrize(
    ("state", "verdicts", "words"),
    [
        ("plain", ["Yes", "Both", "Yes", "Stan, 3.0×"], "Textbook against textbook"),
        ("one program", ["Not compared", "Yes", "Not compared", "Not raced"], "needs a program for each engine"),
        ("one failed", ["Yes", "1 of 2", "Inconclusive", "No winner"], "3 | x;"),
        ("no runs", ["Not compared", "0 of 2", "Inconclusive", "No winner"], "unknown distribution"),
        ("different", ["No", "Both", "No", "No winner"], "A precision is used as a standard deviation."),
        ("undecided", ["Undecided", "Both", "Yes", "Stan, 3.0×"], "<details open><summary>The reason"),
        ("one replicate", ["Yes", "Both", "Yes", "No winner"], "One replicate gives no interval."),
        ("stuck", ["Yes", "1 of 2", "Inconclusive", "No winner"], "unreliable"),
        ("lost chains", ["Yes", "Both", "Yes", "Stan, 3.0×"], "11 of 12"),
    ],
)
def test_the_verdicts_are_shown_with_their_reasons(state, verdicts, words):
    section, texts, _ = rendered(state)
    assert [answer for _, answer, _ in section.verdicts] == verdicts
    assert words in texts.html
    assert words in texts.markdown


def test_the_showcase_has_every_part():
    _section, texts, _ = rendered("showcase")
    for words in (
        *("Best against best", "Time by phase", "Time to a given ESS", "finish first up to an ESS of about"),
        *("diverged", "adapt_delta", "bugs::ConjugateNormal", "Trace, ranks and autocorrelation"),
        *("Real differences inside the tolerance", "Standardised differences", "Against the known answer"),
        *("What stan/modern changes", "A tighter prior on mu.", "The fitted curve", "Covariance by distance"),
        *("MCSE", "std_normal", "Simulated data.", "from seed 1", "Synthetic"),
    ):
        assert words in texts.html
        assert words in texts.markdown


def test_suspect_lines_are_marked_in_both_programs():
    marked = re.findall(r'<span class="line marked">(.*)', rendered("different").texts.html)
    assert [re.sub("<[^>]*>", "", line).strip() for line in marked] == ["mu ~ dnorm(0, 1)", "mu ~ std_normal();"]


def test_direct_draws_are_not_passed_off_as_mcmc():
    assert "JAGS uses no MCMC" in rendered("direct").texts.html
    assert "JAGS uses no MCMC" not in rendered("plain").texts.html


def test_pages_hold_the_hash_shapes_and_rewrites_but_no_observation():
    *_, files = rendered("confidential")
    for page in (files["index.html"].decode(), files["report.md"].decode()):
        page = re.sub(r'src="data:[^"]*"', "", page)
        assert not re.search(r"73,?5[012]\d", page)
        assert data_hash({"y": np.array([SECRET, np.nan])}) in page
        assert "y (2, 1 missing)" in page
        assert "-  mu ~ dflat()" in page
        assert "+  mu ~ dunif(-1e9, 1e9)" in page


def test_the_tables_hold_the_analysis_figures():
    *_, files = rendered("showcase")
    comparison = compare(synthetic.showcase())
    program = comparison.programs["stan/noncentred"]
    rows = [row for row in table(files["showcase/quantities.csv"]) if row["program"] == program.name]
    assert [row["quantity"] for row in rows] == list(program.table.labels)
    for column, expected in [("mean", program.table.mean), ("q97.5", program.table.quantiles[:, 4])]:
        assert [float(row[column]) for row in rows] == pytest.approx(expected)
    assert [float(row["rhat"] or "nan") for row in rows] == pytest.approx(program.table.rhat, nan_ok=True)
    first, pair = table(files["showcase/differences.csv"])[0], comparison.pairs[0]
    assert float(first["spread"]) == pytest.approx(pair.difference[0, 1], abs=1e-5)
    assert float(first["upper_tail_mcse"]) == pytest.approx(pair.error[0, 3], abs=1e-5)
    assert len(table(files["showcase/chains.csv"])) == 5 * 20
    assert {row["source"] for row in table(files["showcase/references.csv"])} == {"Exact"}


def test_with_thousands_of_quantities_the_page_shows_the_worst_and_stays_small():
    shift = np.zeros((40, 50))
    shift[31, 7] = 3
    options = {"shapes": {"b": shift.shape}, "replicates": 1, "draws": 100, "rho": 0}
    raced = synthetic.results(
        {"jags/textbook": states.runs(1, **options), "stan/textbook": states.runs(2, shift={"b": shift}, **options)}
    )
    (section, texts, _), charts = undrawn(raced)
    assert len(json.loads(texts.summary)["programs"]["stan/textbook"]["quantities"]) == 2000
    assert len(json.dumps(asdict(section))) < 10_000
    assert len(charts) < 25
    assert len(texts.markdown) < 25_000
    (worst,) = (chart for chart in charts if isinstance(chart, Posterior) and chart.label == "b[32,8]")
    assert [draws.mean() for draws in worst.draws.values()] == pytest.approx([0, 3], abs=0.25)


def test_long_chains_are_thinned_before_they_are_sent_to_be_drawn():
    _, charts = undrawn(synthetic.results({"stan/long": states.runs(replicates=2, draws=60_000)}, density=None))
    assert any(isinstance(chart, Mixing) for chart in charts)
    assert max(len(pickle.dumps(chart)) for chart in charts) < 1e6


def test_a_scalar_is_found_when_one_engine_gives_it_an_axis():
    programs = states.pair()
    programs["jags/textbook"] = synthetic.with_draws(programs["jags/textbook"], mu=lambda run: run.draws["mu"][:, None])
    _, charts = undrawn(synthetic.results(programs))
    assert [len(chart.draws) for chart in charts if isinstance(chart, Posterior)] == [2]


def test_each_engine_keeps_one_colour_and_variants_differ_otherwise():
    _, charts = undrawn(STATES["seven programs"]())
    looks = next(chart for chart in charts if isinstance(chart, Posterior)).draws
    assert len({(look.name[:4], look.colour) for look in looks}) == len({look.colour for look in looks}) == 2
    assert (
        len({(look.colour, look.dashes) for look in looks}) == len({(look.colour, look.marker) for look in looks}) == 7
    )


def test_bands_come_from_converged_programs_that_keep_the_model():
    raced = synthetic.showcase()
    _, charts = undrawn(replace(raced, model=replace(raced.model, quantities=("mu",), references={})))
    (bands,) = (chart for chart in charts if isinstance(chart, Bands))
    assert [look.name for look in bands.looks] == ["jags/textbook+glm", "stan/noncentred"]
