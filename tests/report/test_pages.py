"""The files at the top of a run's folder."""

import json
import re
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.report.states import STATES, pages, rendered
from tests.report.test_render import table
from workbench.analysis import compare
from workbench.report.ratios import ratio_row

SEVERAL = ("plain", "direct", "different", "stuck", "one program", "no runs", "nasty")


@pytest.fixture(scope="module")
def several():
    own = {path: content for state in SEVERAL for path, content in rendered(state).files.items() if "/" in path}
    return own | pages([rendered(state) for state in SEVERAL], {"epidemic": "Its draws are truncated."})


def test_the_summary_keeps_the_contract():
    summary = json.loads(rendered("plain").files["summary.json"])
    expected = compare(STATES["plain"]()).programs["stan/textbook"]
    rate = expected.efficiency.ess_per_second
    model = summary["models"]["plain"]
    program = model["programs"]["stan/textbook"]
    assert (summary["format"], model["density"], model["agreement"]) == (1, "same", "agree")
    assert (program["engine"], program["converged"], program["max_rhat"]) == ("stan", True, expected.max_rhat)
    assert program["ess_per_second"] == {"estimate": rate.estimate, "low": rate.low, "high": rate.high}
    keys = ("mean", "sd", "mcse_mean", "ess_bulk", "ess_tail", "rhat")
    assert program["quantities"] == {"mu": {key: getattr(expected.table, key)[0] for key in keys}}


def test_what_cannot_be_estimated_is_null():
    def model(state):
        return json.loads(rendered(state).files["summary.json"], parse_constant=pytest.fail)["models"][state]

    assert (model("one program")["density"], model("one program")["agreement"]) == (None, None)
    assert model("one replicate")["programs"]["stan/textbook"]["ess_per_second"]["low"] is None
    assert model("constants")["programs"]["stan/textbook"]["quantities"]["mu"]["rhat"] is None
    failed = model("one failed")["programs"]["stan/textbook"]
    assert (failed["converged"], failed["ess_per_second"]["estimate"], failed["quantities"]) == (False, None, {})
    assert failed["failures"][0]["phase"] == "compile"


def test_several_models_get_an_overview_first(several):
    page = several["index.html"].decode()
    assert page.index("Overview of 7 models") < page.index("Speed ratios") < page.index('id="plain"')
    for text in (page, several["report.md"].decode()):
        assert "The programs differ for different." in text
        assert "JAGS is faster in 1 and Stan in 1, with no winner in 4." in text
        assert "Its draws are truncated." in text
    assert json.loads(several["summary.json"])["missing"] == {"epidemic": "Its draws are truncated."}


@pytest.mark.parametrize(("state", "note"), [("different", "the programs differ"), ("stuck", "JAGS did not converge")])
def test_a_ratio_that_would_mislead_is_not_drawn(state, note):
    model = rendered(state).section.summary
    row = ratio_row(state, model, model["races"][0])
    assert (row.ratio, row.note) == (None, note)


def test_markdown_links_lead_to_files_and_every_figure_is_used(several):
    for files in (several, rendered("showcase").files, rendered("nasty").files):
        targets = set()
        for path in (path for path in files if path.endswith(".md")):
            folder = path[: path.rfind("/") + 1]
            found = re.findall(r'<img src="([^"]*)"|(?<!\\)\]\(([^)]*\.md)\)', files[path].decode())
            targets |= {folder + unquote(image or page) for image, page in found}
        assert targets == {path for path in files if path.endswith((".png", "/README.md"))}


def test_the_run_wide_tables(several):
    assert [row["density"] for row in table(several["models.csv"])][:3] == ["same", "same", "different"]
    model = rendered("plain").section.summary
    stan = table(several["programs.csv"])[1]
    assert (stan["model"], stan["program"], stan["nuts_divergences"]) == ("plain", "stan/textbook", "0")
    assert float(stan["ess_per_second"]) == pytest.approx(
        model["programs"]["stan/textbook"]["ess_per_second"]["estimate"]
    )
    race = table(several["races.csv"])[0]
    assert (race["winner"], float(race["ratio_low"])) == (
        "stan/textbook",
        pytest.approx(model["races"][0]["ratio"]["low"]),
    )


def test_a_run_with_no_results_says_why():
    files = pages([], {"seeds": "The disk was full."})
    assert b"The disk was full." in files["index.html"]
    assert json.loads(files["summary.json"])["models"] == {}


def test_pages_for_one_kept_section_need_no_heavy_library():
    script = """
import json, sys
from rich.console import Console
from workbench.report import pages, terminal
from workbench.report.section import Section, Texts
section, texts = json.load(sys.stdin)
sections = [Section(**section)]
assert all(list(pieces) for _, pieces in pages.assemble(sections, lambda _: Texts(*texts), {}))
terminal.show(sections, Console(quiet=True))
print(*{"matplotlib", "seaborn", "scipy", "pandas", "arviz_stats"} & set(sys.modules))
"""
    kept = json.dumps([asdict(rendered("plain").section), rendered("plain").texts])
    done = subprocess.run([sys.executable, "-c", script], input=kept, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == ""


def test_the_manual_names_every_key_and_table():
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text()
    _, texts, files = rendered("showcase")
    model = json.loads(texts.summary)
    program = model["programs"]["stan/textbook"]
    keys = [*model, *model["races"][0], *program, *program["seconds"], *program["nuts"]]
    assert [key for key in keys if f"`{key}`" not in manual] == []
    assert [path for path in files if path.endswith(".csv") and path.replace("showcase", "MODEL") not in manual] == []
