"""Choose the pairs of programs to compare, and sum up."""

import contextlib
import itertools
import re
from dataclasses import replace

import numpy as np

from workbench.density import DensityCheck, PairCheck
from workbench.engines.jags.density import BugsProgram
from workbench.engines.joint import Unsupported
from workbench.engines.stan.density import StanDensity
from workbench.equivalence.link import Link
from workbench.equivalence.pair import Pair
from workbench.equivalence.plan import Side, links, marginal_link
from workbench.errors import EngineError
from workbench.model import Model, Program, data_hash
from workbench.runs import StartHint
from workbench.wording import listing


def check(model: Model, seed: int = 1) -> DensityCheck:
    """Compare a model's programs. JAGS runs in this process and may crash it, so use `workers.isolated`."""
    with contextlib.ExitStack() as stack, np.errstate(all="ignore"):
        comparer = _Comparer(model, seed, stack)
        proper = [program for program in model.programs if not program.changes_model]
        pairs, classes = _partition(proper, comparer)
        random = [name for name in model.quantities if name in comparer.random]
        intended = [
            replace(pair, intended=True)
            for program in model.programs
            if program.changes_model
            for pair in _variant(program, model, comparer)
        ]
    verdict = _overall(proper, pairs, classes)
    if verdict.verdict == "same" and random:
        limit = f"Only a run can compare {listing(random)}, which some program draws at random from its parameters."
        verdict = replace(verdict, reason=f"{verdict.reason} {limit}")
    return replace(verdict, pairs=(*pairs, *intended))


def _affinity(pair: tuple[Program, Program]) -> tuple[int, ...]:
    """Copies come first, since they cost nothing. Then pairs across the languages, with a textbook form if possible.

    Two tuned programs may use one name for different auxiliary variables, so the textbook's names are the safer guide.
    """
    one, other = pair
    tuned = sum(program.variant != "textbook" for program in pair)
    return not _identical(one, other), one.engine == other.engine, tuned, one.variant != other.variant


def _identical(one: Program, other: Program) -> bool:
    return (one.source, one.variables) == (other.source, other.variables) and data_hash(one.data) == data_hash(
        other.data
    )


def _partition(programs: list[Program], comparer: "_Comparer") -> tuple[list[PairCheck], dict[str, frozenset[str]]]:
    """Sort the programs into classes of equals. Returns the comparisons that matter, and each program's class."""
    classes = {program.name: frozenset([program.name]) for program in programs}
    pairs: list[PairCheck] = []
    copies: set[str] = set()

    def joins(pair: PairCheck) -> set[frozenset[str]]:
        return {classes[pair.first], classes[pair.second]}

    for one, other in sorted(itertools.combinations(programs, 2), key=_affinity):
        both = {classes[one.name], classes[other.name]}
        settled = len(both) == 1 or any(pair.verdict == "different" and joins(pair) == both for pair in pairs)
        if settled or copies & {one.name, other.name}:
            continue
        pairs.append(comparer.compare(one, other))
        if pairs[-1].verdict == "same":
            merged = classes[one.name] | classes[other.name]
            classes |= dict.fromkeys(merged, merged)
        if _identical(one, other):
            copies.add(one.name if other.variant == "textbook" else other.name)

    kept = [pair for pair in pairs if pair.verdict != "undecided"]
    for pair in pairs:
        if len(joins(pair)) == 2 and all(joins(pair) != joins(other) for other in kept):
            kept.append(pair)
    return kept, classes


def _variant(program: Program, model: Model, comparer: "_Comparer") -> list[PairCheck]:
    """Compare a program that changes the model with one that does not, and with its own twin if it has one."""
    proper = sorted(((other, program) for other in model.programs if not other.changes_model), key=_affinity)
    pairs: list[PairCheck] = []
    for pair in proper:
        pairs.append(comparer.compare(*pair))
        if pairs[-1].verdict != "undecided":
            break
    twins = [
        other
        for other in model.programs
        if other.changes_model and other.variant == program.variant and other.name > program.name
    ]
    decided = [pair for pair in pairs if pair.verdict != "undecided"]
    return (decided or pairs[:1]) + [comparer.compare(program, twin) for twin in twins]


