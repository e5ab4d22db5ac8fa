"""Distributions that JAGS lacks, or names or parameterises differently."""

import numpy as np

from workbench.bugs.draft import Draft
from workbench.bugs.evaluate import take
from workbench.bugs.tree import Number, Relation, Tree
from workbench.bugs.vocabulary import JAGS_DISTRIBUTIONS
from workbench.errors import did_you_mean

_LOG_LIKELIHOOD_CEILING = "1.0E6"
_BY_ZEROS = "Write out its log density and use dloglik or the zeros trick."
_BY_MATRIX = "Write the precision matrix out and use dmnorm."
_REFUSED = {
    "car.normal": "Give each area a dflat() prior and add the neighbours' squared differences by the zeros trick, or "
    "use dmnorm with a proper precision matrix.",
    "car.l1": "Give each area a dflat() prior and add the neighbours' absolute differences by the zeros trick.",
    "car.proper": _BY_MATRIX,
    "mv.car": _BY_MATRIX,
    "spatial.exp": _BY_MATRIX,
    "spatial.disc": _BY_MATRIX,
    "spatial.matern": _BY_MATRIX,
    "spatial.pred": "Extend the dmnorm to the new sites, or write out their conditional normal distribution.",
    "spatial.unipred": "Write out each new site's conditional normal distribution.",
    "dpois.conv": "Use dpois with the sum of the rates.",
    "dgev": _BY_ZEROS,
    "dgpar": _BY_ZEROS,
    "dstable": "It has no closed form: consider dt.",
}
_ARGUMENTS = {"dflat": 0, "dloglik": 1, "dgeom": 1, "dgeom0": 1, "gen.gamma": 3}


def is_winbugs_only(relation: Relation) -> bool:
    name = relation.distribution
    return name in _REFUSED or name in _ARGUMENTS or (name == "df" and len(relation.arguments) == 4)


def refuse_unknown(tree: Tree) -> None:
    for relation in tree.all_relations:
        name = relation.distribution
        if name in _REFUSED:
            raise tree.error(relation.value.line, f"JAGS has no distribution '{name}'. {_REFUSED[name]}")
        if name in _ARGUMENTS and len(relation.arguments) != _ARGUMENTS[name]:
            count = len(relation.arguments)
            raise tree.error(relation.value.line, f"'{name}' takes {_ARGUMENTS[name]} arguments, not {count}.")
        if name and name not in _ARGUMENTS and name not in JAGS_DISTRIBUTIONS:
            hint = did_you_mean(name, sorted({*JAGS_DISTRIBUTIONS, *_ARGUMENTS})) or f" {_BY_ZEROS}"
            raise tree.error(relation.value.line, f"JAGS has no distribution '{name}'.{hint}")


def flat_priors(draft: Draft) -> dict[str, tuple[float, float]]:
    """Replace `dflat()` by a uniform distribution far wider than any of the data. Returns its ends by variable."""
    relations = [relation for relation in draft.tree.relations if relation.distribution == "dflat"]
    if not relations:
        return {}
    sizes = (np.abs(values[np.isfinite(values)]).max(initial=1.0) for values in draft.unrolled.data.values())
    exponent = int(np.clip(np.ceil(np.log10(max(sizes, default=1.0))) + 4, 10, 300))
    for relation in relations:
        uniform = f"dunif(-1.0E{exponent}, 1.0E{exponent})"
        draft.replace(relation.value, uniform)
        draft.note(relation.line, f"JAGS has no improper priors, so dflat() became {uniform}.")
    draft.apply()
    return dict.fromkeys((relation.name for relation in relations), (-(10.0**exponent), 10.0**exponent))


def equivalents(draft: Draft, *, winbugs: bool) -> None:
    for relation in draft.tree.all_relations:
        name, given = relation.distribution, [draft.text(argument) for argument in relation.arguments]
        if name == "dloglik":
            _log_likelihood(draft, relation)
        elif name == "dgeom0":
            _call(draft, relation, f"dnegbin({given[0]}, 1)", "the same geometric distribution, counted from 0")
        elif name == "gen.gamma":
            _call(draft, relation, f"dgen.gamma({', '.join(given)})", "JAGS's name for it")
        elif name == "df" and len(given) == 4:
            if [each.value for each in relation.arguments[2:] if isinstance(each, Number)] != [0, 1]:
                raise draft.tree.error(relation.line, f"JAGS's 'df' has no location or precision. {_BY_ZEROS}")
            _call(draft, relation, f"df({given[0]}, {given[1]})", "JAGS's form of it")
        elif name == "dhyper" and len(given) == 4 and winbugs:
            others = f"{given[2]} - {draft.operand(relation.arguments[0])}"
            _call(draft, relation, f"dhyper({given[0]}, {others}, {given[1]}, {given[3]})", "JAGS's form of it")
    draft.apply()


def geometric(draft: Draft) -> None:
    """A geometric distribution has no memory, so the one counted from 0 and cut off below 1 is the one counted from 1.

    This comes after `I(,)` and `C(,)` have been rewritten, so any bounds are truncation.
    """
    for relation in draft.tree.all_relations:
        if relation.distribution == "dgeom":
            lower, upper = (relation.bounds.lower, relation.bounds.upper) if relation.bounds else (None, None)
            ends = f"max(1, {draft.text(lower)})" if lower else "1", draft.text(upper) if upper else ""
            text = f"dnegbin({draft.text(relation.arguments[0])}, 1) T({', '.join(ends)})"
            draft.splice(relation.value.start, relation.end, text)
            draft.note(relation.line, f"dgeom became {text}: the same geometric distribution, counted from 1.")
    draft.apply()


def _call(draft: Draft, relation: Relation, text: str, why: str) -> None:
    draft.replace(relation.value, text)
    draft.note(relation.line, f"{draft.text(relation.value)} became {text}: {why}.")


def _log_likelihood(draft: Draft, relation: Relation) -> None:
    """An observed zero from dpois(K - l) has log density l - K."""
    unrolled, name = draft.unrolled, relation.name
    if relation.bounds or not unrolled.observed(relation).all():
        raise draft.tree.error(
            relation.line,
            f"'dloglik' needs an observed node without bounds on its left. For a prior, write '{name} ~ dflat()' and "
            "put the dloglik on a node that is set to 0.",
        )
    if (take(unrolled.values.get(name, np.empty(0)), draft.positions(relation)) != 0).any():
        zeros = draft.new_name(f"{name}.zero")
        draft.data[zeros] = np.where(unrolled.mask(name, [relation]), 0.0, np.nan).reshape(unrolled.values[name].shape)
        draft.splice(relation.start, relation.start + len(name), zeros)
    text = f"dpois({_LOG_LIKELIHOOD_CEILING} - {draft.operand(relation.arguments[0])})"
    _call(
        draft, relation, text, f"the zeros trick, which is exact while the term stays under {_LOG_LIKELIHOOD_CEILING}"
    )
