"""Small synthetic results in each state that a report must handle, and their rendering."""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from tests import synthetic
from tests.synthetic import failed, results, stuck, with_draws
from workbench.analysis import compare
from workbench.density import DensityCheck, PairCheck, SourceLine, Suspect
from workbench.model import BandPlot, Reference, Rewrite
from workbench.report.charts import Key, draw
from workbench.report.pages import assemble
from workbench.report.render import render_model
from workbench.report.section import Section, Texts
from workbench.report.style import looks
from workbench.runs import DIRECT, Failure, ProgramRuns

NASTY = "=$x_{$ <script>alert(1)</script> | *a* [b](c) `d` [red]e[/] &amp; \\"
SECRET = 73519.25

runs = partial(synthetic.runs, shapes={"mu": ()}, replicates=3)


def pair(**options):
    return {"jags/textbook": runs(1, seconds=0.3, **options), "stan/textbook": runs(2, nuts=True, **options)}


def with_program(raced, **fields):
    """The same results with other values in the first program's fields."""
    first, *others = raced.model.programs
    return replace(raced, model=replace(raced.model, programs=(replace(first, **fields), *others)))


def different():
    lines = (SourceLine(program="jags/textbook", line=2, text="mu ~ dnorm(0, 4)"),)
    lines += (SourceLine(program="stan/textbook", line=6, text="mu ~ normal(0, 4);"),)
    check = PairCheck(
        first="jags/textbook",
        second="stan/textbook",
        verdict="different",
        reason="The log densities do not differ by a constant.",
        points=20,
        largest_gap=3.2,
        suspects=(Suspect(name="mu", lines=lines),),
        point={"mu": 1.25},
        slip="A precision is used as a standard deviation.",
    )
    raced = results(pair() | {"stan/textbook": runs(2, nuts=True, scale={"mu": 8})})
    return replace(raced, density=DensityCheck(verdict="different", reason="The programs differ.", pairs=(check,)))


def odd_quantities():
    makers = {
        "coin": lambda run: (run.draws["mu"] > 1).astype(int),
        "count": lambda run: np.round(np.exp(3 + 0.5 * run.draws["mu"])),
        "precision": lambda run: np.exp(40 * run.draws["mu"]),
        "cauchy": lambda run: 1 / run.draws["mu"],
        "offset": lambda run: 1e6 + 1e-3 * run.draws["mu"],
        "overflow": lambda run: np.where(run.draws["mu"] > 3, np.inf, run.draws["mu"]),
    }
    raced = results({name: with_draws(program, **makers) for name, program in pair().items()})
    return replace(raced, model=replace(raced.model, quantities=tuple(makers)))


def frozen():
    programs = pair()
    return results(programs | {"jags/textbook": with_draws(runs(1), mu=lambda run: np.full(500, 1.0 * run.chain))})


def lost_chains():
    whole = runs(2, nuts=True)
    failures = (Failure(phase="sample", message="Its process was killed.", replicate=3, chain=4),)
    return results(pair() | {"stan/textbook": replace(whole, runs=whole.runs[:-1], failures=failures)})


def direct():
    sampled = runs(1, rho=0)
    drawn = replace(sampled, runs=tuple(replace(run, samplers={"mu": DIRECT}) for run in sampled.runs))
    return results(pair() | {"jags/textbook": drawn})


def confidential():
    """Observations in the data, below a rewritten program, and in a variable that is partly missing."""
    programs = {
        name: with_draws(program, y=lambda run: np.column_stack([np.full(500, SECRET), run.draws["mu"]]))
        for name, program in pair().items()
    }
    model = "model {\n  mu ~ dflat()\n  for (i in 1:2) { y[i] ~ dnorm(mu, 1) }\n}\n"
    return with_program(
        results(programs, data={"y": np.array([SECRET, np.nan])}),
        original=f"{model}\nlist(y = c({SECRET}, NA))\n",
        source=model.replace("dflat()", "dunif(-1e9, 1e9)"),
        rewrites=(Rewrite(line=2, what="dflat() became a wide uniform distribution."),),
    )


def nasty():
    programs = {f"jags/{NASTY}": runs(1), f"stan/{NASTY}": runs(2, nuts=True), "stan/x": failed(message=NASTY)}
    raced = results(
        {name: with_draws(p, **{"=$a|<b>_{$": lambda run: run.draws["mu"] ** 2}) for name, p in programs.items()},
        name="=a $b$ <c> | #d",
        title=NASTY,
        description=NASTY,
        credit=NASTY,
        notes=(NASTY, "# 1. heading", "---", "1. list"),
        references={"mu": Reference(source=NASTY, mean=0)},
        plots=(BandPlot(title=NASTY, quantity="mu", x_label="$\\nosuch{$", y_label="日本語"),),
    )
    source = f"model {{\n```\n</pre></details> {NASTY}\n}}\n"
    return with_program(raced, source=source, original=source, description=NASTY)


STATES = {
    "plain": lambda: results(pair()),
    "showcase": synthetic.showcase,
    "one program": lambda: results({"stan/mine": runs(nuts=True)}, density=None),
    "one failed": lambda: results(pair() | {"stan/textbook": failed(message="my.stan, line 3: no such\n    3 | x;")}),
    "no runs": lambda: results({"jags/textbook": failed("start"), "stan/textbook": ProgramRuns()}, density=None),
    "different": different,
    "undecided": lambda: results(pair(), density="undecided"),
    "one replicate": lambda: results(pair(replicates=1)),
    "two draws": lambda: results(pair(replicates=1, chains=1, draws=2)),
    "stuck": lambda: results(pair() | {"jags/textbook": stuck(runs(1, rho=0.99))}),
    "frozen": frozen,
    "constants": lambda: results({n: with_draws(p, mu=lambda run: np.ones(500)) for n, p in pair().items()}),
    "odd quantities": odd_quantities,
    "lost chains": lost_chains,
    "direct": direct,
    "seven programs": lambda: results(
        {f"{('jags', 'stan')[i % 2]}/form{i}": runs(i, nuts=bool(i % 2), seconds=0.02 * 2**i) for i in range(7)}
    ),
    "confidential": confidential,
    "nasty": nasty,
}


class Rendered(NamedTuple):
    section: Section
    texts: Texts
    files: dict[str, bytes]


def pages(models, missing=None):
    """The files at the top of a run of these rendered models."""
    texts = {each.section.name: each.texts for each in models}
    files = assemble([each.section for each in models], texts.get, missing or {})
    return {path: b"".join(pieces) for path, pieces in files}


@cache
def rendered(state):
    """A state's section and texts, and every file of a run of it alone."""
    raced = STATES[state]()
    if state != "nasty":
        raced = replace(raced, model=replace(raced.model, name=state))
    model = Rendered(*render_model(raced, compare(raced)))
    return model._replace(files=model.files | pages([model]))


def undrawn(raced):
    """A rendered model and the charts that it asks for, with one small image in place of each."""
    asked = []
    image = draw(Key(tuple(looks(raced.model.programs).values())))

    def record(_, charts):
        asked.extend(charts)
        return [image] * len(charts)

    return Rendered(*render_model(raced, compare(raced), record)), asked
