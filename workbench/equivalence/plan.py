"""Find how one program's parameters determine another's, from the variables that they report."""

import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from workbench.engines.jags.density import BugsDensity, BugsProgram
from workbench.engines.joint import Density, Unsupported, blocks_at, dimension
from workbench.engines.stan.density import StanDensity
from workbench.equivalence.link import Equations, Link, Pick
from workbench.equivalence.marginal import Marginal
from workbench.model import Array, Data, essential

type Side = BugsProgram | StanDensity | Marginal

_MAX_UNKNOWNS = 60
_MAX_PAIRINGS = 6


def alike(one: tuple[int, ...] | None, other: tuple[int, ...]) -> bool:
    return one is not None and essential(one) == essential(other)


def links(first: Side, second: Side, quantities: Sequence[str]) -> Iterator[Link]:
    """The maps worth trying, the surest first. Then raises `Unsupported` with the reason why there are no more."""
    if isinstance(second, StanDensity) and isinstance(first, BugsProgram):
        first, second = second, first  # Stan starts more surely, and so gives the better points
    obstacles: list[Unsupported] = []

    def reported(integrate: bool) -> Link | None:
        for source, target in ((first, second), (second, first)):
            try:
                return _reported(source, target, quantities, integrate)
            except Unsupported as obstacle:
                obstacles.append(obstacle)
        return None

    if link := reported(integrate=False):
        yield link
    if isinstance(first, StanDensity) and isinstance(second, BugsProgram):
        with contextlib.suppress(Unsupported):
            yield from _inferred(first, second)
    if link := reported(integrate=True):
        yield link
    raise obstacles[-2 if len(obstacles) == 4 else 0]


def marginal_link(first: Side, second: Side, quantities: Sequence[str]) -> tuple[Link, Marginal] | None:
    """If BUGS lacks just one element of Stan's parameters, the map between the others with that one integrated out."""
    stan, bugs = (first, second) if isinstance(first, StanDensity) else (second, first)
    if not (isinstance(stan, StanDensity) and isinstance(bugs, BugsProgram)):
        return None
    offered = _offered(bugs, stan)
    lacking = [
        (block, column)
        for block in stan.blocks
        for element, column in zip(block.elements, block.columns, strict=True)
        if block.name not in offered or not offered[block.name][element]
    ]
    if len(lacking) == 1 < dimension(stan.blocks):
        marginal = Marginal(stan, *lacking[0])
        with contextlib.suppress(Unsupported):
            return _reported(marginal, bugs, quantities, integrate=False), marginal
        with contextlib.suppress(Unsupported):
            return _reported(bugs, marginal, quantities, integrate=False), marginal
    return None


def _reported(source: Side, target: Side, quantities: Sequence[str], integrate: bool) -> Link:
    """The map that the source gives by reporting the target's parameters.

    With `integrate`, one of the programs may have further continuous nodes, which are integrated out numerically.
    """
    ours, theirs = source.program.name, target.program.name
    offered = _offered(source, target)
    over: Density
    if not isinstance(target, BugsProgram):
        over = target
        if absent := [b.name for b in target.blocks if b.name not in offered or not offered[b.name][b.elements].all()]:
            raise Unsupported(f"{ours} does not report {', '.join(absent)}, which {theirs} has as parameters")
    else:
        kept = _kept(source, target, offered, quantities)
        absent = _continuous_rest(target, kept)
        short = not isinstance(source, BugsProgram) and (kept & target.free).sum() < dimension(source.blocks)
        if absent and (short or not integrate or not kept.any()):
            raise Unsupported(f"{ours} does not report {', '.join(absent)}, which {theirs} has as parameters")
        if short or not kept.any():
            raise Unsupported(f"{ours} has parameters that are not unobserved stochastic nodes of {theirs}")
        over = BugsDensity(target, kept)

    picks = tuple(Pick(block.name, block.elements, block.columns) for block in over.blocks)
    if not isinstance(source, BugsProgram):
        return _checked(source, over, picks)
    read = source.graph.none()
    for pick in picks:
        read[source.spans[pick.name]][pick.elements] = True
    kept = source.whole_nodes(source.graph.inputs(read))
    if (rest := _continuous_rest(source, kept)) and (absent or not integrate):
        raise Unsupported(f"{theirs} does not report {', '.join(rest)}, which {ours} has as parameters")
    if not kept.any():
        raise Unsupported(f"the parameters of {theirs} are constants in {ours}")
    return _checked(BugsDensity(source, kept), over, picks)


def _kept(source: Side, target: BugsProgram, offered: Data, quantities: Sequence[str]) -> Array:
    """The target's latent elements that are its parameters in this comparison."""
    given = _given(source, target, offered)
    if not isinstance(source, BugsProgram):  # what BUGS only predicts may be a parameter in Stan
        return given if (given & target.free).sum() <= dimension(source.blocks) else given & target.informed
    if target.informed.any():
        return given & target.informed
    return given & target.graph.ancestors(target.mask({name: True for name in quantities if name in target.spans}))


