"""The programs side by side, and every change that was made to a user's text."""

import dataclasses
from difflib import unified_diff

from workbench.bugs import split
from workbench.model import Program, SamplerOptions
from workbench.report.blocks import Block, Bullets, Fold, Heading, Listing, Listings, Text
from workbench.report.parts.density import slips
from workbench.runs import Results
from workbench.wording import listing


def blocks(results: Results) -> list[Block]:
    sharing: dict[tuple[str, str], list[Program]] = {}
    for program in results.model.programs:
        sharing.setdefault((program.engine, program.source), []).append(program)
    jags, stan = ([_listing(results, group) for key, group in sharing.items() if key[0] == e] for e in ("jags", "stan"))
    result: list[Block] = [Heading("The programs"), Listings([*jags[:1], *stan[:1]])]
    if others := [*jags[1:], *stan[1:]]:
        result.append(Fold(f"Other forms: {listing([other.title for other in others])}", [Listings(others)]))
    for first, *_ in sharing.values():
        result += _rewrites(first)
    return result


def _listing(results: Results, group: list[Program]) -> Listing:
    """The text that some programs share, with the lines marked that the density check suspects."""
    first = group[0]
    suspects = [suspect for pair in slips(results.density) for suspect in pair.suspects]
    names = {program.written_as for program in group}
    cited = {line.line for suspect in suspects for line in suspect.lines if line.program in names}
    code = first.source.rstrip()
    marked = [n for n in range(1, code.count("\n") + 2) if first.origin(n).line in cited] if cited else []
    notes = [first.filename + (f": {about}" if (about := _about(first)) else "")]
    notes += [f"{program.name}: {_about(program)}" for program in group[1:] if program.written_as == program.name]
    return Listing(code, first.engine, ", ".join(program.name for program in group), " ".join(notes).strip(), marked)


def _about(program: Program) -> str:
    defaults = dataclasses.asdict(SamplerOptions())
    options = [
        f"{option} = {' '.join(value) if isinstance(value, tuple) else value}"
        for option, value in dataclasses.asdict(program.options).items()
        if value != defaults[option] and (option != "glm" or value)
    ]
    sentences = [program.description, program.changes_model, f"Options: {', '.join(options)}." if options else ""]
    return " ".join(filter(None, sentences))


def _rewrites(program: Program) -> list[Block]:
    if not program.rewrites:
        return []
    written = split(program.original)[0] if program.engine == "jags" else program.original  # never its data
    before, after = ([line.rstrip() for line in text.rstrip().split("\n")] for text in (written, program.source))
    diff = "\n".join(unified_diff(before, after, "as written", "as run", n=1, lineterm=""))
    return [
        Heading(f"What was rewritten in {program.filename}", 3),
        Bullets([Text(change.what, lead=f"Line {change.line}." if change.line else "") for change in program.rewrites]),
        Listings([Listing(diff, "diff")] if diff else []),
    ]
