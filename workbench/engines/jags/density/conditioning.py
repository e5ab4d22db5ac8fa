"""Matrices that the data fix, and that lose digits when they are inverted or factorised.

Each engine rounds such a matrix in its own way, once. The error is then a smooth function of the parameters, which no
amount of probing tells from a slip, so it has to be bounded in advance.
"""

import numpy as np

from workbench.bugs.tree import Relation
from workbench.engines.jags.density.graph import Graph
from workbench.model import Array

_HARMLESS = 100
_SINGULAR = 1e13
"""A matrix past this, such as a graph's Laplacian, is singular by design and never inverted."""


def ill_conditioned(graph: Graph) -> tuple[float, set[Relation]]:
    """The worst condition number of the covariance and precision matrices, and the relations that depend on them."""
    conditions = {name: worst for name, values in graph.fixed.items() if (worst := _condition(values)) > _HARMLESS}
    names = conditions.keys() | graph.tree.descendants(conditions, through_stochastic=False)
    return max(conditions.values(), default=1), {each for each in graph.tree.relations if each.parents & names}


def _condition(values: Array) -> float:
    """Of a positive definite matrix, or the worst of an array of them; 1 for anything else."""
    if values.ndim < 2 or values.shape[-1] != values.shape[-2]:
        return 1
    scale = np.sqrt(np.diagonal(values, axis1=-2, axis2=-1))
    scaled = values / scale[..., None] / scale[..., None, :]  # variables in different units cost no digits
    if not (np.isfinite(scaled).all() and np.allclose(scaled, scaled.mT, atol=1e-4)):
        return 1
    eigenvalues = np.linalg.eigvalsh(scaled)
    ratios = eigenvalues[..., -1] / eigenvalues[..., 0]
    return float(np.max(ratios, initial=1, where=ratios < _SINGULAR))
