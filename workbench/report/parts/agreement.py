"""Do the posteriors agree, with each other and with the known answer? What does a deliberate change do?"""

from collections.abc import Sequence

from workbench.analysis.comparison import Agreement, ModelChange, ReferenceCheck
from workbench.report.blocks import Block, Bullets, Cell, Figure, Figures, Fold, Heading, Row, Table, Text
from workbench.report.cells import TONES
from workbench.report.charts import Differences, Key, Posterior
from workbench.report.draws import pooled
from workbench.report.parts.subject import Subject
from workbench.report.words import MISSING, beside
from workbench.wording import count, listing

_MOST_POSTERIORS = 6
_MOST_DIFFERENCES = 12
_MOST_LISTED = 5
_MOST_KNOWN = 12


def blocks(subject: Subject) -> list[Block]:
    comparison = subject.comparison
    rows: list[Row] = [
        [pair.first, pair.second, Cell(pair.verdict, TONES[pair.verdict]), pair.reason] for pair in comparison.pairs
    ]
    beyond = [text for p in comparison.pairs for text in (*p.mismatches, *(d.description for d in p.beyond))]
    real = [difference.description for pair in comparison.pairs for difference in pair.real]
    if all(text in comparison.agreement_reason for text in beyond):
        beyond = []
    result: list[Block] = [
        Heading("Do the posteriors agree?", anchor=subject.anchor("agreement")),
        Text(comparison.agreement_reason),
        *_listed("Differences beyond the tolerance", beyond),
        *_listed("Real differences inside the tolerance", real),
    ]
    if left_out := list(dict.fromkeys(label for pair in comparison.pairs for label in pair.left_out)):
        result.append(
            Text(f"Not compared, being undefined or not finite in some program: {listing(left_out)}.", "muted")
        )
    if len(rows) > 1:
        result.append(Fold("Each pair of programs", [Table(["Program", "Against", "Verdict", "Why"], rows, "lllw")]))
    programs = [name for name in subject.varying if not comparison.programs[name].changes_model]
    pairs = _telling_pairs(subject)
    result += _posteriors(subject, "posterior", programs, _telling_labels(subject, pairs, programs))
    if pairs:
        figures = [_differences(f"differences-{i}", pair) for i, pair in enumerate(pairs, 1)]
        caption = (
            f"Up to {_MOST_DIFFERENCES} quantities that differ most, with two Monte Carlo errors either side. Location "
            "and tails are in posterior SDs, and spread is the log of the ratio of scales. The grey band is the "
            "tolerance."
        )
        result += [Heading("Standardised differences", 3), Figures(figures, caption)]
    result += _known_answers(subject)
    for i, change in enumerate(comparison.changes, 1):
        result += _change(subject, f"change-{i}", change)
    return result


def _listed(title: str, sentences: Sequence[str]) -> list[Block]:
    sentences = list(dict.fromkeys(sentences))
    items = [Text(sentence) for sentence in sentences[:_MOST_LISTED]]
    if len(sentences) > _MOST_LISTED:
        items.append(Text(f"And {len(sentences) - _MOST_LISTED:,} more; differences.csv has every figure.", "muted"))
    return [Heading(title, 3), Bullets(items)] if items else []


def _telling_pairs(subject: Subject) -> list[Agreement]:
    """Up to two pairs to draw: those that disagree, or else those that were raced."""
    raced = [{race.jags, race.stan} for race in subject.comparison.races]
    pairs = [pair for pair in subject.comparison.pairs if pair.labels]
    return sorted(pairs, key=lambda pair: (pair.verdict != "disagree", {pair.first, pair.second} not in raced))[:2]


def _telling_labels(subject: Subject, pairs: Sequence[Agreement], programs: Sequence[str]) -> list[str]:
    """What differs, then the worst of the rest, leaving room for the scalars that a reader will look for."""
    if not programs:
        return []
    order = subject.varying[programs[0]]
    worst = pairs[0].worst if pairs else subject.comparison.programs[programs[0]].worst
    beyond = [difference.label for pair in pairs for difference in pair.beyond]
    real = [difference.label for pair in subject.comparison.pairs for difference in pair.real[:1]]
    scalars = [label for label in order if "[" not in label]
    labels = list(dict.fromkeys([*beyond[:4], *worst[:1], *real[:1], *scalars, *worst]))[:_MOST_POSTERIORS]
    return sorted(labels, key=lambda label: (label not in beyond, order.get(label, 0)))


