"""What differs between two stored runs of one model: in the set-up, in the posteriors and in speed."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from workbench.analysis.agreement import CONFIDENCE, FALSE_ALARMS, TOLERANCE, compare_draws
from workbench.analysis.comparison import Interval
from workbench.analysis.draws import same_value
from workbench.analysis.efficiency import speed_ratio
from workbench.analysis.survey import Map
from workbench.model import Program, data_hash
from workbench.runs import HARDWARE, Results
from workbench.wording import listing, number

type PosteriorChange = Literal["identical", "agree", "disagree", "inconclusive"]

_BUSY = 1.5
"""A load per core beyond which other work was competing with the chains."""


@dataclass(frozen=True, kw_only=True)
class Stored:
    """One model in a run's folder. A published run may have been kept without its draws."""

    results: Results
    summary: Mapping[str, Any]
    """Its entry in `summary.json`."""
    hashes: dict[str, dict[tuple[int, int], str]]
    """By program, then by replicate and chain: the hash of that chain's draws."""
    loads: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class ProgramChange:
    program: str
    posterior: PosteriorChange
    posterior_reason: str
    speed: Interval | None
    """The second run's ESS per second over the first's, where the two can be compared."""
    speed_reason: str


@dataclass(frozen=True, kw_only=True)
class ModelChanges:
    setup: tuple[str, ...]
    """Sentences, and the diffs of edited programs."""
    toolchain: tuple[str, ...]
    """What differs in the machine and its software."""
    programs: tuple[ProgramChange, ...]


def changes(first: Stored, second: Stored, map: Map = map) -> ModelChanges:
    shared = [name for name in first.results.programs if name in second.results.programs]
    programs = []
    for name in shared:
        posterior, why = _posterior(name, first, second, map)
        speed, how = _speed(name, first, second)
        programs.append(
            ProgramChange(program=name, posterior=posterior, posterior_reason=why, speed=speed, speed_reason=how)
        )
    return ModelChanges(
        setup=tuple(_setup(first.results, second.results)),
        toolchain=tuple(_changed("", _facts(first), _facts(second))),
        programs=tuple(programs),
    )


