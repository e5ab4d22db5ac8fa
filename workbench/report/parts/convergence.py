"""Did each sampler converge? Warnings, what is missing, the chains and the samplers."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from workbench.analysis.comparison import MAX_RHAT, MIN_ESS, ProgramWarning
from workbench.report.blocks import Block, Bullets, Figure, Figures, Heading, Listing, Listings, Row, Table, Text
from workbench.report.charts import Mixing
from workbench.report.draws import common_scale, pooled, thinning
from workbench.report.parts.subject import Subject
from workbench.report.section import Entry
from workbench.report.words import number
from workbench.runs import DIRECT
from workbench.wording import listing

_MOST_FAILURES = 3
_MOST_PANELS = 8


def blocks(subject: Subject) -> list[Block]:
    comparison = subject.comparison
    warnings: list[Block] = []
    for advice, group in by_advice(subject.entry).items():
        warnings.append(Bullets([Text(w["message"], "bad" if w["serious"] else "", f"{name}.") for name, w in group]))
        warnings += [Text(advice, "advice", "What to do:")] if advice else []
    nuts: list[Row] = [
        [
            subject.name_cell(name),
            f"{health.transitions:,}",
            f"{health.divergences:,}",
            f"{health.tree_depth_hits:,}",
            number(health.min_bfmi, 2),
        ]
        for name, program in comparison.programs.items()
        if (health := program.nuts)
    ]
    return [
        Heading("Did the samplers converge?", anchor=subject.anchor("convergence")),
        Text(comparison.convergence),
        *(block for name, warning in failures(subject) for block in _failure(name, warning)),
        *warnings,
        Table(["Program", "Transitions", "Divergent", "At depth limit", "Lowest E-BFMI"], nuts, "lrrrr"),
        Text(
            f"Converged means that, over all of a program's chains, every quantity has R-hat below {MAX_RHAT}, bulk "
            f"and tail ESS of at least {MIN_ESS} and finite draws, with no more than a trace of divergences.",
            "muted",
        ),
        *_chains(subject),
        *_samplers(subject),
    ]


def by_advice(model: Entry) -> dict[str, list[tuple[str, Entry]]]:
    """Programs and their warnings, gathered under the advice that they share. Failures are left out."""
    groups = defaultdict(list)
    for name, program in model["programs"].items():
        for warning in program["warnings"]:
            if warning["kind"] != "failure":
                groups[warning["advice"]].append((name, warning))
    return groups


def failures(subject: Subject) -> list[tuple[str, ProgramWarning]]:
    """What is missing and why: the first few kinds of failure of each program."""
    return [
        (name, warning)
        for name, program in subject.comparison.programs.items()
        for warning in [warning for warning in program.warnings if warning.kind == "failure"][:_MOST_FAILURES]
    ]


def _failure(program: str, warning: ProgramWarning) -> list[Block]:
    """An engine's message of several lines keeps its layout."""
    first, _, rest = warning.message.rstrip().partition("\n")
    quoted = [Listing(rest, "text")] if rest else []
    return [
        Text(first, "bad", f"{program}."),
        Listings(quoted),
        *([Text(warning.advice, "advice", "What to do:")] if warning.advice else []),
    ]


def _chains(subject: Subject) -> list[Block]:
    """Plots of the worst-mixed quantities, the least healthy program choosing first."""
    programs = sorted(subject.comparison.programs.values(), key=lambda p: (p.converged, p.min_ess_bulk or 0))
    ranked = [program.worst[rank] for rank in range(3) for program in programs if rank < len(program.worst)]
    labels = list(dict.fromkeys(ranked))[: max(1, min(3, _MOST_PANELS // max(1, len(subject.varying))))]
    galleries: list[Block] = []
    for place, label in enumerate(labels, 1):
        chains = {name: draws for name, draws in subject.chains(label).items() if np.isfinite(draws).all()}
        if not chains:
            continue
        scale = common_scale(map(pooled, chains.values()))
        figures = []
        for i, (name, draws) in enumerate(chains.items(), 1):
            step = thinning(draws.shape[1], 2000)
            chart = Mixing(subject.looks[name], label, scale, draws[:, ::step], step, draws[:4, :20_000])
            figures.append(Figure(f"chains-{place}-{i}", f"Trace, ranks and autocorrelation of {label}: {name}", chart))
        galleries.append(Figures(figures, in_markdown=not galleries))
    if not galleries:
        return []
    caption = (
        "Traces show up to four chains, always with the lowest and the highest, thinned for drawing. Ranks show every "
        "chain, and are level when the chains have mixed. Autocorrelation is of ranks, by kept draw, whose cost "
        "differs between programs."
    )
    return [Heading("The chains, where they mix worst", 3), *galleries, Text(caption, "muted")]


def _samplers(subject: Subject) -> list[Block]:
    rows: list[Row] = []
    direct = []
    for name, runs in subject.results.programs.items():
        nodes: defaultdict[str, list[str]] = defaultdict(list)
        for node, sampler in runs.samplers.items():
            nodes[sampler].append(node)
        rows += [[subject.name_cell(name), sampler, _variables(own)] for sampler, own in nodes.items()]
        if set(nodes) == {DIRECT}:
            direct.append(name)
    if not rows:
        return []
    result: list[Block] = [
        Heading("Which JAGS sampler updated which node", 3),
        Table(["Program", "Sampler", "Nodes"], rows, "llw"),
    ]
    if direct:
        text = f"With {listing(direct)}, JAGS uses no MCMC: no node has data below it, so it draws each one directly."
        result.append(Text(text, "unsure"))
    elif any(row[1] == DIRECT for row in rows):
        result.append(Text(f"A node marked “{DIRECT}” is drawn straight from its distribution, not by MCMC.", "muted"))
    return result


def _variables(nodes: Sequence[str]) -> str:
    """`alpha, b[1], b[2] and b[3]`, with a long variable as `b (21 nodes)`."""
    by_variable: defaultdict[str, list[str]] = defaultdict(list)
    for node in nodes:
        by_variable[node.partition("[")[0]].append(node)
    names = [", ".join(own) if len(own) <= 3 else f"{name} ({len(own):,} nodes)" for name, own in by_variable.items()]
    return listing(names, 20)