def _continuous_rest(side: BugsProgram, kept: Array) -> list[str]:
    """The variables that only numerical integration could remove."""
    return [side.names[own] for own in side.graph.names_in(side.layout(kept).inputs & ~kept & ~side.discrete)]


def _checked(source: Density, target: Density, picks: tuple[Pick, ...]) -> Link:
    sizes = dimension(source.blocks), dimension(target.blocks)
    if sizes[0] != sizes[1]:
        raise Unsupported(f"{source.program.name} has {sizes[0]} free parameters, {target.program.name} {sizes[1]}")
    link = Link(source=source, target=target, picks=picks)
    for block in blocks_at(source, link.replaced):
        if block.discrete:
            raise Unsupported(f"the parameters of {target.program.name} depend on the discrete {block.name}")
    return link


def _offered(source: Side, target: Side) -> Data:
    """The elements that the source computes from its parameters, for the variables that the target has too."""
    names = [name for name, shape in source.shapes.items() if alike(target.shapes.get(name), shape)]
    if not isinstance(source, BugsProgram):
        return {name: source.defined[name] for name in names}
    return {name: source.graph.varies[source.spans[name]] for name in names}


def _given(source: Side, target: BugsProgram, offered: Data) -> Array:
    """The target's latent elements that the source offers. A discrete one must be discrete there too."""
    given = target.mask(offered) & target.graph.latent
    discrete = (
        {name: source.discrete[source.spans[name]] for name in offered} if isinstance(source, BugsProgram) else {}
    )
    given &= target.discrete == target.mask(discrete)
    return given & ~target.whole_nodes(target.free & ~given)


def _inferred(source: StanDensity, target: BugsProgram) -> Iterator[Link]:
    """Maps for when neither program reports all of the other's parameters."""
    graph, offered = target.graph, _offered(source, target)
    given = _given(source, target, offered)
    absent = target.layout(given).inputs & ~given & ~target.discrete
    if ((given | absent) & target.free).sum() < dimension(source.blocks):  # missing outcomes, as parameters in Stan
        incomplete = {name: bool(np.isfinite(graph.fixed[own]).any()) for own, name in target.names.items()}
        absent |= target.mask(incomplete) & graph.latent & ~given & ~target.discrete
    if ((given | absent) & target.free).sum() != dimension(source.blocks):
        return
    over = BugsDensity(target, given | absent)
    picks, unknown = [], []
    for block in over.blocks:
        known = given[target.spans[block.name]][block.elements]
        picks += [Pick(block.name, block.elements[known], block.columns[known])] if known.any() else []
        unknown += [] if known.all() else [Pick(block.name, block.elements[~known], block.columns[~known])]

    # The target may compute some of the source's variables from those that are unknown, as sigma from tau.
    parameters = {block.name for block in source.blocks}
    derived = graph.computed_from(absent) & ~graph.latent & ~graph.computed_from(graph.latent & ~given & ~absent)
    room = min(_MAX_UNKNOWNS, sum(len(pick.columns) for pick in unknown))
    matched: list[Pick] = []
    for name in sorted(offered, key=lambda name: (name not in parameters, math.prod(source.shapes[name]))):
        elements = np.flatnonzero(offered[name] & derived[target.spans[name]])
        if 0 < len(elements) <= room and (name in parameters or not matched):
            matched.append(Pick(name, elements, elements))
            room -= len(elements)
    solving = graph.inputs(target.mask({pick.name: offered[pick.name] for pick in matched}))
    solved = [pick for pick in unknown if solving[target.spans[pick.name]][pick.elements].any()]
    equations = None
    if solved and sum(len(pick.columns) for pick in solved) == sum(len(pick.elements) for pick in matched):
        columns = np.concatenate([pick.columns for pick in solved])
        guess = over.draws()[0]
        positive = over.bounds(guess)[0][columns] >= 0
        equations = Equations(columns=columns, picks=tuple(matched), guess=guess[columns], positive=positive)
        unknown = [pick for pick in unknown if pick not in solved]

    # What is left may be a parameter under another name, as the missing values of an array must be.
    spare = [block for block in source.blocks if block.name not in offered]
    choices = [[block for block in spare if len(block.columns) == len(pick.columns)] for pick in unknown]
    pairings = (
        blocks for blocks in itertools.islice(itertools.product(*choices), 1000) if len({*blocks}) == len(blocks)
    )
    for blocks in itertools.islice(pairings, _MAX_PAIRINGS):
        pairs = list(zip(unknown, blocks, strict=True))
        yield Link(
            source=source,
            target=over,
            picks=(*picks, *(Pick(block.name, block.elements, pick.columns) for pick, block in pairs)),
            equations=equations,
            assumed={pick.name: block.name for pick, block in pairs},
        )
