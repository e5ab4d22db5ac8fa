"""Are these the same model? The density check, and where programs differ."""

from workbench.density import DensityCheck, PairCheck
from workbench.report.blocks import Block, Bullets, Cell, Fold, Heading, Listing, Listings, Row, Table, Text
from workbench.report.cells import TONES
from workbench.report.words import MISSING, number
from workbench.wording import listing

_MOST_LINES = 12


def blocks(check: DensityCheck, anchor: str) -> list[Block]:
    result: list[Block] = [Heading("Are these the same model?", anchor=anchor), Text(check.reason)]
    for pair in slips(check):
        result += [Heading(f"Where {pair.first} and {pair.second} differ", 3)]
        if pair.reason not in check.reason:
            result += [Text(pair.reason)]
        result += [Bullets(clues(pair)), Listings([Listing(suspect_lines(pair), "text")] if pair.suspects else [])]
    rows: list[Row] = [
        [
            pair.first,
            pair.second,
            verdict_cell(pair),
            f"{pair.points:,}" if pair.points else MISSING,
            number(pair.largest_gap, 2),
        ]
        for pair in check.pairs
    ]
    if rows:
        result += [
            Table(["Program", "Against", "Density", "Points tried", "Largest gap"], rows, "lllrr"),
            Text(
                "Two programs are the same model when their log densities, as the engines compute them, differ by a "
                "constant. The gap is the largest departure from that constant at the points tried.",
                "muted",
            ),
            Fold(
                "The reason for each verdict",
                [Bullets([Text(pair.reason, lead=f"{pair.first} and {pair.second}.") for pair in check.pairs])],
                open=check.verdict == "undecided",
            ),
        ]
    return result


def slips(check: DensityCheck) -> list[PairCheck]:
    """The pairs that differ without meaning to."""
    return [pair for pair in check.pairs if pair.verdict == "different" and not pair.intended]


def verdict_cell(pair: PairCheck) -> Cell:
    if pair.intended and pair.verdict == "different":
        return Cell("different, on purpose")
    return Cell(pair.verdict, TONES[pair.verdict])


def clues(pair: PairCheck) -> list[Text]:
    point = [f"{label} = {value:.6g}" for label, value in pair.point.items()]
    found = {
        "Likely slip:": pair.slip,
        "The difference depends on:": listing([suspect.name for suspect in pair.suspects], 12),
        "See it at:": listing(point, 8),
    }
    return [Text(text, lead=lead) for lead, text in found.items() if text]


def suspect_lines(pair: PairCheck) -> str:
    """The lines that define or mention the suspects, under their programs' names."""
    lines = {line for suspect in pair.suspects for line in suspect.lines}
    result = []
    for program in sorted({line.program for line in lines}):
        own = sorted((line.line, line.text.strip()) for line in lines if line.program == program)
        result += [program, *(f"{n:>5} | {text}" for n, text in own[:_MOST_LINES])]
        if len(own) > _MOST_LINES:
            result.append(f"      and {len(own) - _MOST_LINES} more")
    return "\n".join(result)


def findings(check: DensityCheck, said: str = "") -> list[str]:
    """A paragraph of plain text for each pair that differs, without a reason that has been `said`."""
    paragraphs = []
    for pair in slips(check):
        finding = f"{pair.first} and {pair.second} differ. {pair.reason}"
        if pair.reason in said:
            finding = f"{pair.first} and {pair.second}:" if len(slips(check)) > 1 else ""
        lines = [finding, *(f"{clue.lead} {clue.text}" for clue in clues(pair)), suspect_lines(pair)]
        paragraphs.append("\n".join(lines).strip())
    return list(filter(None, paragraphs))