def _overall(programs: list[Program], pairs: list[PairCheck], classes: dict[str, frozenset[str]]) -> DensityCheck:
    if different := next((pair for pair in pairs if pair.verdict == "different"), None):
        return DensityCheck(
            verdict="different", reason=f"{different.first} and {different.second} differ. {different.reason}"
        )
    engines = {program.name: program.engine for program in programs}
    if len(set(engines.values())) < 2:
        return DensityCheck(verdict=None, reason="There is no program in the other language to compare with.")
    for name, equals in classes.items():
        if len({engines[equal] for equal in equals}) < 2:
            open_pairs = [p for p in pairs if p.verdict == "undecided" and equals & {p.first, p.second}]
            reason = f"{name} is not proved equal to a program in the other language. {open_pairs[0].reason}"
            return DensityCheck(verdict="undecided", reason=reason)
    if len(set(classes.values())) == 1:
        count = "Both" if len(programs) == 2 else f"All {len(programs)}"
        return DensityCheck(verdict="same", reason=f"{count} programs define the same density.")
    reason = (
        "Every program defines the same density as a program in the other language, and no two were found to differ."
    )
    return DensityCheck(verdict="same", reason=reason)


class _Comparer:
    """Sets each program up once, and turns an engine's failure into a verdict of undecided."""

    def __init__(self, model: Model, seed: int, stack: contextlib.ExitStack) -> None:
        self._model, self._seed, self._stack = model, seed % 2**31, stack
        self._hint = StartHint(seed=self._seed, inits=model.inits[0] if model.inits else {}, ranges=model.starts)
        self._sides: dict[str, Side | EngineError] = {}
        self.random: set[str] = set()
        """The quantities that a pair found equal has left out, such as predictions."""

    def compare(self, one: Program, other: Program) -> PairCheck:
        names = one.name, other.name
        if _identical(one, other):
            return PairCheck(
                first=names[0], second=names[1], verdict="same", reason="Their text and data are identical."
            )
        try:
            maps = links(self._side(one), self._side(other), self._model.quantities)
            while True:
                link = next(maps)
                pair = Pair(link, names, self._model.quantities, self._seed)
                if not link.assumed:
                    return self._noted(link, pair.compare())
                with contextlib.suppress(Unsupported):
                    result = pair.compare()
                    # A difference that involves a guessed pairing may only mean that the guess was wrong.
                    guessed = {suspect.name for suspect in result.suspects} & {*link.assumed, *link.assumed.values()}
                    if result.verdict != "undecided" and not guessed:
                        return self._noted(link, result)
        except Unsupported as obstacle:
            if difference := self._marginal_difference(one, other):
                return difference
            reason = f"The densities cannot be compared: {obstacle}."
        except EngineError as failure:
            reason = f"An engine failed: {_without_values(str(failure))}"
        return PairCheck(first=names[0], second=names[1], verdict="undecided", reason=reason)

    def _noted(self, link: Link, result: PairCheck) -> PairCheck:
        if result.verdict == "same":
            self.random |= {*self._model.quantities} - (link.source.shapes.keys() & link.target.shapes.keys())
        return result

    def _marginal_difference(self, one: Program, other: Program) -> PairCheck | None:
        quantities = self._model.quantities
        with contextlib.suppress(EngineError):
            if found := marginal_link(self._side(one), self._side(other), quantities):
                link, marginal = found
                return Pair(link, (one.name, other.name), quantities, self._seed).marginal_difference(marginal)
        return None

    def _side(self, program: Program) -> Side:
        if program.name not in self._sides:
            try:
                if program.engine == "stan":
                    stan = StanDensity(program, self._hint, self._seed)
                    self._sides[program.name] = self._stack.enter_context(contextlib.closing(stan))
                else:
                    self._sides[program.name] = BugsProgram(program, self._hint, self._seed)
            except EngineError as error:
                self._sides[program.name] = error
        side = self._sides[program.name]
        if isinstance(side, EngineError):
            raise side
        return side


def _without_values(message: str) -> str:
    """An engine's message may quote an observation, which must not reach a report. Lines and indices stay."""
    numbers = r"(line \d+|\[[\d,:]+\])|(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)"
    return re.sub(numbers, lambda match: match[1] or "…", message.partition("\n")[0]).rstrip(".") + "."