def _posteriors(subject: Subject, stem: str, programs: Sequence[str], labels: Sequence[str]) -> list[Block]:
    programs = sorted(programs, key=lambda name: not subject.comparison.programs[name].converged)
    references = subject.results.model.references
    figures = []
    for i, label in enumerate(labels, 1):
        chains = subject.chains(label)
        draws = {subject.looks[name]: pooled(chains[name]) for name in programs if name in chains}
        if draws := {look: values for look, values in draws.items() if values.size}:
            chart = Posterior(label, draws, references[label].mean if label in references else None)
            figures.append(Figure(f"{stem}-{i}", f"The posterior of {label} from each program", chart))
    if not figures:
        return []
    total = len(subject.varying[programs[0]])
    caption = (
        f"{len(figures)} of {total:,} quantities, including those that stand out most. " if total > len(figures) else ""
    )
    if len(programs) > 1:
        caption += f"Quantiles (1% to 99%) are plotted against those of {programs[0]}. "
    if any(label in references and references[label].mean is not None for label in labels):
        caption += "A triangle marks the known mean."
    key = Key(tuple(look for name, look in subject.looks.items() if name in programs))
    return [Figures([Figure(f"{stem}-key", "Key to the programs", key)]), Figures(figures, caption.strip())]


def _differences(name: str, pair: Agreement) -> Figure:
    labels = pair.worst[:_MOST_DIFFERENCES]
    rows = [pair.labels.index(label) for label in labels]
    title = f"{pair.second} minus {pair.first}"
    chart = Differences(title, labels, pair.difference[rows], pair.error[rows], pair.tolerance)
    return Figure(name, f"Standardised differences: {title}", chart)


def _known_answers(subject: Subject) -> list[Block]:
    programs = [name for name, program in subject.comparison.programs.items() if program.references]
    found: dict[tuple[str, str], dict[str, ReferenceCheck]] = {}
    for name in programs:
        for check in subject.comparison.programs[name].references:
            found.setdefault((check.label, check.statistic), {})[name] = check
    if not found:
        return []
    checks = [check for row in found.values() for check in row.values()]
    misses = sum(not check.consistent for check in checks)
    shown = sorted(found, key=lambda key: all(check.consistent for check in found[key].values()))[:_MOST_KNOWN]
    rows: list[Row] = []
    for label, statistic in shown:
        row = found[label, statistic]
        unit = 10 * min(check.error for check in row.values())
        cells = [_against_known(row[name], unit) if name in row else MISSING for name in programs]
        rows.append([label, statistic.replace("sd", "SD"), beside(next(iter(row.values())).known, unit), *cells])
    verdict = (
        f"{misses:,} of {count(len(checks), 'estimate')} missed the known answer by more than Monte Carlo error allows."
        if misses
        else "Every estimate is within Monte Carlo error of the known answer."
    )
    sources = "; ".join(dict.fromkeys(check.source.removesuffix(".") for check in checks))
    caption = "In brackets: the gap in standard errors, the known figure's own error included."
    if len(found) > len(shown):
        caption += f" references.csv has all {len(found):,} figures."
    return [
        Heading("Against the known answer", 3),
        Text(f"{verdict} Source: {sources}."),
        Table(["Quantity", "Statistic", "Known", *programs], rows, "llr" + "r" * len(programs)),
        Text(caption, "muted"),
    ]


def _against_known(check: ReferenceCheck, unit: float) -> Cell:
    gap = "" if check.z is None else f"({check.z:+z.1f})".replace("-", "−")
    return Cell(beside(check.estimate, unit), "" if check.consistent else "bad", gap)


def _change(subject: Subject, stem: str, change: ModelChange) -> list[Block]:
    effect = change.effect
    return [
        Heading(f"What {change.program} changes", 3),
        Text(f"{change.change} This is on purpose, so the program is left out of verdicts and races."),
        Text(change.summary),
        *_posteriors(subject, stem, [change.baseline, change.program], effect.worst[:2]),
        Figures([_differences(f"{stem}-differences", effect)] if effect.labels else []),
    ]
