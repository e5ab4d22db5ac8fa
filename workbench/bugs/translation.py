"""Prepare a user's BUGS program and data for JAGS."""

from dataclasses import dataclass

from workbench.bugs import checks
from workbench.bugs.dialects import Dialect, settle
from workbench.bugs.document import split
from workbench.bugs.draft import Draft
from workbench.bugs.parser import parse, without_comments
from workbench.bugs.rewrites import bounds, distributions, functions, syntax, transforms
from workbench.model import Data, Rewrite


@dataclass(frozen=True, kw_only=True)
class Translation:
    source: str
    """What JAGS runs. Line n is line n of the user's text."""
    rewrites: tuple[Rewrite, ...]
    data: Data
    """Exactly what JAGS must receive: the names that the program uses, and any that the rewrites add."""
    variables: tuple[str, ...]
    """What is worth reporting: the unobserved stochastic nodes and the deterministic nodes that depend on them."""
    stochastic: tuple[str, ...]
    """Those of `variables` that have unobserved stochastic elements."""
    flat: dict[str, tuple[float, float]]
    """The ends of the uniform distributions that stand in for `dflat()`, before any bounds of the user's."""
    renamed: dict[str, str]
    """New names for the user's variables that are keywords in JAGS. The other fields use the new names."""


def translate(text: str, filename: str, data: Data, dialect: Dialect | None = None) -> Translation:
    """Rewrite a program, or a whole WinBUGS document, for JAGS, and check it against the data.

    A construct that only WinBUGS has is rewritten whatever the dialect, which settles only the text that is valid in
    both and means different things.
    """
    program, lists = split(text)
    draft = Draft(parse(program, filename, text), data)
    _note_surroundings(draft, text, program)
    functions.refuse_unknown(draft.tree)
    distributions.refuse_unknown(draft.tree)
    syntax.take_constants(draft)
    if dialect is None:
        checks.require_data(draft.unrolled, draft.data)
        dialect = settle(draft, has_lists=bool(lists))
    winbugs = dialect == "winbugs"

    if winbugs:
        syntax.ranges(draft)
    checks.require_data(draft.unrolled, draft.data)
    syntax.headers(draft)
    renamed = syntax.reserved_names(draft)
    syntax.negations(draft)
    transforms.data_transformations(draft)
    flat = distributions.flat_priors(draft)
    distributions.equivalents(draft, winbugs=winbugs)
    bounds.censoring(draft, winbugs=winbugs)
    bounds.truncated_uniforms(draft)
    distributions.geometric(draft)
    functions.functions(draft)
    syntax.tidy(draft)
    checks.verify(draft.unrolled)

    tree, free = draft.tree, draft.unrolled.free()
    derived = tree.descendants(free, through_stochastic=False)
    variables = tuple(
        name
        for name in tree.defined
        if name in free | derived and name not in draft.helpers and any(map(draft.unrolled.runs, tree.defining(name)))
    )
    stochastic = tuple(name for name in variables if name in free)
    return Translation(
        source=tree.text,
        rewrites=tuple(sorted(dict.fromkeys(draft.rewrites), key=lambda rewrite: rewrite.line or 0)),
        data={name: values for name, values in draft.data.items() if name in tree.names},
        variables=variables,
        stochastic=stochastic,
        flat={name: ends for name, ends in flat.items() if name in free},
        renamed=renamed,
    )


def _note_surroundings(draft: Draft, text: str, program: str) -> None:
    """Note the first line of each stretch of text around the program."""
    if program != text:
        kept = [*program.split("\n"), *[""] * text.count("\n")]
        lines = enumerate(zip(without_comments(text).split("\n"), text.split("\n"), kept, strict=False), 1)
        blanked = [
            number for number, (code, before, after) in lines if code.strip() and before.strip() != after.strip()
        ]
        first = draft.tree.model_block.line
        for line in [n for n in blanked if n <= first][:1] + [n for n in blanked if n > first][:1]:
            draft.note(line, "Set aside the text outside the program: titles, data or initial values.")