def _changed(prefix: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for key in {**old, **new}:
        if old.get(key) != new.get(key):
            before, after = ("not set" if each.get(key) is None else each[key] for each in (old, new))
            yield f"{prefix}{key}: {before} -> {after}"


def _facts(stored: Stored) -> dict[str, str]:
    machines = stored.summary["machines"]
    labels = dict.fromkeys(label for machine in machines for label in machine)
    return {label: " and ".join(sorted({machine.get(label, "none") for machine in machines})) for label in labels}


def _setup(first: Results, second: Results) -> Iterator[str]:
    yield from _changed("", asdict(first.settings), asdict(second.settings))
    old, new = ({name: data_hash({name: v}) for name, v in each.model.data.items()} for each in (first, second))
    if edited := [name for name in {**old, **new} if old.get(name) != new.get(name)]:
        yield f"The data differ in {listing(edited)}."
    if first.model.quantities != second.model.quantities:
        yield f"quantities: {', '.join(first.model.quantities)} -> {', '.join(second.model.quantities)}"
    if _starts(first) != _starts(second):
        yield "The initial values or starting ranges differ."
    if first.density.verdict != second.density.verdict:
        yield f"density: {first.density.verdict} -> {second.density.verdict}"
    for name in {**first.programs, **second.programs}:
        if name not in first.programs or name not in second.programs:
            yield f"{name} is only in the {'first' if name in first.programs else 'second'} run."
            continue
        yield from _edits(first.model.program(name), second.model.program(name))
        lengths = [asdict(each) if (each := run.programs[name].lengths) else {} for run in (first, second)]
        yield from _changed(f"{name} ", *lengths)


def _starts(results: Results) -> list[str]:
    ranges = {name: np.stack(ends) for name, ends in results.model.starts.items()}
    return [data_hash(each) for each in (ranges, *results.model.inits)]


def _edits(old: Program, new: Program) -> Iterator[str]:
    yield from _changed(f"{old.name} ", asdict(old.options), asdict(new.options))
    if old.source != new.source and old.name == old.written_as:
        lines = difflib.unified_diff(old.source.splitlines(), new.source.splitlines(), n=0, lineterm="")
        yield "\n".join([f"{old.name} was edited:", *list(lines)[2:]])


def _posterior(name: str, first: Stored, second: Stored, map: Map) -> tuple[PosteriorChange, str]:
    old, new = first.hashes.get(name), second.hashes.get(name)
    if not old or not new:
        return "inconclusive", f"The {'second' if old else 'first'} run has no chains of this program."
    if old == new:
        return "identical", f"All {len(old)} chains are identical, bit for bit."
    # Chains that both runs share would make them look more alike than Monte Carlo error allows for.
    common = set(old.values()) & set(new.values())
    if common >= set(old.values()) or common >= set(new.values()):
        return "agree", f"The {len(common)} chains that both runs have are identical, bit for bit."
    runs = [each.results.programs[name].runs for each in (first, second)]
    chains = [
        [run.draws for run in runs[0]],
        [r.draws for r in runs[1] if new.get((r.replicate, r.chain)) not in common],
    ]
    if not all(chains):
        return _by_means(*(each.summary["programs"][name] for each in (first, second)))
    quantities = [each for each in first.results.model.quantities if each in second.results.model.quantities]
    found = compare_draws(chains[0], chains[1], quantities, names=("the first run", "the second run"), map=map)
    return found.verdict, re.sub(r"(^|(?<=\. ))the\b", "The", found.reason)


def _by_means(old: Mapping[str, Any], new: Mapping[str, Any]) -> tuple[PosteriorChange, str]:
    """The test of location alone, from the summaries, for a run that has lost its draws."""
    limited = "One run has no draws, so only the means were compared"
    if not (old["converged"] and new["converged"]):
        return "inconclusive", "One run has no draws, and the program did not converge in at least one."
    shifts, errors, labels = [], [], []
    for label in old["quantities"].keys() & new["quantities"].keys():
        one, other = old["quantities"][label], new["quantities"][label]
        if one["sd"] and other["sd"] and one["mcse_mean"] and other["mcse_mean"]:
            unit = min(one["sd"], other["sd"])
            shifts.append(abs(one["mean"] - other["mean"]) / unit)
            errors.append(np.hypot(one["mcse_mean"], other["mcse_mean"]) / unit)
            labels.append(label)
        elif not one["sd"] and not other["sd"] and not same_value(one["mean"], other["mean"]):
            return "disagree", f"{limited}: the constant {label} differs."
    if not labels:
        return "inconclusive", "The runs share no quantity that varies."
    shift, error, normal = np.array(shifts), np.array(errors), NormalDist()
    beyond = (shift > TOLERANCE[0]) & (shift > error * normal.inv_cdf(1 - FALSE_ALARMS / 2 / len(shift)))
    worst = int(np.argmax(np.where(beyond, shift, 0) if beyond.any() else shift))
    detail = f"{limited}: the largest shift is {number(shift[worst], 2)} SD, in {labels[worst]}."
    if beyond.any():
        return "disagree", detail
    return "agree" if (shift + normal.inv_cdf(CONFIDENCE) * error < TOLERANCE[0]).all() else "inconclusive", detail


def _speed(name: str, first: Stored, second: Stored) -> tuple[Interval | None, str]:
    entries = [each.summary["programs"][name] for each in (first, second)]
    old, new = (entry["ess_per_second_replicates"] for entry in entries)
    machines = [machine for each in (first, second) for machine in each.summary["machines"]]
    if not old or not new:
        return None, "One run has no ESS per second."
    if len({tuple(machine.get(label) for label in HARDWARE) for machine in machines}) > 1:
        return None, "Not compared: the chains were timed on different machines."
    if not all(entry["converged"] for entry in entries):
        return None, "Not compared: the program did not converge in at least one run, so its ESS is unreliable."
    ratio = speed_ratio(new, old)
    rates = " -> ".join(number(entry["ess_per_second"]["estimate"]) for entry in entries)
    if ratio.low is None or ratio.high is None:
        reason = f"{rates} ESS per second; one replicate cannot tell whether that is a change."
    else:
        finding = "faster" if ratio.low > 1 else "slower" if ratio.high < 1 else "no clear change"
        interval = f"95% interval {number(ratio.low)} to {number(ratio.high)}"
        reason = f"{rates} ESS per second, a ratio of {number(ratio.estimate)} ({interval}): {finding}."
    if any(np.mean(each.loads) > _BUSY for each in (first, second) if each.loads):
        reason += " The machine was busy with other work, which can slow a chain."
    return ratio, reason
