"""One model's report."""

import json

from workbench.analysis.comparison import Comparison
from workbench.analysis.survey import Map
from workbench.report import markup
from workbench.report.blocks import draw_all, galleries
from workbench.report.parts import agreement, convergence, density, opening, posterior, programs, record, speed
from workbench.report.parts.subject import Subject
from workbench.report.privacy import discreet
from workbench.report.section import Section, Texts
from workbench.report.tables import model_tables
from workbench.runs import Results


def render_model(results: Results, comparison: Comparison, map: Map = map) -> tuple[Section, Texts, dict[str, bytes]]:
    """The model's section and texts, and its figures and tables by their paths in the run's folder.

    The figures are drawn through `map`, which may spread them over processes.
    """
    results, comparison = discreet(results, comparison)
    subject, name = Subject(results, comparison), results.model.name
    blocks = [
        *opening.blocks(subject),
        *density.blocks(results.density, subject.anchor("density")),
        *convergence.blocks(subject),
        *agreement.blocks(subject),
        *speed.blocks(subject),
        *posterior.blocks(subject),
        *programs.blocks(results),
        *record.blocks(subject),
    ]
    images = draw_all(blocks, map)
    brief = {
        label: {key: value for key, value in program.items() if key != "quantities"}
        for label, program in subject.entry["programs"].items()
    }
    section = Section(
        name=name,
        title=results.model.title,
        answer=comparison.answer,
        verdicts=[[tile.question, tile.answer, tile.tone] for tile in opening.verdicts(subject)],
        findings=[*density.findings(results.density), *(f"{p}: {w.message}" for p, w in convergence.failures(subject))],
        summary=subject.entry | {"programs": brief},
    )
    texts = Texts(
        html=markup.html(blocks, images),
        markdown=markup.markdown(blocks, f"{name}/figures/"),
        own_markdown=markup.markdown(blocks, "figures/"),
        summary=json.dumps(subject.entry, indent=1, allow_nan=False),
    )
    files = model_tables(results, comparison)
    for gallery in galleries(blocks):
        if gallery.in_markdown:
            files |= {f"figures/{figure.name}.png": images[figure.name] for figure in gallery.figures}
    return section, texts, {f"{name}/{path}": content for path, content in files.items()}
