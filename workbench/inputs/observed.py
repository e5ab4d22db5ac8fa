"""Checks that JAGS will observe what the user means it to.

In BUGS, the data alone decide which nodes are observed. So JAGS takes an outcome that is absent for a prediction, and a
parameter that is present for a constant, and in both cases samples the wrong posterior without a word.
"""

from collections.abc import Collection, Sequence

import numpy as np

from workbench.inputs.drafts import BugsDraft, StanDraft
from workbench.inputs.names import listed, near_miss
from workbench.model import Data


def check_nothing_is_pinned(
    draft: BugsDraft, free: Collection[str], data: Data, stans: Sequence[StanDraft], stan_reads: Collection[str]
) -> list[str]:
    """Refuse data for a parameter. Returns notes on inner nodes that the data fix, which may well be meant.

    `free` are the program's variables that JAGS will sample, in whole or in part.
    """
    pinned: dict[str, str] = {}
    notes = []
    for ours, own in draft.in_model_names(draft.tree.stochastic).items():
        if ours not in data or ours in stan_reads or (missing := np.isnan(data[ours])).all():
            continue
        partly = own in free  # Stan may rightly build the whole from its known and unknown elements
        claims = (s for s in stans if ours in s.in_model_names(s.interface.parameters if partly else s.outputs))
        if stan := next(claims, None):
            pinned[own] = f"is an unknown in {stan.filename}"
        elif own in draft.priors and not partly:
            pinned[own] = "has a prior here"
        elif draft.has_children(own):
            share = f"{(~missing).sum():,} of the {missing.size:,} elements of " if partly else ""
            notes.append(f"JAGS takes {share}{ours} from the data as known.")
    if pinned:
        own, reason = next(iter(pinned.items()))
        raise draft.tree.error(
            draft.tree.stochastic[own],
            f"'{own}' {reason}, but the data give it a value, at which JAGS would hold it. "
            f"To estimate {listed(pinned)}, take {'them' if len(pinned) > 1 else 'it'} out of the data; initial values "
            "go in --inits. A covariate or a constant needs no distribution in BUGS, and is data in Stan.",
        )
    return notes


def check_outcomes_are_given(
    draft: BugsDraft, free: Collection[str], data: Data, unknowns: Collection[str]
) -> list[str]:
    """Refuse an outcome that is absent or misspelt. Returns notes on what is taken for a prediction.

    `unknowns` are known not to be data: a Stan program defines them, or the user has asked for their posteriors.
    """
    tree = draft.tree
    spare = [name for name in data if name not in draft.names.values()]
    observed = tree.stochastic.keys() - set(free)
    observed |= {own for ours, own in draft.in_model_names(tree.stochastic).items() if ours in data}
    uninformed = [prior for prior in draft.priors if prior not in observed and not tree.descendants([prior]) & observed]
    predictions = []
    for own in free:
        ours = draft.names.get(own, own)
        if ours in data or ours in unknowns or own not in tree.stochastic:
            continue
        leaf = not draft.has_children(own)
        problem = f"'{own}' is not in the data, so JAGS would sample it instead of fitting it"
        escape = f"If it is meant to be sampled, name it with --monitor {ours}."
        if close := near_miss(own, spare, cutoff=0.8 if leaf else 1) if own not in draft.priors else None:
            message = f"{problem}. The data have '{close}': if that is it, add --map {ours}={close}. {escape}"
            raise tree.error(tree.stochastic[own], message)
        if not leaf:
            continue
        priors = [prior for prior in uninformed if own in tree.descendants([prior])]
        if priors and data:
            message = f"{problem}, and no data would inform {listed(priors)}."
            if spare:
                which, name = (f"one of {listed(spare)}", "NAME") if spare[1:] else (f"'{spare[0]}'", spare[0])
                message += f" If it is {which}, say so with --map {ours}={name}."
            raise tree.error(tree.stochastic[own], f"{message} {escape}")
        predictions.append(ours)
    if not predictions:
        return []
    if not observed:
        return [f"Nothing in {draft.filename} is observed, so its draws come from the prior."]
    return [f"No data were given for {listed(predictions)} in {draft.filename}, so JAGS samples predictions there."]
