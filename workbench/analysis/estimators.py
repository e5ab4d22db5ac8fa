"""ArviZ's estimators, for input that is split and transformed already. Slow to import, so import it on first use."""

from typing import Any

import numpy as np
from arviz_stats.base.array import BaseArray

from workbench.model import Array


class _Autocovariances(np.ndarray):
    """ArviZ takes a mean over chains at every lag, and NumPy's general `mean` is slow for a single number."""

    def mean(self, *args: Any, **kwargs: Any) -> Any:
        return self.item() if self.size == 1 else super().mean(*args, **kwargs)


class _ChainAveraged(BaseArray):
    """ESS uses autocovariances only as a mean over chains, so one inverse transform of the mean spectrum will do."""

    def irfft(self, ary: Array, n: int, axis: int = -1) -> Array:
        return super().irfft(ary.mean(axis=0, keepdims=True), n, axis).view(_Autocovariances)


def ess(block: Array) -> Array:
    """The ESS of each element of a block (element, chain, draw), taken as it is."""
    return _ChainAveraged().ess(block, chain_axis=1, draw_axis=2, method="identity")


def rhat(block: Array) -> Array:
    """The R-hat of each element of a block, taken as it is."""
    return BaseArray().rhat(block, chain_axis=1, draw_axis=2, method="identity")


def mcse(draws: Array, statistic: str) -> float:
    """The Monte Carlo error of the `mean`, `sd` or `median` of one element's draws (chain, draw)."""
    return float(_ChainAveraged().mcse(draws, chain_axis=0, draw_axis=1, method=statistic))
